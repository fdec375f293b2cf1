"""Survival, traits, several groups and tables of results: false findings, power and time.

`python -m benchmarks.questions [null | planted | across | groups | cost]` runs some parts, and
`python -m benchmarks.questions table FILE` takes PyDESeq2's results for colon_gse50760.
"""

import sys
import time
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

import markergraph as mg
from benchmarks import planting
from benchmarks.complexes import recurring, signed_sets
from benchmarks.subtype_data import gene_names, real
from markergraph.analysis.resampling import generator
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions

SURVIVAL = {"outcome": "survival"}
ONLY_Q = {"rewirings": 0, "resamples": 0}
QUIET = {**ONLY_Q, "permutations": 0}
PAIRS = (("colon_gse24549", "colon_gse24550"), ("breast_gse3143", "breast_scanb"))
SHUFFLES = 40
CROSS_VALIDATED = 10
PLANTINGS = 8
SIZES = (30, 10)
HAZARD_RATIOS = (3, 6)
CENSORED = 0.6
PROLIFERATION = ("MCM2", "CDK1", "CCNB1", "CDC20", "AURKB", "BUB1")


@cache
def cohort(name: str) -> Cohort:
    return real(name).remembering()


def null() -> pd.DataFrame:
    """Real expression, whose sheet is dealt anew to the samples."""
    rows = []
    for name, asked in (
        ("colon_gse24549", SURVIVAL),
        ("breast_gse3143", {"trait": "er_level"}),
        ("colon_gse24549", {"each_group": True, "column": "msi"}),
    ):
        given, key = real(name), MarkerOptions.of(**asked).question
        for repeat in range(SHUFFLES):
            order = generator(0, f"null of {key}", repeat).permutation(len(given.samples))
            sheet = given.samples.iloc[order].set_axis(given.samples.index)
            dealt = replace(given, samples=sheet).remembering(), planting.string()
            found = mg.frames.mine(*dealt, **asked, **ONLY_Q, permutations=19, seed=repeat)
            within = np.nan
            if repeat < CROSS_VALIDATED and key != "each_group":
                judged = mg.frames.classify(*dealt, **asked, ks=10, baselines=())
                within = judged.performance["concordance"].item()
            rows.append((key, name, (found.markers["q"] <= 0.05).any(), within))
    table = pd.DataFrame(rows, columns=["question", "cohort", "any_marker", "concordance"])
    return table.groupby(["question", "cohort"], as_index=False, sort=False).mean()


def planted() -> pd.DataFrame:
    """Complexes move by one SD in half of the patients, who have a higher hazard."""
    backgrounds = {
        "simulated, 200": lambda random: planting.noise(random, 100, 100),
        "breast_gse3143, shuffled": lambda random: planting.shuffled(
            planting.real("breast_gse3143"), random
        ),
    }
    rows = []
    for name, background in backgrounds.items():
        for ratio, repeat in product(HAZARD_RATIOS, range(PLANTINGS)):
            random = generator(0, f"prognosis in {name}", repeat)
            given = background(random)
            at_risk = random.permutation(len(given.samples)) % 2 == 0
            sheet = given.samples.assign(group=np.where(at_risk, "case", "control"))
            given, complexes = planting.plant_complexes(
                replace(given, samples=sheet), random, SIZES
            )
            death = random.exponential(np.where(at_risk, 1, ratio))
            follow_up = random.random(len(death))
            follow_up *= np.quantile(death / follow_up, 1 - CENSORED)
            sheet = sheet.assign(time=np.minimum(death, follow_up), event=(death <= follow_up) / 1)
            result = mg.frames.mine(
                replace(given, samples=sheet), planting.string(), **SURVIVAL, **ONLY_Q
            )
            found = [{gene[:-1] for gene in each} for each in signed_sets(result, "complex")]
            for genes in complexes:
                jaccard = [len(genes & each) / len(genes | each) for each in found]
                best = result.markers.iloc[np.argmax(jaccard)]
                half = max(jaccard) > 0.5
                figures = (max(jaccard), half and best["rank"] <= 10, half and best["q"] <= 0.05)
                rows.append((name, ratio, len(genes), *figures))
    keys = ["background", "hazard_ratio", "genes"]
    table = pd.DataFrame(rows, columns=[*keys, "jaccard", "in_top_ten", "passes_q"])
    return table.groupby(keys, as_index=False, sort=False).mean()


def across() -> pd.DataFrame:
    """The concordance of ten frozen features in the other cohort."""
    tables = [
        mg.frames.classify(cohort(one), planting.string(), cohort(other), **SURVIVAL, ks=10)
        for pair in PAIRS
        for one, other in (pair, pair[::-1])
    ]
    table = pd.concat(each.performance for each in tables)
    table = table.pivot_table("concordance", "cohort", "method", sort=False)
    table.loc["mean"] = table.mean()
    return table.reset_index(names="tested_in")


def groups() -> pd.DataFrame:
    """For each PAM50 group, the complexes that pass q and hold a gene of proliferation."""
    result = mg.frames.mine(cohort("breast_scanb"), planting.string(), each_group=True, **ONLY_Q)
    passing = result.markers.query("q <= 0.05")
    holders = result.members["marker"][result.members["gene"].isin(PROLIFERATION)]
    dividing = passing[passing["name"].isin(holders)]
    table = pd.crosstab(dividing["case"], dividing["direction"]).add_prefix("proliferation_")
    return passing.groupby("case").size().to_frame("complexes").join(table).reset_index()


def table(path: str) -> pd.DataFrame:
    """How many of the matrix's top ten complexes the table gives too."""
    results = mg.frames.differential(path, names=gene_names())
    compared = {"case": "tumor", "control": "normal", "rankings": "complex"}
    own, theirs = (
        signed_sets(mg.frames.mine(source, planting.string(), **compared, **QUIET), "complex")
        for source in (cohort("colon_gse50760"), results)
    )
    shares = {"in_its_top_ten": recurring(own, theirs[:10]), "in_its_fifty": recurring(own, theirs)}
    return pd.DataFrame([shares])


def cost() -> pd.DataFrame:
    """CPU seconds of `mine` under the defaults, once the kernels are loaded."""
    rows = []
    for asked in (
        {"case": "1", "control": "0", "column": "er"},
        SURVIVAL,
        {"trait": "age"},
        {"each_group": True},
    ):
        given = cohort("breast_scanb"), planting.string()
        mg.frames.mine(*given, **asked, **QUIET)
        start = time.process_time()
        mg.frames.mine(*given, **asked)
        rows.append((MarkerOptions.of(**asked).question, time.process_time() - start))
    return pd.DataFrame(rows, columns=["question", "cpu_seconds"])


PARTS = {"null": null, "planted": planted, "across": across, "groups": groups, "cost": cost}

if __name__ == "__main__":
    names = sys.argv[1:] or list(PARTS)
    for found in [table(names[1])] if names[0] == "table" else (PARTS[name]() for name in names):
        print(found.round(3).to_string(index=False), end="\n\n", flush=True)
