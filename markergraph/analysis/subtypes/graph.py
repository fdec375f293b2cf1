"""The default clustering: a graph of similar samples proposes clusters, and a mixture model
settles their borders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from markergraph.analysis.compiled import kernel
from markergraph.analysis.resampling import generator
from markergraph.analysis.stats import Floats, Indices, Labelling, Matrix
from markergraph.analysis.subtypes.clustering import Method, union
from markergraph.analysis.subtypes.separation import Points, leading_components
from markergraph.analysis.subtypes.trees import Linkages

# No one number of variable genes suits every cohort, so the graph is pooled over several.
VARIABLE_GENES = (250, 500, 1000, 2000, 4000)
COMPONENTS = 20
# Added to the mixture's variances, as a share of their mean.
RIDGE = 0.1
# With fewer, a mixture fits whichever clusters it starts from.
SAMPLES_A_COMPONENT = 5
STEPS = 30
RESTARTS = 10
# Clusters are clean when the links between any two have under this share of the density within.
CLEAN = 0.16
# Modularity is flat near its peak, so the fewest clusters that reach this share of it are taken.
NEAR_PEAK = 0.96


def variable_sets(by_variance: Indices) -> list[Indices]:
    """Each number of the most variable genes, dealt into two sets."""
    halves = [by_variance[:count][half::2] for count in VARIABLE_GENES for half in range(2)]
    return [np.sort(half) for half in halves if len(half)]


@dataclass(frozen=True)
class SampleGraph:
    method: Method
    weights: Matrix
    """Between samples: the squared cosine where it is positive, summed over the sets of genes."""
    points: Points
    """The samples on the leading principal components of all those genes."""
    _communities: dict[int, Labelling] = field(default_factory=dict)

    @classmethod
    def of(cls, method: Method, values: Matrix, sets: Sequence[Indices]) -> SampleGraph:
        each = [_components(method, values[rows]) for rows in sets]
        weights = np.zeros((values.shape[1],) * 2, np.float32)
        for points in each:
            # At full weight the first component, often purity or RNA quality, hides the others.
            lengths = np.maximum(np.linalg.norm(points, axis=0), 1e-9)
            weights += np.square(np.maximum(_cosines(points / np.sqrt(lengths)), 0))
        np.fill_diagonal(weights, 0)
        pooled = each[0] if len(each) == 1 else _components(method, values[union(sets)])
        return cls(method, weights, pooled)

    def among(self, samples: Indices) -> SampleGraph:
        return SampleGraph(self.method, self.weights[samples][:, samples], self.points[samples])

    @cached_property
    def similarity(self) -> Matrix:
        """Samples are alike if two steps of a random walk take them to the same places."""
        roots = np.sqrt(np.maximum(self.weights.sum(axis=1), 1e-9))
        step = self.weights / np.outer(roots, roots)
        anywhere = roots / np.linalg.norm(roots)
        return _cosines(step @ step.T - np.outer(anywhere, anywhere))

    @cached_property
    def tree(self) -> Linkages:
        return Linkages.grow(self.similarity, ward=self.method.linkage == "ward")

    def communities(self, k: int) -> Labelling:
        """K-means on the similarity, from the cut of its tree and from random samples."""
        if k not in self._communities:
            keys = generator(self.method.seed, "restarts", k).random((RESTARTS, len(self.weights)))
            seeds = np.argsort(keys, axis=1)[:, :k]
            starts = self.similarity[seeds].argmax(axis=1)
            np.put_along_axis(starts, seeds, np.arange(k), axis=1)
            starts = np.vstack([self.tree.cut(k), starts])
            self._communities[k] = kernel_kmeans(self.similarity, starts, k)
        return self._communities[k]

    def partition(self, k: int) -> Labelling:
        width = max(len(self.points) // SAMPLES_A_COMPONENT, 1)
        return fit_mixture(self.points[:, :width], self.communities(k))

    def best_k(self, ks: Sequence[int]) -> int:
        """The most clusters that are clean, or else the fewest near the peak of modularity.

        Modularity alone would cut up groups that are clearly apart, and cleanness alone would
        stop at a handful of outliers.
        """
        modularity = {k: self.modularity(k) for k in ks}
        peak = max(modularity.values(), default=0)
        clean = [k for k in ks if modularity[k] >= peak / 2 and self.is_clean(k)]
        near = [k for k in ks if modularity[k] >= min(NEAR_PEAK * peak, peak)]
        return max(clean, default=min(near, default=1))

    def modularity(self, k: int) -> float:
        links = self._links(k)
        return float(links.trace() - np.square(links.sum(axis=0)).sum())

    def is_clean(self, k: int) -> bool:
        sizes = np.bincount(self.communities(k))
        density = self._links(k) / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
        within = np.sqrt(np.outer(density.diagonal(), density.diagonal()))
        return bool((np.triu(density, 1) < CLEAN * within).all())

    def _links(self, k: int) -> Floats:
        """The share of all weight that joins each two communities."""
        members = np.eye(k, dtype=np.float32)[self.communities(k)]
        links: Floats = (members.T @ self.weights @ members).astype(np.float64)
        return links / max(links.sum(), 1e-30)

    def together(self, k: int, among: Indices) -> Matrix:
        return np.clip(self.similarity[among][:, among], 0, 1)


@kernel
def kernel_kmeans(products: Matrix, starts: Labelling, k: int) -> Labelling:
    """K-means on inner products from each row of `starts`, which it overwrites; the best row."""
    count, best, most = len(products), 0, -np.inf
    sums, sizes, within = np.empty((k, count), np.float32), np.empty(k), np.empty(k)
    nearest = np.empty(count, np.int64)
    for start in range(len(starts)):
        labels = starts[start]
        sums[:], sizes[:] = 0, 0
        for i in range(count):
            _join(sums, sizes, labels[i], products[i], 1)
        for step in range(STEPS + 1):
            within[:] = 0
            for i in range(count):
                within[labels[i]] += sums[labels[i], i] / sizes[labels[i]]
            for i in range(count):
                closest = -np.inf
                for cluster in range(k):
                    closeness = (2 * sums[cluster, i] - within[cluster]) / sizes[cluster]
                    if closeness > closest:
                        closest, nearest[i] = closeness, cluster
            moved = False
            for i in range(count if step < STEPS else 0):
                if nearest[i] != labels[i] and sizes[labels[i]] > 1:
                    _join(sums, sizes, labels[i], products[i], -1)
                    _join(sums, sizes, nearest[i], products[i], 1)
                    labels[i], moved = nearest[i], True
            if not moved:
                break
        if within.sum() > most:
            best, most = start, within.sum()
    found: Labelling = starts[best]
    return found


@kernel
def _join(sums: Matrix, sizes: Floats, cluster: int, products: Matrix, sign: int) -> None:
    sizes[cluster] += sign
    for j in range(len(products)):
        sums[cluster, j] += np.float32(sign) * products[j]


def fit_mixture(points: Points, labels: Labelling) -> Labelling:
    """EM, from these clusters, for normal clusters that share one covariance.

    Sharing it discounts whatever varies within every subtype, such as the share of stroma.
    """
    k, (count, width) = labels.max() + 1, points.shape
    shares: Floats = np.eye(k)[labels].T
    scatter = points.T @ points
    for _ in range(STEPS):
        sizes = shares.sum(axis=1, keepdims=True)
        means = shares @ points / sizes
        within = scatter - means.T @ (means * sizes)
        within.flat[:: width + 1] += RIDGE * within.trace() / width + 1e-9 * scatter.trace() + 1e-12
        slopes = np.linalg.solve(within, count * means.T).T
        logs = slopes @ points.T + (np.log(sizes) - (slopes * means).sum(axis=1, keepdims=True) / 2)
        likeliest: Labelling = logs.argmax(axis=0)
        if not np.bincount(likeliest, minlength=k).all():
            break
        labels, before = likeliest, shares
        shares = np.exp(logs - logs.max(axis=0))
        shares /= shares.sum(axis=0)
        if np.abs(shares - before).max() < 0.01:
            break
    return labels


def _components(method: Method, values: Matrix) -> Points:
    """Pareto scaling: a variable gene counts for more, but a few cannot drown the rest."""
    scaled = values / np.sqrt(np.maximum(values.std(axis=1, keepdims=True), 1e-6))
    return leading_components(method.profiles(scaled), COMPONENTS)


def _cosines(rows: Matrix | Points) -> Matrix:
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    units = (rows / lengths).astype(np.float32)
    cosines: Matrix = units @ units.T
    return cosines
