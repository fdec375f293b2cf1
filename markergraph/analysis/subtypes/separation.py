"""Whether clusters are subtypes, or slices of one cloud.

Any cloud can be cut into stable clusters (Senbabaoglu et al. 2014). Subtypes have a valley between
them, deeper than in data with the same gene correlations and no clusters.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

from markergraph.analysis.compiled import kernel
from markergraph.analysis.stats import Labelling, Matrix, empirical_p

Points = NDArray[np.float64]

# The halves of a normal cloud score 1.3, and centres 4 SD apart just over 2. A flat cloud, the
# limit of having one mode, scores this wherever it is cut.
FLAT_SEPARATION = 3**0.5
# Allows for the sampling error of that score, which falls with the root of the clusters' sizes.
FLAT_MARGIN = 0.9
ROTATIONS = 199
ROTATED_SAMPLES = 200
COMPONENTS = 12
PAIR_COMPONENTS = 5
VALLEY_P = 0.01


@dataclass(frozen=True)
class Separation:
    """About the least distinct pair among some clusters."""

    separation: float = np.nan
    needed: float = np.nan
    """What it must reach to stand clear of both the null and a flat cloud."""
    null_low: float = np.nan
    null_high: float = np.nan
    p: float = np.nan

    @property
    def apart(self) -> bool:
        return self.separation > self.needed


def leading_components(values: Matrix | Points, most: int = COMPONENTS) -> Points:
    """Samples by principal components, largest first, from features by samples."""
    centred = values - values.mean(axis=1, keepdims=True)
    wide = len(centred) < centred.shape[1]
    products = centred @ centred.T if wide else centred.T @ centred
    largest = max(len(products) - most, 0), len(products) - 1
    variances, axes = linalg.eigh(products.astype(np.float64), subset_by_index=largest)
    variances, axes = variances[::-1], axes[:, ::-1]
    scores = centred.T @ axes if wide else axes * np.sqrt(np.maximum(variances, 0))
    return np.ascontiguousarray(scores, dtype=np.float64)


def least_size(samples: int) -> int:
    return max(5, samples // 50)


def separations(points: Points, labels: Labelling) -> dict[tuple[int, int], float]:
    """For each pair of clusters: the distance between their means over the sum of their SDs."""
    found = {}
    for first, second in combinations(range(labels.max() + 1), 2):
        pair = (labels == first) | (labels == second)
        found[first, second] = _separation(points[pair], labels[pair] == second)
    return found


def weigh(points: Points, labels: Labelling, rng: np.random.Generator) -> Separation:
    """Test the pairs of clusters, closest first, until one proves to be a single cloud."""
    sizes = np.bincount(labels)
    if len(sizes) < 2 or sizes.min() < least_size(len(labels)):
        return Separation()
    tested = []
    apart = separations(points, labels)
    for first, second in sorted(apart, key=apart.__getitem__):
        pair = (labels == first) | (labels == second)
        # Extra dimensions let chance separate more, so the pair and its null get the same few.
        own = leading_components(points[pair].T, PAIR_COMPONENTS)
        separation = _separation(own, labels[pair] == second)
        null = _null(own, rng)
        p = float(empirical_p(separation, null))
        low, high = np.quantile(null, [0.025, 0.975])
        margin = FLAT_MARGIN * np.sqrt(1 / sizes[first] + 1 / sizes[second])
        needed = max(null.max(), FLAT_SEPARATION + margin)
        tested.append(Separation(separation, needed, low, high, p))
        if not tested[-1].apart:
            return tested[-1]
    return min(tested, key=lambda evidence: evidence.separation - evidence.needed)


def has_valleys(points: Points, labels: Labelling) -> bool:
    """Whether, for every two clusters, fewer samples lie midway than around either mean.

    A skewed or flat cloud can pass for separated, but with one mode its middle is never the
    thinnest. The three stretches are equally long, so each comparison is a sign test.
    """
    for first, second in combinations(range(labels.max() + 1), 2):
        pair = (labels == first) | (labels == second)
        own = leading_components(points[pair].T, PAIR_COMPONENTS)
        places = _along_means(own, labels[pair] == second)
        left, middle, right = np.histogram(places, [-1.5, -0.5, 0.5, 1.5])[0]
        if special.bdtr(middle, middle + min(left, right), 0.5) > VALLEY_P:
            return False
    return True


def _null(components: Points, rng: np.random.Generator) -> NDArray[np.float64]:
    """Rotating the samples at random keeps every covariance exactly, and leaves one cloud."""
    draws = rng.standard_normal(
        (ROTATIONS, min(ROTATED_SAMPLES, len(components)), components.shape[1])
    )
    frames = np.linalg.qr(draws - draws.mean(axis=1, keepdims=True)).Q
    return _separation_of_halves(np.ascontiguousarray(frames * np.linalg.norm(components, axis=0)))


@kernel
def _along_means(points: Points, second: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each point's place on the line through the two means, which are at -1 and 1."""
    n, width = points.shape
    means, sizes = np.zeros((2, width)), np.zeros(2)
    for i in range(n):
        sizes[int(second[i])] += 1
    for i in range(n):
        for j in range(width):
            means[int(second[i]), j] += points[i, j] / sizes[int(second[i])]
    length = 1e-30
    for j in range(width):
        length += (means[1, j] - means[0, j]) ** 2
    places = np.zeros(n)
    for j in range(width):
        middle, step = (means[0, j] + means[1, j]) / 2, 2 * (means[1, j] - means[0, j]) / length
        for i in range(n):
            places[i] += (points[i, j] - middle) * step
    return places


@kernel
def _separation(points: Points, second: NDArray[np.bool_]) -> float:
    places = _along_means(points, second)
    squares, df = np.zeros(2), np.full(2, -1.0)
    for i in range(len(places)):
        squares[int(second[i])] += (places[i] - (1 if second[i] else -1)) ** 2
        df[int(second[i])] += 1
    # A few samples can lie close by luck, so each variance borrows five from the pooled one.
    borrowed = 5 * (squares[0] + squares[1]) / max(df[0] + df[1], 1.0)
    spread = 1e-9
    for side in range(2):
        spread += np.sqrt((squares[side] + borrowed) / (df[side] + 5))
    return 2 / spread


@kernel
def _separation_of_halves(clouds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cut each cloud in two by k-means, from its first and second axes, and keep the better."""
    found = np.zeros(len(clouds))
    second = np.empty(clouds.shape[1], np.bool_)
    for cloud in range(len(clouds)):
        for axis in range(min(2, clouds.shape[2])):
            for i in range(len(second)):
                second[i] = clouds[cloud, i, axis] > 0
            for _ in range(20):
                places, moved = _along_means(clouds[cloud], second), False
                for i in range(len(second)):
                    moved |= second[i] != (places[i] > 0)
                    second[i] = places[i] > 0
                if not moved:
                    break
            found[cloud] = max(found[cloud], _separation(clouds[cloud], second))
    return found
