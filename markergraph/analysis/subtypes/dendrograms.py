"""The trees of every set of features, and the subtypes that any group of those sets gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from markergraph.analysis.resampling import generator, run_each
from markergraph.analysis.stats import Indices, Labelling, Matrix
from markergraph.analysis.subtypes.clustering import Ensemble, Method
from markergraph.analysis.subtypes.separation import Separation, least_size, weigh
from markergraph.analysis.subtypes.trees import Linkages

Group = tuple[int, ...]
"""Positions among the sets of the dendrograms."""


@dataclass(frozen=True)
class KSelection:
    """The clusters of one group of sets at each k, and how distinct they are."""

    ensemble: Ensemble
    labels: dict[int, Labelling]
    evidence: dict[int, Separation]

    @property
    def k(self) -> int:
        """The most clusters that are all distinct from each other; 1 is no subtypes."""
        return max((k for k, evidence in self.evidence.items() if evidence.distinct), default=1)


@dataclass(frozen=True)
class ModuleDendrograms:
    method: Method
    values: Matrix
    sets: Sequence[Indices]
    trees: Linkages
    ks: Sequence[int]
    _choices: dict[Group, KSelection] = field(default_factory=dict)

    @classmethod
    def grow(
        cls, method: Method, values: Matrix, sets: Sequence[Indices], max_k: int, k: int | None
    ) -> ModuleDendrograms:
        samples = values.shape[1]
        batch = 1 + 1_000_000 // samples**2
        grown = run_each(
            lambda start: method.trees_of_sets(values, sets[start : start + batch]),
            range(0, len(sets), batch),
            "Clustering on each module",
        )
        possible = range(2, min(max_k, samples // least_size(samples)) + 1)
        return cls(method, values, sets, Linkages.joined(grown), sorted({*possible, 2, k or 2}))

    def ensemble(self, group: Group) -> Ensemble:
        sets = [self.sets[place] for place in group]
        return Ensemble.of(self.method, self.values, sets, self.trees.take(group))

    def choice(self, group: Group) -> KSelection:
        return self.choices([group])[0]

    def choices(self, groups: Sequence[Group]) -> list[KSelection]:
        if new := [group for group in dict.fromkeys(groups) if group not in self._choices]:
            made = run_each(self._choose, new, "Choosing the number of subtypes")
            self._choices.update(zip(new, made, strict=True))
        return [self._choices[group] for group in groups]

    def _choose(self, group: Group) -> KSelection:
        ensemble = self.ensemble(group)
        labels = {k: by_falling_size(ensemble.partition(k)) for k in self.ks}
        evidence = {
            k: weigh(ensemble.points, clusters, generator(self.method.seed, "rotation", k))
            # A vote can leave a cluster empty, and then says nothing about this k.
            if clusters.max() == k - 1
            else Separation()
            for k, clusters in labels.items()
        }
        return KSelection(ensemble, labels, evidence)


def by_falling_size(labels: Labelling) -> Labelling:
    ranks: Labelling = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return ranks[labels]
