from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import planting
from markergraph.analysis.markers import find_markers
from markergraph.analysis.markers.data import MarkerData
from markergraph.model.marker_options import MarkerOptions

pytestmark = pytest.mark.usefixtures("shared")

QUIET = {**planting.GROUPS, "permutations": 0, "rewirings": 0, "resamples": 0}
POWER = MarkerOptions.of(**QUIET | {"rankings": ["subgroup"], "permutations": 19})


@pytest.mark.parametrize(
    ("rule", "task"), [("paired", "colon_pairs"), ("controls", "colon_controls")]
)
def test_labels_agree_with_those_of_the_reference_tasks(shared, rule, task):
    path = shared / "reference" / "tasks" / f"{task}.labels.gz"
    reference = pd.read_csv(path, sep=" ", header=None, index_col=0, dtype=str, na_filter=False)[1]
    options = MarkerOptions.of(**QUIET, label_rule=rule)
    data = MarkerData.of(planting.real("colon_gse74602"), None, options)
    ours = pd.Series((data.signs[rule] == 1).sum(axis=1), data.genes)
    assert ours.corr(reference.str.count(r"\+")) > 0.99


def test_colon_has_fifty_shift_markers_that_no_shuffle_matches():
    options = MarkerOptions.of(**QUIET | {"rankings": ["shift"], "permutations": 19})
    markers = find_markers(planting.real("colon_gse74602"), planting.string(), options).markers
    assert len(markers) == 50
    assert (markers["q"] <= 0.05).all()


def test_the_preset_keeps_to_the_papers_thousand_candidates():
    options = MarkerOptions.of(**QUIET, preset="dao2010")
    result = find_markers(planting.real("colon_gse74602"), planting.string(800), options)
    assert 0 < result.rankings["candidates"].item() <= 1000
    assert result.markers["p_value"].max() < 0.01


@pytest.mark.parametrize(
    ("effect", "least_core", "least_extended"), [(2, 0.8, 0.9), (3, 0.8, 0.97)]
)
def test_modules_planted_in_noise_are_recovered(effect, least_core, least_extended):
    random = np.random.default_rng(0)
    cohort, modules = planting.plant(planting.noise(random), random, effect, 0.3)
    found = planting.recovery(find_markers(cohort, planting.string(), POWER), modules)
    assert found["core"].mean() >= least_core
    assert found["extended"].mean() >= least_extended
    assert (found["q"] <= 0.05).all()


@pytest.mark.parametrize("name", ["colon_gse74602", "liver_tcga", "breast_tcga_rnaseq"])
def test_modules_planted_in_a_third_of_real_tumours_are_recovered(name):
    cohort, modules = planting.plant(planting.real(name), np.random.default_rng(0), 3, 1 / 3)
    found = planting.recovery(find_markers(cohort, planting.string(), POWER), modules)
    assert found["extended"].mean() >= 0.7
    assert (found["q"] <= 0.05).mean() > 0.5


def test_a_complex_that_is_up_in_every_case_leaves_room_for_other_markers():
    cohort = planting.real("colon_gse74602")
    ribosome = cohort.expression.index.str.fullmatch(r"RP[LS]\d+A?")
    raised = cohort.expression + 4 * np.outer(ribosome, cohort.samples["group"] == "case")
    cohort = replace(cohort, expression=raised.astype(np.float32))
    result = find_markers(cohort, planting.string(), MarkerOptions.of(**QUIET))
    shift = result.markers[result.markers["ranking"] == "shift"]
    assert len(shift) == 50
    assert shift["genes"].str.count("RP[LS]").max() >= 40
    assert any("too densely connected" in note for note in result.notes)


def test_shuffled_groups_rarely_give_a_significant_marker():
    cohort, alarms = planting.real("dlbcl_rosenwald"), 0
    for seed in range(20):
        shuffled = planting.shuffled(cohort, np.random.default_rng(seed))
        options = replace(POWER, rankings=("complex", "shift", "subgroup"), seed=seed)
        rankings = find_markers(shuffled, planting.string(), options).rankings
        assert rankings["markers"].all()
        alarms += (rankings["significant"] > 0).sum()
    # Of 60 tests at 5%, more than 7 fail once in 100 times.
    assert alarms <= 7
