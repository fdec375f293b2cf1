"""Classes in the sample sheet, which groups and subtypes may match or merely echo."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from markergraph.analysis.stats import Labelling
from markergraph.model.inputs import Cohort

NAME_PREFIX = "name_prefix"
TECHNICAL = re.compile(
    rf"batch|platform|{NAME_PREFIX}|(?<![a-z])(plate|chip|slide|lane|run|cent(er|re)|scan)(?![a-z])",
    re.IGNORECASE,
)
MAX_NUMBERED_CLASSES = 12
TIED_P = 0.001


def codes(column: pd.Series) -> Labelling:
    """Classes numbered in sorted order, and -1 for a missing cell."""
    return np.asarray(pd.factorize(column, sort=True)[0], dtype=np.int64)


def name_prefix(samples: pd.DataFrame) -> pd.Series:
    """The letters that start each name, often the only trace of two collections in one cohort."""
    return samples.index.to_series().astype("str").str.extract(r"^([A-Za-z]*)", expand=False)


def described(column: str) -> str:
    return "the first letters of the sample names" if column == NAME_PREFIX else f"'{column}'"


def class_columns(samples: pd.DataFrame) -> dict[str, Labelling]:
    """Every column that sorts the samples into a few classes, and the prefix of their names."""
    columns = {name: samples[name] for name in samples if name not in ("time", "event", "patient")}
    if (prefix := name_prefix(samples)).nunique() <= MAX_NUMBERED_CLASSES:
        columns.setdefault(NAME_PREFIX, prefix)
    found = {}
    for name, column in columns.items():
        classes = codes(column)
        count, known = classes.max(initial=-1) + 1, (classes >= 0).sum()
        if not 2 <= count <= known / 3:
            continue
        measurement = pd.to_numeric(column.dropna(), errors="coerce").notna().all()
        if count <= MAX_NUMBERED_CLASSES or not measurement or TECHNICAL.search(str(name)):
            found[str(name)] = classes
    return found


def sheet_column(sheet: pd.DataFrame, name: str) -> pd.Series:
    """A column named in any letter case."""
    return Cohort("this cohort", pd.DataFrame(), sheet).column(name)


def as_categories(cells: pd.Series) -> pd.Series:
    """Text, in which spellings that differ only in letter case or outer spaces are one."""
    texts = cells.astype("str").str.strip()
    return texts.groupby(texts.str.casefold()).transform("first").astype("str")
