"""Whether values are counts, linear or logs, judged by the bulk of them."""

import numpy as np

from markergraph.analysis.blocks import blocks
from markergraph.analysis.stats import Indices, Matrix
from markergraph.model.inputs import Scale

# No platform's log2 values reach this.
LOG_CEILING = 40
JUDGED_SAMPLES = 25
SCALE_NOTES = {
    "counts": "counts, or values in proportion to them, so log2(counts per million + 1) is used",
    "log_counts": "log2(count + 1), so that is undone and log2(counts per million + 1) is used",
    "linear": "linear values, so log2(value + 1) is used, at one total for every sample",
    "log": "log values, so they are used as they are",
}


def infer_scale(values: Matrix) -> Scale:
    """Evenly spaced samples vote on whether they are logs, and the majority shows the rest."""
    columns = [_finite(column) for column in values.T[:: -(-values.shape[1] // JUDGED_SAMPLES)]]
    votes = np.array([is_logged(column) for column in columns])
    logged = bool(votes.mean() >= 0.5)
    cells = np.concatenate([c for c, vote in zip(columns, votes, strict=True) if vote == logged])
    if not len(cells) or (floor := cells.min()) < 0:
        return "log" if logged else "linear"
    # Sequencing leaves genes at zero, or at the pseudocount that somebody added.
    undetected = np.mean(cells == floor) if floor <= (0 if logged else 1) else 0
    if not logged:
        return "counts" if undetected > 0.002 or whole_share(cells) > 0.9 else "linear"
    # Only the logs of small counts keep enough digits to show that they were whole.
    small = np.exp2(cells[(cells > 0) & (cells < 4)])
    were_whole = np.sum(np.abs(small - small.round()) < 0.06) > len(small) / 2
    were_whole &= whole_share(cells) < 0.9
    return "log_counts" if undetected > (0.002 if were_whole else 0.05) else "log"


def is_logged(sample: Matrix) -> bool:
    """Linear values thin out slowly past the ceiling. A stray row among logs stands far apart."""
    cells = _finite(sample)
    above, rest = int((cells > LOG_CEILING).sum()), cells[cells <= LOG_CEILING]
    if above > len(cells) / 10:
        return False
    if not len(rest):
        return True
    skewed = rest.min() >= 0 and rest.mean() - np.median(rest) > rest.std() / 6
    if skewed and (rest == 0).any() and whole_share(rest[rest > 0]) > 0.6:
        return False  # Shallow counts.
    return bool(above <= len(cells) / 1000 or not skewed or (rest > 25).sum() <= above / 5)


def misfit_samples(values: Matrix, scale: Scale) -> Indices:
    """The samples that are logs among others that are not, or the reverse."""
    above, negative = np.zeros((2, values.shape[1]))
    for block in blocks(*values.shape):
        above += (values[block] > LOG_CEILING).sum(axis=0)
        negative += (values[block] < 0).sum(axis=0)
    logged = scale in ("log", "log_counts")
    misfit = above > len(values) / 1000 if logged else above == 0
    misfit[misfit] = [is_logged(values[:, each]) != logged for each in np.flatnonzero(misfit)]
    if logged and np.median(negative) > max(len(values) / 3, 100):
        # Unlogged ratios stay under the ceiling, but none is negative.
        misfit |= (negative == 0) & np.isfinite(values).any(axis=0)
    return np.flatnonzero(misfit)


def _finite(sample: Matrix) -> Matrix:
    return sample[np.isfinite(sample)]


def whole_share(cells: Matrix) -> float:
    return float(np.mean(cells == np.floor(cells))) if len(cells) else 0.0
