"""Real and simulated cohorts with dense STRING modules planted in some of their cases."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.reference import DATA, edges_from
from markergraph.analysis.expression import prepare
from markergraph.analysis.network import Adjacency
from markergraph.analysis.samples.groups import choose_samples
from markergraph.loaders.cohort import load_cohort
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult
from markergraph.model.sources import CohortSource

MODULES = 6
MODULE_SIZE = 8
MIN_MEAN_SCORE = 500
COMPLEX_MEAN_SCORE = 600
TOP = 12
# For each cohort: the column, its cases and its controls.
CONTRASTS = {
    "colon_gse74602": ("group", "tumor", "normal"),
    "colon_gse50760": ("group", "tumor", "normal"),
    "colon_tcga": ("group", "tumor", "normal"),
    "colon_gse24550": ("tissue", "tumor", "normal"),
    "liver_tcga": ("group", "tumor", "normal"),
    "breast_tcga_rnaseq": ("group", "mutant", "wild_type"),
    "breast_tcga_array": ("group", "mutant", "wild_type"),
    "breast_gse3143": ("group", "ER+", "ER-"),
    "all_chiaretti": ("group", "B", "T"),
    "dlbcl_rosenwald": ("group", "ABC", "GCB"),
}
GROUPS = {"case": "case", "control": "control"}


@cache
def string(min_score: int = 400) -> pd.DataFrame:
    return edges_from(min_score)


@cache
def real(name: str) -> Cohort:
    """The cohort on the log scale, with the groups case and control."""
    folder = DATA / "cohorts" / name
    source = CohortSource(expression=folder / "expression.tsv.gz", samples=folder / "samples.tsv")
    column, case, control = CONTRASTS[name]
    options = MarkerOptions(column=column, case=case, control=control)
    cohort, is_case = choose_samples(load_cohort(name, source).value, options)
    prepared = prepare(cohort)
    logged = np.where(prepared.filled, np.float32("nan"), prepared.values)
    sheet = cohort.samples.assign(group=np.where(is_case, "case", "control"))
    return Cohort(name, pd.DataFrame(logged, prepared.genes, prepared.samples), sheet, scale="log")


def noise(random: np.random.Generator, cases: int = 100, controls: int = 50) -> Cohort:
    """Independent normal values for every gene of the network."""
    genes = pd.Index(pd.concat([string()["gene1"], string()["gene2"]]).unique()).sort_values()
    samples = [f"S{number:05}" for number in range(cases + controls)]
    values = random.standard_normal((len(genes), len(samples)), np.float32)
    sheet = pd.DataFrame({"group": ["case"] * cases + ["control"] * controls}, samples)
    return Cohort("simulated", pd.DataFrame(values, genes, samples), sheet, scale="log")


def plant(
    cohort: Cohort,
    random: np.random.Generator,
    effect: float,
    share: float,
    unit: str = "case",
    together: bool = False,
) -> tuple[Cohort, list[set[str]]]:
    """Move each module's genes up or down in a share of the cases: its own, or one for all.

    `effect` counts standard deviations of the gene in the group `unit`.
    """
    values, groups = cohort.expression.to_numpy(copy=True), cohort.samples["group"].to_numpy()
    genes, cases = cohort.expression.index, np.flatnonzero(groups == "case")
    modules = _dense_modules(Adjacency.of(string(), genes), random)
    for module in modules:
        if not together or module is modules[0]:
            altered = random.choice(cases, round(share * len(cases)), replace=False)
        spread = np.nanstd(values[module][:, groups == unit], axis=1, ddof=1)
        shift = effect * spread * random.choice([-1, 1], len(module))
        values[np.ix_(module, altered)] += shift[:, None]
    expression = pd.DataFrame(values, genes, cohort.expression.columns)
    return replace(cohort, expression=expression), [set(genes[module]) for module in modules]


def plant_complexes(
    cohort: Cohort, random: np.random.Generator, sizes: tuple[int, ...]
) -> tuple[Cohort, list[set[str]]]:
    """Move dense sets of STRING that do not touch, each one way by one SD in every case."""
    values, genes = cohort.expression.to_numpy(copy=True), cohort.expression.index
    scores, free = Adjacency.of(string(), genes).matrix(), np.ones(len(genes), bool)
    cases, complexes = np.flatnonzero(cohort.samples["group"] == "case"), []
    while len(complexes) < len(sizes):
        size = sizes[len(complexes)]
        members = [random.choice(np.flatnonzero(free & (np.diff(scores.indptr) >= size)))]
        link = scores[members].sum(axis=0)
        while len(members) < size:
            members.append(np.where(free & ~np.isin(range(len(genes)), members), link, -1).argmax())
            link = link + scores[members[-1:]].sum(axis=0)
        if link[members].sum() >= COMPLEX_MEAN_SCORE * size * (size - 1):
            shift = random.choice([-1, 1]) * np.nanstd(values[members], axis=1, keepdims=True)
            values[np.ix_(members, cases)] += shift
            free[link > 0] = False
            complexes.append(set(genes[members]))
    expression = pd.DataFrame(values, genes, cohort.expression.columns)
    return replace(cohort, expression=expression), complexes


def recovery(result: MarkerResult, modules: list[set[str]]) -> pd.DataFrame:
    """For each module, its best Jaccard among the top subgroup markers, and that marker's q."""
    top = result.markers[result.markers["ranking"] == "subgroup"].head(TOP)
    jaccard = {
        column: pd.DataFrame(
            [len(module & genes) / len(module | genes) for module in modules]
            for genes in ({gene[:-1] for gene in text.split()} for text in top[column])
        )
        for column in ("genes", "extended")
    }
    nearest, overlap = jaccard["extended"].idxmax(), jaccard["extended"].max()
    q = np.where(overlap >= 0.5, top["q"].to_numpy()[nearest], 1)
    return pd.DataFrame({"core": jaccard["genes"].max(), "extended": overlap, "q": q})


def shuffled(cohort: Cohort, random: np.random.Generator) -> Cohort:
    groups = random.permutation(cohort.samples["group"].to_numpy())
    return replace(cohort, samples=cohort.samples.assign(group=groups))


def _dense_modules(network: Adjacency, random: np.random.Generator) -> list[list[int]]:
    """Disjoint sets, each grown from a random gene by random neighbours that keep it dense."""
    free, modules = np.ones(len(network.genes), bool), []
    while len(modules) < MODULES:
        module, link, total = [], np.zeros(len(free)), 0.0
        allowed = free
        while allowed.any() and len(module) < MODULE_SIZE:
            gene = random.choice(np.flatnonzero(allowed))
            module.append(gene)
            total += link[gene]
            edges = slice(network.starts[gene], network.starts[gene + 1])
            link[network.neighbours[edges]] += network.scores[edges]
            needed = MIN_MEAN_SCORE * len(module) * (len(module) + 1) / 2
            allowed = free & (link > 0) & (total + link >= needed)
            allowed[module] = False
        if len(module) == MODULE_SIZE:
            modules.append(module)
            free[module] = False
    return modules
