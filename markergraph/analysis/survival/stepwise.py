"""Choosing the genes of a Cox model: each alone, and then stepwise."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from markergraph.analysis.hazards.cox import Fit, fit, fit_each
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.stats import Floats
from markergraph.model.subtype_options import SurvivalOptions

MAX_GENES = 20
MAX_CANDIDATES = 200


@dataclass(frozen=True)
class StepwiseModel:
    alone: tuple[Floats, Floats, Floats]
    """Coefficient, standard error and P of each gene alone."""
    chosen: list[int]
    model: Fit | None
    """The covariates and then the chosen genes; None if the covariates alone do not converge."""
    diverged: list[int]
    """Genes passed over because the fit with them does not converge."""

    def risk(self, covariates: Floats, genes: Floats) -> Floats:
        if self.model is None:
            return np.zeros(genes.shape[1])
        risk: Floats = self.model.coefficients @ np.vstack([covariates, genes[self.chosen]])
        return risk


def select(
    genes: Floats, covariates: Floats, outcomes: Outcomes, options: SurvivalOptions
) -> StepwiseModel:
    """A gene enters by the score test and leaves by Wald's. Covariates always stay."""
    alone = fit_each(genes, outcomes)
    p = alone[2]
    diverged = np.flatnonzero(np.isnan(p) & (genes.std(axis=1) > 0)).tolist()
    candidates = [
        int(g) for g in np.argsort(p, kind="stable")[:MAX_CANDIDATES] if p[g] <= options.cox_p
    ]
    most = min(MAX_GENES, max(1, outcomes.events // max(options.events_per_gene, 1)))

    def fitted(chosen: list[int]) -> Fit | None:
        return fit(np.vstack([covariates, genes[chosen]]), outcomes)

    chosen: list[int] = []
    model, seen = fitted(chosen), {frozenset(chosen)}
    while model and len(chosen) < most and (rest := [g for g in candidates if g not in chosen]):
        to_enter = model.p_to_enter(genes[rest])
        if to_enter.min() > options.cox_p:
            break
        best = rest[int(to_enter.argmin())]
        grown = [*chosen, best]
        while (trial := fitted(grown)) and grown:
            to_leave = trial.p[len(covariates) :]
            if to_leave.max() <= options.cox_p:
                break
            del grown[int(to_leave.argmax())]
        if trial is None:
            candidates.remove(best)
            diverged.append(best)
        elif frozenset(grown) in seen:
            break
        else:
            chosen, model = grown, trial
            seen.add(frozenset(chosen))
    return StepwiseModel(alone, chosen, model, diverged)
