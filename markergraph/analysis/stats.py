"""The statistics that several methods share, and the names of their arrays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from markergraph.analysis.compiled import kernel

Matrix = NDArray[np.float32]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Labelling = NDArray[np.int64]
"""A class for each sample, numbered from 0; -1 where it has none."""

SIGNIFICANT = 0.05
Z_95 = 1.959963984540054


def count_reaching(null: ArrayLike, observed: ArrayLike) -> Indices:
    """How many of `null` are as large as each observed value. A tie counts, rounding aside."""
    ordered, values = np.sort(np.asarray(null, float)), np.asarray(observed, float)
    return np.asarray(len(ordered) - np.searchsorted(ordered, values - 1e-9 * np.abs(values)))


def p_from_count(reached: ArrayLike, draws: int) -> Floats:
    """(b + 1) / (n + 1): the observation counts as one more draw. NaN without any draw."""
    return np.asarray(np.add(reached, 1.0) / (draws + 1 if draws else np.nan))


def empirical_p(observed: ArrayLike, null: ArrayLike) -> Floats:
    """The P-value of each observed value among the null draws, where larger is more extreme."""
    return p_from_count(count_reaching(null, observed), np.size(null))


def false_discovery_rates(p: NDArray[np.float64], tests: int) -> NDArray[np.float64]:
    """Benjamini-Hochberg q for the least P-values of `tests` tests; the rest count as 1."""
    order = np.argsort(p, kind="stable")
    scaled = p[order] * tests / np.arange(1, len(p) + 1)
    q = np.empty_like(p)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q


def hypergeometric_tail(
    hits: ArrayLike, size: ArrayLike, drawn: ArrayLike, population: int
) -> NDArray[np.float64]:
    """P(at least `hits` of `drawn` genes fall in a term of `size`). The arguments broadcast."""
    counts = np.array(np.broadcast_arrays(hits, size, drawn), dtype=np.int64)
    log_factorial = special.gammaln(np.arange(population + 1) + 1.0)
    return _tails(counts.reshape(3, -1), population, log_factorial).reshape(counts.shape[1:])


@kernel
def _tails(
    counts: NDArray[np.int64], population: int, log_factorial: NDArray[np.float64]
) -> NDArray[np.float64]:
    tails = np.empty(counts.shape[1])
    for test in range(len(tails)):
        hits, size, drawn = counts[0, test], counts[1, test], counts[2, test]
        rest = population - size - drawn
        if hits <= max(0, -rest) or hits > min(size, drawn):
            tails[test] = 0.0 if hits > min(size, drawn) else 1.0
            continue
        # Sum away from the mode, so that terms only shrink and the first cannot underflow alone.
        upper = hits * population > size * drawn
        x = hits if upper else hits - 1
        log_first = (
            log_factorial[size]
            + log_factorial[population - size]
            + log_factorial[drawn]
            + log_factorial[population - drawn]
            - log_factorial[population]
            - log_factorial[x]
            - log_factorial[size - x]
            - log_factorial[drawn - x]
            - log_factorial[rest + x]
        )
        term = total = 1.0
        while term > 1e-17 * total:
            if upper:
                term *= (size - x) * (drawn - x) / ((x + 1) * (rest + x + 1))
                x += 1
            else:
                term *= x * (rest + x) / ((size - x + 1) * (drawn - x + 1))
                x -= 1
            total += term
        mass = np.exp(log_first + np.log(total))
        tails[test] = mass if upper else 1 - mass
    return tails


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Wilson's interval."""
    pull = Z_95**2 / count
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    ends = (share + pull / 2 + np.array([-reach, reach])) / (1 + pull)
    return max(float(ends[0]), 0.0), min(float(ends[1]), 1.0)


def crossed(first: Labelling, second: Labelling) -> NDArray[np.int64]:
    """Counts of the samples that have both classes, without empty rows and columns."""
    both = (first >= 0) & (second >= 0)
    cells = np.zeros((first.max() + 1, second.max() + 1), dtype=np.int64)
    np.add.at(cells, (first[both], second[both]), 1)
    kept: NDArray[np.int64] = cells[cells.any(axis=1)][:, cells.any(axis=0)]
    return kept


def association(first: Labelling, second: Labelling) -> tuple[float, float]:
    """Cramer's V and the P of Pearson's chi-square test; NaN where either has one class."""
    cells = crossed(first, second)
    if min(cells.shape) < 2:
        return np.nan, np.nan
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    chi_square = (np.square(cells - expected) / expected).sum()
    p = special.chdtrc((cells.shape[0] - 1) * (cells.shape[1] - 1), chi_square)
    return float(np.sqrt(chi_square / cells.sum() / (min(cells.shape) - 1))), float(p)


def welch_t(rows: Matrix, is_case: Mask) -> Floats:
    """Welch's t of each row, cases against controls; 0 for a constant row."""
    rows = np.ascontiguousarray(rows, np.float32)
    cases, controls = np.flatnonzero(is_case), np.flatnonzero(np.logical_not(is_case))
    case_mean, case_variance = moments(rows, cases)
    control_mean, control_variance = moments(rows, controls)
    error = np.sqrt(case_variance / len(cases) + control_variance / len(controls))
    t: Floats = (case_mean - control_mean) / np.maximum(error, 1e-12)
    return t


@kernel
def moments(rows: Matrix, columns: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """The mean and the unbiased variance of each row, over some of its columns."""
    means, variances = np.empty(len(rows)), np.empty(len(rows))
    for number in range(len(rows)):
        row = rows[number]
        # Sums taken about one of the values do not cancel.
        origin, total, squares = float(row[columns[0]]), 0.0, 0.0
        for column in columns:
            deviation = row[column] - origin
            total += deviation
            squares += deviation * deviation
        means[number] = origin + total / len(columns)
        variances[number] = max(squares - total * total / len(columns), 0) / (len(columns) - 1)
    return means, variances
