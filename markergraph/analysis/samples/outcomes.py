"""Follow-up of one sample a patient, in the order that the tests walk through it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from markergraph.analysis.samples.patients import folded, identified
from markergraph.analysis.samples.sheet import as_categories, codes
from markergraph.analysis.stats import Floats, Indices, Labelling, Mask
from markergraph.model.errors import InputError, counted
from markergraph.model.inputs import Cohort

NOT_TUMOUR = r"normal|control|healthy|adjacent|non-?tumou?r"
NORMAL_BARCODE = r"(TCGA|TARGET)-\w+-\w+-1\d"


@dataclass(frozen=True)
class Outcomes:
    """Sorted by stratum, and within it by falling time, so that risk sets only grow."""

    samples: pd.Index
    time: Floats
    event: Mask
    stratum: Labelling

    @classmethod
    def of(cls, samples: pd.Index, time: Floats, event: Mask, stratum: Labelling) -> Outcomes:
        order = np.lexsort((-time, stratum))
        return cls(samples[order], time[order], event[order], stratum[order])

    def __len__(self) -> int:
        return len(self.time)

    @property
    def events(self) -> int:
        return int(self.event.sum())

    @cached_property
    def blocks(self) -> Indices:
        """start, end, and 1 where a stratum opens: one row for each run of equal times."""
        opens = np.diff(self.stratum, prepend=-1) != 0
        starts = np.flatnonzero(opens | (np.diff(self.time, prepend=-1.0) != 0))
        return np.column_stack([starts, np.append(starts, len(self))[1:], opens[starts]])

    def where(self, keep: Mask) -> Outcomes:
        return Outcomes(self.samples[keep], self.time[keep], self.event[keep], self.stratum[keep])

    def within(self, classes: Labelling) -> Outcomes:
        """Stratified by these classes as well. Patients without one are left out."""
        known = classes >= 0
        stratum = (self.stratum * (classes.max() + 1) + classes)[known]
        return Outcomes.of(self.samples[known], self.time[known], self.event[known], stratum)


def read_outcomes(cohort: Cohort, strata: str | None) -> tuple[Outcomes, list[str]]:
    """The usable follow-up of a cohort, and a note for each kind of sample that is left out."""
    sheet = (
        identified(cohort)
        .samples.sort_index()
        .reindex(columns=["time", "event", "patient", "group"])
    )
    time, event = sheet["time"].to_numpy(float), sheet["event"].to_numpy(float)
    if not np.isin(event[~np.isnan(event)], (0, 1)).all():
        raise InputError(f"In {cohort.name}, event must be 1 (it happened) or 0 (censored).")
    stratum = np.zeros(len(sheet), np.int64)
    if strata is not None:
        stratum = codes(as_categories(cohort.column(strata))[sheet.index])

    keep, notes = np.ones(len(sheet), dtype=bool), []

    def leave_out(samples: Mask, reason: str) -> None:
        if count := int((keep & samples).sum()):
            lost = counted(count, "sample")
            notes.append(f"Left out of survival in {cohort.name}: {lost} {reason}.")
        keep[samples] = False

    leave_out(~np.isfinite(time) | np.isnan(event), "without follow-up")
    leave_out(time < 0, "with a negative time")
    leave_out(stratum < 0, f"without {strata}")
    leave_out(repeats(sheet, keep), "from patients who are already counted")
    if zeros := int((time[keep] == 0).sum()):
        notes.append(
            f"Kept in {cohort.name}: {counted(zeros, 'sample')} with a time of zero. Such a "
            "patient is at risk at that moment only."
        )
    return Outcomes.of(sheet.index[keep], time[keep], event[keep] == 1, stratum[keep]), notes


def restates_event(classes: Labelling, outcomes: Outcomes) -> bool:
    """Whether the classes are just the event under other names, such as alive and dead."""
    with_event, without = (set(classes[outcomes.event == had]) - {-1} for had in (True, False))
    return bool(with_event and without) and not with_event & without


def repeats(sheet: pd.DataFrame, usable: Mask) -> Mask:
    """All but one usable sample of each patient: the first by name, a tumour if there is one."""
    normal = sheet["group"].astype("str").str.contains(NOT_TUMOUR, case=False).to_numpy(bool)
    normal = normal | folded(sheet.index.to_series()).str.match(NORMAL_BARCODE).to_numpy(bool)
    order = np.lexsort((normal, ~usable))
    patients = sheet["patient"].iloc[order]
    again = np.empty(len(sheet), dtype=bool)
    again[order] = patients.duplicated()
    return again
