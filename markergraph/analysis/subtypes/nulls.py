"""Random gene sets, against which a module is judged."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.activity import standardise
from markergraph.analysis.compiled import kernel
from markergraph.analysis.stats import Indices, Matrix

VARIANCE_BINS = 50
MIN_BIN = 20
RANDOM_PAIRS = 10_000
COEXPRESSION_P = 0.005
BATCH_CELLS = 500_000


@dataclass(frozen=True)
class GeneSetSampler:
    """Draws sets of distinct genes. A set's i-th gene comes from `genes[starts[i]:ends[i]]`."""

    genes: Indices
    starts: Indices
    ends: Indices

    @classmethod
    def plain(cls, genes: Indices, size: int) -> GeneSetSampler:
        return cls(genes, np.arange(size), np.full(size, len(genes)))

    @classmethod
    def matched(cls, by_variance: Indices, module: Indices) -> GeneSetSampler:
        """Sets with as many genes as the module has in each fiftieth of the ranking by variance."""
        width = max(MIN_BIN, len(by_variance) // VARIANCE_BINS)
        firsts = np.flatnonzero(np.isin(by_variance, module)) // width * width
        earlier = np.arange(len(firsts)) - np.searchsorted(firsts, firsts)
        return cls(by_variance, firsts + earlier, np.minimum(firsts + width, len(by_variance)))

    def draw(self, count: int, rng: np.random.Generator) -> Indices:
        return _draw(
            self.genes.copy(), self.starts, self.ends, rng.random((count, len(self.starts)))
        )

    def batches(self, values: Matrix, count: int, rng: np.random.Generator) -> Iterator[Matrix]:
        """The values of `count` random sets, in stacks small enough to stay in the cache."""
        samples = values.shape[1]
        batch = 1 + BATCH_CELLS // (samples * max(samples, len(self.starts)))
        for done in range(0, count, batch):
            yield values.take(self.draw(min(batch, count - done), rng), axis=0)


def unrelated_genes(
    values: Matrix, annotated: Indices, in_modules: Indices, rng: np.random.Generator
) -> Indices:
    """The paper's pool: annotated genes in no module and co-expressed with no module gene."""
    scores = standardise(values)
    first = rng.integers(len(scores), size=RANDOM_PAIRS)
    second = (first + rng.integers(1, len(scores), size=RANDOM_PAIRS)) % len(scores)
    chance = np.abs(np.einsum("ij,ij->i", scores[first], scores[second]))
    limit = np.quantile(chance, 1 - COEXPRESSION_P)
    pool = np.setdiff1d(annotated, in_modules)
    for start in range(0, len(in_modules), 256):
        correlations = scores[pool] @ scores[in_modules[start : start + 256]].T
        pool = pool[np.abs(correlations).max(axis=1) <= limit]
    return pool


@kernel
def _draw(
    genes: Indices, starts: Indices, ends: Indices, random_keys: NDArray[np.float64]
) -> Indices:
    """A partial Fisher-Yates shuffle, so that a set costs its own size and not the pool's."""
    sets = np.empty(random_keys.shape, np.intp)
    for draw in range(len(random_keys)):
        for i in range(len(starts)):
            picked = starts[i] + int(random_keys[draw, i] * (ends[i] - starts[i]))
            sets[draw, i] = genes[picked]
            genes[picked], genes[starts[i]] = genes[starts[i]], genes[picked]
        # Undo the swaps, so that a set does not depend on where its batch began.
        for i in range(len(starts) - 1, -1, -1):
            picked = starts[i] + int(random_keys[draw, i] * (ends[i] - starts[i]))
            genes[picked], genes[starts[i]] = genes[starts[i]], genes[picked]
    return sets
