"""Whether a partition comes back from other genes and other samples."""

from __future__ import annotations

import numpy as np

from markergraph.analysis.resampling import generator, run_each
from markergraph.analysis.stats import Indices, Matrix
from markergraph.analysis.subtypes.clustering import Method, centroids, squared_distances
from markergraph.analysis.subtypes.selection import cluster
from markergraph.analysis.subtypes.trees import adjusted_rand

SPLITS = 6
HALF_SAMPLES = 150
HALF_GENES = (125, 2000)


def replication(method: Method, values: Matrix, k: int) -> float:
    """The mean ARI between two halves of the matrix that share no row and no column.

    Each half is clustered. The second half's samples also join the first half's nearest cluster,
    on the first half's genes, which gives them two labels to compare.
    """
    features, size = len(values), _half(values.shape[1])
    if features < 2 or size <= k:
        return np.nan

    def agreement(split: int) -> float:
        rng = generator(method.seed, "replication", split)
        first, second = rng.permutation(values.shape[1])[: 2 * size].reshape(2, -1)
        own, other = np.array_split(rng.permutation(features), 2)
        learned, carried, tested = (
            _centred(values[rows].take(columns, axis=1))
            for rows, columns in ((own, first), (own, second), (other, second))
        )
        found, again = (cluster(method, x, _most_variable(x), k) for x in (learned, tested))
        centres = centroids(method.profiles(learned), found)
        nearest = squared_distances(method.profiles(carried), centres).argmin(axis=1)
        return float(adjusted_rand(nearest, again)[0])

    return float(np.mean(run_each(agreement, range(SPLITS), "Clustering halves of the cohort")))


def comes_back(agreement: float, samples: int) -> bool:
    """Between unrelated halves, the index is near 0 with an SD of under one over their size."""
    return agreement > 0.03 + 2 / max(_half(samples), 1)


def _most_variable(values: Matrix) -> list[Indices]:
    by_variance = np.argsort(-values.var(axis=1), kind="stable")
    return [by_variance[:count] for count in sorted({min(n, len(values)) for n in HALF_GENES})]


def _half(samples: int) -> int:
    return min(samples // 2, HALF_SAMPLES)


def _centred(values: Matrix) -> Matrix:
    centred: Matrix = values - values.mean(axis=1, keepdims=True)
    return centred
