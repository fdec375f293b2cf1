"""Which samples are cases, which are controls, and which come from one patient."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.resampling import generator
from markergraph.analysis.samples.patients import identified, patient_names
from markergraph.analysis.stats import Mask
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions


@dataclass(frozen=True)
class Groups:
    """A cohort of cases and controls only."""

    cohort: Cohort
    is_case: Mask
    column: str = "group"

    @classmethod
    def of(
        cls, cohort: Cohort, column: str, cases: Sequence[str], controls: Sequence[str]
    ) -> Groups:
        is_case = cohort.having(column, cases).to_numpy()
        is_control = cohort.having(column, controls).to_numpy()
        if (is_case & is_control).any():
            raise InputError(f"One group of {cohort.name} is named as both case and control.")
        chosen = cls(cohort, is_case, column).take(is_case | is_control)
        return replace(chosen, cohort=identified(chosen.cohort))

    def take(self, keep: Mask, *, remember: bool = True) -> Groups:
        if keep.all():
            return self
        cohort = self.cohort.take(self.cohort.samples.index[keep], remember=remember)
        return Groups(cohort, self.is_case[keep], self.column)

    def names(self, case: bool) -> list[str]:
        """What the sample sheet calls the cases, or the controls."""
        cells = self.cohort.column(self.column)[self.is_case == case].unique()
        return sorted(f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in cells)

    @property
    def patients(self) -> NDArray[np.intp]:
        """A number for each sample's patient."""
        numbers: NDArray[np.intp] = pd.factorize(patient_names(self.cohort.samples), sort=True)[0]
        return numbers

    @property
    def fewest_patients(self) -> int:
        """How many patients the smaller group has."""
        patients = self.patients
        return min(len(set(patients[self.is_case])), len(set(patients[~self.is_case])))

    def folds(self, count: int, seed: int) -> NDArray[np.intp]:
        """Deal whole patients into folds, so that each fold has its share of either group."""
        patients = self.patients
        case_share = np.bincount(patients, self.is_case) / np.bincount(patients)
        shuffled = generator(seed, "folds").permutation(len(case_share))
        turn = np.argsort(np.lexsort((shuffled, case_share)))
        folds: NDArray[np.intp] = turn[patients] % count
        return folds


def present(cohort: Cohort, column: str, values: Sequence[str]) -> list[str]:
    """Those of the values that some sample has in the column, if there is such a column."""
    found = []
    for value in values:
        try:
            cohort.having(column, [value])
        except InputError:
            continue
        found.append(value)
    return found


def matching_groups(
    cohort: Cohort, columns: Sequence[str], cases: Sequence[str], controls: Sequence[str]
) -> Groups:
    """The groups in the first column that has some of the cases' and of the controls' names."""
    causes = []
    for column in columns:
        try:
            known = (present(cohort, column, names) or names for names in (cases, controls))
            return Groups.of(cohort, column, *known)
        except InputError as cause:
            causes.append(cause)
    raise InputError(
        f"{causes[0]} A validation cohort needs both groups. If it names them differently, say so "
        "with validate_column, validate_case and validate_control."
    )


def choose_samples(cohort: Cohort, options: MarkerOptions) -> tuple[Cohort, Mask]:
    """The cohort's cases and controls, with their patients, and which of them are cases."""
    nobody = pd.Series(False, index=cohort.samples.index)
    controls = cohort.having(options.column, [options.control]) if options.control else nobody
    if options.case:
        cases = cohort.having(options.column, [options.case])
    elif options.control:
        cases = cohort.column(options.column).notna() & ~controls
    else:
        groups = sorted(cohort.samples.get(options.column, nobody).dropna().unique())
        if len(groups) > 1 and options.label_rule not in ("tails", "residual"):
            raise InputError(
                f"{cohort.name} has several groups ({listed(groups)}). Name the case and the "
                "control, or set label_rule to residual or tails to take every sample as a case."
            )
        cases = ~nobody
    if cases.sum() < 2:
        raise InputError(f"Markers need at least 2 cases, and {cohort.name} has {cases.sum()}.")
    if controls.sum() == 1:
        raise InputError(
            f"Only one sample of {cohort.name} has {options.column} '{options.control}'. A "
            "comparison needs at least 2 controls; leave out control to use the cases alone."
        )
    used = cases | controls
    chosen = cohort if used.all() else cohort.take(used.index[used])
    return identified(chosen), cases[used].to_numpy(bool)
