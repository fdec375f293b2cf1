"""From a matrix as read to complete, log-scale, sample-centred values, one row for each gene."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.blocks import blocks
from markergraph.analysis.scale import LOG_CEILING, SCALE_NOTES, infer_scale, misfit_samples
from markergraph.analysis.stats import Indices, Matrix
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort, Scale

MAX_MISSING = 0.2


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
    total: float
    """What every sample is scaled to add up to, before logs are taken."""
    remarks: tuple[str, ...] = ()

    @property
    def sums_rows(self) -> bool:
        """The reads of a gene's rows add up, whereas probes are rivals."""
        return self.scale in ("counts", "log_counts")

    def apply(self, cohort: Cohort) -> Prepared:
        """Prepare any samples of a matrix that has the rows of the fitted one."""
        return self.complete(cohort, _Measured(cohort, self.scale, self.total).centred(self.rows))

    def complete(self, cohort: Cohort, values: Matrix) -> Prepared:
        filled = np.isnan(values)
        np.copyto(values, self.fills[:, None], where=filled)
        return Prepared(self.genes, cohort.expression.columns, values, filled, self)

    def note(self, cohort_name: str) -> str:
        held = f"{cohort_name} holds {SCALE_NOTES[self.scale]}"
        return " ".join([f"{held}; {len(self.genes):,} genes are usable.", *self.remarks])


def prepare(cohort: Cohort) -> Prepared:
    """Prepare a cohort by what its own samples show. The result is shared: never write to it."""
    return cohort.remembered("prepared", lambda: fit_preparation(cohort))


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
    measured.check_misfits()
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
    preparation = Preparation(
        scale, symbols[order], rows[order], row_medians(values), measured.total, measured.remarks
    )
    return preparation.complete(cohort, values)


class _Measured:
    """A matrix as read, from which rows are taken to the log scale."""

    def __init__(self, cohort: Cohort, scale: Scale, total: float | None = None) -> None:
        self.cohort, self.scale = cohort, "counts" if scale == "log_counts" else scale
        self.raw: Matrix = np.ascontiguousarray(cohort.expression.to_numpy(np.float32))
        self.misfits = np.empty(0, np.intp) if cohort.scale else misfit_samples(self.raw, scale)
        self.remarks: tuple[str, ...] = ()
        if scale in ("log", "log_counts") and not cohort.scale:
            self._mend_logs()
        if scale == "log_counts":
            self.raw = np.exp2(np.minimum(self.raw, 100))
            self.raw -= 1
        totals = np.zeros(self.raw.shape[1])
        if scale != "log":
            for block in blocks(*self.raw.shape):
                totals += np.fmax(self.raw[block], 0).sum(axis=0, dtype=np.float64)
        self.per_million = (1e6 / np.maximum(totals, 1)).astype(np.float32)
        # Without one total, the 1 that is added would weigh more in a fainter sample.
        self.total = total or (float(np.median(totals)) if scale == "linear" else 1e6)
        symbols = cohort.expression.index
        if self.scale == "counts" and symbols.has_duplicates:
            # The reads of one gene add up: its first row takes their sum, the others go missing.
            split = np.flatnonzero(symbols.duplicated(keep=False))
            parts = pd.DataFrame(self.raw[split]).groupby(symbols[split], sort=False)
            self.raw = self.raw.copy()
            self.raw[split] = np.nan
            self.raw[split[~symbols[split].duplicated()]] = parts.sum(min_count=1)

    def _mend_logs(self) -> None:
        """Log the samples that were left unlogged, and blank what no log value can be."""
        if not len(self.misfits) and not np.fmax.reduce(self.raw, axis=None) > LOG_CEILING:
            return
        self.raw = self.raw.copy()
        if len(self.misfits):
            unlogged = np.maximum(self.raw[:, self.misfits], 0)
            self.raw[:, self.misfits] = np.log2(unlogged + (unlogged == 0).any(axis=0))
            names = listed(self.cohort.expression.columns[self.misfits])
            self.remarks += (
                f"Unlike the other samples these were not logs, and now are: {names}.",
            )
        stray = (self.raw > LOG_CEILING) & np.isfinite(self.raw)
        if stray.any():
            self.raw[stray] = np.nan
            rows = listed(self.cohort.expression.index[stray.any(axis=1)].unique())
            self.remarks += (f"Values too large to be logs count as missing, in {rows}.",)

    def check_misfits(self) -> None:
        """Only a few unlogged samples can be mended, and only if log2 makes them like the rest."""
        if not len(self.misfits):
            return
        spreads = pd.DataFrame(self.raw[:: 1 + len(self.raw) // 2000]).std().to_numpy()
        ratios = spreads[self.misfits] / np.nanmedian(np.delete(spreads, self.misfits))
        alike = ((ratios > 0.7) & (ratios < 1.3)).all()
        if not (self.remarks and alike and len(self.misfits) <= len(spreads) / 4):
            raise InputError(
                f"{self.cohort.name} mixes logs with values that are not: "
                f"{listed(self.cohort.expression.columns[self.misfits])} differ from the other "
                "samples. Put all on one scale, or leave those out."
            )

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
            if self.scale != "log":
                part *= self.per_million * np.float32(self.total / 1e6)
                # Background subtraction leaves negative intensities, which mean "not detected".
                np.log2(np.maximum(part, 0) + 1, out=part)
        return values

    def centred(self, rows: NDArray[np.intp]) -> Matrix:
        values = self.logged(rows)
        values -= row_medians(values.T)
        return values
