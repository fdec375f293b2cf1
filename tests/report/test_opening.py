"""The first sentences of the page claim what the tables show, and no more."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from markergraph.analysis.samples.sheet import batch_warnings
from markergraph.report.markers import Markers
from markergraph.report.sections.opening import opening_of


def opening(run, **results):
    run = replace(run, **results)
    parts = opening_of(run, run.markers and Markers(run.markers, run))
    return " ".join(answer for part in parts for _, answer in part)


def of_markers(run, **results):
    return opening(run, subtypes=None, **results)


def with_q(run, q):
    return replace(run.markers, markers=run.markers.markers.assign(q=q))


def test_it_uses_no_term_of_the_method(run):
    assert not re.findall(r"\b(?:q|K|AUC|ARI|view\d*|rewired|ranking|partition)\b", opening(run))


def test_only_complexes_that_pass_q_are_counted(run):
    passing = run.markers.markers["name"].isin(["complex-1", "complex-2", "shift-1"])
    text = of_markers(run, markers=with_q(run, np.where(passing, 0.01, 0.5)))
    assert "2 protein complexes are altered" in text
    assert "Chance is an unlikely cause" in text


def test_markers_that_chance_explains_or_that_met_no_test_are_not_trusted(run):
    assert of_markers(run, markers=with_q(run, 0.5)).startswith("No set of interacting genes")
    assert "Take them as leads" in of_markers(run, markers=with_q(run, np.nan))


def test_a_batch_effect_is_told_at_the_top(run):
    sheet = pd.DataFrame({"batch": ["a"] * 20 + ["b"] * 20})
    warnings = tuple(batch_warnings(sheet, np.repeat([0, 1], 20), []))
    assert "technical" not in of_markers(run)
    assert "technical" in of_markers(run, markers=replace(run.markers, findings=warnings))


def test_validation_counts_the_complexes_that_hold_and_those_not_measured(run):
    validation = pd.DataFrame(
        {
            "marker": ["complex-1", "complex-2", "complex-3", "shift-1"],
            "cohort": "second",
            "p": [0.01, 0.4, np.nan, 0.01],
            "holds": [True, False, False, True],
        }
    )
    classification = replace(run.classification, validation=validation)
    text = of_markers(run, markers=with_q(run, 0.01), classification=classification)
    assert (
        "significant for 1 of the first 3 (1 could not be measured), and a new search finds none"
        in text
    )
    assert "no second cohort" in of_markers(run, classification=None)


@pytest.mark.parametrize(
    ("grade", "said", "unsaid"),
    [
        ("distinct", "distinct subtypes", "continuum"),
        ("overlapping", "continuum", "distinct"),
        ("none", "not shown to be subtypes", "clear gap"),
    ],
)
def test_the_words_for_subtypes_follow_the_grade(run, grade, said, unsaid):
    subtypes = replace(run.subtypes, partitions=run.subtypes.partitions.assign(grade=grade))
    text = opening(run, markers=None, subtypes=subtypes)
    assert said in text
    assert unsaid not in text


@pytest.mark.parametrize(("p", "said"), [(0.001, "survival differs"), (0.3, "does not differ")])
def test_survival_holds_only_if_it_differs_in_the_second_cohort(run, p, said):
    tests = run.survival.tests
    ps = np.where(tests["cohort"] == run.survival.cohort, 0.001, p)
    survival = replace(run.survival, tests=tests.assign(p=ps, p_corrected=ps))
    text = opening(run, markers=None, survival=survival)
    assert said in text.partition(f"In {survival.second_cohort}")[2]
