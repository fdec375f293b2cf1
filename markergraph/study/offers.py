"""The questions that a sample sheet allows, as keys of [markers]."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from markergraph.analysis.samples.asked import MIN_EVENTS, MIN_GROUP, MIN_PATIENTS, trait_values
from markergraph.analysis.samples.sheet import TECHNICAL
from markergraph.loaders.outcomes import title_of
from markergraph.loaders.words import words_of
from markergraph.model.errors import InputError, counted, listed

HEALTHY = re.compile(r"normal|healthy|non.?(tumou?r|cancer|malignant)|adjacent|benign", re.I)
CONTROL = re.compile(
    r"control|^(ctrl|wt|no|false|0)$|wild.?type|untreated|vehicle|negative|^non?[ _-]|-$", re.I
)
CASE = re.compile(r"tumou?r|cancer|carcinoma|primary|^case", re.I)
NOT_TRAITS = frozenset({"id", "no", "number", "index", "date", "barcode", "unnamed"})
MAX_GROUPS = 12
MAX_OFFERS = 4


@dataclass(frozen=True)
class Offer:
    about: str
    keys: dict[str, Any]
    fit: int = 0
    """How likely it is to be what the user came to ask. At 0 it is only ever a suggestion."""
    doubtful: bool = False
    """The groups' names do not tell which is the control."""


def offers(samples: pd.DataFrame) -> list[Offer]:
    """The likeliest first."""
    sheet = _without_outcomes(samples)
    sizes = group_sizes(samples)
    pairs = [_two_groups(column, counts) for column, counts in sizes.items()]
    several = [_each_group(c, n) for c, n in sizes.items() if (n >= MIN_GROUP).sum() > 2]
    traits = [
        offer for column in sheet.columns if column not in sizes for offer in _trait(sheet, column)
    ]
    kinds = (pairs, several, _survival(samples), traits)
    return sorted((offer for kind in kinds for offer in kind[:MAX_OFFERS]), key=lambda o: -o.fit)


def group_sizes(samples: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns that divide the samples, those most like cases and controls first."""
    counts = {
        str(column): cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        for column, cells in _without_outcomes(samples).items()
    }
    usable = [
        column
        for column, sizes in counts.items()
        if (sizes >= MIN_GROUP).sum() > 1 and (column == "group" or len(sizes) <= MAX_GROUPS)
    ]

    def likeness(column: str) -> tuple[bool, ...]:
        groups = counts[column].index
        return column == "group", *(any(map(words.search, groups)) for words in (HEALTHY, CONTROL))

    return {column: counts[column] for column in sorted(usable, key=likeness, reverse=True)}


def _without_outcomes(samples: pd.DataFrame) -> pd.DataFrame:
    """Dead against alive ignores how long each patient was followed, so it is not offered."""
    sheet = samples[samples.columns.difference(["patient", "time", "event", "time in file"])]
    if not _survival(samples):
        return sheet

    def restates(column: str) -> bool:
        pairs = samples[[column, "event"]].dropna().drop_duplicates()
        echo = len(pairs) == pairs[column].nunique() == pairs["event"].nunique() == 2
        return echo or title_of(column).is_known

    return sheet.drop(columns=list(filter(restates, sheet.columns)))


def _two_groups(column: str, counts: pd.Series) -> Offer:
    groups = [str(group) for group in counts.index[counts >= MIN_GROUP]]
    healthy = list(filter(HEALTHY.search, groups))
    controls = healthy or list(filter(CONTROL.search, groups))
    control = (controls or groups)[0]
    others = [group for group in groups if group != control]
    case = max(others, key=lambda group: (group not in controls, bool(CASE.search(group))))
    # Among many classes, "Normal" is as likely to be a subtype as a control.
    clear = len(groups) == 2 or (controls and (len(groups) == 3 or CASE.search(case)))
    fit = 5 if clear and (healthy or column == "group") else 1
    keys = _naming(column) | {"case": case, "control": control}
    return Offer(_groups_of(column, counts), keys, fit, doubtful=not controls)


def _each_group(column: str, counts: pd.Series) -> Offer:
    about = f"{_groups_of(column, counts)} This sets each against the rest."
    return Offer(about, _naming(column) | {"each_group": True}, 4 if column == "group" else 1)


def _survival(samples: pd.DataFrame) -> list[Offer]:
    known = samples.reindex(columns=["time", "event"]).dropna()
    if len(known) < MIN_PATIENTS or (events := int(known["event"].sum())) < MIN_EVENTS:
        return []
    about = f"{len(known):,} samples have follow-up, with {counted(events, 'event')}."
    return [Offer(about, {"outcome": "survival"}, 3)]


def _trait(sheet: pd.DataFrame, column: str) -> list[Offer]:
    if TECHNICAL.search(column) or not NOT_TRAITS.isdisjoint(words_of(column)):
        return []
    try:
        values = trait_values(sheet, column).dropna()
    except InputError:
        return []
    if len(values) < MIN_PATIENTS or values.nunique() < 3:
        return []
    about = f"{column} is a number, from {values.min():g} to {values.max():g}."
    return [Offer(about, {"trait": column})]


def _groups_of(column: str, counts: pd.Series) -> str:
    sizes = listed((f"{group} ({count})" for group, count in counts.items()), MAX_GROUPS)
    return f"The groups{f' of {column}' * (column != 'group')} are {sizes}."


def _naming(column: str) -> dict[str, Any]:
    return {"column": column} if column != "group" else {}
