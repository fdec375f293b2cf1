"""The questions that complexes answer. Each scores single genes, and the activities of sets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy import special

from markergraph.analysis.activity import activities, standardise
from markergraph.analysis.hazards.cox import Fit
from markergraph.analysis.hazards.null_model import null_model
from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.markers.comparison import Association, Comparison
from markergraph.analysis.network import SignedSets
from markergraph.analysis.samples.asked import (
    group_names,
    tested_groups,
    trait_values,
)
from markergraph.analysis.stats import Z_95, Floats, Indices
from markergraph.model.errors import InputError
from markergraph.model.marker_options import MarkerOptions


class Question(Protocol):
    @property
    def statistic(self) -> str:
        """What a strength is, in words."""

    def gene_scores(self) -> Floats:
        """Signed, and on the scale of a t or z."""

    def strengths(self, sets: SignedSets, scores: Floats) -> Floats:
        """What permutations compare, for complexes with these scores."""

    def effects(self, sets: SignedSets) -> pd.DataFrame:
        """`effect`, and as far as they are known `effect_low`, `effect_high` and `p`."""


Questions = Mapping[str, Question]
"""By what a gene that is up is higher in: a group, or "high risk"."""


@dataclass(frozen=True)
class Survival(Association):
    """The response is the martingale residuals of `null`, which makes `t` a score test."""

    null: Fit
    """The Cox model of the covariates alone."""
    rows: Indices
    """The sample behind each of its outcomes."""

    @classmethod
    def of(cls, cache: ExpressionCache, sheet: pd.DataFrame, options: MarkerOptions) -> Survival:
        null, rows = null_model(sheet, options)
        if null is None:
            raise InputError(
                "A Cox model of the covariates has no finite estimate: they order the events "
                "perfectly, or are too many for them. Leave one out."
            )
        return cls(cache, null.martingale_residuals[np.argsort(rows)], null, rows)

    @property
    def statistic(self) -> str:
        return "weighted Cox score"

    def effects(self, sets: SignedSets) -> pd.DataFrame:
        """The log hazard ratio for one standard deviation of each activity, with Wald's P."""
        values = standardise(activities(sets, self.cache.standard))[:, self.rows]
        effect, error = np.array([self.null.adding(row) for row in values]).reshape(-1, 2).T
        logs = np.array([effect, effect - Z_95 * error, effect + Z_95 * error])
        names = ["effect", "effect_low", "effect_high", "hazard_ratio", "hazard_low", "hazard_high"]
        table = pd.DataFrame(np.vstack([logs, np.exp(logs)]).T, columns=names)
        return table.assign(p=2 * special.ndtr(-np.abs(effect / error)))


@dataclass(frozen=True)
class Trait(Association):
    """The response is the trait's normal scores, so that a few extreme values decide nothing."""

    @classmethod
    def of(cls, cache: ExpressionCache, values: pd.Series) -> Trait:
        scores = special.ndtri((values.rank().to_numpy(np.float32) - 0.5) / len(values))
        left = cache.design.for_testing(scores[None])[0].astype(np.float64)
        if np.abs(left).max() < 1e-4 or cache.design.df < 1:
            raise InputError(
                f"The covariates alone give away {values.name}, so nothing is left to find after "
                "adjusting. Leave one out."
            )
        return cls(cache, left)

    def effects(self, sets: SignedSets) -> pd.DataFrame:
        """The partial correlation, with Fisher's interval for as many samples as patients."""
        along, noise = self._regressed(sets)
        design = self.cache.design
        df = max(design.df - len(design.patients) + len(np.unique(design.patients)), 2)
        slope = along / np.sqrt(np.maximum(noise, 1e-12))
        ends = np.arcsinh(slope) + np.array([[0], [-Z_95], [Z_95]]) / np.sqrt(df - 1)
        table = pd.DataFrame(np.tanh(ends).T, columns=["effect", "effect_low", "effect_high"])
        return table.assign(p=2 * special.stdtr(df, -np.abs(slope) * np.sqrt(df)))


@dataclass(frozen=True)
class OneOfSeveral(Comparison):
    """Welch's t of a tiny group has such heavy tails that it would swamp every group's null."""

    statistic = Association.statistic

    def strengths(self, sets: SignedSets, scores: Floats) -> Floats:
        return Association.strengths(self, sets, scores)


@dataclass(frozen=True)
class TestedElsewhere:
    table: pd.DataFrame
    """score and effect, for each gene of the network in its order."""
    statistic: str = "combined z"

    def gene_scores(self) -> Floats:
        return np.asarray(self.table["score"], np.float64)

    def strengths(self, sets: SignedSets, scores: Floats) -> Floats:
        means = sets.mean_weights(len(self.table)) @ self.gene_scores()
        return np.asarray(means * np.sqrt(sets.sizes))

    def effects(self, sets: SignedSets) -> pd.DataFrame:
        means = sets.mean_weights(len(self.table)) @ self.table["effect"].to_numpy(np.float64)
        return pd.DataFrame({"effect": means})


def ask(
    cache: ExpressionCache, sheet: pd.DataFrame, options: MarkerOptions
) -> dict[str, Survival | Trait | OneOfSeveral]:
    """What the options ask of these samples; nothing where they only name cases and controls."""
    if options.outcome:
        return {options.sides[0]: Survival.of(cache, sheet, options)}
    if options.trait:
        return {options.sides[0]: Trait.of(cache, trait_values(sheet, options.trait))}
    if not options.each_group:
        return {}
    groups = group_names(sheet, options.column)
    masks = {name: (groups == name).to_numpy() for name in tested_groups(groups)}
    for name, mask in masks.items():
        if np.abs(cache.design.for_testing(mask[None].astype(np.float32))).max() < 1e-4:
            raise InputError(
                f"The covariates alone tell {name} from the other groups, so nothing is left to "
                "find after adjusting. Leave one out."
            )
    return {name: OneOfSeveral(cache, mask) for name, mask in masks.items()}


def dealt(questions: Questions, order: Indices) -> Questions:
    """Each sample with the answers of the sample that `order` names."""
    return {
        case: replace(each, response=each.response[order])
        for case, each in questions.items()
        if isinstance(each, Association)
    }
