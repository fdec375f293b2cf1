"""Expression as classifiers take it: by gene and, where genes have several probes, by probe."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markergraph.analysis.activity import Scaler, standardise
from markergraph.analysis.expression import Prepared, fit_preparation, prepare
from markergraph.analysis.stats import Floats, Mask, Matrix
from markergraph.model.inputs import Cohort

# Fewer repeated genes than this come from merged aliases, not from a chip's design.
MIN_EXTRA_PROBES = 0.02


@dataclass(frozen=True)
class Standardised:
    names: pd.Index
    values: Matrix

    @classmethod
    def by(cls, scaler: Scaler, prepared: Prepared) -> Standardised:
        return cls(prepared.genes, scaler.apply(prepared.values))


def on_its_own(prepared: Prepared) -> Standardised:
    return Standardised(prepared.genes, standardise(prepared.values))


def by_other_folds(
    prepared: Prepared, is_case: Mask, folds: Sequence[Mask], case_share: float
) -> Standardised:
    """Standardise each fold by the rest, as if that had the given share of cases.

    A sample's own group plays no part in its values.
    """
    values = np.empty_like(prepared.values)
    for held in folds:
        scaler = Scaler.fit(prepared.values[:, ~held], mixing(is_case[~held], case_share))
        values[:, held] = scaler.apply(prepared.values[:, held])
    return Standardised(prepared.genes, values)


def mixing(is_case: Mask, case_share: float) -> Floats:
    """Weights under which the cases have the given share."""
    weights: Floats = np.where(
        is_case, case_share / is_case.sum(), (1 - case_share) / (~is_case).sum()
    )
    return weights


@dataclass(frozen=True)
class Values:
    genes: Prepared
    probes: Prepared | None = None

    @classmethod
    def learned(cls, training: Cohort, *others: Cohort, probes: bool = False) -> list[Values]:
        """Prepare parts of one matrix by what its training part shows."""
        genes = prepare(training)
        by_gene = [genes, *map(genes.preparation.apply, others)]
        if not probes or genes.preparation.sums_rows or not has_probes(training):
            return [cls(part) for part in by_gene]
        own = fit_preparation(training, every_probe=True)
        names = row_names(training)[own.preparation.rows]
        by_probe = [
            replace(part, genes=names) for part in (own, *map(own.preparation.apply, others))
        ]
        return [cls(*both) for both in zip(by_gene, by_probe, strict=True)]

    def shared_with(self, other: Values) -> Values:
        """Keep the rows that the other has too. Probes are kept only within one platform."""
        genes = self.genes.keeping(other.genes.genes)
        if self.probes is None or other.probes is None:
            return Values(genes)
        probes = self.probes.keeping(other.probes.genes)
        return Values(genes, probes if len(probes.genes) > len(genes.genes) else None)

    def level(self, method: str) -> Prepared:
        return self.probes if method == "probes" and self.probes is not None else self.genes


def has_probes(cohort: Cohort) -> bool:
    return bool(cohort.expression.index.duplicated().mean() >= MIN_EXTRA_PROBES)


def row_names(cohort: Cohort) -> pd.Index:
    """A name for each row that finds the same probe in another file of the platform."""
    symbols = cohort.expression.index
    names = pd.Series(symbols + " " + pd.Index(cohort.probes) if cohort.probes else symbols)
    return pd.Index(names + " " + names.groupby(names).cumcount().astype("str"))
