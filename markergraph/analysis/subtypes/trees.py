"""Hierarchical clustering and the adjusted Rand index, for many small problems at once.

The nulls cluster thousands of gene sets, where a library call for each costs more than the work.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.compiled import kernel
from markergraph.analysis.stats import Labelling, Matrix


@dataclass(frozen=True)
class Linkages:
    merges: NDArray[np.int64]
    """Trees by merges by 2, lowest first. A cluster goes by the first of its samples."""
    heights: Matrix
    """The mean of 1 - cosine, or for Ward the rise in the sum of squares of the unit vectors."""

    @classmethod
    def grow(cls, products: Matrix, *, ward: bool) -> Linkages:
        """Cluster by the angle between samples, given stacked matrices of their inner products."""
        stack = np.ascontiguousarray(products, np.float32).reshape(-1, *products.shape[-2:])
        merges, heights = _agglomerate(stack, ward)
        order = np.argsort(heights, axis=1, kind="stable")
        tree = np.arange(len(order))[:, None]
        return cls(merges[tree, order], heights[tree, order])

    @classmethod
    def joined(cls, parts: Sequence[Linkages]) -> Linkages:
        merges = np.concatenate([part.merges for part in parts])
        return cls(merges, np.concatenate([part.heights for part in parts]))

    def take(self, which: Sequence[int]) -> Linkages:
        return Linkages(self.merges[list(which)], self.heights[list(which)])

    def cut(self, k: int) -> Labelling:
        """Trees by samples: clusters numbered from 0 in order of their first sample."""
        return _cut(self.merges, k)


def adjusted_rand(labels: Labelling, known: Labelling) -> NDArray[np.float64]:
    """The index of Hubert and Arabie for each row of labels. Samples known as -1 are left out."""
    rows = np.atleast_2d(labels)
    pairs = np.array(np.broadcast_arrays(rows, np.atleast_2d(known)), dtype=np.int64, order="C")
    return _adjusted_rand(pairs[0], pairs[1])


@kernel
def _agglomerate(products: Matrix, ward: bool) -> tuple[NDArray[np.int64], Matrix]:
    """The nearest-neighbour chain, which is exact as no merge brings a third cluster nearer."""
    count, n = products.shape[0], products.shape[1]
    merges = np.empty((count, n - 1, 2), np.int64)
    heights = np.empty((count, n - 1), np.float32)
    distance = np.empty((n, n), np.float32)
    scale, size, level = np.empty(n, np.float32), np.empty(n, np.float32), np.empty(n, np.float32)
    alive, chain = np.empty(n, np.uint32), np.empty(n + 1, np.uint32)
    for tree in range(count):
        for i in range(n):
            scale[i] = 1 / np.sqrt(max(products[tree, i, i], 1e-18))
            size[i], level[i], alive[i] = 1, 0, i
        for i in range(n):
            for j in range(n):
                distance[i, j] = np.float32(1) - products[tree, i, j] * (scale[i] * scale[j])
            distance[i, i] = np.inf
        length = 0
        for step in range(n - 1):
            left = n - step
            if length == 0:
                chain[0], length = alive[0], 1
            while True:
                a = chain[length - 1]
                # Ties go to the previous link, so that the chain cannot run in a circle.
                b = chain[length - 2] if length > 1 else a
                least = distance[a, b]
                for place in range(left):
                    if distance[a, alive[place]] < least:
                        b = alive[place]
                        least = distance[a, b]
                if length > 1 and b == chain[length - 2]:
                    break
                chain[length] = b
                length += 1
            length -= 2
            a, b = min(a, b), max(a, b)
            # Rounding must not put a merge below those that it joins.
            level[a] = max(least, level[a], level[b])
            merges[tree, step, 0], merges[tree, step, 1], heights[tree, step] = a, b, level[a]
            kept = 0
            size_a, size_b = size[a], size[b]
            for place in range(left):
                c = alive[place]
                alive[kept] = c
                kept += c != b
                extra = size[c] if ward else np.float32(0)
                joined = (size_a + extra) * distance[a, c] + (size_b + extra) * distance[b, c]
                joined = (joined - extra * least) / (size_a + size_b + extra)
                distance[a, c] = distance[c, a] = joined
            size[a] = size_a + size_b
    return merges, heights


@kernel
def _cut(merges: NDArray[np.int64], k: int) -> Labelling:
    n = merges.shape[1] + 1
    labels = np.empty((len(merges), n), np.int64)
    for tree in range(len(merges)):
        label = labels[tree]
        label[:] = -1
        for step in range(n - k):
            label[merges[tree, step, 1]] = merges[tree, step, 0]
        clusters = 0
        for sample in range(n):
            # A sample points at an earlier one, which already has its label.
            if label[sample] < 0:
                label[sample] = clusters
                clusters += 1
            else:
                label[sample] = label[label[sample]]
    return labels


@kernel
def _adjusted_rand(labels: Labelling, known: Labelling) -> NDArray[np.float64]:
    indices = np.empty(len(labels))
    for row in range(len(labels)):
        rows = columns = 1
        for sample in range(labels.shape[1]):
            rows = max(rows, labels[row, sample] + 1)
            columns = max(columns, known[row, sample] + 1)
        cells, by_label, by_class = np.zeros((rows, columns)), np.zeros(rows), np.zeros(columns)
        both = first = second = pairs = seen = 0.0
        for sample in range(labels.shape[1]):
            i, j = labels[row, sample], known[row, sample]
            if j >= 0:
                both += cells[i, j]
                first += by_label[i]
                second += by_class[j]
                pairs += seen
                cells[i, j] += 1
                by_label[i] += 1
                by_class[j] += 1
                seen += 1
        expected = first * second / max(pairs, 1.0)
        room = (first + second) / 2 - expected
        indices[row] = (both - expected) / room if room > 0 else 1.0
    return indices
