"""Which samples are compared, and how patients, covariates and strata tie them together."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import exp, lgamma

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.activity import residualise
from markergraph.analysis.samples.covariates import design_matrix, orthonormal, read_covariates
from markergraph.analysis.samples.patients import patient_names
from markergraph.analysis.samples.sheet import as_categories, codes, sheet_column
from markergraph.analysis.stats import Floats, Indices, Mask, Matrix
from markergraph.model.errors import InputError, listed
from markergraph.model.marker_options import MarkerOptions

PAIRED_SHARE = 2 / 3
RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Design:
    patients: Indices
    """A number for each sample's patient. A sample without one is a patient of its own."""
    strata: Indices
    """A number for each sample's combination of strata and categorical covariates."""
    covariates: Floats
    """Samples by orthonormal columns that span the centred covariates."""
    in_pairs: bool
    """Whether groups are shuffled within patients."""
    tested_within_patients: Floats | None
    """For a paired test, the same as `covariates` once each patient's mean is taken out."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, sheet: pd.DataFrame, is_case: Mask, options: MarkerOptions) -> Design:
        patients = pd.factorize(patient_names(sheet))[0]
        matched = np.isin(patients, np.intersect1d(patients[is_case], patients[~is_case]))
        wants_pairs = options.paired or options.label_rule == "paired"
        if wants_pairs and len(np.unique(patients[matched])) < 2:
            remedy = "Set paired to false" if options.paired else "Set label_rule to tails"
            raise InputError(
                "Pairing needs at least 2 patients who each have a case and a control, named in "
                f"the sample sheet's patient column. {remedy} if the samples are not paired."
            )
        notes = []
        if wants_pairs and not matched.all():
            notes.append(f"{(~matched).sum():,} samples have no partner from the same patient.")

        named = read_covariates(sheet, options.covariates)
        categories = [np.zeros(len(sheet), np.intp)]
        categories += [each.categories for each in named if not each.is_numeric]
        categories += [codes(as_categories(sheet_column(sheet, name))) for name in options.strata]
        for each in named:
            notes.append(f"The covariate {each.note}")
            if missing := each.cells.isna().sum():
                fate = "take its mean" if each.is_numeric else "form a category of their own"
                notes.append(f"{missing:,} samples have no {each.name}, and {fate}.")
        covariates = design_matrix(named, len(sheet))
        design = cls(
            patients,
            _combinations(*categories),
            orthonormal(covariates),
            bool(wants_pairs or matched.mean() >= PAIRED_SHARE),
            orthonormal(_within(covariates.T, patients).T) if options.paired else None,
            tuple(notes),
        )
        if options.covariates and not is_case.all():
            left = design.for_testing(is_case[None].astype(np.float32))
            if np.abs(left).max() < 1e-4 or design.df < 1:
                raise InputError(
                    f"The covariates ({listed(each.name for each in named)}) alone tell the cases "
                    "from the controls, so nothing is left to find after adjusting. Leave one out."
                )
        return design

    @property
    def adjusts(self) -> bool:
        return self.tested_within_patients is not None or self.covariates.size > 0

    @property
    def df(self) -> int:
        """The residual degrees of freedom of a test of the group."""
        if self.tested_within_patients is None:
            return len(self.patients) - int(self.covariates.shape[1]) - 2
        fitted = int(self.patients.max()) + 1 + self.tested_within_patients.shape[1]
        return len(self.patients) - int(fitted) - 1

    def without_covariates(self, values: Matrix) -> Matrix:
        return residualise(values, self.covariates) if self.covariates.size else values

    def for_testing(self, values: Matrix) -> Matrix:
        """Rows less their mean, their covariates and, for a paired test, their patients."""
        if self.tested_within_patients is None:
            return residualise(values - values.mean(axis=1, keepdims=True), self.covariates)
        return residualise(_within(values, self.patients), self.tested_within_patients)

    def shuffled(self, is_case: Mask, random: np.random.Generator) -> Mask:
        """Deal the groups anew among the units of each block."""
        unit, block, unit_is_case = self._units(is_case)
        dealt = np.empty_like(unit_is_case)
        dealt[np.lexsort((random.random(len(block)), block))] = unit_is_case[
            np.argsort(block, stable=True)
        ]
        return dealt[unit]

    def dealt(self, random: np.random.Generator) -> Indices:
        """For each sample, the one whose answer it takes, within their stratum.

        Patients whose samples lie in the same strata change places whole, and each patient's
        samples change places with each other.
        """
        block, keys = self._patient_blocks, random.random(len(self.patients))
        moved = np.empty(len(block), np.intp)
        moved[np.lexsort((random.random(len(block)), block))] = np.argsort(block, stable=True)
        order = np.empty(len(keys), np.intp)
        order[np.lexsort((self.strata, self.patients))] = np.lexsort(
            (keys, self.strata, moved[self.patients])
        )
        return order

    @cached_property
    def _patient_blocks(self) -> Indices:
        held: list[list[int]] = [[] for _ in range(self.patients.max() + 1)]
        for sample in np.argsort(self.strata):
            held[self.patients[sample]].append(self.strata[sample])
        return codes(pd.Series(map(tuple, held)))

    def arrangements(self, is_case: Mask) -> float:
        """How many different outcomes `shuffled` has, or 1e18 if it has more."""
        _, block, unit_is_case = self._units(is_case)
        sizes = zip(np.bincount(block), np.bincount(block, unit_is_case), strict=True)
        logged = sum(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) for n, k in sizes)
        return round(exp(logged)) if logged < 41 else 1e18

    def resampled(self, is_case: Mask, random: np.random.Generator) -> Indices:
        """The samples of most of the patients, drawn from cases, controls and pairs alike."""
        kind = np.sign(np.bincount(self.patients, is_case)) - np.sign(
            np.bincount(self.patients, ~is_case)
        )
        kept = [
            random.permutation(alike)[: max(2, round(RESAMPLED_SHARE * len(alike)))]
            for alike in (np.flatnonzero(kind == each) for each in (-1, 0, 1))
        ]
        return np.flatnonzero(np.isin(self.patients, np.concatenate(kept)))

    def _units(self, is_case: Mask) -> tuple[Indices, Indices, Mask]:
        """Each sample's unit, and each unit's block and group.

        A patient's samples of one group are one unit. Units are exchangeable within a stratum:
        with the patient's other unit in a paired study, and else with units of the same size.
        """
        unit = _combinations(self.patients, is_case.astype(np.intp))
        first = np.unique(unit, return_index=True)[1]
        patient = self.patients[first]
        paired = self.in_pairs & (np.bincount(patient)[patient] == 2)
        block = _combinations(self.strata[first], np.where(paired, -1 - patient, np.bincount(unit)))
        return unit, block, is_case[first]


def _combinations(*codes: Indices) -> Indices:
    combined = np.zeros(len(codes[0]), np.intp)
    for code in codes:
        shifted = code - code.min()
        combined = np.unique(combined * (shifted.max() + 1) + shifted, return_inverse=True)[1]
    return combined


def _within(rows: NDArray[np.floating], patients: Indices) -> Matrix:
    """Each value less the mean of its patient's values."""
    sizes = np.bincount(patients)
    by_patient = rows[:, np.argsort(patients, stable=True)]
    means = np.add.reduceat(by_patient, np.cumsum(sizes) - sizes, axis=1) / sizes.astype(np.float32)
    return np.asarray(rows - means[:, patients], np.float32)
