"""The graph of signed genes in which a search at one least support takes place."""

from __future__ import annotations

from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.compiled import kernel
from markergraph.analysis.network import Adjacency
from markergraph.analysis.search.bits import (
    Bits,
    Ints,
    Longs,
    Signs,
    Unsigned,
    case_bits,
    shared_count,
    signed,
    step,
    unsigned,
)
from markergraph.model.errors import InputError

Bytes = NDArray[np.uint8]

FULL_SCORE = 1000
BUCKETS = 256
LOWEST_LEVEL = 2
"""Unless told otherwise, no search reports what a single case carries."""


def threshold_of(density: float) -> int:
    """The mean score that a valid set's pairs must reach: whole, so that the test is exact."""
    if not isinstance(density, Real) or not 0.5 <= density <= 1:
        raise InputError(
            f"density must be a number from 0.5 to 1, not {density!r}. "
            "Below 0.5 the search could miss markers."
        )
    return round(density * FULL_SCORE)


class Pairs(NamedTuple):
    """Interacting signed genes, numbered as members of SignedSets are, that share cases."""

    cases: Bits
    """For each signed gene, one bit for each case that carries it."""
    table: Ints
    """A row for each pair: first, second, score, support. By falling score."""

    @classmethod
    def of(cls, network: Adjacency, labels: Signs, min_support: int) -> Pairs:
        """Each edge is read from its earlier gene only."""
        cases = case_bits(np.require(labels, np.int8, ["C", "W"]))
        links = network.starts, network.neighbours, network.scores.astype(np.int32, copy=False)
        table = _shared_pairs(*links, cases, min_support)
        falling = np.argsort(-table[:, 2].astype(np.int16), kind="stable")
        return cls(cases, table.take(falling, axis=0))

    def without(self, members: list[int]) -> Pairs:
        if not members:
            return self
        gone = np.zeros(len(self.cases), np.bool_)
        gone[members] = True
        kept = ~(gone[self.table[:, 0]] | gone[self.table[:, 1]])
        return Pairs(self.cases, self.table.compress(kept, axis=0))

    def highest_level(self, threshold: int) -> int:
        """The greatest support of any valid set."""
        return int(self.table[:, 3].max(initial=0, where=self.table[:, 2] >= threshold))


class Graph(NamedTuple):
    """Node v's neighbours are neighbours[starts[v]:starts[v + 1]], by falling score."""

    signed_genes: Ints
    cases: Bits
    starts: Unsigned
    neighbours: Unsigned
    scores: Ints
    ceilings: Bytes
    """By node, the best score into each of BUCKETS classes of nodes, in units of 4."""
    threshold: int
    min_support: int
    largest_size: int
    """No valid set has more genes."""

    @classmethod
    def of(cls, pairs: Pairs, threshold: int, min_support: int) -> Graph:
        table = pairs.table.compress(pairs.table[:, 3] >= min_support, axis=0)
        degrees = np.bincount(table[:, :2].ravel(), table[:, 2].repeat(2))
        present = np.flatnonzero(degrees)
        counts = np.bitwise_count(pairs.cases[present]).sum(axis=1, dtype=np.int64)
        # Rare genes first: a set's cases settle early, and bounds on them get reused.
        signed_genes = present[np.lexsort((-degrees[present], counts))].astype(np.int32)
        links = _links(table, signed_genes, len(pairs.cases))
        best_degrees = np.cumsum(np.sort(degrees[present])[::-1])
        sizes = np.arange(1, len(present) + 1)
        largest = int(np.count_nonzero(best_degrees >= threshold * sizes * (sizes - 1)))
        cases = pairs.cases[signed_genes]
        return cls(signed_genes, cases, *links, threshold, min_support, largest)

    def seeds(self) -> Ints:
        """The valid pairs, earlier node first."""
        first = np.repeat(np.arange(len(self.cases), dtype=np.int32), np.diff(self.starts))
        valid = (self.scores >= self.threshold) & (first < self.neighbours)
        return np.column_stack([first[valid], self.neighbours[valid].astype(np.int32)])


@step
def score_ceiling(graph: Graph, node: int, other: int) -> int:
    """No less than the score between two nodes, and found without searching a list."""
    return 4 * signed(graph.ceilings[unsigned(node), unsigned(other & (BUCKETS - 1))])


@kernel
def _shared_pairs(
    starts: Longs, neighbours: Ints, scores: Ints, cases: Bits, min_support: int
) -> Ints:
    table = np.empty((4 * len(neighbours), 4), np.int32)
    used = 0
    for first in range(len(cases)):
        gene = first >> 1
        if shared_count(cases, first, cases, first) < min_support:
            continue
        for link in range(starts[gene + 1] - 1, starts[gene] - 1, -1):
            if neighbours[link] <= gene:
                break
            for second in range(2 * neighbours[link], 2 * neighbours[link] + 2):
                support = shared_count(cases, first, cases, second)
                if support >= min_support and scores[link] > 0:
                    table[used, 0], table[used, 1] = first, second
                    table[used, 2], table[used, 3] = scores[link], support
                    used += 1
    return table[:used]


@kernel
def _links(table: Ints, signed_genes: Ints, total: int) -> tuple[Unsigned, Unsigned, Ints, Bytes]:
    node_of = np.empty(total, np.int32)
    for node in range(len(signed_genes)):
        node_of[signed_genes[node]] = node
    # Counted two places on, so that filling leaves each node's start in its own place.
    starts = np.zeros(len(signed_genes) + 2, np.uint32)
    for pair in range(len(table)):
        for side in range(2):
            starts[node_of[table[pair, side]] + 2] += 1
    for node in range(2, len(starts)):
        starts[node] += starts[node - 1]
    neighbours, scores = np.empty(2 * len(table), np.uint32), np.empty(2 * len(table), np.int32)
    ceilings = np.zeros((len(signed_genes), BUCKETS), np.uint8)
    for pair in range(len(table)):
        for side in range(2):
            node, other = node_of[table[pair, side]], node_of[table[pair, 1 - side]]
            if not ceilings[node, other % BUCKETS]:  # Scores only fall.
                ceilings[node, other % BUCKETS] = (table[pair, 2] + 3) // 4
            neighbours[starts[node + 1]] = other
            scores[starts[node + 1]] = table[pair, 2]
            starts[node + 1] += 1
    return starts[:-1], neighbours, scores, ceilings
