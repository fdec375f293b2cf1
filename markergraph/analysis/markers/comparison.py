"""A response, such as being a case, put to single genes and to the activities of sets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from markergraph.analysis.activity import MIN_SPREAD, activities, activity_blocks
from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.network import SignedSets
from markergraph.analysis.samples.covariates import orthonormal
from markergraph.analysis.stats import Floats, Mask, moments, welch_t

# The error that another platform is taken to add to every gene, as a share of the median variance.
PLATFORM_NOISE = 0.5
# 95% of normal values lie below their mean plus this many standard deviations.
ALTERED_Z = 1.645
COHERENCE_POWER = 1 / 3
SCORE_POWER = 1 / 4


@dataclass(frozen=True)
class Association:
    """How far expression follows a number for each sample, beyond the covariates."""

    cache: ExpressionCache
    response: NDArray[Any]

    @property
    def statistic(self) -> str:
        return "weighted t"

    def gene_scores(self) -> Floats:
        """Each gene's t, with its standard deviation moved halfway to that of the median gene.

        As in SAM (Tusher et al. 2001), a small change in a quiet gene then counts for less.
        """
        cache = self.cache
        along = (cache.standard_for_testing @ cache.contrast(self.response)).astype(np.float64)
        left = np.maximum(len(self.response) - along**2, 0) / max(cache.design.df, 1)
        noise = cache.spreads * np.sqrt(left)
        steadied = np.maximum((noise + np.median(noise)) / 2, MIN_SPREAD)
        return np.asarray(along * cache.spreads / steadied)

    def t(self, sets: SignedSets) -> Floats:
        """The response's t in least squares, for each set's activity."""
        along, noise = self._regressed(sets)
        return np.asarray(along * np.sqrt(self.cache.design.df / np.maximum(noise, 1e-12)))

    def strengths(self, sets: SignedSets, scores: Floats) -> Floats:
        """What permutations compare: t, weighted by coherence and by the complex's score.

        Genes that do not move together can each be picked for their luck, so the t of a set of
        noise grows with its number of independent genes, which is 1 over its activity's variance.
        Unweighted, such sets hide a real complex with a hazard ratio of 2.
        """
        along, noise = self._regressed(sets)
        variance = np.maximum(noise, 1e-12) / max(self.cache.design.df, 1)
        return np.asarray(along * variance ** (COHERENCE_POWER - 0.5) * scores**SCORE_POWER)

    def _regressed(self, sets: SignedSets) -> tuple[Floats, Floats]:
        """Each activity's length along the contrast, and the sum of squares that is left."""
        design, contrast = self.cache.design, self.cache.contrast(self.response)
        along, squares = np.empty((2, len(sets)))
        for block, activity in activity_blocks(sets, self.cache.standard):
            paired = design.tested_within_patients is not None
            left = (design.for_testing(activity) if paired else activity).astype(np.float64)
            along[block], squares[block] = left @ contrast, np.einsum("ms,ms->m", left, left)
        return along, np.maximum(squares - along**2, 0)


@dataclass(frozen=True)
class Comparison(Association):
    """Cases against controls."""

    @property
    def is_case(self) -> Mask:
        return self.response

    @property
    def statistic(self) -> str:
        """What `t` is, in words."""
        design = self.cache.design
        if design.tested_within_patients is not None:
            return "paired t"
        return "adjusted t" if design.adjusts else "Welch t"

    def t(self, sets: SignedSets) -> Floats:
        """Welch's t of each set's activity or, with covariates or pairs, the group's t in OLS."""
        if self.cache.design.adjusts:
            return super().t(sets)
        t = np.empty(len(sets))
        for block, activity in activity_blocks(sets, self.cache.standard):
            t[block] = welch_t(activity, self.is_case)
        return t

    def strengths(self, sets: SignedSets, scores: Floats) -> Floats:
        return self.t(sets)

    def ridge_slopes(self) -> Floats:
        """In proportion to each gene's slope in a ridge regression of the group on all genes."""
        cache = self.cache
        (axes, absorbed), contrast = cache.ridge_shrinkage, cache.contrast(self.is_case)
        left = contrast - (absorbed * (axes @ contrast)) @ axes
        return np.asarray(cache.standard_for_testing @ left * cache.spreads)

    def classifying_merits(self, sets: SignedSets) -> Floats:
        """Each set's mean ridge slope, times how far it separates groups measured with error.

        The largest t of many thousand sets goes to quiet genes whose noise happens to cancel,
        and those classify no other cohort well.
        """
        spreads = np.maximum(self.cache.spreads, MIN_SPREAD)
        errors = PLATFORM_NOISE * np.square(np.median(spreads) / spreads)
        added = sets.mean_weights(len(spreads), signed=False) @ errors / sets.sizes
        along, noise = self._regressed(sets)
        separations = np.maximum(along, 0) / np.sqrt(noise + added * len(self.is_case))
        return np.asarray(separations * (sets.mean_weights(len(spreads)) @ self.ridge_slopes()))

    def altered(self, sets: SignedSets) -> Mask:
        """Sets by cases: whether the activity is beyond that of 95% of the controls."""
        activity = activities(sets, self.cache.standard)
        mean, variance = moments(activity, np.flatnonzero(~self.is_case))
        limits = mean + ALTERED_Z * np.sqrt(variance)
        return np.asarray(activity[:, self.is_case] > limits[:, None])

    def effects(self, sets: SignedSets) -> pd.DataFrame:
        """Hedges' g of each activity with its 95% interval, and the two-sided P of the difference.

        A patient's samples of one group count as one. The test is Welch's, which robust (HC2)
        errors carry over to covariates, or in a paired design the paired t-test.
        """
        design = self.cache.design
        keys, unit = np.unique(2 * design.patients + self.is_case, return_inverse=True)
        means = sparse.csr_array((1 / np.bincount(unit)[unit], (unit, np.arange(len(unit)))))
        values, is_case = means @ activities(sets, self.cache.standard).T, keys % 2 == 1
        fitted = orthonormal(means @ design.covariates)
        model = np.column_stack([np.ones(len(keys)), fitted, is_case])
        solver, df = np.linalg.pinv(model), len(keys) - model.shape[1]
        with np.errstate(divide="ignore", invalid="ignore"):
            difference, residuals = solver[-1] @ values, values - model @ (solver @ values)
            spread = np.sqrt(np.square(residuals).sum(axis=0) / df)
            if design.tested_within_patients is None:
                free = np.maximum(1 - np.einsum("uc,cu->u", model, solver), 1e-9)
                shares = np.square(residuals) * (solver[-1] ** 2 / free)[:, None]
                parts = [(shares[side].sum(axis=0), side.sum() - 1) for side in (is_case, ~is_case)]
                variance = parts[0][0] + parts[1][0]
                test_df = variance**2 / sum(part**2 / count for part, count in parts)
            else:
                second = np.flatnonzero(np.diff(keys // 2) == 0) + 1
                gaps = difference + residuals[second] - residuals[second - 1]
                difference, test_df = gaps.mean(axis=0), len(gaps) - 1
                variance = gaps.var(axis=0, ddof=1) / len(gaps)
            scale = (1 - 3 / np.float64(4 * df - 1)) / spread
            effect = difference * scale
            error = np.sqrt(variance * scale**2 + effect**2 / (2 * df))
            reach = special.stdtrit(test_df, 0.975) * error
            p = 2 * special.stdtr(test_df, -np.abs(difference) / np.sqrt(variance))
            figures = {"effect_low": effect - reach, "effect_high": effect + reach, "p": p}
        return pd.DataFrame({"effect": effect, **figures}).replace([np.inf, -np.inf], np.nan)
