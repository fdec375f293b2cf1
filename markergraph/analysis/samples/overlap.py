"""Find the samples of a test cohort that training has already seen."""

import numpy as np
import pandas as pd

from markergraph.analysis.expression import prepare
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.samples.patients import barcodes, folded, identify, patient_names
from markergraph.analysis.samples.replicates import MIN_PROFILE_GENES, repeated_in
from markergraph.analysis.samples.sheet import codes
from markergraph.analysis.stats import Mask
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort


def without_patients(test: Groups, shared: Mask, cause: str) -> tuple[Groups, list[str]]:
    """Leave out the shared samples and their patients' other samples, with a note."""
    patients, samples = test.patients, test.cohort.samples.index
    left_out = np.isin(patients, patients[shared])
    if not left_out.any():
        return test, []
    note = (
        f"{left_out.sum():,} of the {len(samples):,} samples of {test.cohort.name} are left out of "
        f"the test ({listed(samples[left_out], 3)}): {cause}"
    )
    if len(np.unique(test.is_case[~left_out])) < 2:
        raise InputError(f"{test.cohort.name} has no unseen cases or no unseen controls. {note}")
    return test.take(~left_out), [note]


def shared_by_name(first: Cohort, second: Cohort) -> Mask:
    """Whether each sample of the second cohort, or its patient, is named in the first."""
    seen = pd.concat(_names(first)).dropna()
    shared: Mask = np.any([names.isin(seen) for names in _names(second)], axis=0)
    return shared


def shared_by_follow_up(first: Cohort, second: Cohort) -> Mask:
    """The same, but as two studies may both have a P01, a plain name needs the same follow-up."""

    def keys(cohort: Cohort) -> list[pd.Series]:
        follow_up = cohort.samples.reindex(columns=["time", "event"]).astype(float).round(2)
        text = follow_up["time"].astype("str") + " " + follow_up["event"].astype("str")
        *plain, coded = _names(cohort)
        return [*(names + " " + text for names in plain), coded]

    seen = pd.concat(keys(first)).dropna()
    shared: Mask = np.any([names.isin(seen) for names in keys(second)], axis=0)
    return shared


def shared_by_profile(first: Cohort, second: Cohort) -> Mask:
    """Whether each sample of the second cohort repeats one of the first under another name."""
    if min(len(first.expression), len(second.expression)) < MIN_PROFILE_GENES:
        return np.zeros(len(second.samples), bool)
    patients = codes(identify(first).patients), codes(identify(second).patients)
    return repeated_in(prepare(first), prepare(second), patients)


def _names(cohort: Cohort) -> list[pd.Series]:
    samples, patients = cohort.samples.index.to_series(), patient_names(cohort.samples)
    return [folded(samples), folded(patients), barcodes(samples).fillna(barcodes(patients))]
