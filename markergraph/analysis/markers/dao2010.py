"""The paper's P-value: how rare a marker is among random connected subnetworks."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from markergraph.analysis.compiled import kernel
from markergraph.analysis.markers.labels import Signs
from markergraph.analysis.network import Adjacency
from markergraph.analysis.search import Mined
from markergraph.analysis.stats import Floats, p_from_count

DRAWS = 100_000


def p_values(
    pool: Mined, network: Adjacency, signs: Signs, random: np.random.Generator, draws: int = DRAWS
) -> Floats:
    """The share of random subnetworks of each set's size that are as dense and as well supported.

    The set itself counts as one more draw, so that no P-value is zero.
    """
    if not len(pool):
        return np.empty(0)
    sizes = pool.sets.sizes
    component = connected_components(network.matrix(), connection="strong")[1]
    roomy = np.flatnonzero(np.bincount(component)[component] >= sizes.max())
    by_size = np.argsort(sizes, stable=True)
    matches = np.empty(len(pool))
    matches[by_size] = _count_matches(
        network.starts,
        network.neighbours,
        network.scores,
        signs,
        random.choice(roomy, draws),
        np.searchsorted(sizes[by_size], np.arange(sizes.max() + 2)),
        pool.score[by_size],
        pool.support[by_size],
        random,
    )
    return p_from_count(matches, draws)


@kernel
def _count_matches(
    starts: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    scores: NDArray[np.int32],
    signs: Signs,
    origins: NDArray[np.intp],
    first_of_size: NDArray[np.intp],
    marker_scores: NDArray[np.int64],
    marker_supports: NDArray[np.int32],
    random: np.random.Generator,
) -> NDArray[np.int64]:
    """Grow a subnetwork from each origin along random edges; its stages are the draws of each size.

    Support only falls as a subnetwork grows, so it is dropped once no marker has as little.
    """
    largest, case_count = len(first_of_size) - 2, signs.shape[1]
    least_support = marker_supports.min()
    matches = np.zeros(len(marker_scores), np.int64)
    genes, inside = np.empty(largest, np.int64), np.zeros(len(signs), np.bool_)
    cases, patterns = np.empty(case_count, np.int64), np.empty(case_count, np.int64)
    for origin in origins:
        for case in range(case_count):
            cases[case], patterns[case] = case, 0
        alive, gene = case_count, origin
        size = total = degrees = 0
        while True:
            alive, support = _refine(signs[gene], cases, patterns, alive, least_support)
            if not alive:
                break
            for edge in range(starts[gene], starts[gene + 1]):
                if inside[neighbours[edge]]:
                    total += scores[edge]
            genes[size], inside[gene] = gene, True
            degrees += starts[gene + 1] - starts[gene]
            size += 1
            for marker in range(first_of_size[size], first_of_size[size + 1]):
                matches[marker] += (
                    total >= marker_scores[marker] and support >= marker_supports[marker]
                )
            if size == largest:
                break
            while inside[gene]:
                edge = int(random.random() * degrees)
                for member in genes[:size]:
                    if edge < starts[member + 1] - starts[member]:
                        gene = neighbours[starts[member] + edge]
                        break
                    edge -= starts[member + 1] - starts[member]
        for member in genes[:size]:
            inside[member] = False
    return matches


@kernel
def _refine(
    signs: Signs, cases: NDArray[np.int64], patterns: NDArray[np.int64], alive: int, least: int
) -> tuple[int, int]:
    """Split the cases that agree so far by one more gene's sign, and keep the parts of `least`.

    A case's pattern is the place of the first case that agrees with it. Returns how many cases
    are left, and the size of the largest part.
    """
    counts, renamed = np.zeros(2 * alive, np.int64), np.full(2 * alive, -1)
    for place in range(alive):
        sign = signs[cases[place]]
        if sign != 0:
            counts[2 * patterns[place] + (sign < 0)] += 1
    kept = support = 0
    for place in range(alive):
        sign = signs[cases[place]]
        part = 2 * patterns[place] + (sign < 0)
        if sign != 0 and counts[part] >= least:
            if renamed[part] < 0:
                renamed[part] = kept
            cases[kept], patterns[kept] = cases[place], renamed[part]
            kept += 1
            support = max(support, counts[part])
    return kept, support
