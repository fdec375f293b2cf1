"""The frozen statistics of a cohort, against which new samples are each measured on their own."""

from __future__ import annotations

from dataclasses import dataclass, replace
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.activity import Scaler
from markergraph.analysis.classification.values import Standardised, row_names
from markergraph.analysis.expression import Preparation, Prepared, prepare, row_medians
from markergraph.analysis.scale import JUDGED_SAMPLES, is_logged, whole_share
from markergraph.analysis.stats import Floats, Mask, Matrix
from markergraph.model.inputs import Cohort, Scale

MIN_GENES = 0.5
MAX_PROFILE_GENES = 2000
# The three traits of a sample that `_traits` measures.
TRAITS = (
    "its typical gene is {:.2f} standard deviations from the mean",
    "its log values spread by {:.2f}",
    "its values rise by {:.2f} for each unit of the genes' means",
)


@dataclass(frozen=True)
class Reference:
    cohort: Cohort
    """Its name and rows, without any sample."""
    kinds: tuple[str, ...]
    """What some of its samples hold."""
    preparation: Preparation
    scaler: Scaler
    usual: Floats
    """For each trait, the range of the reference's own samples, outliers aside."""
    allowed: Floats
    """For each trait, the wider range in which a new sample fits."""
    spreads: Floats
    """The second trait of each of the reference's samples."""

    @classmethod
    def fit(cls, cohort: Cohort, weights: Floats | None = None) -> Reference:
        prepared = prepare(cohort)
        preparation = prepared.preparation
        if preparation.sums_rows and cohort.expression.index.has_duplicates:
            return cls.fit(_summed(cohort, preparation.scale), weights)
        scaler = Scaler.fit(prepared.values, weights)
        traits = _traits(prepared, scaler)
        usual = np.quantile(traits, [0.01, 0.99], axis=1).T
        distance, spread, slope = usual
        # A few samples are closer to their own mean than a new one is, and share in its noise.
        samples = len(prepared.samples)
        noise = prepared.values.var(axis=1).mean() / max(scaler.centres.var(), 1e-12) / samples
        margin = max((slope[1] - slope[0]) / 2, 0.12) + noise
        allowed = [
            (0, 1.5 * distance[1] * (1 + 2 / samples)),
            (spread[0] / 1.3, spread[1] * 1.3),
            (slope[0] - margin, slope[1] + margin),
        ]
        own = cohort.expression.to_numpy().T
        kinds = tuple(map(_kind, own[:: 1 + len(own) // JUDGED_SAMPLES]))
        rows = cohort.take([], remember=False)
        return cls(rows, kinds, preparation, scaler, usual, np.array(allowed), traits[1])

    def measure(self, new: Cohort) -> tuple[Standardised, Mask, list[str]]:
        """Standardised values, which of them are missing, and why each sample does not fit."""
        prepared, fills = self.preparation.apply(self._aligned(new)), self.preparation.fills
        missing, middle = prepared.filled, np.median(fills)
        for sample in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
            # A sample was centred on the genes that it has, which may be the brighter ones.
            has = ~missing[:, sample]
            prepared.values[has, sample] += np.median(fills[has]) - middle
        traits = _traits(prepared, self.scaler)
        problems = []
        for column, found, own_traits in zip(
            new.expression.to_numpy().T, (~missing).sum(axis=0), traits.T, strict=True
        ):
            if found < MIN_GENES * len(fills):
                problem = f"has only {found:,} of the {len(fills):,} genes of {self.cohort.name}"
            elif (kind := _kind(column)) not in self.kinds:
                problem = f"holds {kind}, but {self.cohort.name} holds {mode(self.kinds)}"
            else:
                problem = self._oddity(own_traits)
            problems.append(problem)
        fitting = [not problem for problem in problems]
        if other_base := self._other_base(traits[1], np.array(fitting)):
            problems = [problem or other_base for problem in problems]
        standardised = Standardised.by(self.scaler, prepared)
        standardised.values[missing] = 0
        return standardised, missing, problems

    def _other_base(self, spreads: Floats, fitting: Mask) -> str:
        """Natural logs spread by 0.69 of log2. One sample may do that; a whole file does not."""
        if self.preparation.scale in ("counts", "linear") or not fitting.any():
            return ""
        own, logged = np.log(np.maximum(self.spreads, 1e-9)), np.log(spreads[fitting])
        gap = logged.mean() - own.mean()
        error = own.std() * np.sqrt(1 / len(own) + 1 / len(logged))
        if abs(gap) < max(-np.log(np.log(2)) / 2, 3 * error):
            return ""
        return (
            f"is in a file whose log values spread {np.exp(gap):.2f} times as much as those of "
            f"{self.cohort.name}, as logs to another base would"
        )

    def _oddity(self, traits: Floats) -> str:
        for text, value, usual, (low, high) in zip(
            TRAITS, traits, self.usual, self.allowed, strict=True
        ):
            if not low <= value <= high:
                return (
                    f"is on another scale or platform than {self.cohort.name}: "
                    f"{text.format(value)}, against {usual[0]:.2f} to {usual[1]:.2f} there"
                )
        return ""

    def _aligned(self, new: Cohort) -> Cohort:
        """The new samples in the reference's rows. A row that they lack is missing."""
        if self.preparation.sums_rows:
            new = _summed(new, self.preparation.scale)
        own, other = self.cohort.expression.index, new.expression.index
        rows = row_names(new).get_indexer(row_names(self.cohort))
        # Files may name one platform's rows differently. Where a gene has one row, that is it.
        single = np.flatnonzero(~other.duplicated(keep=False))
        by_gene = np.append(single, -1)[other[single].get_indexer(own)]
        rows = np.where((rows < 0) & ~own.duplicated(keep=False), by_gene, rows)
        values = new.expression.to_numpy(np.float32)[rows]
        values[rows < 0] = np.nan
        expression = pd.DataFrame(values, own, new.expression.columns, copy=False)
        return replace(new, expression=expression, probes=())


def _kind(sample: Matrix) -> str:
    """As far as one sample can show it."""
    if is_logged(sample):
        return "log values"
    return "counts" if whole_share(sample[sample > 0]) > 0.25 else "linear values"


def _summed(cohort: Cohort, scale: Scale) -> Cohort:
    if not cohort.expression.index.has_duplicates:
        return cohort
    counts = cohort.expression if scale == "counts" else 2**cohort.expression - 1
    expression = counts.groupby(level=0).sum(min_count=1)
    expression = expression if scale == "counts" else np.log2(expression + 1)
    return replace(cohort, expression=expression, probes=())


def _traits(prepared: Prepared, scaler: Scaler) -> Floats:
    """Traits by samples, from evenly spaced genes."""

    def some(rows: NDArray[Any]) -> Matrix:
        return rows[:: -(-len(rows) // MAX_PROFILE_GENES)]

    values, centres = some(prepared.values), some(scaler.centres)
    away = np.abs(values - centres) / some(scaler.spreads)
    distance = row_medians(np.where(some(prepared.filled), np.nan, away).T)
    profile = (centres - centres.mean()).astype(np.float64)
    slope = (profile * values).sum(axis=0) / max(float((profile**2).sum()), 1e-12)
    return np.array([distance, np.abs(values).mean(axis=0, dtype=np.float64), slope])
