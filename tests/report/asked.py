"""A simulated run for each question but that of two groups."""

from dataclasses import replace
from functools import cache

import pandas as pd
from scipy import stats

import markergraph as mg
from markergraph.analysis.simulate import simulate
from markergraph.model.inputs import Differential
from markergraph.report.runs import run_of
from markergraph.study.marker_expression import marker_expression

TRAIT = "<b>dose</b>"
QUESTIONS = {
    "survival": {"outcome": "survival", "covariates": ["planted_growth"]},
    "trait": {"trait": TRAIT},
    "each_group": {"column": "planted_growth", "each_group": True},
    "differential": {"case": "tumor", "control": "normal"},
}


@cache
def asked(question):
    """The run, and the expression values for its heatmaps."""
    simulation = simulate(cases=120, controls=20)
    edges = simulation.network.edges.query("score >= 400")
    first, second = map(_with_trait, simulation.cohorts)
    source = _results(first) if question == "differential" else first
    options = QUESTIONS[question] | {"permutations": 20, "rewirings": 2, "resamples": 0}
    markers = mg.frames.mine(source, edges, max_markers=6, **options)
    tested = mg.frames.classify(source, edges, [second], max_markers=6, ks=[1, 5], **options)
    run = replace(run_of(markers, tested), simulated=True)
    return run, marker_expression(run, None if question == "differential" else first)


def _with_trait(cohort):
    dose = cohort.samples["planted_immune"].map({"hot": 1, "cold": 4})
    dose += cohort.samples["time"] / 10
    return replace(cohort, samples=cohort.samples.assign(**{TRAIT: dose.astype("str")}))


def _results(cohort):
    tumor, normal = (cohort.where({"group": each}).expression for each in ("tumor", "normal"))
    t, p = stats.ttest_ind(tumor, normal, axis=1)
    effect = tumor.mean(axis=1).to_numpy() - normal.mean(axis=1).to_numpy()
    columns = {"gene": tumor.index, "score": t, "effect": effect, "p": p, "q": float("nan")}
    return Differential(pd.DataFrame(columns))
