"""How sharply a set's activity sets some of the cases apart from every other sample."""

from __future__ import annotations

from dataclasses import dataclass
from math import isqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from markergraph.analysis.activity import activities, activity_blocks
from markergraph.analysis.compiled import kernel
from markergraph.analysis.markers.extend import Members, extended
from markergraph.analysis.markers.factors import Residuals
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.stats import Floats, Indices, Mask, Matrix

LARGEST_SHARE = 0.7
REFINEMENTS = 2


@dataclass(frozen=True)
class Splitter:
    """Scores each split by -n/2 log(1 - R2) - log C(cases, m), for the m most active cases.

    R2 is what the split explains of the activity that the factors and the group leave
    unexplained, and n counts the dimensions that they leave. The second term pays for choosing m
    of the cases.
    """

    values: Matrix
    cases: Indices
    basis: Matrix
    """The residuals' basis, and as its last column what the group adds to it."""
    penalties: Floats

    @classmethod
    def of(cls, residuals: Residuals, is_case: Mask) -> Splitter:
        cases = np.flatnonzero(is_case)
        group = is_case - residuals.basis @ (is_case @ residuals.basis)
        length = np.linalg.norm(group)
        basis = np.column_stack([residuals.basis, group / length if length > 1e-6 else 0 * group])
        sizes = np.arange(int(LARGEST_SHARE * len(cases)) + 1)
        ways = gammaln(len(cases) + 1) - gammaln(sizes + 1) - gammaln(len(cases) - sizes + 1)
        # Among thousands of sets, some always pick out a handful of odd samples.
        ways[: max(2, isqrt(len(cases)))] = np.inf
        return cls(residuals.values, cases, np.ascontiguousarray(basis, np.float32), ways)

    @property
    def df(self) -> int:
        return int(self.basis.shape[0] - self.basis.shape[1])

    def scores(self, sets: SignedSets) -> Floats:
        scores = np.empty(len(sets))
        for block, activity in activity_blocks(sets, self.values):
            scores[block] = self._split(activity)[0]
        return scores

    def subgroup(self, members: Members) -> tuple[float, Indices]:
        """The score of the set's best split, and the samples that it sets apart."""
        scores, sizes, order = self._split(activities(SignedSets.of([members]), self.values))
        return float(scores[0]), np.sort(self.cases[order[0, : sizes[0]]])

    def extend(self, core: Members, network: Adjacency, density: float) -> tuple[Members, float]:
        """Refine the genes given the subgroup and the subgroup given the genes, in turns."""
        members, (score, subgroup) = core, self.subgroup(core)
        for _ in range(REFINEMENTS):
            if not len(subgroup):
                break
            contrast = self.basis @ -self.basis[subgroup].sum(axis=0)
            contrast[subgroup] += 1
            contrast /= np.sqrt(contrast @ contrast)
            members = extended(
                core,
                network,
                self.values,
                contrast,
                df=self.df,
                crowded=False,
                density=density,
            )
            before, (score, subgroup) = subgroup, self.subgroup(members)
            if np.array_equal(before, subgroup):
                break
        return members, score

    def _split(self, activity: Matrix) -> tuple[Floats, Indices, Indices]:
        order = np.argsort(-activity.take(self.cases, axis=1), axis=1)
        return *_best_splits(activity, order, self.cases, self.basis, self.penalties), order


@kernel
def _best_splits(
    activity: Matrix, order: Indices, cases: Indices, basis: Matrix, penalties: Floats
) -> tuple[Floats, NDArray[np.intp]]:
    samples, columns = basis.shape
    scores, sizes = np.full(len(activity), -np.inf), np.zeros(len(activity), np.intp)
    # The split's indicator, projected on the basis.
    projection = np.empty(columns)
    for number in range(len(activity)):
        row = activity[number]
        squares = along_group = 0.0
        for sample in range(samples):
            squares += row[sample] * row[sample]
            along_group += row[sample] * basis[sample, columns - 1]
        squares -= along_group * along_group
        projection[:] = 0
        total = 0.0
        for size in range(1, len(penalties)):
            sample = cases[order[number, size - 1]]
            total += row[sample]
            unexplained = float(size)
            for column in range(columns):
                projection[column] += basis[sample, column]
                unexplained -= projection[column] * projection[column]
            excess = total - along_group * projection[columns - 1]
            if unexplained < 1e-3 or squares < 1e-9:
                continue
            explained = min(max(excess, 0) ** 2 / (unexplained * squares), 1 - 1e-6)
            score = -(samples - columns) / 2 * np.log(1 - explained) - penalties[size]
            if score > scores[number]:
                scores[number], sizes[number] = score, size
    return scores, sizes
