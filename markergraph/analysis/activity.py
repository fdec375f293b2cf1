"""Standardised expression, and the activity of a set of genes in each sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from markergraph.analysis.blocks import blocks
from markergraph.analysis.network import SignedSets
from markergraph.analysis.stats import Floats, Matrix

# Float32 rounding leaves a constant row of log values with a spread below this.
MIN_SPREAD = 1e-5


@dataclass(frozen=True)
class Scaler:
    """Each row's mean and standard deviation in some samples, to apply to any samples."""

    centres: Matrix
    spreads: Matrix
    """Both are columns. A constant row has an infinite spread, and so becomes zeros."""

    @classmethod
    def fit(cls, values: Matrix, weights: Floats | None = None, *, ddof: int = 0) -> Scaler:
        centres, spreads = np.empty((2, len(values), 1))
        for block in blocks(*values.shape):
            rows = values[block].astype(np.float64)
            centres[block] = np.average(rows, 1, weights, keepdims=True)
            rows -= centres[block]
            spreads[block] = np.average(np.square(rows, out=rows), 1, weights, keepdims=True)
        spreads = np.sqrt(spreads * (values.shape[1] / max(values.shape[1] - ddof, 1)))
        spreads[spreads <= MIN_SPREAD] = np.inf
        return cls(centres.astype(np.float32), spreads.astype(np.float32))

    def apply(self, values: Matrix) -> Matrix:
        standard: Matrix = np.subtract(values, self.centres, dtype=np.float32, order="C")
        standard /= self.spreads
        return standard


def standardise(values: Matrix, *, ddof: int = 0) -> Matrix:
    """Give each row mean 0 and standard deviation 1."""
    return Scaler.fit(values, ddof=ddof).apply(values)


def activities(sets: SignedSets, standardised: Matrix, signed: bool = True) -> Matrix:
    """Sets by samples: the mean of each set's genes, each times its sign if `signed`."""
    return np.asarray(sets.mean_weights(len(standardised), signed) @ standardised, np.float32)


def activity_blocks(sets: SignedSets, standardised: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """The activities of any number of sets, in bounded memory."""
    for block in blocks(len(sets), standardised.shape[1]):
        yield block, activities(sets.take(np.arange(block.start, block.stop)), standardised)


def residualise(values: Matrix, basis: Floats) -> Matrix:
    """Each row less its projection on the orthonormal columns of `basis`."""
    columns = basis.astype(np.float32)
    left = np.empty(values.shape, np.float32)
    for block in blocks(*values.shape):
        left[block] = values[block] - (values[block] @ columns) @ columns.T
    return left
