"""How well scores separate two groups, and how sure that is.

Scores have the shape (draws, samples). A method that involves chance has several draws, and its
figures are their mean.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from markergraph.analysis.stats import Z_95, Floats, Mask


def placements(scores: Floats, is_case: Mask) -> Floats:
    """For each sample, the share of the other group that it is rightly ordered against.

    Their mean over either group is the AUC (DeLong et al. 1988).
    """
    shares = np.zeros(len(is_case))
    for draw in scores:
        for group, sign in ((is_case, 1), (~is_case, -1)):
            own, others = sign * draw[group], np.sort(sign * draw[~group])
            below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
            shares[group] += below / (2 * len(others))
    return shares / len(scores)


def fold_inflation(folds: int) -> float:
    """Folds share training samples, which adds variance (Nadeau and Bengio 2003)."""
    return 1 + folds / (folds - 1) if folds else 1


def auc_interval(auc: float, cases: float, controls: float) -> tuple[float, float]:
    """Newcombe's (2006) score interval, which keeps its width when the separation is perfect."""

    def excess(true: float) -> float:
        others = max((cases + controls) / 2 - 1, 0) * ((1 - true) / (2 - true) + true / (1 + true))
        variance = true * (1 - true) * (1 + others) / (cases * controls)
        return (auc - true) ** 2 - Z_95**2 * variance

    inside = min(max(auc, 1e-9), 1 - 1e-9)
    low = optimize.brentq(excess, 0, inside) if auc > 1e-9 else 0.0
    high = optimize.brentq(excess, inside, 1) if auc < 1 - 1e-9 else 1.0
    return low, high


def threshold_figures(called: Mask, is_case: Mask) -> dict[str, float]:
    sensitivity, specificity = called[:, is_case].mean(), (~called[:, ~is_case]).mean()
    precision = (called[:, is_case].sum(axis=1) / np.maximum(called.sum(axis=1), 1)).mean()
    return {
        "accuracy": float((called == is_case).mean()),
        "sensitivity": float(sensitivity),
        "specificity": float(specificity),
        "balanced_accuracy": float(sensitivity + specificity) / 2,
        "mean_precision_recall": float(precision + sensitivity) / 2,
    }


@dataclass(frozen=True)
class Difference:
    """One AUC less another, measured on the same samples."""

    value: float
    variance: float
    df: float

    @classmethod
    def of(
        cls, gaps: Floats, is_case: Mask, patients: NDArray[np.intp], inflation: float = 1
    ) -> Difference:
        """DeLong's paired test from the gaps between placements, with the patient as the unit."""
        value = float(gaps[is_case].mean())
        sizes = np.where(is_case, is_case.sum(), (~is_case).sum())
        units = np.where(is_case, *(len(set(patients[group])) for group in (is_case, ~is_case)))
        if units.min() < 2:
            return cls(value, np.nan, np.nan)
        influence = (gaps - value) / sizes * np.sqrt(units / (units - 1))
        variance = float((np.bincount(patients, influence) ** 2).sum())
        return cls(value, variance * inflation, float(units.min() - 1))

    @classmethod
    def mean(cls, parts: Sequence[Difference]) -> Difference:
        """Over independent tests, with Satterthwaite's degrees of freedom."""
        variance = sum(part.variance for part in parts)
        spread = sum(part.variance**2 / part.df for part in parts)
        value = sum(part.value for part in parts) / len(parts)
        return cls(value, variance / len(parts) ** 2, variance**2 / spread if spread else 1)

    @property
    def testable(self) -> bool:
        return self.variance > 1e-20

    @property
    def p(self) -> float:
        if not self.testable:
            return 1.0 if abs(self.value) < 1e-12 else np.nan
        return float(2 * special.stdtr(self.df, -abs(self.value) / np.sqrt(self.variance)))

    @property
    def interval(self) -> tuple[float, float]:
        if not self.testable:
            return np.nan, np.nan
        reach = float(special.stdtrit(self.df, 0.975) * np.sqrt(self.variance))
        return max(self.value - reach, -1.0), min(self.value + reach, 1.0)

    @property
    def outcome(self) -> str:
        return ("better" if self.value > 0 else "worse") if self.p < 0.05 else "tie"
