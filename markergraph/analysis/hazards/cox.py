"""Cox regression with Efron's ties, fast enough to screen genes and to repeat inside folds.

Terms are rows, patients are columns in the order of `Outcomes`, and rows have unit variance.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from markergraph.analysis.compiled import kernel
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.stats import Floats, Indices, Mask

MAX_STEPS = 40
TOLERANCE = 1e-7
# Where a term orders the events perfectly, its coefficient runs off past any such bound.
RUNAWAY = 10.0
SINGULAR = 1e-7


@dataclass(frozen=True)
class Fit:
    outcomes: Outcomes
    terms: Floats
    coefficients: Floats
    covariance: Floats

    @property
    def p(self) -> Floats:
        """Wald's."""
        p: Floats = special.chdtrc(1, self.coefficients**2 / self.covariance.diagonal())
        return p

    @property
    def martingale_residuals(self) -> Floats:
        """Events less those expected. A term's product with them is its score."""
        at = _Derivatives(self.terms, self.coefficients @ self.terms, self.outcomes)
        return self.outcomes.event - at.expected

    def adding(self, term: NDArray[np.floating]) -> tuple[float, float]:
        """The coefficient of one more term and its standard error; NaN where there is none."""
        wider = fit(np.vstack([self.terms, term]), self.outcomes)
        if wider is None or wider.covariance[-1, -1] > RUNAWAY**2:
            return np.nan, np.nan
        return wider.coefficients[-1], np.sqrt(wider.covariance[-1, -1])

    def p_to_enter(self, candidates: Floats) -> Floats:
        """The score test of adding each candidate; 1 for one that the model already implies."""
        extra, shared = self._beside(candidates)
        variance = extra.variances() - (shared * (self.covariance @ shared)).sum(axis=0)
        chi_square = extra.score**2 / np.maximum(variance, SINGULAR)
        return np.where(variance > SINGULAR, special.chdtrc(1, chi_square), 1.0)

    def p_of_adding(self, terms: Floats) -> float:
        """The score test of adding all these terms at once."""
        extra, shared = self._beside(terms)
        information = extra.information(extra) - shared.T @ self.covariance @ shared
        variances, axes = np.linalg.eigh(information)
        free = variances > SINGULAR
        chi_square = np.sum(np.square(extra.score @ axes)[free] / variances[free])
        return float(special.chdtrc(free.sum(), chi_square)) if free.any() else np.nan

    def _beside(self, terms: Floats) -> tuple[_Derivatives, Floats]:
        """The derivatives of extra terms at zero, and the information they share with these."""
        risk = self.coefficients @ self.terms
        extra = _Derivatives(terms, risk, self.outcomes)
        return extra, _Derivatives(self.terms, risk, self.outcomes).information(extra)


class _Derivatives:
    """Of the log partial likelihood in some terms, at given risks."""

    def __init__(self, terms: Floats, risk: Floats, outcomes: Outcomes) -> None:
        self.terms, event = np.ascontiguousarray(terms), outcomes.event
        self.expected, self.means, totals = _risk_sets(self.terms, risk, event, outcomes.blocks)
        self.score: Floats = self.terms @ (event - self.expected)
        with np.errstate(divide="ignore"):
            self.likelihood = float(np.sum(risk[event] - risk.max() - np.log(totals)))

    def information(self, other: _Derivatives) -> Floats:
        return (self.terms * self.expected) @ other.terms.T - self.means @ other.means.T

    def variances(self) -> Floats:
        """The diagonal of the information, which alone is needed for many candidates."""
        variances: Floats = np.square(self.terms) @ self.expected - np.square(self.means).sum(
            axis=1
        )
        return variances


def fit(terms: Floats, outcomes: Outcomes) -> Fit | None:
    """Newton's method with step halving. None where there is no finite, unique estimate."""
    coefficients, step = np.zeros(len(terms)), np.zeros(len(terms))
    best = -np.inf
    for _ in range(MAX_STEPS):
        tried = coefficients + step
        at = _Derivatives(terms, tried @ terms, outcomes)
        if not best - 1e-9 * abs(best) <= at.likelihood < np.inf:
            step /= 2
            continue
        coefficients, best, information = tried, at.likelihood, at.information(at)
        if np.linalg.eigvalsh(information).min(initial=1) < SINGULAR:
            return None
        covariance = np.linalg.inv(information).astype(np.float64)
        step = covariance @ at.score
        if (longest := np.abs(step).max(initial=0)) < TOLERANCE:
            bounded = np.abs(coefficients).max(initial=0) < RUNAWAY
            return Fit(outcomes, terms, coefficients, covariance) if bounded else None
        step /= max(1, longest / 2)
    return None


def fit_each(terms: Floats, outcomes: Outcomes) -> tuple[Floats, Floats, Floats]:
    """Coefficient, standard error and Wald P of each term alone; NaN where there is none."""
    coefficient, error = _fit_each(np.ascontiguousarray(terms), outcomes.event, outcomes.blocks)
    # An error this wide is a runaway that stalled, and its interval would span all numbers.
    coefficient[error > RUNAWAY] = np.nan
    return coefficient, error, special.chdtrc(1, (coefficient / error) ** 2)


@kernel
def _risk_sets(
    terms: Floats, risk: Floats, event: Mask, blocks: Indices
) -> tuple[Floats, Floats, Floats]:
    """Each patient's expected events; and at each event, the terms' means and the total weight."""
    highest, events = risk[0], 0
    for i in range(len(risk)):
        highest, events = max(highest, risk[i]), events + event[i]
    weight, expected = np.exp(risk - highest), np.zeros(len(risk))
    means, totals = np.empty((len(terms), events)), np.empty(events)
    hazard = np.zeros(len(blocks))
    # Row -1 stands for a term of ones, and fills in the totals by which the others are divided.
    for term in range(-1, len(terms)):
        seen, at_risk = 0, 0.0
        for block in range(len(blocks)):
            start, end = blocks[block, 0], blocks[block, 1]
            at_risk = 0.0 if blocks[block, 2] else at_risk
            dying, deaths, spared = 0.0, 0, 0.0
            for i in range(start, end):
                value = weight[i] if term < 0 else weight[i] * terms[term, i]
                at_risk, dying, deaths = (
                    at_risk + value,
                    dying + value * event[i],
                    deaths + event[i],
                )
            # Efron: tied deaths leave the risk set a fraction at a time.
            for death in range(deaths):
                if term < 0:
                    totals[seen] = at_risk - death / deaths * dying
                    hazard[block] += 1 / totals[seen]
                    spared += death / deaths / totals[seen]
                else:
                    means[term, seen] = (at_risk - death / deaths * dying) / totals[seen]
                seen += 1
            if spared:
                for i in range(start, end):
                    expected[i] = -weight[i] * spared * event[i]
    cumulative = 0.0
    for block in range(len(blocks) - 1, -1, -1):
        cumulative += hazard[block]
        for i in range(blocks[block, 0], blocks[block, 1]):
            expected[i] += weight[i] * cumulative
        cumulative = 0.0 if blocks[block, 2] else cumulative
    return expected, means, totals


@kernel
def _fit_each(terms: Floats, event: Mask, blocks: Indices) -> tuple[Floats, Floats]:
    """Newton's method, kept inside the bracket that the signs of the scores have drawn."""
    coefficients, errors = np.full(len(terms), np.nan), np.full(len(terms), np.nan)
    for row in range(len(terms)):
        values, coefficient, low, high = terms[row], 0.0, -RUNAWAY, RUNAWAY
        for _ in range(MAX_STEPS):
            risk = coefficient * values
            expected, means, _totals = _risk_sets(terms[row : row + 1], risk, event, blocks)
            score = information = 0.0
            for i in range(len(values)):
                score += values[i] * (event[i] - expected[i])
                information += values[i] ** 2 * expected[i]
            for mean in means[0]:
                information -= mean**2
            if not information > SINGULAR:
                break
            step = score / information
            if abs(step) < TOLERANCE:
                coefficients[row], errors[row] = coefficient + step, information**-0.5
                break
            low, high = (coefficient, high) if score > 0 else (low, coefficient)
            coefficient = (
                coefficient + step if low < coefficient + step < high else (low + high) / 2
            )
    return coefficients, errors
