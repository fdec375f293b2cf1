"""The clusters that any group of gene sets gives, their number, and their grade."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from markergraph.analysis.resampling import generator, run_each
from markergraph.analysis.stats import Indices, Labelling, Matrix
from markergraph.analysis.subtypes.clustering import Method, Vote, union
from markergraph.analysis.subtypes.graph import SampleGraph
from markergraph.analysis.subtypes.separation import Separation, has_valleys, least_size, weigh
from markergraph.analysis.subtypes.trees import Linkages

Group = tuple[int, ...]
"""Positions among the gene sets."""
Ensemble = SampleGraph | Vote


@dataclass(frozen=True)
class KSelection:
    """The clusters of one group of sets at each k, and how distinct they are."""

    ensemble: Ensemble
    labels: dict[int, Labelling]
    evidence: dict[int, Separation]
    ks: Sequence[int]
    """Those to choose from."""

    @classmethod
    def of(cls, ensemble: Ensemble, ks: Sequence[int], given: int | None = None) -> KSelection:
        labels = {k: by_falling_size(ensemble.partition(k)) for k in sorted({*ks, 2, given or 2})}
        evidence = {
            k: weigh(ensemble.points, clusters, generator(ensemble.method.seed, "rotation", k))
            # A vote can leave a cluster empty, and then says nothing about this k.
            if clusters.max() == k - 1
            else Separation()
            for k, clusters in labels.items()
        }
        return cls(ensemble, labels, evidence, ks)

    @property
    def apart_k(self) -> int:
        """The most clusters of which every two are apart; 1 where there are none."""
        return max((k for k, evidence in self.evidence.items() if evidence.apart), default=1)

    @property
    def k(self) -> int:
        """The best number of clusters, whatever their grade; 1 where there is none."""
        graph = self.ensemble
        return graph.best_k(self.ks) if isinstance(graph, SampleGraph) else self.apart_k

    def modularity(self, k: int) -> float:
        return self.ensemble.modularity(k) if isinstance(self.ensemble, SampleGraph) else np.nan

    def is_distinct(self, k: int) -> bool:
        return (
            k > 1 and self.evidence[k].apart and has_valleys(self.ensemble.points, self.labels[k])
        )


@dataclass(frozen=True)
class Clusterer:
    """One matrix, the sets of its rows, and what has been computed of them."""

    method: Method
    values: Matrix
    sets: Sequence[Indices]
    trees: Linkages
    """Of the first sets: the modules, and for a vote all."""
    ks: Sequence[int]
    given_k: int | None
    _choices: dict[Group, KSelection] = field(default_factory=dict)

    @classmethod
    def grow(
        cls,
        method: Method,
        values: Matrix,
        sets: Sequence[Indices],
        modules: int,
        max_k: int,
        k: int | None,
    ) -> Clusterer:
        samples = values.shape[1]
        batch, with_tree = (
            1 + 1_000_000 // samples**2,
            sets if method.votes else sets[: modules or 1],
        )
        grown = run_each(
            lambda start: method.trees_of_sets(values, with_tree[start : start + batch]),
            range(0, len(with_tree), batch),
            "Clustering on each module",
        )
        return cls(method, values, sets, Linkages.joined(grown), possible_ks(samples, max_k), k)

    def rows(self, group: Group) -> Indices:
        return union([self.sets[place] for place in group])

    def ensemble(self, group: Group) -> Ensemble:
        sets = [self.sets[place] for place in group]
        if self.method.votes:
            return Vote(self.method, self.trees.take(group), self.values, sets)
        return SampleGraph.of(self.method, self.values, sets)

    def choice(self, group: Group) -> KSelection:
        return self.choices([group])[0]

    def choices(self, groups: Sequence[Group]) -> list[KSelection]:
        if new := [group for group in dict.fromkeys(groups) if group not in self._choices]:
            made = run_each(self._choose, new, "Choosing the number of subtypes")
            self._choices.update(zip(new, made, strict=True))
        return [self._choices[group] for group in groups]

    def _choose(self, group: Group) -> KSelection:
        return KSelection.of(self.ensemble(group), self.ks, self.given_k)


def cluster(method: Method, values: Matrix, sets: Sequence[Indices], k: int) -> Labelling:
    if method.votes:
        return Vote(method, method.trees_of_sets(values, sets), values, sets).partition(k)
    return SampleGraph.of(method, values, sets).partition(k)


def possible_ks(samples: int, max_k: int) -> range:
    return range(2, min(max_k, samples // least_size(samples)) + 1)


def by_falling_size(labels: Labelling) -> Labelling:
    ranks: Labelling = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return ranks[labels]
