"""Ranked sets of genes as features, and how they carry over to a cohort that lacks some genes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from markergraph.analysis.classification.values import Standardised
from markergraph.analysis.network import SignedSets
from markergraph.analysis.stats import Floats, Mask
from markergraph.model.markers import MarkerResult

# So many genes stand for a set, however large it is. Fewer must be over half of it.
ENOUGH_GENES = 5


@dataclass(frozen=True)
class RankedSets:
    """Sets of genes or probes, best first. A set's activity is one feature."""

    names: pd.Index
    sets: SignedSets
    signed: bool = True
    markers: tuple[str, ...] = ()
    """What markers.tsv calls each set, if it is there."""
    cumulative: bool = False
    """Whether set k alone stands for the first k."""
    slopes: Floats | None = None
    """A weight for each of `names`, where the genes do not count alike."""

    @classmethod
    def reported(cls, result: MarkerResult, ranking: str, signed: bool = True) -> RankedSets:
        named = result.markers["name"][result.markers["ranking"] == ranking]
        return cls.of_markers(result, named, signed)

    @classmethod
    def of_markers(cls, result: MarkerResult, named: pd.Series, signed: bool = True) -> RankedSets:
        markers, members = pd.Index(named), result.activity_genes
        names = pd.Index(members["gene"].unique()).sort_values()
        return cls(names, SignedSets.of_table(members, markers, names), signed, tuple(markers))

    @property
    def count(self) -> int:
        return len(self.sets if self.slopes is None else self.names)

    def top(self, k: int) -> slice:
        """The features to classify with at k."""
        return slice(max(min(k, len(self.sets)) - 1, 0) if self.cumulative else 0, k)

    def measurable(self, rows: pd.Index) -> Mask:
        measured = self.sets.measured_in(self.names, rows).sizes
        return np.asarray((2 * measured > self.sets.sizes) | (measured >= ENOUGH_GENES))

    def measured_in(self, rows: pd.Index) -> RankedSets:
        """The sets with enough of their genes among `rows`, each cut down to those."""
        kept = np.flatnonzero(self.measurable(rows))
        markers = tuple(self.markers[place] for place in kept) if self.markers else ()
        sets = self.sets.take(kept).measured_in(self.names, rows)
        return replace(self, names=rows, sets=sets, markers=markers)

    def weights(self, rows: pd.Index) -> sparse.csr_array:
        """Sets by `rows`: what each row adds to each set's activity."""
        weights = self.sets.measured_in(self.names, rows).mean_weights(len(rows), self.signed)
        if self.slopes is not None:
            weights.data *= self.slopes[self.names.get_indexer(rows[weights.indices])]
        return weights

    def activities(self, standardised: Standardised) -> Floats:
        return np.asarray(self.weights(standardised.names) @ standardised.values, np.float64)
