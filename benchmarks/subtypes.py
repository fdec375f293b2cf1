"""Module finding and the 1,000-set null, each beside the plain loop that does the same work."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from scipy.stats import hypergeom
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from benchmarks.subtype_data import SIX_TISSUES, gene_ontology, real
from markergraph.analysis.samples.sheet import codes
from markergraph.analysis.subtypes.agreement import null_ari
from markergraph.analysis.subtypes.clustering import Method
from markergraph.analysis.subtypes.features import gene_features
from markergraph.analysis.subtypes.modules import find_modules
from markergraph.analysis.subtypes.nulls import GeneSetSampler
from markergraph.model.inputs import Cohort, Ontology
from markergraph.model.subtype_options import ModuleOptions

SETS = 1000
# About the mean size of the paper's modules.
SET_SIZE = 150


def plain_modules(
    cohort: Cohort, ontology: Ontology, floor: int = 30, *, test_all: bool = False
) -> dict[tuple[str, str], float]:
    """The paper's modules with their P, by sets and scipy. `test_all` tests small pairs too."""
    parents = ontology.links.groupby("child")["parent"].agg(list).to_dict()

    @cache
    def above(term: str) -> frozenset[str]:
        return frozenset(parents.get(term, [])).union(*map(above, parents.get(term, [])))

    genes = gene_features(cohort, "zero")
    measured, carrying = set(genes.names), defaultdict(set)
    for gene, term in ontology.annotations[["gene", "term"]].itertuples(index=False):
        if gene in measured:
            for carried in (term, *above(term)):
                carrying[carried].add(gene)
    namespace = dict(zip(ontology.terms["id"], ontology.terms["namespace"], strict=True))
    processes, components = (
        {term: held for term, held in carrying.items() if namespace[term] == wanted}
        for wanted in ("biological_process", "cellular_component")
    )
    background = set().union(*processes.values()) & set().union(*components.values())
    variance = pd.Series(genes.values.var(axis=1, dtype=float), genes.names)
    features = set(variance.nlargest(round(len(variance) / 10)).index) & background

    enriched = defaultdict(dict)
    for process, in_process in processes.items():
        for component, in_component in components.items():
            category = in_process & in_component
            hits = len(category & features)
            if hits >= floor or (test_all and category):
                p = hypergeom.sf(hits - 1, len(background), len(category), len(features))
                if p <= 0.001 and hits >= floor:
                    enriched[process][component] = p
    return {
        (process, component): p
        for process, found in enriched.items()
        for component, p in found.items()
        if not any(component in above(other) for other in found)
    }


def plain_null(values: np.ndarray, sets: np.ndarray, k: int, known: np.ndarray) -> np.ndarray:
    trees = (linkage(pdist(values[rows].T, "correlation"), "average") for rows in sets)
    return np.array([adjusted_rand_score(known, fcluster(tree, k, "maxclust")) for tree in trees])


def measure() -> pd.DataFrame:
    """On the six tissues of NCI60, with the paper's settings, on one thread."""
    cohort, ontology = real("nci60").where(SIX_TISSUES), gene_ontology()
    options = ModuleOptions.of(preset="xu2006", robustness_percents=[10])
    rows = []
    with threadpool_limits(1):
        ours, found = _timed(lambda: find_modules(cohort, ontology, options).modules, repeats=4)
        for task, test_all in (("testing every pair", True), ("testing large pairs only", False)):
            plain, expected = _timed(lambda t=test_all: plain_modules(cohort, ontology, test_all=t))
            same = set(zip(found["process_id"], found["component_id"], strict=True)) == set(
                expected
            )
            rows.append((f"modules, against a loop {task}", plain, ours, same))

        genes = gene_features(cohort, "zero")
        known = codes(cohort.samples["group"][genes.samples])
        sampler, method = (
            GeneSetSampler.plain(np.arange(len(genes.names)), SET_SIZE),
            Method("pearson", "average"),
        )

        def rng() -> np.random.Generator:
            return np.random.default_rng(0)

        ours, null = _timed(
            lambda: null_ari(method, genes.values, sampler, 6, known, SETS, rng()), 4
        )
        sets = sampler.draw(SETS, rng())
        plain, expected = _timed(lambda: plain_null(genes.values, sets, 6, known), 2)
        # Single precision can settle a near tie between two merges the other way.
        rows.append(
            (f"null of {SETS:,} sets", plain, ours, np.isclose(null, expected).mean() > 0.99)
        )
    table = pd.DataFrame(rows, columns=["task", "plain_seconds", "seconds", "same_answer"])
    return table.assign(ratio=table["plain_seconds"] / table["seconds"])


def _timed(task: Callable[[], object], repeats: int = 1) -> tuple[float, object]:
    seconds = []
    for _ in range(repeats):
        start = perf_counter()
        outcome = task()
        seconds.append(perf_counter() - start)
    return min(seconds), outcome


if __name__ == "__main__":
    print(measure().round(3).to_string(index=False))
