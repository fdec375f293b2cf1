"""A frozen score of risk, or of a trait, and its concordance in patients that it has not seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from markergraph.analysis.activity import MIN_SPREAD, Scaler
from markergraph.analysis.classification.features import Learned
from markergraph.analysis.classification.metrics import Difference, fold_inflation
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.trials import Scored, used_rows
from markergraph.analysis.classification.values import Standardised, Values, on_its_own
from markergraph.analysis.hazards.concordance import concordance_with_influence
from markergraph.analysis.hazards.cox import fit
from markergraph.analysis.samples.asked import outcomes_in
from markergraph.analysis.samples.covariates import read_covariates
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.stats import Floats, Indices, Labelling
from markergraph.model.marker_options import MarkerOptions


def set_weights(features: RankedSets, seen: Standardised, ks: Sequence[int]) -> Floats:
    """ks by sets. The top k count alike, and their sum has a standard deviation of 1 in training.

    No weight is fitted to the outcomes: the sets were chosen by them, and such a fit would believe
    the luckiest most.
    """
    activities = features.activities(seen)
    weights = np.zeros((len(ks), len(activities)))
    for row, k in zip(weights, ks, strict=True):
        top = features.top(k)
        row[top] = 1 / np.maximum(activities[top].std(axis=1), MIN_SPREAD)
        row /= max((row @ activities).std(), MIN_SPREAD)
    return weights


def risk_scores(
    learned: Learned, seen: Values, unseen: Values, ks: Sequence[int], *, same_cohort: bool
) -> dict[str, Scored]:
    """Another cohort is standardised on its own, and a fold as its training samples were."""
    scored = {}
    for method, draws in learned.items():
        training, test = (used_rows(draws, each.genes) for each in (seen, unseen))
        scaler = Scaler.fit(training.values)
        known = Standardised.by(scaler, training)
        new = Standardised.by(scaler, test) if same_cohort else on_its_own(test)
        scores = np.array([set_weights(each, known, ks) @ each.activities(new) for each in draws])
        scored[method] = Scored(scores, scores > 0, draws[0].count)
    return scored


def covariate_scores(
    training: pd.DataFrame, test: pd.DataFrame, options: MarkerOptions, ks: Sequence[int]
) -> dict[str, Scored]:
    """What a Cox model of the covariates predicts; for a trait, or without one, least squares."""
    columns: list[Floats] = []
    pairs = (read_covariates(sheet, options.covariates) for sheet in (training, test))
    for own, other in zip(*pairs, strict=True):
        cells = pd.concat([own.cells, other.cells])
        if own.is_numeric:
            columns.append(cells.fillna(own.cells.mean()).fillna(0).to_numpy(float))
        else:
            folded = cells.str.casefold()
            levels = folded[: len(training)].value_counts().index[1:]
            columns += [(folded == level).to_numpy(float) for level in levels]
    if not (columns := [each for each in columns if np.ptp(each[: len(training)])]):
        return {}
    outcomes, rows = outcomes_in(training, options)
    terms = np.array(columns)
    terms = (terms - terms[:, rows].mean(axis=1)[:, None]) / terms[:, rows].std(axis=1)[:, None]
    if options.outcome and (model := fit(terms[:, rows], outcomes)):
        slopes = model.coefficients
    else:
        null = fit(terms[:0, rows], outcomes) if options.outcome else None
        response = null.martingale_residuals if null else -outcomes.time
        slopes = np.linalg.lstsq(terms[:, rows].T, response)[0].astype(np.float64)
    scores = np.tile(slopes @ terms[:, len(training) :], (1, len(ks), 1))
    return {"covariates": Scored(scores, scores > 0, len(options.covariates))}


@dataclass(frozen=True)
class RiskTest:
    """Every method's scores for one set of unseen samples."""

    scheme: str
    groups: Groups
    options: MarkerOptions
    """With the covariates and strata that these samples have."""
    scored: Mapping[str, Scored]
    outcomes: Outcomes
    rows: Indices
    """The sample behind each outcome."""
    inflation: float
    figures: Mapping[str, Floats]
    """For each method, ks by its concordance and then each patient's influence on that."""

    @classmethod
    def of(
        cls,
        groups: Groups,
        options: MarkerOptions,
        scored: Mapping[str, Scored],
        folds: Labelling | None = None,
    ) -> RiskTest:
        outcomes, rows = outcomes_in(groups.cohort.samples, options)
        patients, parts = groups.patients[rows], None if folds is None else folds[rows]

        def measured(scores: Floats) -> Floats:
            share, influence = concordance_with_influence(scores[rows], outcomes, parts)
            return np.append(share, np.bincount(patients, influence))

        figures = {
            method: np.apply_along_axis(measured, 2, each.scores).mean(axis=0)
            for method, each in scored.items()
            if each.features
        }
        scheme, count = ("across", 0) if folds is None else ("within", int(folds.max()) + 1)
        return cls(scheme, groups, options, scored, outcomes, rows, fold_inflation(count), figures)

    @property
    def name(self) -> str:
        return self.groups.cohort.name

    def has(self, method: str) -> bool:
        return method in self.figures and bool(np.isfinite(self.figures[method][0, 0]))

    def concordance(self, method: str, places: Sequence[int]) -> float:
        return float(self.figures[method][places, 0].mean())

    def interval(self, method: str, places: Sequence[int]) -> tuple[float, float]:
        low, high = self._estimate(self.figures[method][places]).interval
        return float(np.maximum(low, 0)), high

    def against(self, baseline: str, places: Sequence[int]) -> Difference:
        return self._estimate((self.figures["markers"] - self.figures[baseline])[places])

    def _estimate(self, figures: Floats) -> Difference:
        mean = figures.mean(axis=0)
        # A trait that nearly all patients share rests on the few who do not.
        differing = len(self.outcomes) - np.unique(self.outcomes.time, return_counts=True)[1].max()
        df = max(min(len(mean) - 1, self.outcomes.events, differing) - 1, 1)
        return Difference(float(mean[0]), float(np.square(mean[1:]).sum()) * self.inflation, df)
