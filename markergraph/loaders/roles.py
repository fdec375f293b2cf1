"""The columns of a sample sheet that have a role: group, patient, time and event.

A role is taken unasked only from a column whose name and values both fit it, and only if no other
such column disagrees.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd
import pyarrow as pa

from markergraph.loaders import columns as called
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.follow_up import follow_up
from markergraph.loaders.numbers import Numbers
from markergraph.loaders.sample_names import BARCODE
from markergraph.loaders.sheets import Sheet
from markergraph.loaders.words import ABSENT, NOT_KNOWN, fitting, folded, is_none, key
from markergraph.model.errors import InputError, listed
from markergraph.model.sources import CohortSource

ROLES = ("group", "patient", "time", "event")
MAX_SMALL_GROUPS = 12
KIND_OF_PERSON = (
    r"yes|no|true|false|(fe)?male|(un)?(paired|matched)|(case|control|patient|donor|normal"
    r"|tumou?r|cancer|healthy|diseased?|recipient)s?|healthy \D+"
)


@dataclass(frozen=True)
class Role:
    name: str
    usual: Sequence[str]
    fits: Callable[[pd.Series], bool]
    """Whether the known cells of a column could have the role."""
    agree: Callable[[pd.Series, pd.Series], bool]


def _could_be_groups(cells: pd.Series) -> bool:
    return 0 < len(set(cells)) <= max(MAX_SMALL_GROUPS, len(cells) / 2)


def _could_be_patients(cells: pd.Series) -> bool:
    values = pd.Series(cells.unique(), dtype="str")
    if values.empty or values.str.match(rf"{BARCODE}[-._]\d\d").all():
        return False
    # A few words or a flag, each on many samples, are kinds of people and not people.
    few = len(values) <= 3 and len(cells) > 3 * len(values)
    kinds = values.str.fullmatch(r"\D{3,}").all() or values.isin(["0", "1"]).all()
    return not (values.str.fullmatch(KIND_OF_PERSON).mean() >= 0.5 or (few and kinds))


def _divides(finer: pd.Series, coarser: pd.Series) -> bool:
    """Whether samples that share a value of the first column also share one of the second."""
    pairs = pd.DataFrame({"finer": finer, "coarser": coarser}).dropna().drop_duplicates()
    return bool(pairs["finer"].is_unique)


GROUP = Role("group", called.GROUP, _could_be_groups, lambda a, b: _divides(a, b) or _divides(b, a))
PATIENT = Role(
    "patient", called.PATIENT, _could_be_patients, lambda a, b: _divides(a, b) and _divides(b, a)
)


def with_roles(sheet: Sheet, source: CohortSource, decisions: Decisions) -> pd.DataFrame:
    """The sheet as a cohort holds it."""
    cells = sheet.cells
    roles: dict[str, pd.Series] = {}
    for role, asked in ((GROUP, source.group_column), (PATIENT, source.patient_column)):
        if is_none(asked):
            continue
        if column := sheet.named(asked) if asked else _column_for(role, sheet, decisions):
            written = _text(cells[column])
            if role is PATIENT:
                written = written.mask(written.str.lower().isin(NOT_KNOWN))
            roles[role.name], spellings = _one_spelling(written)
            decisions.options[f"{role.name}_column"] = column
            if spellings:
                decisions.note(f"In '{column}', read {listed(spellings)}.")
    roles |= follow_up(sheet, source, decisions)
    others = {}
    for column in sorted(cells, key=str.casefold):
        name = key(column)
        if not (name in roles and decisions.options.get(f"{name}_column", column) == column):
            # A column keeps its cells, but gives up a name that has a meaning here.
            name = f"{column} in file" if column.casefold() in (*ROLES, "sample") else column
            others[name] = _with_decimal_points(_text(cells[column]), source)
    return pd.DataFrame(roles | others, index=cells.index)


def _column_for(role: Role, sheet: Sheet, decisions: Decisions) -> str | None:
    named = fitting(sheet.cells, role.usual)
    # Many sheets have a tissue or a condition beside their groups, but nobody has two patients.
    if role is GROUP and (own := [column for column in named if key(column) == role.name]):
        return own[0]
    values = {column: _comparable(sheet.cells[column]) for column in named}
    fit = [column for column in named if role.fits(values[column].dropna())]
    if unfit := [column for column in named if column not in fit and values[column].count()]:
        decisions.note(
            f"The values of {listed(unfit)} do not look like {role.name}s, so they are not taken "
            f"as such. If they are, set `{role.name}_column`."
        )
    fit = [column for column in fit if values[column].nunique() > 1] or fit
    for one, other in combinations(fit, 2):
        if not role.agree(values[one], values[other]):
            raise InputError(
                f"The columns {listed(fit)} could each be the {role.name}, and '{one}' and "
                f"'{other}' disagree. Set `{role.name}_column` to one of them, or to \"none\".",
                sheet.path,
            )
    best = max(fit, key=lambda column: values[column].count(), default=None)
    if best and best.casefold() != role.name:
        decisions.note(f"The column '{best}' is taken as the {role.name}.")
    return best


def _comparable(cells: pd.Series) -> pd.Series:
    spelt = cells.map({cell: _spelt(cell) for cell in cells.unique()}).astype("str")
    return spelt.mask(cells.str.lower().isin(NOT_KNOWN - {"-"}))


def _text(cells: pd.Series) -> pd.Series:
    cells = cells.str.normalize("NFC").astype("str")
    return cells.mask(cells.str.lower().isin(ABSENT))


def _spelt(cell: str) -> str:
    return re.sub(r"[\s_]+|(?<=\w)-(?=\w)", " ", folded(cell)).replace("tumour", "tumor")


def _one_spelling(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """Write Tumour, tumor and TUMOR as whichever is commonest."""
    counts = cells.value_counts().to_dict()
    usual: dict[str, str] = {}
    spelling = {}
    for written in sorted(counts, key=lambda name: (-counts[name], name != folded(name), name)):
        spelling[written] = usual.setdefault(_spelt(written), re.sub(r"^(\d+)\.0$", r"\1", written))
    changed = [f"'{old}' as '{new}'" for old, new in spelling.items() if old != new]
    return cells.map(spelling).astype("str"), changed


def _with_decimal_points(cells: pd.Series, source: CohortSource) -> pd.Series:
    """A column of numbers with decimal commas, such as ages, in the form that analyses read."""
    if not cells.str.contains(r"\d,\d").any():
        return cells
    written = pa.array(cells.fillna("").to_numpy(), pa.string())
    try:
        values = Numbers(source.decimal)(written, lambda _, why: InputError(why))
    except InputError:
        return cells
    return pd.Series(values, cells.index).map("{:.15g}".format, na_action="ignore").astype("str")
