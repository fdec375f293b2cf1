"""The default search: markers of falling levels of support, within a fixed amount of work."""

from dataclasses import replace

import numpy as np

from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.search.bits import Signs
from markergraph.analysis.search.graph import LOWEST_LEVEL, Graph, Pairs, threshold_of
from markergraph.analysis.search.greedy import Grown, grow_greedily
from markergraph.analysis.search.maximal import maximal
from markergraph.analysis.search.mined import Mined, SetAside
from markergraph.analysis.search.walk import SLICE, Walk

BUDGET = 200_000
SEED_SHARE = 400
"""One seed may take one part in this many of the work that remains, so low levels are reached."""
MIN_SEED_WORK = 100


def mine_in_rounds(
    network: Adjacency,
    labels: Signs,
    *,
    density: float = 0.5,
    min_size: int = 4,
    threads: int = 1,
    budget: int = BUDGET,
) -> Mined:
    """The markers of each level, from the highest support down, until the budget is spent.

    When the sets below one seed pair take more than their share, one greedy set stands for their
    complex, and its genes take no further part.
    """
    pairs, threshold = Pairs.of(network, labels, LOWEST_LEVEL), threshold_of(density)
    parts, reached, finished = [], LOWEST_LEVEL, True
    for reached in levels_from(pairs.highest_level(threshold)):
        graph = Graph.of(pairs, threshold, reached)
        walk = Walk(graph, graph.seeds(), min_size)
        complexes = _walk_past_complexes(walk, budget)
        parts += [walk.result(), _greedy_sets(graph, complexes, min_size)]
        pairs = pairs.without([member for aside in parts[-1].set_aside for member in aside.members])
        budget -= walk.work
        finished = walk.finished
        if not finished:
            break
    return replace(maximal(Mined.pooled(parts, reached), threads), stopped_early=not finished)


def levels_from(highest: int) -> list[int]:
    """The rungs up to `highest` of 2, 3, 4, 5, 6, 8, 10, 13, ..., each a third more, falling."""
    levels, level = [], LOWEST_LEVEL
    while level <= highest:
        levels.append(level)
        level += max(1, level // 3)
    return levels[::-1]


def _walk_past_complexes(walk: Walk, budget: int) -> list[Grown]:
    graph, complexes = walk.graph, []
    degrees = np.diff(graph.starts)
    while not walk.finished and walk.work < budget:
        remaining = budget - walk.work
        share = max(MIN_SEED_WORK, remaining // SEED_SHARE)
        walk.advance(min(SLICE, remaining, 20 * share), share)
        if walk.seed_work >= share:
            nodes = walk.rewind()
            complexes.append(grow_greedily(graph, walk.path, nodes[degrees[nodes].argmax()]))
            graph.cases[complexes[-1].nodes] = 0
    return complexes


def _greedy_sets(graph: Graph, complexes: list[Grown], min_size: int) -> Mined:
    level = graph.min_support
    sets = SignedSets.of(graph.signed_genes[grown.nodes] for grown in complexes)
    supports, scores = [grown.support for grown in complexes], [grown.score for grown in complexes]
    mined = Mined.at_level(sets, supports, scores, level, greedy=True)
    aside = tuple(SetAside(level, tuple(sets[number].tolist())) for number in range(len(sets)))
    return replace(mined.take(np.flatnonzero(sets.sizes >= min_size)), set_aside=aside)
