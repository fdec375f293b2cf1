"""Classes in the sample sheet, which groups and subtypes may match or merely echo."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from markergraph.analysis.stats import SIGNIFICANT, Labelling, association
from markergraph.model.inputs import NAME_PREFIX, Cohort
from markergraph.model.p_values import format_p

TECHNICAL = re.compile(
    rf"batch|platform|flow.?cell|{NAME_PREFIX}|(?<![a-z])"
    r"(plate|chip|slide|lane|run|cent(er|re)|scan|lab|kit|lot|operator|sequencer|instrument)"
    r"(s|id|no|nr|num|number|name|date)?(?![a-z])",
    re.IGNORECASE,
)
MAX_NUMBERED_CLASSES = 12
TIED_P = 0.001


def codes(column: pd.Series) -> Labelling:
    """Classes numbered in sorted order, and -1 for a missing cell."""
    return np.asarray(pd.factorize(column, sort=True)[0], dtype=np.int64)


def described(column: str) -> str:
    return "the first letters of the sample names" if column == NAME_PREFIX else f"'{column}'"


def class_columns(samples: pd.DataFrame) -> dict[str, Labelling]:
    """Every column that sorts the samples into a few classes, and the prefix of their names."""
    columns = {name: samples[name] for name in samples if name not in ("time", "event", "patient")}
    if (prefix := sheet_column(samples, NAME_PREFIX)).nunique() <= MAX_NUMBERED_CLASSES:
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


def batch_warnings(sheet: pd.DataFrame, groups: Labelling, named: Sequence[str]) -> list[str]:
    """A sentence for each batch-like column that follows the groups and is not `named`."""
    skipped = {NAME_PREFIX, *(name.casefold() for name in named)}
    batches = {
        name: codes(as_categories(sheet[name]))
        for name in sheet
        if TECHNICAL.search(name) and name.casefold() not in skipped
    }
    sentences = []
    for name, classes in batches.items():
        strength, p = association(groups, classes)
        if not (p <= SIGNIFICANT / len(batches) and 2 * (classes.max() + 1) <= len(classes)):
            continue
        remedy = (
            "No batch holds both groups, so no adjustment can tell the two apart."
            if strength > 1 - 1e-9
            else f'Set covariates = ["{name}"] to adjust for it.'
        )
        sentences.append(
            f"The groups follow '{name}' (Cramér's V = {strength:.2f}, P = {format_p(p)}), so what "
            f"separates them may be a batch effect. {remedy}"
        )
    return sentences
