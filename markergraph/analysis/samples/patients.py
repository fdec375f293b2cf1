"""Which samples come from one patient: by the sheet, by barcode, and by their expression."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from markergraph.analysis.expression import prepare
from markergraph.analysis.samples.replicates import MIN_PROFILE_GENES, replicate_sets
from markergraph.analysis.samples.sheet import as_categories
from markergraph.analysis.stats import Indices, Mask
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.inputs import Cohort

BARCODE = r"^(TCGA-\w{2}-\w{4}|TARGET-\d{2}-\w{6}|GTEX-\w{4,5}(?=-\d{4}))(?:-|$)"


@dataclass(frozen=True)
class Identity:
    patients: pd.Series
    """Each sample's patient."""
    originals: Mask
    """False for a sample that only repeats the expression of an earlier one."""
    notes: tuple[str, ...] = ()


def identify(cohort: Cohort) -> Identity:
    """Decide who is who. Raises where many samples look like replicates and nothing says so."""
    return cohort.remembered("identity", lambda: _identify(cohort))


def identified(cohort: Cohort) -> Cohort:
    """The cohort with that decision as its `patient` column, which any subset of it keeps."""
    cohort = cohort.remembering()
    return cohort.with_patients(identify(cohort).patients)


def patient_names(sheet: pd.DataFrame) -> pd.Series:
    """Each sample's patient by the sheet and by barcodes, or else the sample's own name."""
    samples = sheet.index.to_series().astype("str")
    named = samples.where(samples.isna())
    if "patient" in sheet:
        named = as_categories(sheet["patient"]).replace("", None)
    coded = barcodes(samples).fillna(barcodes(named))
    return _joined(named.fillna(coded).fillna(samples), coded)


def folded(names: pd.Series) -> pd.Series:
    """Names in a form that survives R, which turns hyphens and spaces into dots."""
    return names.astype("str").str.upper().str.replace(r"[._ ]", "-", regex=True)


def barcodes(names: pd.Series) -> pd.Series:
    """The patient in each barcode of TCGA, TARGET or GTEx."""
    return folded(names).str.extract(BARCODE, expand=False)


def _identify(cohort: Cohort) -> Identity:
    sheet = cohort.samples
    patients, originals, notes = patient_names(sheet), np.ones(len(sheet), bool), []
    named = "patient" in sheet and sheet["patient"].notna().any()
    measured = len(cohort.expression) >= MIN_PROFILE_GENES
    sure, doubtful = replicate_sets(prepare(cohort).values) if measured else ([], [])
    if not named and (unexplained := _across_patients(doubtful, patients)):
        raise InputError(
            f"In {cohort.name}, {counted(len(unexplained), 'set')} of samples are much closer to "
            f"each other than to the rest ({_spelled(unexplained, sheet)}), as samples of one "
            "patient are. Counting them as independent would give false findings. Give the sample "
            "sheet a patient column; if they really are independent, make it differ for each."
        )
    if new := _across_patients(sure, patients):
        notes.append(
            f"In {cohort.name}, samples with near-identical expression count as one patient "
            f"({counted(len(new), 'set')}: {_spelled(new, sheet)})."
        )
    copies = np.full(len(sheet), np.nan)
    for members in sure:
        copies[members], originals[members[1:]] = members[0], False
    patients = _joined(patients, pd.Series(copies))
    if patients.nunique() < len(sheet):
        count = counted(patients.nunique(), "patient")
        notes.insert(0, f"In {cohort.name}, {len(sheet):,} samples come from {count}.")
    return Identity(patients, originals, tuple(notes))


def _across_patients(sets: list[Indices], patients: pd.Series) -> list[Indices]:
    return [members for members in sets if patients.iloc[members].nunique() > 1]


def _spelled(sets: list[Indices], sheet: pd.DataFrame) -> str:
    return listed((" = ".join(map(str, sheet.index[members])) for members in sets), 3)


def _joined(names: pd.Series, links: pd.Series) -> pd.Series:
    """One name for all the samples that a chain of equal names or equal links connects."""
    (by_name, distinct), by_link = pd.factorize(names), pd.factorize(links)[0]
    linked, size = by_link >= 0, len(distinct) + by_link.max(initial=0) + 1
    cells = np.ones(linked.sum()), (by_name[linked], len(distinct) + by_link[linked])
    parts = connected_components(sparse.csr_array(cells, shape=(size, size)), directed=False)[1]
    return names.groupby(parts[by_name]).transform("first")
