"""Whether complexes come back in a second cohort, beat rewired networks, and are found whole."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

import markergraph as mg
from benchmarks import planting
from benchmarks.cohort_pairs import GROUPS, load, regrouped
from markergraph.analysis.expression import prepare
from markergraph.analysis.resampling import generator
from markergraph.model.inputs import Cohort
from markergraph.model.markers import MarkerResult

COHORTS = {
    "tumour": ("colon_gse74602", "colon_gse50760", "colon_gse24550"),
    "MSI": ("colon_gse24549", "colon_gse24550"),
    "ER, Sweden": ("breast_gse3143", "breast_scanb"),
}
RANKINGS = ("complex", "shift")
QUIET = {**GROUPS, "permutations": 0, "rewirings": 0, "resamples": 0}
TOP = 10
SHUFFLES = 5
SIZES = (80, 30, 10)
PLANTINGS = 5


def signed_sets(result: MarkerResult, ranking: str) -> list[set[str]]:
    markers = result.markers[result.markers["ranking"] == ranking]
    return [set(text.split()) for text in markers["extended" if ranking == "complex" else "genes"]]


def recurring(markers: list[set[str]], others: list[set[str]]) -> float:
    """The share of the top ten with over half of their signed genes in one of the others."""
    return sum(any(2 * len(a & b) > len(a) for b in others) for a in markers[:TOP]) / TOP


def holding(markers: list[set[str]], cohort: Cohort) -> float:
    """The share of the top ten whose frozen activity has a Welch t above 2."""
    prepared, is_case = prepare(cohort), (cohort.samples["group"] == "case").to_numpy()
    standard = pd.DataFrame(stats.zscore(prepared.values, axis=1), prepared.genes)
    held = 0
    for marker in markers[:TOP]:
        signs = pd.Series({gene[:-1]: int(gene[-1] + "1") for gene in marker})
        activity = standard.reindex(signs.index).mul(signs, axis=0).mean().to_numpy()
        held += stats.ttest_ind(activity[is_case], activity[~is_case], equal_var=False)[0] > 2
    return held / TOP


def recurrence() -> pd.DataFrame:
    """Two cohorts are mined apart on the genes that both have. Chance is with shuffled groups."""
    rows = []
    for question, names in COHORTS.items():
        cohorts = [regrouped(question, name).where({"group": [*GROUPS]}) for name in names]
        for pair in combinations(cohorts, 2):
            shared = pair[0].expression.index.intersection(pair[1].expression.index)
            runs = {}
            for cohort in pair:
                kept = cohort.expression[cohort.expression.index.isin(shared)]
                real, random = replace(cohort, expression=kept, probes=()), generator(0, "chance")
                dealt = [real, *(planting.shuffled(real, random) for _ in range(SHUFFLES))]
                runs[cohort.name] = [
                    mg.frames.mine(each, load()[0], **QUIET, rankings=RANKINGS) for each in dealt
                ]
            for one, other in (pair, pair[::-1]):
                for ranking in RANKINGS:
                    own = signed_sets(runs[one.name][0], ranking)
                    again, *luck = (
                        recurring(own, signed_sets(run, ranking)) for run in runs[other.name]
                    )
                    figures = (again, np.mean(luck), again - np.mean(luck), holding(own, other))
                    rows.append((ranking, question, *figures))
    columns = ["ranking", "question", "recurrence", "chance", "less_chance", "hold"]
    pairs = pd.DataFrame(rows, columns=columns)
    pairs = pd.concat([pairs, pairs.assign(question="all ten pairs")])
    return pairs.groupby(["ranking", "question"], as_index=False, sort=False).mean()


def network() -> pd.DataFrame:
    """The complexes that pass q against those of rewired networks, with the default evidence."""
    rows = []
    for question, names in COHORTS.items():
        for name in names:
            cohort = regrouped(question, name)
            result = mg.frames.mine(cohort, load()[0], **GROUPS, rankings="complex", resamples=0)
            rows.append(result.rankings.assign(question=question, cohort=name))
    return pd.concat(rows)[["question", "cohort", "significant", "top", "rewired_top", "p_network"]]


def planted() -> pd.DataFrame:
    """Each planted complex's best Jaccard index, and the complexes that lie mostly inside it."""
    backgrounds = {
        "simulated, 30 + 30": lambda random: planting.noise(random, 30, 30),
        "simulated, 100 + 50": planting.noise,
        "breast_gse3143, shuffled": lambda random: planting.shuffled(
            planting.real("breast_gse3143"), random
        ),
    }
    rows = []
    for name, background in backgrounds.items():
        for repeat in range(PLANTINGS):
            random = generator(0, f"complexes in {name}", repeat)
            cohort, complexes = planting.plant_complexes(background(random), random, SIZES)
            result = mg.frames.mine(cohort, planting.string(), **QUIET, rankings="complex")
            found = [{gene[:-1] for gene in each} for each in signed_sets(result, "complex")]
            for genes in complexes:
                jaccard = max(len(genes & each) / len(genes | each) for each in found)
                pieces = sum(2 * len(genes & each) > len(each) for each in found)
                rows.append((name, len(genes), jaccard, jaccard >= 0.8 and pieces == 1))
    table = pd.DataFrame(rows, columns=["background", "genes", "jaccard", "once_and_whole"])
    return table.groupby(["background", "genes"], as_index=False, sort=False).mean()


PARTS = {"recurrence": recurrence, "network": network, "planted": planted}
