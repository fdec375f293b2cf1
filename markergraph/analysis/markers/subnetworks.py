"""Markers with all of their evidence."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import pandas as pd
from threadpoolctl import threadpool_limits

from markergraph.analysis.markers import tables, wording
from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.markers.discovery import MIN_SUPPORT
from markergraph.analysis.markers.evidence import Evidence, Repeats
from markergraph.analysis.network import Adjacency, network_coverage
from markergraph.analysis.resampling import run_each, thread_count
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort, Labels
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult

T = TypeVar("T")
SeedEdges = Callable[[str, Labels, int], pd.DataFrame]

DEFAULT_RESAMPLES = 20
MAX_SAMPLES_TO_RESAMPLE = 1000


def find_markers(
    cohort: Cohort | None,
    edges: pd.DataFrame,
    options: MarkerOptions,
    *,
    labels: Labels | None = None,
    seed_edges: SeedEdges | None = None,
) -> MarkerResult:
    """Find dense, connected sets of genes that are altered together in some of the cases.

    The method is that of Dao et al. 2010. `edges` has gene1, gene2 and score, each pair once.
    `labels` replaces the label rules, and then `cohort` may be None. `seed_edges` is given each
    rule's name, its labels and the least support, and returns the edges to search: at least
    those whose genes both have that many labels of one sign.
    """
    # BLAS sums in an order that depends on its threads, and the repeats run on one thread each.
    with threadpool_limits(1):
        data = MarkerData.of(cohort, labels, options)
        network = Adjacency.of(edges, data.genes)
        if not len(network.neighbours):
            raise InputError(
                f"No interaction joins two of these genes ({listed(data.genes, 4)}). Check that "
                "the network is of the same organism, names genes alike and has a low enough "
                "min_score."
            )
        coverage = network_coverage(data.genes, edges)
        seeded = {
            rule: _seeded(data, rule, seed_edges) if seed_edges else network for rule in data.signs
        }
        pools = data.procedure.search(seeded, data.signs, thread_count())
        observed = data.procedure.select(network, data.is_case, data.signs, pools)
        repeats = Repeats(data.procedure, network, data.sheet, data.is_case, data.signs, observed)
        found = any(len(selection.sets) for selection in observed.values())
        evidence = _gather(data, repeats) if found else Evidence()
        result = tables.tabulate(data, network, pools, observed, evidence)
    name, case, control = cohort.name if cohort else "", options.case or "", options.control or ""
    result = replace(result, cohort=name, case=case, control=control)
    return wording.described(result, data, pools, evidence, coverage)


def _seeded(data: MarkerData, rule: str, seed_edges: SeedEdges) -> Adjacency:
    frame = pd.DataFrame(data.signs[rule], data.genes, data.sheet.index[data.is_case])
    least = data.procedure.options.min_support or MIN_SUPPORT
    return Adjacency.of(seed_edges(rule, Labels(frame), least), data.genes)


def _gather(data: MarkerData, repeats: Repeats) -> Evidence:
    options, cache = data.procedure.options, data.procedure.cache
    permutations, resamples, notes = options.permutations, options.resamples, []
    if resamples is None:
        resamples = DEFAULT_RESAMPLES * (len(data.sheet) <= MAX_SAMPLES_TO_RESAMPLE)
        if not resamples:
            notes.append(
                "Stability is slow to measure in so many samples. Set resamples to get it."
            )
    arrangements = cache.design.arrangements(data.is_case) if cache else 1
    if data.own_labels:
        permutations = resamples = 0
        notes = ["q and stability need labels made anew from expression values, so they are empty."]
    elif permutations:
        if arrangements == 1:
            permutations = 0
            cause = "there are no controls" if data.is_case.all() else "each stratum has one group"
            notes.append(f"q comes from shuffling the groups, but {cause}, so it is empty.")
        elif arrangements * SIGNIFICANT < 1:
            notes.append(
                f"The groups can be dealt in only {arrangements:.0f} ways, so these samples are "
                f"too few for q to reach {SIGNIFICANT}."
            )
    for count, name, what in (
        (permutations, "permutations", "q"),
        (options.rewirings, "rewirings", "p_specific"),
    ):
        if count and (count + 1) * SIGNIFICANT < 1:
            notes.append(f"With {count} {name}, {what} cannot reach {SIGNIFICANT}; that takes 19.")
    return Evidence(
        _run(repeats.permutation, permutations, "Permuting the groups"),
        _run(repeats.rewiring, options.rewirings, "Rewiring the network"),
        [each for each in _run(repeats.resample, resamples, "Resampling the patients") if each],
        tuple(notes),
        min(arrangements, permutations + 1) * SIGNIFICANT >= 1,
    )


def _run(task: Callable[[int], T], count: int, description: str) -> list[T]:
    return run_each(task, range(count), description) if count else []
