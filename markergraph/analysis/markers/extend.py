"""Refine a marker on the continuous values: drop its passengers, add the genes that it missed."""

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.compiled import kernel
from markergraph.analysis.network import Adjacency
from markergraph.analysis.stats import Floats, Matrix

Members = NDArray[np.int32]

# A gene follows a contrast when its t reaches both of these; the second is a share of the core's.
MIN_T = 3.5
MIN_SHARE = 0.4
# Where a large part of all genes follow it, a newcomer must be nearly as good as the core.
CROWDED_SHARE = 0.75
MIN_GENES = 4
MAX_GENES = 50
# A set may be too sparse for this many steps in a row, as later genes can make it dense again.
PATIENCE = 4


def is_crowded(standard: Matrix, contrast: Matrix, df: int) -> bool:
    """Whether over a tenth of all genes follow the contrast, as for tumour against normal."""
    squared_correlations = np.square(standard @ contrast) / len(contrast)
    return bool((squared_correlations > MIN_T**2 / (MIN_T**2 + df)).mean() > 0.1)


def extended(
    core: Members,
    network: Adjacency,
    standard: Matrix,
    contrast: Matrix,
    *,
    df: int,
    density: float,
    crowded: bool,
) -> Members:
    """The connected, dense set around `core` of the genes that follow `contrast`, or else `core`.

    `contrast` is a unit vector over the samples. If it is `crowded`, the set is anchored to the
    core, as it could otherwise wander off. A set that drops most of the core is another marker.
    """
    graph = (network.starts, network.neighbours, network.scores)
    members = _grow(core, *graph, standard, contrast, df, round(1000 * density), crowded)
    kept = len(set(core.tolist()) & set(members.tolist()))
    return np.sort(members) if 2 * kept >= len(core) else core


@kernel
def _t(row: Matrix, contrast: Matrix, df: int) -> float:
    correlation = float(np.dot(row, contrast)) / np.sqrt(len(row))
    return float(correlation * np.sqrt(df / max(1 - correlation * correlation, 1e-6)))


@kernel
def upper_median(values: Floats) -> float:
    """For a few values. numba takes seconds to compile numpy's median."""
    median = -np.inf
    for value in values:
        below = 0
        for other in values:
            below += other < value
        if 2 * below <= len(values):
            median = max(median, value)
    return median


@kernel
def _followers(core: Members, standard: Matrix, contrast: Matrix, df: int) -> tuple[Members, float]:
    """The core's genes that follow the contrast, and the (upper) median t of all of them."""
    t = np.empty(len(core))
    for place in range(len(core)):
        t[place] = (1 - 2 * (core[place] & 1)) * _t(standard[core[place] >> 1], contrast, df)
    median = upper_median(t)
    return core[t >= max(MIN_T, MIN_SHARE * median)], median


@kernel
def _best_linked(
    members: Members,
    starts: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    scores: NDArray[np.int32],
) -> int:
    """The place of the member with the most weight to the others."""
    best, best_link = 0, 0
    for place in range(len(members)):
        gene, link = members[place] >> 1, 0
        for edge in range(starts[gene], starts[gene + 1]):
            for other in members:
                link += scores[edge] * (neighbours[edge] == other >> 1)
        if link > best_link:
            best, best_link = place, link
    return best


@kernel
def _grow(
    core: Members,
    starts: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    scores: NDArray[np.int32],
    standard: Matrix,
    contrast: Matrix,
    df: int,
    least_mean_score: int,
    crowded: bool,
) -> Members:
    """Add the follower with the most weight to the set, again and again, and keep the best stage.

    That is the dense stage with the least share of its weight leading to other followers, so two
    modules that are altered in the same cases are not joined through a hub.
    """
    kept, median = _followers(core, standard, contrast, df)
    if median < MIN_T:
        return core
    needed = max(MIN_T, (CROWDED_SHARE if crowded else MIN_SHARE) * median)

    # Each gene is tested once, when the set first touches it, and followers then wait their turn.
    tested, link = np.zeros(len(standard), np.bool_), np.zeros(len(standard), np.int32)
    waiting, waiting_count = np.empty(len(standard), np.int32), len(kept)
    for member in core:
        tested[member >> 1] = True
    for place in range(len(kept)):
        waiting[place] = kept[place]

    grown = np.empty(max(MAX_GENES, len(core)), np.int32)
    size = dense_size = chosen_size = inside = 0
    least_leak = np.inf
    best = _best_linked(kept, starts, neighbours, scores)
    while best >= 0 and size < len(grown) and size - dense_size <= PATIENCE:
        gene = waiting[best] >> 1
        grown[size], waiting[best] = waiting[best], -1
        size += 1
        inside += link[gene]
        for edge in range(starts[gene], starts[gene + 1]):
            other = neighbours[edge]
            link[other] += scores[edge]
            if not tested[other]:
                tested[other] = True
                t = _t(standard[other], contrast, df)
                if abs(t) >= needed:
                    waiting[waiting_count] = 2 * other + (t < 0)
                    waiting_count += 1

        best, best_link, outside = -1, 0, 0
        for place in range(waiting_count):
            if waiting[place] >= 0:
                weight = link[waiting[place] >> 1]
                outside += weight
                anchored = crowded and 0 <= best < len(kept) <= place
                if weight > best_link and not anchored:
                    best, best_link = place, weight
        if 2 * inside >= least_mean_score * size * (size - 1):
            dense_size = size
            leak = outside / max(inside, 1)
            if size >= min(len(core), MIN_GENES) and (
                leak <= least_leak or (crowded and size <= len(kept))
            ):
                chosen_size, least_leak = size, leak
    return grown[:chosen_size] if chosen_size else core
