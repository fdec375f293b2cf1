"""Whether each patient had the event, from the words and digits that sheets use."""

import re

import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders.sheets import Sheet
from markergraph.loaders.words import NOT_KNOWN, folded, key, plain_name
from markergraph.model.errors import listed, suggestion

YES, NO = r"1|true|t|yes|y", r"0|false|f|no|n"
DIED = r"dead|deceased|died|death|expired|(dead|died) (of|with|from) (disease|tumou?r|cancer)"
LIVED = r"alive|living|no death|not dead|alive or dead tumou?r free"
_RELAPSE = r"(recurred|recurrence|progressed|progression|relapsed?|metastasis)"
RELAPSED = rf"{_RELAPSE}( ?/ ?{_RELAPSE})?"
FREE = rf"(no|not|non) ?{_RELAPSE}|(disease|{_RELAPSE}) ?free"
HAPPENED = rf"{DIED}|{RELAPSED}|event|uncensored"
CENSORED = rf"{LIVED}|{FREE}|censored|censor|no ?event|event ?free"
# As in 1:DECEASED, "0 = alive" and "1 (dead)".
CODED = r"^\d\s*[:=( ]\W*([a-z].*?)\)?$"


def meanings(cells: pd.Series) -> pd.Series:
    """Each cell's word if it has one, as providers number the same words in opposite ways."""
    words = _codes(cells).str.replace(r"[\s_-]+", " ", regex=True)
    return words.str.replace(CODED, r"\1", regex=True).mask(_codes(cells).isin(NOT_KNOWN))


def read_events(sheet: Sheet, column: str, event_values: tuple[str, ...]) -> pd.Series:
    """1 for an event, 0 for none, and NaN where it is not known."""
    written, words = sheet.cells[column], meanings(sheet.cells[column])
    known = words.notna() & ~words.isin(NOT_KNOWN)
    if event_values:
        codes, wanted = _codes(written), _codes(pd.Series(event_values, dtype="str"))
        for value, code in zip(event_values, wanted, strict=True):
            if not (codes == code).any():
                hint = suggestion(value, written[known].unique())
                raise sheet.error(f"No {column} is '{value}' (`event_values`). {hint}", column)
        return codes.isin(wanted).astype(float).where(known | codes.isin(wanted))
    advice = (
        f"Set `event_values` to those of {listed(sorted(written[known].unique()))} that mean "
        "that the event happened."
    )
    flags = words.str.fullmatch(f"{YES}|{NO}")
    if (odd := known & ~flags & ~words.str.fullmatch(f"{HAPPENED}|{CENSORED}")).any():
        row = int(odd.argmax())
        message = f"It is not clear what {column} '{written.iloc[row]}' means. {advice}"
        raise sheet.error(message, column, row)
    names = (key(column), key(plain_name(column)))
    if flags.any() and any(re.fullmatch(called.OPPOSITE, name) for name in names):
        example = written[flags].max()
        message = f"In a column called '{column}', {example} could mean either. {advice}"
        raise sheet.error(message, column)
    return words.str.fullmatch(f"{YES}|{HAPPENED}").astype(float).where(known)


def speaks_of_another(cells: pd.Series, outcome: str) -> bool:
    """Whether the words are about relapse where the outcome is death, or the other way round."""
    of_death = outcome in (called.OVERALL, "disease-specific survival")
    others = f"{RELAPSED}|{FREE}" if of_death else f"{DIED}|{LIVED}"
    return bool(outcome) and bool(meanings(cells).str.fullmatch(others).any())


def _codes(cells: pd.Series) -> pd.Series:
    return cells.map(folded).astype("str").str.replace(r"^(\d)[.,]0+$", r"\1", regex=True)
