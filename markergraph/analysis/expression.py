"""From a matrix as read to complete, log-scale, sample-centred values, one row for each gene."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.blocks import blocks
from markergraph.analysis.stats import Indices, Matrix
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort, Scale

MAX_MISSING = 0.2
# No platform's log2 values reach this, and linear values of every platform pass it.
LOG_CEILING = 40
SCALE_NOTES = {
    "counts": "counts, so log2(counts per million + 1) is used",
    "linear": "linear values, so log2(value + 1) is used",
    "log": "log values, so they are used as they are",
}


@dataclass(frozen=True)
class Prepared:
    genes: pd.Index
    samples: pd.Index
    values: Matrix
    """Genes by samples, with no missing value."""
    filled: NDArray[np.bool_]
    """Which values stand in for a missing one. These never yield a label."""
    preparation: Preparation
    """Prepares further samples of the same matrix alike."""

    def take(self, columns: Indices) -> Prepared:
        values, filled = self.values.take(columns, axis=1), self.filled.take(columns, axis=1)
        return replace(self, samples=self.samples[columns], values=values, filled=filled)

    def keeping(self, genes: pd.Index) -> Prepared:
        keep = genes.unique().get_indexer(self.genes) >= 0
        if keep.all():
            return self
        return replace(
            self, genes=self.genes[keep], values=self.values[keep], filled=self.filled[keep]
        )


@dataclass(frozen=True)
class Preparation:
    """All that is learned from training samples. `apply` treats each sample on its own."""

    scale: Scale
    genes: pd.Index
    rows: NDArray[np.intp]
    """The row of the matrix that stands for each gene."""
    fills: Matrix

    def apply(self, cohort: Cohort) -> Prepared:
        """Prepare any samples of a matrix that has the rows of the fitted one."""
        return self.complete(cohort, _Measured(cohort, self.scale).centred(self.rows))

    def complete(self, cohort: Cohort, values: Matrix) -> Prepared:
        filled = np.isnan(values)
        np.copyto(values, self.fills[:, None], where=filled)
        return Prepared(self.genes, cohort.expression.columns, values, filled, self)

    def note(self, cohort_name: str) -> str:
        return (
            f"{cohort_name} holds {SCALE_NOTES[self.scale]}; {len(self.genes):,} genes are usable."
        )


def prepare(cohort: Cohort) -> Prepared:
    """Prepare a cohort by what its own samples show. The result is shared: never write to it."""
    return cohort.remembered("prepared", lambda: fit_preparation(cohort))


def infer_scale(values: Matrix) -> Scale:
    finite = large = 0
    whole = True
    for block in blocks(*values.shape):
        part = values[block]
        finite += int(np.isfinite(part).sum())
        large += int((part > LOG_CEILING).sum())
        whole = whole and not ((part < 0) | (part > np.floor(part))).any()
    return "log" if large <= finite / 1000 else "counts" if whole else "linear"


def row_medians(values: Matrix) -> Matrix:
    """Medians that skip NaN. Numpy's vectorised sort is many times faster than its nanmedian."""
    medians = np.empty(len(values), np.float32)
    for block in blocks(*values.shape):
        ordered = np.array(values[block], order="C")
        ordered.sort(axis=1)
        counts = np.maximum(values.shape[1] - np.isnan(ordered).sum(axis=1), 1)
        rows = np.arange(len(ordered))
        medians[block] = (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2
    return medians


def fit_preparation(cohort: Cohort, *, every_probe: bool = False) -> Prepared:
    """Choose the usable genes; of a gene's probes, the brightest unless `every_probe`."""
    if cohort.expression.empty:
        raise InputError(f"{cohort.name} has no expression values. Load it with its matrix.")
    scale = cohort.scale or infer_scale(cohort.expression.to_numpy())
    measured = _Measured(cohort, scale)
    rows = measured.usable_rows()
    if not len(rows):
        raise InputError(
            f"Every gene of {cohort.name} is constant, unexpressed or missing in over "
            f"{MAX_MISSING:.0%} of the samples."
        )
    symbols = cohort.expression.index[rows]
    brightness = np.zeros(len(rows))
    if len(rivals := np.flatnonzero(symbols.duplicated(keep=False))):
        brightness[rivals] = np.nanmean(measured.logged(rows[rivals]), axis=1)
    order = np.lexsort((-brightness, pd.factorize(symbols, sort=True)[0]))
    if not every_probe:
        order = order[~symbols[order].duplicated()]
    values = measured.centred(rows[order])
    preparation = Preparation(scale, symbols[order], rows[order], row_medians(values))
    return preparation.complete(cohort, values)


class _Measured:
    """A matrix as read, from which rows are taken to the log scale."""

    def __init__(self, cohort: Cohort, scale: Scale) -> None:
        self.scale = scale
        self.raw: Matrix = np.ascontiguousarray(cohort.expression.to_numpy(np.float32))
        totals = np.zeros(self.raw.shape[1])
        if scale != "log":
            for block in blocks(*self.raw.shape):
                totals += np.fmax(self.raw[block], 0).sum(axis=0, dtype=np.float64)
        self.per_million = (1e6 / np.maximum(totals, 1)).astype(np.float32)
        symbols = cohort.expression.index
        if scale == "counts" and symbols.has_duplicates:
            # The reads of one gene add up: its first row takes their sum, the others go missing.
            split = np.flatnonzero(symbols.duplicated(keep=False))
            parts = pd.DataFrame(self.raw[split]).groupby(symbols[split], sort=False)
            self.raw = self.raw.copy()
            self.raw[split] = np.nan
            self.raw[split[~symbols[split].duplicated()]] = parts.sum(min_count=1)

    def usable_rows(self) -> NDArray[np.intp]:
        samples = self.raw.shape[1]
        handful = min(max(3, samples // 10), samples)
        usable = np.empty(len(self.raw), bool)
        for block in blocks(*self.raw.shape):
            part = self.raw[block]
            usable[block] = samples - np.isfinite(part).sum(axis=1) <= MAX_MISSING * samples
            usable[block] &= np.fmax.reduce(part, axis=1) > np.fmin.reduce(part, axis=1)
            if self.scale != "log":
                usable[block] &= (part * self.per_million > 1).sum(axis=1) >= handful
        return np.flatnonzero(usable)

    def logged(self, rows: NDArray[np.intp]) -> Matrix:
        values = self.raw[rows]
        for block in blocks(*values.shape):
            part = values[block]
            part[np.isinf(part)] = np.nan
            if self.scale == "counts":
                part *= self.per_million
            if self.scale != "log":
                # Background subtraction leaves negative intensities, which mean "not detected".
                np.log2(np.maximum(part, 0) + 1, out=part)
        return values

    def centred(self, rows: NDArray[np.intp]) -> Matrix:
        values = self.logged(rows)
        values -= row_medians(values.T)
        return values
