"""When a gene outside a set, the *pivot*, extends every valid set that can be grown from that set.

A gene's *pull* is the sum of its scores with a set's members. It has its *margin* when the pull is
at least threshold x size + (1000 - threshold). A pivot that carries all of a set's cases and has
its margin extends the set. It can lose the margin only if many genes that it does not touch can
join, and `safe_pull` bounds that.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markergraph.analysis.search.bits import Bits, Ints, Longs, loop, shared_count, signed, step
from markergraph.analysis.search.graph import FULL_SCORE, Graph

NEVER = 2**31 - 1
ENTRIES = 4096
MAX_FAR = 256
"""A bound that must allow for more far genes than this is too weak to be worth its cost."""

# Columns of Bounds.entries.
KEY, REQUESTS, PIVOT, SAFE_PULL = range(4)


class Region(NamedTuple):
    """Room to describe the genes that are linked to a pivot within some cases."""

    nodes: Ints
    """The pivot, then its neighbours (the *near* genes), then the *far* genes."""
    places: Ints
    """By node, its place in `nodes`; 0 for the pivot and outside the region."""
    firsts: Longs
    sums: Longs
    """From firsts[2i], running sums of gene i's best scores with near genes; then with far ones."""
    best: Longs
    cases: Bits


class Bounds(NamedTuple):
    """A fixed-size cache of `safe_pull`, by pivot and cases."""

    entries: Longs
    cases: Bits
    region: Region

    @classmethod
    def empty(cls, graph: Graph) -> Bounds:
        count, words = graph.cases.shape
        region = Region(
            np.empty(count, np.int32),
            np.zeros(count, np.int32),
            np.zeros(2 * count + 1, np.int64),
            np.empty(2 * count + len(graph.scores), np.int64),
            np.empty(count, np.int64),
            np.empty((1, words), np.uint64),
        )
        return cls(np.zeros((ENTRIES, 4), np.int64), np.empty((ENTRIES, words), np.uint64), region)


@step
def is_safe(graph: Graph, bounds: Bounds, shared: Bits, row: int, pivot: int, pull: int) -> bool:
    """Whether a pivot with this pull on a set with the cases shared[row] must keep its margin."""
    key = pivot + 1
    for word in range(shared.shape[1]):
        key = (key * 0x2545F4914F6CDD1D + signed(shared[row, word])) * 0x5851F42D4C957F2D
        key ^= key >> 32
    entries, entry = bounds.entries, key & (ENTRIES - 1)
    if entries[entry, KEY] != key:
        entries[entry, KEY], entries[entry, REQUESTS], entries[entry, SAFE_PULL] = key, 0, NEVER
    entries[entry, REQUESTS] += 1
    # A bound costs as much as many visits, so it waits until it has been missed about as often.
    patience = 48 + 4 * signed(graph.starts[pivot + 1] - graph.starts[pivot])
    if entries[entry, REQUESTS] == patience:
        entries[entry, SAFE_PULL] = safe_pull(graph, bounds.region, shared, row, pivot)
        entries[entry, PIVOT] = pivot + 1
        for word in range(shared.shape[1]):
            bounds.cases[entry, word] = shared[row, word]
    # Equal keys are not proof of an equal question.
    safe = pull >= entries[entry, SAFE_PULL] and entries[entry, PIVOT] == pivot + 1
    for word in range(shared.shape[1] if safe else 0):
        safe &= bounds.cases[entry, word] == shared[row, word]
    return bool(safe)


@loop
def safe_pull(graph: Graph, region: Region, shared: Bits, row: int, pivot: int) -> int:
    """A pull above the pivot's on any valid set of these cases at which it first loses its margin.

    Sets grow by one gene at a time, so the pull on such a set lies within one threshold below the
    margin. That limits how many of its members are near, and the rest must be far. Each gene's best
    scores then bound the set's summed score.
    """
    count, near = _reach(graph, region, shared, row, pivot)
    bounded = count <= near + MAX_FAR
    _sum_best_scores(graph, region, count if bounded else 0, near)
    for place in range(count):
        region.places[region.nodes[place]] = 0
    if not bounded:
        return NEVER
    threshold, margin = graph.threshold, FULL_SCORE - graph.threshold
    pulls = region.sums  # begins with the pivot's own list: the pull of its k best neighbours
    for size in range(min(count - 1, (pulls[near] - margin) // threshold + 1), 1, -1):
        needed = threshold * size + margin
        for close in range(max(1, size - (count - 1 - near)), min(size, near) + 1):
            if pulls[close] < needed - threshold or pulls[near] - pulls[near - close] >= needed:
                continue
            if _could_be_dense(region, count, near, close, size - close, needed, threshold):
                return int(needed)
    return 0


@step
def _reach(graph: Graph, region: Region, shared: Bits, row: int, pivot: int) -> tuple[int, int]:
    """Fill the region, unless it grows too large. Returns its counts of all and of near genes."""
    nodes, places = region.nodes, region.places
    nodes[0] = pivot
    done, count, near = 0, 1, 0
    while done < count <= near + MAX_FAR:
        for word in range(shared.shape[1]):
            region.cases[0, word] = shared[row, word] & graph.cases[nodes[done], word]
        for link in range(graph.starts[nodes[done]], graph.starts[nodes[done] + 1]):
            other = graph.neighbours[link]
            unseen = places[other] == 0 and other != pivot
            if unseen and shared_count(region.cases, 0, graph.cases, other) >= graph.min_support:
                nodes[count], places[other] = other, count
                count += 1
        if done == 0:
            near = count - 1
        done += 1
    return count, near


@step
def _sum_best_scores(graph: Graph, region: Region, count: int, near: int) -> None:
    sums, used = region.sums, 0
    for number in range(2 * count):
        node = region.nodes[number >> 1]
        sums[used] = 0
        for link in range(graph.starts[node], graph.starts[node + 1]):
            place = region.places[graph.neighbours[link]]
            if place > 0 and (place > near) == (number & 1):
                sums[used + 1] = sums[used] + graph.scores[link]
                used += 1
        used += 1
        region.firsts[number + 1] = used


@step
def _could_be_dense(
    region: Region, count: int, near: int, close: int, far: int, needed: int, threshold: int
) -> bool:
    """False if no `close` near genes that pull under `needed`, with `far` far ones, are dense.

    Every score is counted twice; one between a near and a far gene, both times by the far gene.
    """
    sums, best = region.sums, region.best
    among_near = NEVER * count
    # The near genes pull less than `needed`, so charging each for its pull and refunding `needed`,
    # at any price, keeps this an upper bound. It rules out picking only the best-linked.
    for price in (0 * close, close - 1):
        for gene in range(1, near + 1):
            charge = price * (sums[gene] - sums[gene - 1])
            best[gene] = _best_sum(region, 2 * gene, close - 1) - charge
        among_near = min(among_near, _top_sum(best, 1, near + 1, close) + price * needed)
    for gene in range(near + 1, count):
        with_near = _best_sum(region, 2 * gene, close)
        best[gene] = 2 * with_near + _best_sum(region, 2 * gene + 1, max(0, far - 1))
    size = close + far
    return among_near + _top_sum(best, near + 1, count, far) >= threshold * size * (size - 1)


@step
def _best_sum(region: Region, number: int, count: int) -> int:
    return int(region.sums[min(region.firsts[number] + count, region.firsts[number + 1] - 1)])


@step
def _top_sum(values: Longs, start: int, stop: int, count: int) -> int:
    """The sum of the `count` greatest of values[start:stop], which are overwritten."""
    for place in range(start, stop if count else start):
        value, rank = values[place], min(place, start + count - 1)
        if place == rank or value > values[rank]:
            while rank > start and values[rank - 1] < value:
                values[rank] = values[rank - 1]
                rank -= 1
            values[rank] = value
    total = 0
    for place in range(start, start + count):
        total += values[place]
    return total
