"""One cohort's outcomes, with its partitions, covariates and expression in the same order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markergraph.analysis.samples.covariates import Covariate
from markergraph.analysis.samples.outcomes import Outcomes, restates_event
from markergraph.analysis.stats import Floats, Indices, Mask
from markergraph.analysis.subtypes import Features
from markergraph.model.inputs import Cohort


@dataclass(frozen=True)
class Patients:
    cohort: Cohort
    outcomes: Outcomes
    genes: Features | None = None
    markers: Features | None = None
    circular: bool = False
    """Whether the markers were mined on groups that give away these patients' outcomes."""

    def standardised(self, source: Features, rows: Indices, outcomes: Outcomes) -> Floats:
        columns = source.samples.get_indexer(outcomes.samples)
        return np.asarray(source.standardised(rows).take(columns, axis=1), dtype=np.float64)

    def adjusted(self, covariates: Sequence[Covariate]) -> Adjusted:
        covariates = [self._with_events(each) for each in covariates]
        nothing = pd.DataFrame(index=self.outcomes.samples)
        terms = pd.concat([nothing, *(each.terms() for each in covariates)], axis=1)
        values = terms.to_numpy(float).T
        complete = np.asarray(np.isfinite(values).all(axis=0))
        for each in covariates:
            complete &= each.cells.notna().to_numpy()
        known = pd.DataFrame(values[:, complete].T)
        spread = known.std().where(lambda sd: sd > 0, 1.0).to_numpy(float)
        scaled = (known - known.mean()).to_numpy(float).T / spread[:, None]
        return Adjusted(list(terms), complete, self.outcomes.where(complete), scaled, spread)

    def _with_events(self, covariate: Covariate) -> Covariate:
        """A class without events has a hazard of zero, and so drops out of every risk set."""
        cells = covariate.cells
        if covariate.is_numeric or restates_event(covariate.categories, self.outcomes):
            return covariate
        return replace(covariate, cells=cells.where(cells.isin(cells[self.outcomes.event])))


@dataclass(frozen=True)
class Adjusted:
    """The patients who have every covariate."""

    terms: list[str]
    complete: Mask
    outcomes: Outcomes
    values: Floats
    """Terms by patients, standardised."""
    spread: Floats
