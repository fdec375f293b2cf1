"""Clustering samples on one set of features, and on several by consensus."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from markergraph.analysis.resampling import generator
from markergraph.analysis.stats import Indices, Labelling, Matrix
from markergraph.analysis.subtypes.separation import (
    FLAT_SEPARATION,
    Points,
    leading_components,
    separations,
)
from markergraph.analysis.subtypes.trees import Linkages, adjusted_rand

# Cuts a little finer than k tell a cluster's core from its fringe.
CUT_WEIGHTS = (0.5, 0.25, 0.25)
# The share of plain similarity in a consensus, which orders samples that every module ties.
TIE_BREAK = 0.1
VOTE_REFERENCES = 50


@dataclass(frozen=True)
class Method:
    distance: str
    linkage: str
    combine: str = "coassociation"
    seed: int = 0

    def profiles(self, values: Matrix) -> Matrix:
        """Features by samples, or a stack of them, as the distance sees them."""
        return (
            values - values.mean(axis=-2, keepdims=True) if self.distance == "pearson" else values
        )

    def products(self, values: Matrix) -> Matrix:
        profiles = self.profiles(values)
        products: Matrix = profiles.swapaxes(-1, -2) @ profiles
        return products

    def cosines(self, values: Matrix) -> Matrix:
        products = self.products(values)
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-18))
        cosines: Matrix = products / np.outer(lengths, lengths)
        return cosines

    def trees(self, values: Matrix) -> Linkages:
        return Linkages.grow(self.products(values), ward=self.linkage == "ward")

    def cut(self, values: Matrix, k: int, clustered: Indices | None = None) -> Labelling:
        """Stacked sets by samples: the k clusters of each, found among the `clustered` samples."""
        if clustered is None or len(clustered) == values.shape[-1]:
            return self.trees(values).cut(k)
        labels = self.trees(values.take(clustered, axis=-1)).cut(k)
        return extended(self.profiles(values), clustered, labels)

    def trees_of_sets(self, values: Matrix, sets: Sequence[Indices]) -> Linkages:
        return Linkages.joined([self.trees(values[rows]) for rows in sets])


@dataclass(frozen=True)
class Ensemble:
    """Sets of features, each with its own tree of the samples, and what they say together."""

    method: Method
    trees: Linkages
    cosines: Matrix
    """Between samples, on the union of the sets."""
    points: Points
    """The samples on that union's leading principal components."""

    @classmethod
    def of(
        cls, method: Method, values: Matrix, sets: Sequence[Indices], trees: Linkages
    ) -> Ensemble:
        pooled = values[union(sets)]
        points = leading_components(method.profiles(pooled))
        return cls(method, trees, method.cosines(pooled), points)

    def among(self, samples: Indices, trees: Linkages) -> Ensemble:
        """For some of the samples, given their own trees."""
        return Ensemble(self.method, trees, self.cosines[samples][:, samples], self.points[samples])

    def together(self, k: int, among: Indices | slice = slice(None)) -> Matrix:
        """The share of the sets on which each two samples fall in one of k clusters."""
        labels = self.trees.cut(k)[:, among]
        member = (labels.T[:, :, None] == np.arange(k)).reshape(labels.shape[1], -1)
        indicators = member.astype(np.float32)
        together: Matrix = indicators @ indicators.T / np.float32(len(labels))
        return together

    def partition(self, k: int) -> Labelling:
        if self.method.combine == "vote":
            return majority_vote(self.trees.cut(k), generator(self.method.seed, "vote"))
        similarity, tree = self.cosines, self.trees
        if len(tree.merges) > 1:
            similarity = TIE_BREAK * similarity
            for finer, weight in enumerate(CUT_WEIGHTS):
                cut = min(k + finer, len(similarity))
                similarity += (1 - TIE_BREAK) * weight * self.together(cut)
            tree = Linkages.grow(similarity, ward=self.method.linkage == "ward")
        labels = kernel_kmeans(similarity, tree.cut(k)[0])
        # Angles ignore how far out a sample lies. Where there is a valley, cut along it.
        by_distance = kernel_kmeans(self.points @ self.points.T, labels)
        before, after = (min(separations(self.points, x).values()) for x in (labels, by_distance))
        return by_distance if after > max(before, FLAT_SEPARATION) else labels


def union(sets: Sequence[Indices]) -> Indices:
    return np.flatnonzero(np.bincount(np.concatenate(sets)))


def majority_vote(labels: Labelling, rng: np.random.Generator) -> Labelling:
    """Match each row's clusters to those of the most typical row, and count. Ties go by lot."""
    k = labels.max() + 1
    agreement = [adjusted_rand(labels, row).sum() for row in labels[:VOTE_REFERENCES]]
    reference = labels[np.argmax(agreement)]
    votes = rng.random((labels.shape[1], k))
    samples = np.arange(labels.shape[1])
    for row in labels:
        shared = np.bincount(row * k + reference, minlength=k * k).reshape(k, k)
        votes[samples, linear_sum_assignment(shared, maximize=True)[1][row]] += 1
    winners: Labelling = np.unique(votes.argmax(axis=1), return_inverse=True)[1]
    return winners


def centroids(profiles: Matrix, labels: Labelling) -> Matrix:
    """Features by clusters. This and the next two also take stacks of problems."""
    means: Matrix = profiles @ _averaging(labels)
    return means


def squared_distances(profiles: Matrix, centres: Matrix) -> Matrix:
    """Samples by clusters, up to a constant for each sample."""
    lengths = np.square(centres).sum(axis=-2, keepdims=True)
    distances: Matrix = lengths - 2 * (profiles.swapaxes(-1, -2) @ centres)
    return distances


def extended(profiles: Matrix, clustered: Indices, labels: Labelling) -> Labelling:
    """Labels for every sample: those that were not clustered join the nearest mean."""
    centres = centroids(profiles.take(clustered, axis=-1), labels)
    nearest: Labelling = squared_distances(profiles, centres).argmin(axis=-1)
    nearest[..., clustered] = labels
    return nearest


def _averaging(labels: Labelling) -> Matrix:
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    weights: Matrix = members / members.sum(axis=-2, keepdims=True)
    return weights


def kernel_kmeans(products: NDArray[np.floating], labels: Labelling) -> Labelling:
    """K-means on inner products: a tree never revisits an early merge, and this does."""
    for _ in range(30):
        weights = _averaging(labels)
        affinity = products @ weights
        nearest: Labelling = (2 * affinity - (weights * affinity).sum(axis=0)).argmax(axis=1)
        if np.array_equal(nearest, labels) or len(np.unique(nearest)) <= labels.max():
            break
        labels = nearest
    return labels
