"""Patients and covariates, as every analysis must read them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from markergraph import frames
from markergraph.analysis.samples.covariates import read_covariates
from markergraph.analysis.samples.overlap import shared_by_profile
from markergraph.analysis.samples.patients import identify, patient_names
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort
from tests.markers import support

EDGES = support.network()
QUICK = {"case": "tumor", "control": "normal", "rewirings": 0, "resamples": 0}


def tumours(count=30, copies=1, noise=0.15, seed=0, names=None, **columns):
    """Simulated patients without any signal, each measured `copies` times in a row."""
    random = np.random.default_rng(seed)
    together = np.repeat(random.normal(0, 0.7, (50, count)), 8, axis=0)
    values = np.repeat(together + random.normal(8, 0.7, (400, count)), copies, axis=1)
    values += random.normal(0, noise, values.shape)
    samples = pd.Index(names or [f"s{number:03}" for number in range(count * copies)])
    sheet = {
        "group": np.resize(["tumor", "normal"], count),
        "time": random.exponential(3, count).round(2),
        "event": np.resize([1.0, 1.0, 0.0], count),
    }
    sheet = pd.DataFrame({k: np.repeat(v, copies) for k, v in sheet.items()} | columns, samples)
    return Cohort("c", pd.DataFrame(values, support.GENES, samples, np.float32), sheet)


def numbered(patients):
    return pd.factorize(patients)[0].tolist()


def test_the_sheet_and_barcodes_together_name_the_patients():
    samples = ["TCGA.A6.2671.01A", "tcga-a6-2671-11A", "x1", "x2", "x3", "x4", "TCGA-A6-2675-01"]
    sheet = pd.DataFrame({"patient": ["a", "b", "B ", None, None, "TCGA-A6-2675", None]}, samples)
    assert numbered(patient_names(sheet)) == [0, 0, 0, 1, 2, 3, 3]


@pytest.mark.parametrize(("copies", "noise"), [(1, 0.15), (2, 0), (2, 0.15), (3, 0.15), (2, 0.6)])
def test_replicates_are_found_by_their_expression(copies, noise):
    identity = identify(tumours(copies=copies, noise=noise))
    assert numbered(identity.patients) == np.repeat(range(30), copies).tolist()
    assert identity.originals.sum() == 30


def test_a_tight_group_is_not_one_patient():
    assert identify(tumours(count=2, copies=5)).patients.nunique() == 10


def test_samples_that_may_be_replicates_stop_the_run_until_the_sheet_decides():
    cohort = tumours(copies=2, noise=1)
    with pytest.raises(InputError, match=r"s0\d\d = s0\d\d.*patient column"):
        frames.mine(cohort, EDGES, **QUICK)
    decided = cohort.with_patients(cohort.samples.index.to_series())
    assert identify(decided).patients.nunique() == 60


def test_a_third_copy_in_another_cohort_is_found():
    thrice = tumours(copies=3)
    names = thrice.samples.index
    training = thrice.take(names[:60][np.arange(60) % 3 > 0])
    test = thrice.take(names[45::3])
    assert shared_by_profile(training, test).tolist() == [True] * 5 + [False] * 10


@pytest.mark.parametrize(
    ("name", "cells", "numeric"),
    [
        ("b", np.resize(range(1, 9), 80), False),
        ("prep", np.resize(range(101, 131), 80), False),
        ("plate_id", range(80), False),
        ("stage", np.resize([1, 2, 3, 4], 80), False),
        ("age_at_diagnosis", np.resize(range(50, 70), 80), True),
        ("psa", np.arange(80) / 7, True),
        ("platelets", range(200, 280), True),
    ],
)
def test_numbers_that_repeat_are_categories_unless_they_are_a_measurement(name, cells, numeric):
    sheet = pd.DataFrame({name: [str(cell) for cell in cells]})
    kinds = [f"{name.upper()}", f"numeric({name})", f"factor({name})"]
    found = [read_covariates(sheet, [kind])[0].is_numeric for kind in kinds]
    assert found == [numeric, True, False]


def test_all_four_analyses_agree_on_the_patients_and_the_covariates():
    """30 patients twice: ten told by the sheet, ten by barcodes and ten by expression alone."""
    names = [
        f"TCGA-AA-{patient:04}-0{copy}A" if 10 <= patient < 20 else f"s{patient:02}{copy}"
        for patient in range(30)
        for copy in (1, 2)
    ]
    columns = {
        "patient": [f"p{number // 2}" if number < 20 else None for number in range(60)],
        "prep": np.repeat(np.arange(30) // 2 % 8 + 1, 2).astype(str),
        "age": np.repeat(np.arange(30) % 11 + 50, 2).astype(str),
    }
    cohort = tumours(copies=2, names=names, **columns)
    values = cohort.expression.to_numpy(copy=True)
    values[:, :40] += np.random.default_rng(1).normal(0, 3, (400, 40)).astype(np.float32)
    values[support.SHIFTED] += 4 * (cohort.samples["group"] == "tumor").to_numpy(np.float32)
    cohort = replace(cohort, expression=pd.DataFrame(values, support.GENES, names))
    assert numbered(identify(cohort).patients) == np.repeat(range(30), 2).tolist()

    covariates = {"covariates": ["prep", "age"]}
    markers = frames.mine(cohort, EDGES, permutations=0, **QUICK, **covariates)
    tested = frames.classify(cohort, EDGES, baselines=["genes"], ks=[1], **QUICK, **covariates)
    subtypes = frames.subtypes(cohort, None, k=2)
    survival = frames.survival(cohort, subtypes, permutations=100, **covariates)
    for result in (markers, tested, subtypes, survival):
        assert "In c, 60 samples come from 30 patients" in " ".join(result.notes)
    for result in (markers, tested, survival):
        taken = re.findall(
            r"(prep|age) is taken as (a number|8 categories)", " ".join(result.notes)
        )
        assert taken == [("prep", "8 categories"), ("age", "a number")]
    assert survival.tests[["patients", "events"]].drop_duplicates().values.tolist() == [[30, 20]]


def test_one_value_of_where_needs_no_list():
    assert len(tumours().where({"group": "tumor"}).samples) == 15
    assert len(tumours().where({"event": 1, "name_prefix": "s"}).samples) == 20
