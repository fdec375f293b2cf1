"""Mutual information with the group, by the histogram of PinnacleZ (Chuang et al. 2007)."""

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.compiled import kernel
from markergraph.analysis.stats import Matrix


def information(activities: Matrix, is_case: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The mutual information of each row with the group, in nats, less its expected bias."""
    return _score_rows(cases_first(activities, is_case), int(is_case.sum()))


def cases_first(values: Matrix, is_case: NDArray[np.bool_]) -> Matrix:
    return np.take(values, np.argsort(~is_case, kind="stable"), axis=1)


@kernel
def histogram_buffers(
    samples: int,
) -> tuple[NDArray[np.uint8], NDArray[np.int32], NDArray[np.float64]]:
    """Room for each sample's bin and each group's histogram, and n log n for every count."""
    n_log_n = np.zeros(samples + 1)
    for count in range(2, samples + 1):
        n_log_n[count] = count * np.log(count)
    bins = int(np.log2(samples)) + 1
    return np.empty(samples, np.uint8), np.empty((2, bins), np.int32), n_log_n


@kernel
def information_of_sum(
    total: Matrix,
    added: Matrix,
    cases: int,
    bin_of: NDArray[np.uint8],
    counts: NDArray[np.int32],
    n_log_n: NDArray[np.float64],
) -> float:
    """Score total + added. Bins span the range, so dividing by the root of the size is needless."""
    samples, bins = len(total), counts.shape[1]
    low = high = total[0] + added[0]
    for sample in range(samples):
        value = total[sample] + added[sample]
        low, high = min(low, value), max(high, value)
    if high == low:
        return 0.0
    margin = (high - low) / (2 * (samples - 1))
    origin, per_unit = np.float32(low - margin), np.float32(bins / (high - low + 2 * margin))
    for sample in range(samples):
        bin_of[sample] = min(
            np.int32((total[sample] + added[sample] - origin) * per_unit), bins - 1
        )
    counts[:] = 0
    for sample in range(cases):
        counts[0, bin_of[sample]] += 1
    for sample in range(cases, samples):
        counts[1, bin_of[sample]] += 1
    nats = n_log_n[samples] - n_log_n[cases] - n_log_n[samples - cases]
    for place in range(bins):
        first, second = counts[0, place], counts[1, place]
        nats += n_log_n[first] + n_log_n[second] - n_log_n[first + second]
    # Rounded, so that equal histograms in another order tie exactly.
    return max(float(np.rint((nats - (bins - 1) / 2) / samples * 1e12)) / 1e12, 0.0)


@kernel
def _score_rows(values: Matrix, cases: int) -> NDArray[np.float64]:
    bin_of, counts, n_log_n = histogram_buffers(values.shape[1])
    nothing = np.zeros(values.shape[1], np.float32)
    scores = np.empty(len(values))
    for row in range(len(values)):
        scores[row] = information_of_sum(nothing, values[row], cases, bin_of, counts, n_log_n)
    return scores
