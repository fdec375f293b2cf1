"""Find the samples of a test cohort that training has already seen."""

import numpy as np
import pandas as pd

from markergraph.analysis.expression import Prepared
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.samples.patients import TCGA_PATIENT, patient_names
from markergraph.analysis.stats import Mask, Matrix
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort

PROFILE_GENES = 1000
MIN_PROFILE_GENES = 100
# A repeat is this much closer to its twin, in 1 - correlation, than either is to any other sample.
CLOSER = 0.25
# So many clear repeats show that the cohorts overlap, and then less clear ones count too.
MANY, CLOSER_AMONG_MANY = 10, 0.5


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


def shared_by_name(training: Cohort, test: Cohort) -> Mask:
    """Whether each test sample has the name of a training sample, or of its patient."""
    seen = pd.Index(pd.concat(_names(training)).dropna().unique())
    shared: Mask = np.any([seen.get_indexer(names) >= 0 for names in _names(test)], axis=0)
    return shared


def _names(cohort: Cohort) -> list[pd.Series]:
    given = [cohort.samples.index.to_series().astype("str"), patient_names(cohort.samples)]
    folded = [names.str.upper().str.replace(r"[._ ]", "-", regex=True) for names in given]
    return folded + [names.str.extract(TCGA_PATIENT, expand=False) for names in folded]


def shared_by_profile(training: Prepared, test: Prepared) -> Mask:
    """Whether each test sample repeats a training sample under another name.

    Plain profiles give away a second copy of one measurement. Profiles relative to each cohort's
    mean give away one specimen measured on two platforms.
    """
    genes = training.genes.intersection(test.genes)
    if len(genes) < MIN_PROFILE_GENES or min(len(training.samples), len(test.samples)) < 2:
        return np.zeros(len(test.samples), bool)
    rows = training.genes.get_indexer(genes)
    varied = np.argsort(-training.values.var(axis=1)[rows], kind="stable")[:PROFILE_GENES]
    first, second = (
        training.values[rows[varied]],
        test.values[test.genes.get_indexer(genes[varied])],
    )
    relative = [values - values.mean(axis=1, keepdims=True) for values in (first, second)]
    return _twins(first, second) | _twins(*relative)


def _twins(first: Matrix, second: Matrix) -> Mask:
    distances = _unit(second).T @ _unit(first)
    np.subtract(1, distances, out=distances)
    samples, twin = np.arange(len(distances)), distances.argmin(axis=1)
    nearest = distances[samples, twin]
    distances[samples, twin] = np.inf
    runner_up = np.minimum(distances.min(axis=1), distances.min(axis=0)[twin])
    found: Mask = (nearest < CLOSER * runner_up) | (nearest < 1e-5)
    if found.sum() >= MANY:
        found |= nearest < CLOSER_AMONG_MANY * runner_up
    return found


def _unit(profiles: Matrix) -> Matrix:
    centred = profiles - profiles.mean(axis=0)
    unit: Matrix = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    return unit


def shared_by_follow_up(cohort: Cohort, other: Cohort) -> pd.Series:
    """Two studies may both call a patient P01, so the follow-up must match as well as the name."""

    def keys(sheet: pd.DataFrame) -> list[pd.MultiIndex]:
        sheet = sheet.reindex(columns=["patient", "time", "event"])
        names = sheet.index.to_series().astype("str")
        follow_up = [sheet["time"].astype(float).round(2), sheet["event"].astype(float)]
        patients = sheet["patient"].astype("str").fillna(names)
        return [pd.MultiIndex.from_arrays([name, *follow_up]) for name in (names, patients)]

    by_sample, by_patient = map(pd.MultiIndex.isin, keys(cohort.samples), keys(other.samples))
    return pd.Series(by_sample | by_patient, index=cohort.samples.index)
