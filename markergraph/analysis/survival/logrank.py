"""Log-rank tests of many partitions, with permutation P-values and their correction."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from markergraph.analysis.compiled import kernel
from markergraph.analysis.resampling import generator, run_each
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.stats import (
    Floats,
    Indices,
    Labelling,
    Mask,
    count_reaching,
    empirical_p,
    p_from_count,
)

# With fewer patients in a group, or fewer events in all, the chi-square P is too small.
MIN_ASYMPTOTIC = 10
SHUFFLES_A_TASK = 50


def log_rank(labels: Labelling, outcomes: Outcomes) -> tuple[Floats, Floats]:
    """Chi-square and P for each row of labels; NaN where nothing can be compared. -1 is skipped."""
    chi_square, p = _tested(labels, outcomes, np.arange(len(outcomes))[None])
    return chi_square[0], p[0]


def corrected_tests(
    labels: Labelling, outcomes: Outcomes, permutations: int, seed: int, rivals: Mask | None = None
) -> pd.DataFrame:
    """chi_square, p, p_corrected, test. The correction is the least P of shuffled outcomes.

    Each row of `rivals` marks the tests that one test is corrected for; without it, all are.
    """
    chi_square, observed = log_rank(labels, outcomes)
    task = partial(_shuffled, labels, outcomes, permutations, seed)
    shuffles = run_each(task, range(0, permutations, SHUFFLES_A_TASK), "Shuffling the outcomes")
    p = np.nan_to_num(np.vstack([observed, *shuffles]), nan=1.0)
    small = np.array([_is_small(row, outcomes) for row in labels])
    for column in np.flatnonzero(small):
        # Each run, the observed one too, is ranked among all the others.
        p[:, column] = p_from_count(count_reaching(-p[:, column], -p[:, column]) - 1, permutations)
    corrected = p[0].copy()
    for test, among in enumerate(np.ones((len(labels),) * 2, bool) if rivals is None else rivals):
        if np.isfinite(chi_square[among]).sum() > 1:
            least = p[1:, among].min(axis=1)
            corrected[test] = max(float(empirical_p(-p[0, test], -least)), p[0, test])
    tests = pd.DataFrame({"chi_square": chi_square, "p": p[0], "p_corrected": corrected})
    tests["test"] = np.where(small, "permutation", "log-rank")
    return tests.where(tests["chi_square"].notna())


def _is_small(labels: Labelling, outcomes: Outcomes) -> bool:
    sizes = np.unique(labels[labels >= 0], return_counts=True)[1]
    return bool(sizes.min(initial=outcomes.event[labels >= 0].sum()) < MIN_ASYMPTOTIC)


def _shuffled(labels: Labelling, outcomes: Outcomes, total: int, seed: int, first: int) -> Floats:
    shape = min(SHUFFLES_A_TASK, total - first), len(outcomes)
    keys = outcomes.stratum + generator(seed, "outcomes", first).random(shape)
    return _tested(labels, outcomes, np.argsort(keys, axis=1))[1]


def _tested(labels: Labelling, outcomes: Outcomes, orders: Indices) -> tuple[Floats, Floats]:
    rows = np.ascontiguousarray(np.atleast_2d(labels), dtype=np.int64)
    chi_square, df = _statistics(rows, orders, outcomes.event, outcomes.blocks)
    chi_square[df == 0] = np.nan
    return chi_square, special.chdtrc(np.maximum(df, 1), chi_square)


@kernel
def _statistics(
    labels: Labelling, orders: Indices, event: Mask, blocks: Indices
) -> tuple[Floats, Floats]:
    """Orders by partitions: chi-square and its degrees of freedom."""
    chi_square = np.zeros((len(orders), len(labels)))
    df = np.zeros((len(orders), len(labels)))
    for row in range(len(labels)):
        k = 1
        for label in labels[row]:
            k = max(k, label + 1)
        at_risk, excess, variance = np.zeros(k), np.zeros(k), np.zeros((k, k))
        for shuffle in range(len(orders)):
            excess[:] = 0
            variance[:] = 0
            total = 0.0
            for block in range(len(blocks)):
                if blocks[block, 2]:
                    at_risk[:] = 0
                    total = 0.0
                deaths = 0.0
                for place in range(blocks[block, 0], blocks[block, 1]):
                    group = labels[row, orders[shuffle, place]]
                    if group >= 0:
                        at_risk[group] += 1
                        excess[group] += event[place]
                        deaths += event[place]
                        total += 1
                if deaths:
                    rate = deaths / total
                    spread = rate * (total - deaths) / (max(total - 1, 1.0) * total)
                    # The last group is implied by the others.
                    for i in range(k - 1):
                        excess[i] -= rate * at_risk[i]
                        variance[i, i] += spread * at_risk[i] * (total - at_risk[i])
                        for j in range(i):
                            variance[i, j] -= spread * at_risk[i] * at_risk[j]
            # Gaussian elimination. A group that is never at risk beside another adds no freedom.
            for i in range(k - 1):
                if variance[i, i] > 1e-8:
                    chi_square[shuffle, row] += excess[i] ** 2 / variance[i, i]
                    df[shuffle, row] += 1
                    for j in range(i + 1, k - 1):
                        factor = variance[j, i] / variance[i, i]
                        excess[j] -= factor * excess[i]
                        for m in range(i + 1, j + 1):
                            variance[j, m] -= factor * variance[m, i]
    return chi_square, df
