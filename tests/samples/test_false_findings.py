"""Data without any signal, in shapes that invite a confident finding."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import planting
from benchmarks.reference import DATA
from markergraph import frames
from markergraph.analysis.classification.reference import Reference
from markergraph.analysis.survival import analyse_survival
from markergraph.loaders.cohort import load_cohort
from markergraph.model.errors import InputError
from markergraph.model.sources import CohortSource
from markergraph.model.subtype_options import SurvivalOptions
from tests.classification.helpers import with_columns, with_values
from tests.markers import support
from tests.samples.test_who_is_who import EDGES, QUICK, tumours

FILES = {"expression": "expression.tsv.gz", "samples": "samples.tsv"}


def real(name):
    files = {key: DATA / "cohorts" / name / file for key, file in FILES.items()}
    return load_cohort(name, CohortSource(**files)).value


def significant(cohort, edges=EDGES, **options):
    result = frames.mine(cohort, edges, permutations=19, **QUICK, **options)
    return (result.markers["q"] <= 0.05).sum()


@pytest.mark.slow
def test_tumours_measured_three_times_give_false_alarms_no_more_often_than_chance():
    # At 5% for each of three rankings, over 4 alarms in 10 runs have a chance under 1%.
    assert sum(significant(tumours(copies=3, seed=seed)) > 0 for seed in range(10)) <= 4


def batches(seed=0):
    """Eight batches with effects of their own, and a share of cases that no slope describes."""
    batch = np.repeat(range(8), 10)
    is_case = np.tile(range(10), 8) < np.array([9, 1, 1, 9, 9, 1, 1, 9])[batch]
    cohort = tumours(80, seed=seed, b=(batch + 1).astype(str))
    effects = np.random.default_rng(seed).normal(0, 1.5, (50, 8)).repeat(8, axis=0)[:, batch]
    cohort = with_values(cohort, cohort.expression + effects)
    return with_columns(cohort, group=np.where(is_case, "tumor", "normal"))


@pytest.mark.slow
def test_numbered_batches_are_adjusted_for_as_named_ones_are():
    cohort = batches()
    lettered = with_columns(cohort, b="b" + cohort.samples["b"])
    options = {"permutations": 19, "covariates": ["b"], **QUICK}
    numbered, named = (frames.mine(each, EDGES, **options).markers for each in (cohort, lettered))
    pd.testing.assert_frame_equal(numbered, named)
    assert not (numbered["q"] <= 0.05).any()
    assert significant(cohort, covariates=["numeric(b)"]) > 5


def test_a_batch_that_follows_the_groups_leads_the_findings_unless_it_is_named():
    cohort = batches()
    cohort = replace(cohort, samples=cohort.samples.rename(columns={"b": "PlateID"}))

    def first(cohort, **options):
        return frames.mine(cohort, EDGES, permutations=0, **QUICK, **options).findings[0]

    assert first(cohort).startswith("The groups follow 'PlateID' (Cramér's V = 0.80")
    assert "PlateID" not in first(cohort, covariates=["plateid"])
    assert "PlateID" not in first(
        with_columns(
            cohort, PlateID=np.resize(list("1122"), 80), group=np.resize(["tumor", "normal"], 80)
        )
    )


def test_depth_gives_no_marker_when_one_count_is_a_fraction(shared):
    cohort, random = real("colon_gse50760"), np.random.default_rng(0)
    cohort = cohort.where({"group": ["tumor", "metastasis"]})
    cohort = replace(cohort, samples=cohort.samples[[]])
    deep = random.permutation(len(cohort.samples)) % 2 == 0
    counts = cohort.expression.to_numpy().astype(int)
    thinned = random.binomial(counts, np.where(deep, 3e6, 1e6) / counts.sum(axis=0)).astype(float)
    thinned[0, 0] += 0.5
    cohort = with_columns(with_values(cohort, thinned), group=np.where(deep, "tumor", "normal"))
    assert significant(cohort, planting.string(), rankings=["shift"]) == 0


def test_natural_logs_are_not_scored_against_a_log2_reference(shared):
    cohort = real("breast_tcga_array")
    reference, new = (cohort.take(cohort.samples.index[start::2]) for start in (0, 1))
    frozen = Reference.fit(reference)
    assert not any(frozen.measure(new)[2])
    assert all(frozen.measure(with_values(new, new.expression * np.log(2)))[2])


def test_a_cohort_that_hardly_meets_the_network_is_refused_with_the_count():
    cohort = support.cohort()
    names = [gene if number < 12 else gene.lower() for number, gene in enumerate(support.GENES)]
    strangers = replace(cohort, expression=cohort.expression.set_axis(names))
    for analysis in (frames.mine, frames.classify):
        with pytest.raises(InputError, match=r"Only 12 of the 400 genes.*one organism"):
            analysis(strangers, EDGES, **QUICK)
    known = len({*EDGES["gene1"], *EDGES["gene2"]})
    notes = frames.mine(cohort, EDGES, permutations=0, **QUICK).notes
    assert f"{known} of the 400 genes are among the network's" in " ".join(notes)


@pytest.mark.filterwarnings("ignore:::lifelines")
def test_markers_mined_on_the_outcome_are_tested_only_on_other_patients():
    def survival(cohort, second=None):
        found = frames.mine(cohort, EDGES, permutations=0, **QUICK)
        members = found.members.loc[found.members["core"], ["marker", "gene", "sign"]]
        options = SurvivalOptions(permutations=100, cox_p=0.5)
        return analyse_survival(cohort, None, None, options, members, second, found.samples)

    cohort = tumours(80)
    by_outcome = with_columns(cohort, group=np.where(cohort.samples["event"], "tumor", "normal"))
    alone = survival(by_outcome)
    assert alone.cox.empty
    assert alone.screen.empty
    assert "no P-value or concordance in c" in " ".join(alone.findings)

    other = replace(tumours(80, seed=1, names=[f"t{n}" for n in range(80)]), name="other")
    validated = survival(by_outcome, other)
    assert len(validated.cox)
    assert validated.cox["p"].isna().all()
    assert validated.models[["concordance", "concordance_cv"]].isna().all(axis=None)
    assert validated.models["concordance_second"].item() == pytest.approx(0.5, abs=0.12)

    follow_up = {name: np.tile(cohort.samples[name][:40], 2) for name in ("time", "event")}
    assert survival(support.cohort(**follow_up)).screen["p"].notna().any()
