"""The rules that call each gene up (1), down (-1) or unchanged (0) in each case."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import digamma, zeta

from markergraph.analysis.activity import MIN_SPREAD
from markergraph.analysis.blocks import blocks
from markergraph.analysis.compiled import kernel
from markergraph.analysis.markers.factors import Residuals
from markergraph.analysis.stats import Floats, Indices, Mask, Matrix, moments

Signs = NDArray[np.int8]

MIN_CONTROLS = 5
TAIL = 0.05
SEED_LABELS = 5
MAX_LENIENCE = 1.5
HIGH_SHARE = 0.1
# Beyond this many values, evenly spaced genes place the cuts.
MAX_VALUES_FOR_CUTS = 2_000_000


def against_controls(values: Matrix, is_case: Mask) -> Signs:
    """The tails of z = (value - control mean) / (moderated control SD + its 10th percentile)."""
    cases, controls = np.flatnonzero(is_case), np.flatnonzero(~is_case)
    mean, variance = moments(values, controls)
    spread = _steadied(variance, len(controls))
    return _tails(values, cases, mean, spread, tail=tail_against_controls(len(cases)))


def tail_against_controls(cases: int) -> float:
    """Among few cases, 5% is under one label for each gene, and hardly a set would be valid."""
    return TAIL * (1 if cases >= 20 else 2 if cases >= 10 else 4)


def tail_for_seeds(samples: int) -> float:
    """Labels that know no question must offer a seed in every complex, however few the samples."""
    return float(np.clip(SEED_LABELS / samples, TAIL, 0.25))


def in_tails(standard: Matrix, is_case: Mask, tail: float = TAIL) -> Signs:
    """The highest and lowest of the cases' standardised values."""
    centre, spread = np.zeros(len(standard)), np.ones(len(standard))
    return _tails(standard, np.flatnonzero(is_case), centre, spread, tail=tail)


def high_in_each_sample(standard: Matrix) -> Mask:
    high: Mask = standard > np.quantile(standard, 1 - HIGH_SHARE, axis=0)
    return high


def against_partner(high: Mask, filled: Mask, is_case: Mask, patients: Indices) -> Signs:
    """Up where only the case is high, down where only its patient's first control is."""
    cases, controls = np.flatnonzero(is_case), np.flatnonzero(~is_case)
    with_control, first = np.unique(patients[controls], return_index=True)
    control_of = np.full(patients.max() + 1, -1)
    control_of[with_control] = controls[first]
    partners = control_of[patients[cases]]
    signs = high.take(cases, axis=1).view(np.int8) - high.take(partners, axis=1).view(np.int8)
    signs[filled.take(partners, axis=1) | (partners < 0)] = 0
    return signs


def by_residual(residuals: Residuals, is_case: Mask) -> Signs:
    """The tails of the residuals, measured from where the unaltered cases lie.

    A gene that is altered in a third of the cases has a raised mean and spread among them, and
    either would hide it. So the spread is the controls', and the centre is the cases' mode in so
    far as the factors have absorbed the group, which puts the cases' mean on the controls'.
    """
    cases, controls = np.flatnonzero(is_case), np.flatnonzero(~is_case)
    # Without this, a few noisy samples would take most of the labels.
    weights = residuals.noise[cases].mean() / residuals.noise[cases]
    mode, width = np.empty((2, len(residuals.values)))
    for block in blocks(len(mode), len(cases)):
        ordered = residuals.values[block].take(cases, axis=1) * weights
        ordered.sort(axis=1)
        mode[block], width[block] = _shortest_halves(ordered)
    units = np.maximum(residuals.units, MIN_SPREAD)
    if len(controls) < MIN_CONTROLS:
        spread = width + max(np.median(width * units), MIN_SPREAD) / units
        return _tails(residuals.values, cases, mode, spread, weights)
    mean, variance = moments(residuals.values, controls)
    spread = _steadied(variance * units**2, len(controls)) / units
    group = is_case - is_case.mean()
    centre = mean + (mode - mean) * np.square(group @ residuals.basis).sum() / (group @ group)
    # A gene that strays further than most in the cases is likelier to be altered in any one.
    case_mean, case_variance = moments(residuals.values, cases)
    excess = np.sqrt(case_variance + (case_mean - centre) ** 2) / spread
    spread /= np.clip(excess / max(np.median(excess), MIN_SPREAD), 1, MAX_LENIENCE)
    return _tails(residuals.values, cases, centre, spread, weights)


@kernel
def _shortest_halves(ordered: Matrix) -> tuple[Floats, Floats]:
    """The middle and the width of the shortest interval that holds over half of each row."""
    count = ordered.shape[1]
    half = count // 2
    middles, widths = np.empty(len(ordered)), np.empty(len(ordered))
    for number in range(len(ordered)):
        row = ordered[number]
        start, width = row[0], row[half] - row[0]
        for first in range(1, count - half):
            if row[first + half] - row[first] < width:
                start, width = row[first], row[first + half] - row[first]
        middles[number], widths[number] = start + width / 2, width
    return middles, widths


def _steadied(variances: Floats, samples: int) -> Floats:
    spread = np.sqrt(moderated(variances, samples - 1))
    steadied: Floats = spread + np.quantile(spread, 0.1)
    return steadied


def moderated(variances: Floats, df: int) -> Floats:
    """Shrink variances towards a prior fitted to all of them, as limma does (Smyth 2004)."""
    logged = np.log(variances[variances > 1e-10])
    if len(logged) < 2:
        return np.maximum(variances, 1e-10)
    half = df / 2
    centre = logged.mean() - digamma(half) + np.log(half)
    # Hurwitz's zeta(2, x) is the trigamma function.
    excess = logged.var(ddof=1) - zeta(2, half)
    if excess < 1e-6:
        return np.full_like(variances, np.exp(centre))
    prior_half = brentq(lambda x: zeta(2, x) - excess, 1e-3, 1e7)
    prior = np.exp(centre + digamma(prior_half) - np.log(prior_half))
    shrunk: Floats = (prior_half * prior + half * variances) / (prior_half + half)
    return shrunk


def _tails(
    values: Matrix,
    cases: Indices,
    centre: Floats,
    spread: Floats,
    weights: Matrix | None = None,
    tail: float = TAIL,
) -> Signs:
    """Label the cases' weighted values furthest from their gene's centre, in spreads."""

    def of_cases(genes: slice) -> Matrix:
        part = values[genes].take(cases, axis=1)
        return part if weights is None else np.multiply(part, weights, out=part)

    centres, spreads = (each.astype(np.float32)[:, None] for each in (centre, spread))
    probed = slice(None, None, -(-len(values) * len(cases) // MAX_VALUES_FOR_CUTS))
    sample = of_cases(probed)
    z = ((sample - centres[probed]) / spreads[probed]).ravel()
    above, below = centres + spreads * _cut(z, tail), centres - spreads * _cut(-z, tail)
    signs = np.empty((len(values), len(cases)), np.int8)
    for block in blocks(*signs.shape):
        part = sample[block] if probed.step == 1 else of_cases(block)
        signs[block] = (part > above[block]).view(np.int8) - (part < below[block]).view(np.int8)
    return signs


def _cut(flat: Matrix, tail: float) -> np.float32:
    """Midway between the upper tail and the rest. Reorders `flat`."""
    first_inside = len(flat) - max(1, round(tail * len(flat)))
    flat.partition(first_inside)
    midway = (flat[:first_inside].max(initial=0) + flat[first_inside]) / 2
    return np.float32(max(midway, 1e-3))
