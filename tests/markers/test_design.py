import numpy as np
import pandas as pd
import pytest

from markergraph.analysis.markers.design import Design
from markergraph.analysis.samples.groups import choose_samples
from markergraph.model.errors import InputError
from tests.markers import support


def design(groups, options=None, **columns):
    is_case = np.array([group == "T" for group in groups])
    sheet = pd.DataFrame(columns, index=range(len(groups)))
    return Design.of(sheet, is_case, support.options(**options or {})), is_case


def outcomes(design, is_case):
    random = np.random.default_rng(0)
    dealt = (design.shuffled(is_case, random) for _ in range(300))
    return {"".join(np.where(each, "T", "N")) for each in dealt}


def test_other_groups_and_samples_without_one_are_left_out():
    cohort = support.cohort(3, 4, group=["Tumor", "Tumor", "liver", None, "normal", "normal", "x"])
    chosen, is_case = choose_samples(cohort, support.options())
    assert list(chosen.expression.columns) == ["S000", "S001", "S004", "S005"]
    assert is_case.tolist() == [True, True, False, False]
    assert choose_samples(cohort, support.options(case=None))[1].sum() == 4


@pytest.mark.parametrize(
    ("cohort", "values", "message"),
    [
        (support.cohort(), {"case": "tumour"}, "Did you mean 'tumor'"),
        (support.cohort(), {"column": "grup"}, "Did you mean 'group'"),
        (support.cohort(), {"case": None, "control": None}, "several groups .normal, tumor."),
        (support.cohort(1, 5), {}, "at least 2 cases"),
        (support.cohort(5, 1), {}, "at least 2 controls"),
    ],
)
def test_a_contrast_that_cannot_be_made_is_refused_with_its_cause(cohort, values, message):
    with pytest.raises(InputError, match=message):
        choose_samples(cohort, support.options(**values))


@pytest.mark.parametrize(
    ("groups", "options", "columns", "expected"),
    [
        ("TTNN", {}, {}, {"TTNN", "TNTN", "TNNT", "NTTN", "NTNT", "NNTT"}),
        ("TTNN", {}, {"patient": list("abab")}, {"TTNN", "NTTN", "TNNT", "NNTT"}),
        ("TTNN", {}, {"patient": list("aabb")}, {"TTNN", "NNTT"}),
        ("TTN", {}, {"patient": [None, None, None]}, {"TTN", "TNT", "NTT"}),
        ("TNTT", {"strata": ["ER"]}, {"er": list("aabb")}, {"TNTT", "NTTT"}),
        (
            "TNNTT",
            {"covariates": ["er"]},
            {"er": ["a", "A", "a", None, None]},
            {"TNNTT", "NTNTT", "NNTTT"},
        ),
    ],
)
def test_shuffles_respect_patients_and_strata(groups, options, columns, expected):
    made, is_case = design(groups, options, **columns)
    assert outcomes(made, is_case) == expected
    assert made.arrangements(is_case) == len(expected)


def test_a_resample_keeps_each_patient_whole():
    made, is_case = design("T" * 10 + "N" * 10, patient=support.pairs(10))
    kept = made.resampled(is_case, np.random.default_rng(0))
    assert len(kept) == 16
    assert (kept[:8] + 10 == kept[8:]).all()


@pytest.mark.parametrize(
    ("options", "columns", "message"),
    [
        ({"paired": True}, {}, "patient column"),
        ({"preset": "dao2010"}, {"patient": list("abcdefgh")}, "label_rule to tails"),
        ({"covariates": ["bach"]}, {"batch": list("aabbaabb")}, "Did you mean 'batch'"),
        ({"covariates": ["batch"]}, {"batch": list("aaaabbbb")}, "alone tell the cases"),
        ({"covariates": ["age"]}, {"age": [*"1234567", ">89"]}, r"mixes numbers with text \(>89"),
    ],
)
def test_pairs_and_covariates_that_cannot_work_are_refused(options, columns, message):
    with pytest.raises(InputError, match=message):
        design("TTTTNNNN", options, **columns)
