"""Markers with all of their evidence."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import pandas as pd
from threadpoolctl import threadpool_limits

from markergraph.analysis.markers import tables, wording
from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.markers.evidence import Evidence, Repeats
from markergraph.analysis.markers.question_wording import SHUFFLED
from markergraph.analysis.network import Adjacency, network_coverage
from markergraph.analysis.resampling import run_each, thread_count
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort, Differential, Labels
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
    labels: Labels | Differential | None = None,
    seed_edges: SeedEdges | None = None,
) -> MarkerResult:
    """Find dense, connected sets of genes that are altered together in some of the cases.

    The method is that of Dao et al. 2010. `edges` has gene1, gene2 and score, each pair once.
    `labels` replaces the label rules, and then `cohort` may be None; a table of results replaces
    both. `seed_edges` is given each rule's name, its labels and the least support, and returns
    the edges to search: at least those whose genes both have that many labels of one sign.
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
        repeats = Repeats(
            data.procedure, network, data.sheet, data.is_case, data.signs, observed, pools
        )
        found = any(len(selection.sets) for selection in observed.values())
        evidence = _gather(data, repeats) if found else Evidence()
        result = tables.tabulate(data, network, pools, observed, evidence)
    if cohort:
        result = replace(result, cohort=cohort.name, trait=options.trait or "")
    if options.each_group:
        result = replace(result, trait=options.column)
    result = replace(result, case=options.sides[0], control=options.control or "")
    return wording.described(result, data, pools, evidence, coverage)


def _seeded(data: MarkerData, rule: str, seed_edges: SeedEdges) -> Adjacency:
    frame = pd.DataFrame(data.signs[rule], data.genes, data.sheet.index[data.is_case])
    least = data.procedure.least_support
    return Adjacency.of(seed_edges(rule, Labels(frame), least), data.genes)


def _gather(data: MarkerData, repeats: Repeats) -> Evidence:
    options = data.procedure.options
    permutations, resamples, notes = options.permutations, options.resamples, []
    shuffled = SHUFFLED.get(data.question, "groups")
    if resamples is None:
        resamples = DEFAULT_RESAMPLES * (len(data.sheet) <= MAX_SAMPLES_TO_RESAMPLE)
        if not resamples:
            notes.append(
                "Stability is slow to measure in so many samples. Set resamples to get it."
            )
    arrangements = repeats.arrangements()
    if data.question == "differential":
        permutations, resamples, notes = 0, 0, []
    elif data.circular:
        permutations = 0
    elif data.own_labels:
        permutations = resamples = 0
        notes = ["q and stability need labels made anew from expression values, so they are empty."]
    elif permutations:
        if arrangements == 1:
            permutations = 0
            cause = "there are no controls" if data.is_case.all() else "each stratum has one group"
            if data.procedure.questions:
                cause = "no two patients of a stratum differ"
            notes.append(f"q comes from shuffling the {shuffled}, but {cause}, so it is empty.")
        elif arrangements * SIGNIFICANT < 1:
            notes.append(
                f"The {shuffled} can be dealt in only {arrangements:.0f} ways, so these samples "
                f"are too few for q to reach {SIGNIFICANT}."
            )
    for count, name, what in (
        (permutations, "permutations", "q"),
        (options.rewirings, "rewirings", "p_specific"),
    ):
        if count and (count + 1) * SIGNIFICANT < 1:
            notes.append(f"With {count} {name}, {what} cannot reach {SIGNIFICANT}; that takes 19.")
    return Evidence(
        _run(repeats.permutation, permutations, f"Permuting the {shuffled}"),
        _run(repeats.rewiring, options.rewirings, "Rewiring the network"),
        [each for each in _run(repeats.resample, resamples, "Resampling the patients") if each],
        tuple(notes),
        min(arrangements, permutations + 1) * SIGNIFICANT >= 1,
    )


def _run(task: Callable[[int], T], count: int, description: str) -> list[T]:
    return run_each(task, range(count), description) if count else []
