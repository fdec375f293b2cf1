"""Clustering samples on one set of features, and on several by vote."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from markergraph.analysis.resampling import generator
from markergraph.analysis.stats import Indices, Labelling, Matrix
from markergraph.analysis.subtypes.separation import Points, leading_components
from markergraph.analysis.subtypes.trees import Linkages, adjusted_rand

VOTE_REFERENCES = 50


@dataclass(frozen=True)
class Method:
    distance: str
    linkage: str
    combine: str = "coassociation"
    seed: int = 0

    @property
    def votes(self) -> bool:
        """Whether sets of features are combined as in the paper."""
        return self.combine == "vote"

    def profiles(self, values: Matrix) -> Matrix:
        """Features by samples, or a stack of them, as the distance sees them."""
        return (
            values - values.mean(axis=-2, keepdims=True) if self.distance == "pearson" else values
        )

    def products(self, values: Matrix) -> Matrix:
        profiles = self.profiles(values)
        products: Matrix = profiles.swapaxes(-1, -2) @ profiles
        return products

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
class Vote:
    """Sets of features, each with its own tree of the samples, and what most of them say."""

    method: Method
    trees: Linkages
    values: Matrix
    sets: Sequence[Indices]

    @cached_property
    def points(self) -> Points:
        """The samples on the leading principal components of all those features."""
        return leading_components(self.method.profiles(self.values[union(self.sets)]))

    def together(self, k: int, among: Indices) -> Matrix:
        """The share of the sets on which each two samples fall in one of k clusters."""
        labels = self.trees.cut(k)[:, among]
        member = (labels.T[:, :, None] == np.arange(k)).reshape(labels.shape[1], -1)
        indicators = member.astype(np.float32)
        together: Matrix = indicators @ indicators.T / np.float32(len(labels))
        return together

    def partition(self, k: int) -> Labelling:
        return majority_vote(self.trees.cut(k), generator(self.method.seed, "vote"))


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
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    means: Matrix = profiles @ (members / members.sum(axis=-2, keepdims=True))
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
