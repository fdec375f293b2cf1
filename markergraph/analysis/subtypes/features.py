"""What samples are clustered on: gene-centred expression, and the activities of markers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from markergraph.analysis.activity import activities, residualise, standardise
from markergraph.analysis.expression import prepare
from markergraph.analysis.network import SignedSets
from markergraph.analysis.ontology import positions
from markergraph.analysis.samples.covariates import design_matrix, orthonormal, read_covariates
from markergraph.analysis.scale import infer_scale
from markergraph.analysis.stats import Indices, Matrix
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort

PAPER_MOST_MISSING = 0.05


@dataclass(frozen=True)
class Features:
    names: pd.Index
    samples: pd.Index
    values: Matrix
    """Features by samples, each row centred on its mean."""

    @classmethod
    def centred(cls, names: pd.Index, samples: pd.Index, values: Matrix) -> Features:
        means = values.mean(axis=1, dtype=np.float64, keepdims=True).astype(np.float32)
        return cls(names, samples, np.ascontiguousarray(values - means, dtype=np.float32))

    @cached_property
    def spread(self) -> Matrix:
        """Each row's standard deviation, never quite zero."""
        squares = np.einsum("ij,ij->i", self.values, self.values)
        deviations: Matrix = np.maximum(np.sqrt(squares / max(len(self.samples) - 1, 1)), 1e-6)
        return deviations

    def by_variance(self) -> Indices:
        return np.argsort(-self.spread, kind="stable")

    def rows(self, names: Iterable[str] | pd.Series) -> Indices:
        """Where those of the names that are measured stand."""
        rows = self.names.get_indexer(pd.Index(names, dtype="str"))
        found: Indices = rows[rows >= 0]
        return found

    def rows_of_modules(self, members: pd.DataFrame) -> dict[str, Indices]:
        """The measured rows of each module that has at least two, in the modules' order."""
        rows = positions(self.names, members["gene"])
        places = members.groupby("module", sort=False).indices
        found = {name: rows[places[name]] for name in members["module"].unique()}
        return {name: row[row >= 0] for name, row in found.items() if (row >= 0).sum() > 1}

    def take(self, columns: Indices) -> Features:
        """Some of the samples, still centred on the mean of all."""
        if np.array_equal(columns, np.arange(len(self.samples))):
            return self
        return Features(self.names, self.samples[columns], self.values.take(columns, axis=1))

    def standardised(self, rows: Indices) -> Matrix:
        return standardise(self.values[rows], ddof=1)


def gene_features(cohort: Cohort, missing_values: str, adjust_for: Sequence[str] = ()) -> Features:
    """The usable genes, less what the columns `adjust_for` of the sample sheet explain."""
    if not cohort.expression.columns.is_monotonic_increasing:
        cohort = cohort.take(cohort.expression.columns.sort_values())
    if missing_values == "zero":
        kept = cohort.expression[cohort.expression.isna().mean(axis=1) <= PAPER_MOST_MISSING]
        if kept.empty:
            raise InputError(
                f"Every gene of {cohort.name} is missing in over {PAPER_MOST_MISSING:.0%} of the "
                "samples. Set missing_values to median."
            )
        scale = cohort.scale or infer_scale(kept.to_numpy())
        cohort = replace(cohort, expression=kept.fillna(0), probes=(), scale=scale)
    prepared = prepare(cohort)
    genes = Features.centred(prepared.genes, prepared.samples, prepared.values)
    if not adjust_for:
        return genes
    samples = len(genes.samples)
    covariates = read_covariates(cohort.samples.loc[genes.samples], adjust_for)
    if outcome := [each.name for each in covariates if each.name in ("time", "event")]:
        raise InputError(f"'{outcome[0]}' is the outcome, so it cannot be in adjust_for.")
    basis = orthonormal(design_matrix(covariates, samples))
    if 2 * basis.shape[1] > samples:
        raise InputError(
            f"adjust_for ({listed(adjust_for)}) takes {basis.shape[1]:,} terms from the "
            f"{samples:,} samples of {cohort.name}, which leaves too little to cluster. The limit "
            "is one term for two samples: merge small categories, or name fewer columns."
        )
    return replace(genes, values=residualise(genes.values, basis))


def adjustment_notes(cohort: Cohort, adjust_for: Sequence[str]) -> list[str]:
    if not adjust_for:
        return []
    covariates = read_covariates(cohort.samples, adjust_for)
    return [
        f"Every gene of {cohort.name} was adjusted for {listed(each.name for each in covariates)}. "
        "Whatever biology differs along with that is removed too. "
        + " ".join(each.note for each in covariates)
    ]


def marker_features(genes: Features, markers: pd.DataFrame) -> Features:
    """The mean signed z-score of each marker (marker, gene, sign) with half its genes measured."""
    markers = markers.assign(marker=markers["marker"].astype("str"))
    measured = markers["gene"].isin(genes.names).groupby(markers["marker"]).mean()
    names, rows = (
        measured.index[measured >= 0.5].rename(None),
        np.unique(genes.rows(markers["gene"])),
    )
    sets = SignedSets.of_table(markers, names, genes.names[rows])
    return Features.centred(names, genes.samples, activities(sets, genes.standardised(rows)))
