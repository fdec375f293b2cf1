"""What the name of a clinical column says: that it is one, of which outcome, in which unit."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders.words import key, plain_name, words_of

_AFFIX = "|".join((*called.TIME_WORDS, *called.EVENT_WORDS, "days", "weeks", "months", "years"))
AFFIXED = re.compile(rf"((?:{_AFFIX}){{0,3}})(.*?)((?:{_AFFIX}){{0,3}})")
# As in t.rfs and e.rfs.
LETTERS = {"t": "time", "e": "event"}
CLINICAL = {*called.ABOUT_SAMPLES, *called.PATIENT, *called.CLINICAL_WORDS}
CLINICAL_PART = r"(?i)(?:^|[ _.])(?:{})(?:[ _.]|$)".format("|".join(sorted(called.CLINICAL_WORDS)))
FILLERS = ("to", "in", "of", "at", "until")


@dataclass(frozen=True)
class Title:
    stem: str
    """The name without its unit and its words for time and event: `os` in OS_MONTHS."""
    outcome: str
    """The stem's usual name, or else the stem. It is empty for a plain `time` or `event`."""
    unit: str | None
    says_time: bool
    says_event: bool

    @property
    def is_known(self) -> bool:
        return not self.outcome or self.outcome in called.OUTCOMES


@lru_cache(4096)
def title_of(column: str) -> Title:
    words = [word for word in words_of(plain_name(column)) if word not in FILLERS]
    words = [LETTERS.get(word, word) for word in words] if len(words) > 1 else words
    # A lone "year" or "day" is a date or a step of a time course.
    rest = [word for word in words if word.removesuffix("s") not in called.UNITS]
    dated = len(words) == 1 and words[0] in called.UNITS
    found = AFFIXED.fullmatch("".join(words if dated else rest))
    assert found
    stem, affixes = found[2], found[1] + found[3]
    named = [word.removesuffix("s") for word in words_of(column)]
    named += re.findall("day|week|month|year", affixes)
    unit = next((called.UNITS[word] for word in named if word in called.UNITS), None)
    # year_of_death is a date too.
    unit = None if dated or words[:1] == ["year"] else unit
    says_time = bool(unit) or any(word in affixes for word in called.TIME_WORDS)
    says_event = not says_time and any(word in affixes for word in called.EVENT_WORDS)
    known = (name for name, stems in called.OUTCOMES.items() if re.fullmatch(stems, stem))
    outcome = next(known, stem if stem or affixes or unit else column)
    return Title(stem, "year" if words[:1] == ["year"] else outcome, unit, says_time, says_event)


def are_clinical(names: pd.Series) -> NDArray[np.bool_]:
    """Which of the names, among those of genes, are columns of a sample sheet."""
    # Nearly every gene's name has a digit and no clinical word, and that is quick to see.
    worded = names[~names.str.contains(r"\d") | names.str.contains(CLINICAL_PART)].unique()
    found = {name for name in worded if _is_clinical(name)}
    # EFS and DSS are genes too, unless their times stand beside them.
    stems = {title_of(name).stem for name in found if title_of(name).says_time} | {"os"}
    found |= {name for name in worded if name.lower() in stems - {""}}
    return np.asarray(names.isin(found))


def _is_clinical(name: str) -> bool:
    if name.isalpha() and name.isupper() and len(name) < 5:
        return name.lower() in CLINICAL
    words = words_of(name)
    if key(name) in CLINICAL or (len(words) <= 5 and not called.CLINICAL_WORDS.isdisjoint(words)):
        return True
    title = title_of(name)
    return title.outcome in called.OUTCOMES and (title.says_time or title.says_event)
