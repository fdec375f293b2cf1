"""Samples that are one specimen measured again, as told by their expression."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from markergraph.analysis.activity import standardise
from markergraph.analysis.blocks import blocks
from markergraph.analysis.expression import Prepared
from markergraph.analysis.stats import Indices, Labelling, Mask, Matrix

PROFILE_GENES = 1000
MIN_PROFILE_GENES = 100
MAX_COPIES = 6
# A sample's squared distance to its copies, over that to the next sample. Below CLEAR it is a
# replicate. Where many samples have such partners, the cohort is replicated by design: then those
# below LIKELY count too, and those below DOUBTFUL cannot be called either way.
CLEAR, LIKELY, DOUBTFUL = 0.25, 0.55, 0.7
MANY_SETS, MANY_SHARE = 5, 1 / 3
# So many clear repeats show that two cohorts overlap, and then likely ones count too.
MANY_SHARED = 10


def replicate_sets(values: Matrix) -> tuple[list[Indices], list[Indices]]:
    """The sets of columns that repeat each other, and those that may."""
    samples = values.shape[1]
    # A larger share of a cohort is one of its groups, however tight.
    most = min(MAX_COPIES, samples // 4)
    if most < 2 or len(values) < MIN_PROFILE_GENES:
        return [], []
    nearest, distances = _nearest(values[_most_variable(values)], most)
    # Partners must also be close by the cohort's standard, or any two outliers would be a pair.
    usual = np.median(distances[:, -1])
    ratios = distances[:, :-1] / np.minimum(distances[:, 1:], usual)

    def sets_below(limit: float) -> list[Indices]:
        """The widest circle of each sample, if all of its members draw the same one."""
        close = ratios < limit
        counts = most - 1 - close[:, ::-1].argmax(axis=1)
        circles = Counter(
            tuple(sorted([sample, *nearest[sample, : counts[sample]]]))
            for sample in np.flatnonzero(close.any(axis=1))
        )
        return [np.array(circle) for circle, votes in circles.items() if votes == len(circle)]

    def many(sets: list[Indices]) -> bool:
        return len(sets) >= MANY_SETS and sum(map(len, sets)) >= MANY_SHARE * samples

    clear, likely, doubtful = map(sets_below, (CLEAR, LIKELY, DOUBTFUL))
    if many(likely):
        return likely + [each for each in clear if each[0] not in np.concatenate(likely)], []
    return clear, doubtful if many(doubtful) else []


def repeated_in(first: Prepared, second: Prepared, patients: tuple[Labelling, Labelling]) -> Mask:
    """Whether each sample of the second cohort repeats one of the first.

    Plain profiles give away a second copy of one measurement. Profiles relative to each cohort's
    mean give away one specimen measured on two platforms.
    """
    genes = first.genes.intersection(second.genes)
    if len(genes) < MIN_PROFILE_GENES or min(len(first.samples), len(second.samples)) < 2:
        return np.zeros(len(second.samples), bool)
    genes = genes[_most_variable(first.values, first.genes.get_indexer(genes))]
    plain = [cohort.values[cohort.genes.get_indexer(genes)] for cohort in (first, second)]
    relative = [values - values.mean(axis=1, keepdims=True) for values in plain]
    return _twins(plain, patients) | _twins(relative, patients)


def _most_variable(values: Matrix, among: Indices | slice = slice(None)) -> Indices:
    variances = np.concatenate([values[block].var(axis=1) for block in blocks(*values.shape)])
    return np.argsort(-variances[among], kind="stable")[:PROFILE_GENES]


def _nearest(values: Matrix, count: int) -> tuple[Indices, Matrix]:
    """Each column's nearest others, in order, with the squared distances."""
    profiles = np.ascontiguousarray((values - values.mean(axis=1, keepdims=True)).T)
    lengths = np.square(profiles).sum(axis=1)
    nearest = np.empty((len(profiles), count), np.intp)
    distances = np.empty(nearest.shape, np.float32)
    for start in range(0, len(profiles), 512):
        block = slice(start, start + 512)
        squares = lengths[block, None] + lengths - 2 * (profiles[block] @ profiles.T)
        np.fill_diagonal(squares[:, start:], np.inf)
        nearest[block] = np.argpartition(squares, count - 1, axis=1)[:, :count]
        distances[block] = np.take_along_axis(squares, nearest[block], axis=1)
    order = np.argsort(distances, axis=1, kind="stable")
    # Exact copies differ only by rounding, whose ratios mean nothing.
    distances = np.maximum(distances, 1e-4 * lengths.mean() + 1e-12)
    return np.take_along_axis(nearest, order, 1), np.take_along_axis(distances, order, 1)


def _twins(values: Sequence[Matrix], patients: tuple[Labelling, Labelling]) -> Mask:
    """A twin is far closer, in 1 - correlation, than either of the two is to any other patient."""
    first, second = (standardise(profiles.T) for profiles in values)
    distances = second @ first.T
    np.subtract(1, np.divide(distances, first.shape[1], out=distances), out=distances)
    twin = distances.argmin(axis=1)
    nearest, runner_up = distances.min(axis=1), np.empty(len(twin))
    for sample, other in enumerate(twin):
        runner_up[sample] = min(
            distances[sample].min(where=patients[0] != patients[0][other], initial=np.inf),
            distances[:, other].min(where=patients[1] != patients[1][sample], initial=np.inf),
        )
    runner_up[np.isinf(runner_up)] = 0
    found: Mask = (nearest < CLEAR * runner_up) | (nearest < 1e-5)
    if found.sum() >= MANY_SHARED:
        found |= nearest < LIKELY * runner_up
    return found
