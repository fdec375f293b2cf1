"""Cox models of modules and markers, and how well they predict patients they have not seen."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from markergraph.analysis.hazards.concordance import concordance
from markergraph.analysis.hazards.cox import fit
from markergraph.analysis.resampling import generator, run_each
from markergraph.analysis.stats import Z_95, Floats, Indices, Labelling, Mask
from markergraph.analysis.subtypes import Features
from markergraph.analysis.survival.logrank import log_rank
from markergraph.analysis.survival.patients import Adjusted, Patients
from markergraph.analysis.survival.stepwise import StepwiseModel, select
from markergraph.model.errors import listed
from markergraph.model.subtype_options import SurvivalOptions

MIN_EVENTS = 5
MARKERS = "markers"


@dataclass(frozen=True)
class Predictors:
    """The features from which one model is chosen."""

    id: str
    name: str
    features: Features
    rows: Indices
    labels: Labelling | None = None
    """A module's partition of the adjusted patients, by which the modules are ranked."""

    @property
    def names(self) -> pd.Index:
        return self.features.names[self.rows]


@dataclass(frozen=True)
class Modelling:
    patients: Patients
    adjusted: Adjusted
    modules: list[Predictors]
    markers: list[Predictors]
    options: SurvivalOptions

    def train(self, among: Mask) -> list[tuple[Predictors, Floats, StepwiseModel]]:
        """Choose the modules and their genes, seeing the outcomes of these patients only."""
        outcomes = self.adjusted.outcomes.where(among)
        p = [
            1.0 if source.labels is None else log_rank(source.labels[among], outcomes)[1][0]
            for source in self.modules
        ]
        leading = np.argsort(p, kind="stable")[: self.options.cox_modules]
        trained = []
        for source in [*(self.modules[place] for place in leading), *self.markers]:
            values = self.patients.standardised(
                source.features, source.rows, self.adjusted.outcomes
            )
            covariates = self.adjusted.values[:, among]
            trained.append(
                (source, values, select(values[:, among], covariates, outcomes, self.options))
            )
        return trained

    def held_out_risks(self, folds: Labelling, fold: int) -> Floats:
        """Each model's risks for the patients of one fold, and last the covariates' alone."""
        held, covariates = folds == fold, self.adjusted.values
        risks = [found.risk(covariates, values)[held] for _, values, found in self.train(~held)]
        base = fit(covariates[:, ~held], self.adjusted.outcomes.where(~held))
        return np.array([*risks, base.coefficients @ covariates[:, held] if base else held[held]])


def cox_tables(modelling: Modelling, second: Patients | None) -> dict[str, pd.DataFrame]:
    """The `screen`, `cox` and `models` tables of a survival result."""
    adjusted, outcomes = modelling.adjusted, modelling.adjusted.outcomes
    validated = _cross_validated(modelling)
    screens, terms, models = [pd.DataFrame()], [pd.DataFrame()], []
    for place, (source, values, found) in enumerate(modelling.train(np.ones(len(outcomes), bool))):
        coefficient, error, p = found.alone
        ratios = np.exp(coefficient + np.array([[0], [-Z_95], [Z_95]]) * error)
        screen = pd.DataFrame(dict(zip(("hazard_ratio", "low", "high"), ratios, strict=True)))
        screen = screen.assign(model=source.id, feature=source.names, p=p)
        circular = source.id == MARKERS and modelling.patients.circular
        if not circular:
            screens.append(screen.dropna().sort_values("p", kind="stable"))

        row: dict[str, Any] = {"model": source.id, "name": source.name}
        row["candidates"] = int((p <= modelling.options.cox_p).sum())
        remarks = []
        if found.diverged:
            left_out = listed(source.names[found.diverged], 4)
            remarks.append(f"The Cox fit does not converge with {left_out}, so it goes without.")
        if not found.chosen:
            remarks.append(f"Nothing enters the model at P ≤ {modelling.options.cox_p:g}.")
        elif (table := _reported(source, values, found, adjusted)) is None:
            remarks.append("The Cox fit does not converge, so there is no model.")
        else:
            row["terms"] = len(found.chosen)
            if circular:
                terms.append(table[["model", "term", "covariate", "hazard_ratio"]])
            else:
                terms.append(table)
                row["concordance"] = concordance(found.risk(adjusted.values, values), outcomes)
                row["concordance_cv"] = validated[place]
                row["concordance_covariates"] = validated[-1] if adjusted.terms else np.nan
            if second is not None:
                row["concordance_second"], remark = _in_second(source, found, adjusted, second)
                remarks += [remark] if remark else []
        models.append(row | {"remark": " ".join(remarks)})
    return {"screen": pd.concat(screens), "cox": pd.concat(terms), "models": pd.DataFrame(models)}


def _cross_validated(modelling: Modelling) -> list[float]:
    outcomes, options = modelling.adjusted.outcomes, modelling.options
    count = min(options.survival_folds, outcomes.events)
    random_keys = generator(options.seed, "survival folds").random(len(outcomes))
    folds = np.argsort(np.lexsort((random_keys, outcomes.event))).astype(np.int64) % count
    task = partial(modelling.held_out_risks, folds)
    by_fold = np.hstack(run_each(task, range(count), "Cross-validating the Cox models"))
    risks = by_fold[:, np.argsort(np.argsort(folds, kind="stable"))]
    return [concordance(risk, outcomes, folds) for risk in risks]


def _reported(
    source: Predictors, values: Floats, found: StepwiseModel, adjusted: Adjusted
) -> pd.DataFrame | None:
    """The chosen model as lifelines fits it: features for one SD, covariates in their own unit."""
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError
    from lifelines.statistics import proportional_hazard_test

    outcomes = adjusted.outcomes
    terms = np.vstack([adjusted.values * adjusted.spread[:, None], values[found.chosen]])
    keys = [f"x{place}" for place in range(len(terms))]
    frame = pd.DataFrame(terms.T, columns=keys).assign(time=outcomes.time, event=outcomes.event)
    strata = "stratum" if outcomes.stratum.any() else None
    if strata:
        frame[strata] = outcomes.stratum
    # Convergence was checked in choosing the model; lifelines also warns of mere suspicions.
    with warnings.catch_warnings(action="ignore"):
        try:
            model = CoxPHFitter().fit(frame, "time", "event", strata=strata)
        except ConvergenceError:
            return None
        summary = model.summary.loc[keys]
        drift = proportional_hazard_test(model, frame, time_transform="rank").summary.loc[keys]
    return pd.DataFrame(
        {
            "model": source.id,
            "term": [*adjusted.terms, *source.names[found.chosen]],
            "covariate": np.arange(len(keys)) < len(adjusted.terms),
            "hazard_ratio": summary["exp(coef)"],
            "low": summary["exp(coef) lower 95%"],
            "high": summary["exp(coef) upper 95%"],
            "wald": summary["z"] ** 2,
            "p": summary["p"],
            "p_proportional": drift["p"],
        }
    )


def _in_second(
    source: Predictors, found: StepwiseModel, adjusted: Adjusted, second: Patients
) -> tuple[float, str]:
    """The concordance of the model's genes, with their fitted weights, in the second cohort."""
    features = second.markers if source.id == MARKERS else second.genes
    if features is None or found.model is None or (source.id == MARKERS and second.circular):
        return np.nan, ""
    names = source.names[found.chosen]
    rows = features.names.get_indexer(names)
    measured = rows >= 0
    remark = "" if measured.all() else f"{second.cohort.name} lacks {listed(names[~measured])}."
    if measured.mean() < 0.5:
        return np.nan, remark
    weights = found.model.coefficients[len(adjusted.terms) :][measured]
    risk = weights @ second.standardised(features, rows[measured], second.outcomes)
    return concordance(risk, second.outcomes), remark
