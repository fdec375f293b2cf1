"""Power on planted modules, and false alarms when there is nothing to find."""

from dataclasses import replace
from itertools import product

import pandas as pd

from benchmarks.planting import CONTRASTS, GROUPS, noise, plant, real, recovery, shuffled, string
from markergraph.analysis.markers import find_markers
from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.resampling import generator
from markergraph.model.marker_options import MarkerOptions

REPEATS = 3
# The fewest repeats with which q and the network's P-value can reach 0.05.
NULL_RUNS = 19
POWER = MarkerOptions(**GROUPS, rankings=("subgroup",), permutations=59, rewirings=0, resamples=0)
CALIBRATION_COHORTS = ("colon_tcga", "liver_tcga", "breast_tcga_rnaseq", "dlbcl_rosenwald")
CALIBRATION_RUNS = 25
SETTINGS = (
    *(("simulated", effect, 0.3, "case", False) for effect in (2, 3)),
    *((name, 3, 1 / 3, unit, False) for name in CONTRASTS for unit in ("case", "control")),
    *((name, 3, 1 / 3, "case", True) for name in ("colon_gse74602", "colon_tcga", "liver_tcga")),
)


def power() -> pd.DataFrame:
    rows = []
    for name, effect, share, unit, together in SETTINGS:
        found = []
        for repeat in range(REPEATS):
            random = generator(0, f"planted in {name}", repeat)
            background = noise(random) if name == "simulated" else real(name)
            cohort, modules = plant(background, random, effect, share, unit, together)
            found.append(recovery(find_markers(cohort, string(), POWER), modules))
        each = pd.concat(found)
        figures = (each["core"].mean(), each["extended"].mean(), (each["q"] <= 0.05).mean())
        rows.append((name, f"{effect} SD of {unit}s" + ", together" * together, *figures))
    return pd.DataFrame(rows, columns=["cohort", "setting", "core", "extended", "significant"])


def calibration() -> pd.DataFrame:
    """The share of runs with any q <= 0.05, or with a network that seems to matter."""
    quiet = MarkerOptions(**GROUPS, permutations=0, rewirings=0, resamples=0)
    rows = []
    for name in CALIBRATION_COHORTS:
        cohort = real(name)
        for repeat in range(CALIBRATION_RUNS):
            random = generator(0, f"nothing in {name}", repeat)
            options = replace(quiet, permutations=NULL_RUNS, seed=repeat)
            result = find_markers(shuffled(cohort, random), string(), options)
            rows += [
                (name, f"shuffled groups, {row.ranking}", row.significant > 0)
                for row in result.rankings.itertuples()
            ]
            renamed = cohort.expression.set_axis(random.permutation(cohort.expression.index))
            unrelated = replace(cohort, expression=renamed.sort_index())
            options = replace(
                quiet, rankings=("complex", "shift"), rewirings=NULL_RUNS, seed=repeat
            )
            rows += [
                (name, f"shuffled gene names, {row.ranking}", row.p_network <= 0.05)
                for row in find_markers(unrelated, string(), options).rankings.itertuples()
            ]
    runs = pd.DataFrame(rows, columns=["cohort", "setting", "significant"])
    return runs.groupby(["cohort", "setting"], as_index=False, sort=False).mean()


def few_controls() -> pd.DataFrame:
    """Normals against normals: how many genes are labelled alike in half of 15 "cases"."""
    normals, rows = real("colon_gse74602").where({"group": ["control"]}), []
    for controls, rule, repeat in product((2, 4, 5, 10), ("controls", "tails"), range(10)):
        groups = ["case"] * 15 + ["control"] * controls + ["unused"] * (15 - controls)
        cohort = replace(normals, samples=normals.samples.assign(group=groups))
        options = MarkerOptions.of(**GROUPS, label_rule=rule)
        data = MarkerData.of(shuffled(cohort, generator(0, "normals", repeat)), None, options)
        alike = [(data.signs[rule] == sign).mean(axis=1) >= 0.5 for sign in (1, -1)]
        rows.append((normals.name, f"{controls} controls, {rule} rule", sum(alike).sum()))
    runs = pd.DataFrame(rows, columns=["cohort", "setting", "artefacts"])
    return runs.groupby(["cohort", "setting"], as_index=False, sort=False).mean()


PARTS = {"power": power, "calibration": calibration, "few_controls": few_controls}
