"""The forms of an expression matrix that labels and scores need.

None of them depends on the groups, so each is computed once for all permutations.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.activity import MIN_SPREAD, standardise
from markergraph.analysis.blocks import blocks
from markergraph.analysis.expression import Prepared
from markergraph.analysis.markers import labels
from markergraph.analysis.markers.design import Design
from markergraph.analysis.markers.factors import Residuals
from markergraph.analysis.stats import Floats, Mask, Matrix

T = TypeVar("T")

# Beyond this many values, evenly spaced genes give the principal axes.
MAX_VALUES_FOR_AXES = 2_000_000


class _Once(Generic[T]):
    """`cached_property` without the lock that Python 3.11 shares between all instances."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> T:
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value


@dataclass(frozen=True)
class ExpressionCache:
    prepared: Prepared
    design: Design

    @_Once
    def adjusted(self) -> Matrix:
        return np.ascontiguousarray(self.design.without_covariates(self.prepared.values))

    @_Once
    def standard(self) -> Matrix:
        return standardise(self.adjusted)

    @_Once
    def standard_for_testing(self) -> Matrix:
        if self.design.tested_within_patients is None:
            return self.standard
        return standardise(self.design.for_testing(self.standard))

    @_Once
    def spreads(self) -> Floats:
        """Each gene's standard deviation, in what is left for the test of the groups."""
        parts = (self.adjusted[block] for block in blocks(*self.adjusted.shape))
        spreads = [self.design.for_testing(part).std(axis=1) for part in parts]
        return np.concatenate(spreads, dtype=np.float64)

    @_Once
    def ridge_shrinkage(self) -> tuple[Matrix, Matrix]:
        """The samples' principal axes as rows, and the share of each that a ridge fit absorbs.

        The penalty is the genes' total variance.
        """
        some = slice(None, None, -(-self.standard.size // MAX_VALUES_FOR_AXES))
        values = self.standard_for_testing[some] * self.spreads[some, None].astype(np.float32)
        _, lengths, axes = np.linalg.svd(values, full_matrices=False)
        squares = np.square(lengths)
        return axes, squares / (squares + max(squares.sum() / values.shape[1], MIN_SPREAD))

    @_Once
    def residuals(self) -> Residuals:
        return Residuals.of(
            self.adjusted, self.standard, self.prepared.filled, self.design.covariates
        )

    @_Once
    def high(self) -> Mask:
        return labels.high_in_each_sample(self.standard)

    @_Once
    def has_fills(self) -> bool:
        return bool(self.prepared.filled.any())

    def contrast(self, response: NDArray[Any]) -> Matrix:
        """The unit vector of what the group, or any response, adds to the covariates and pairs."""
        group: Matrix = self.design.for_testing(response[None].astype(np.float32))[0]
        return group / max(np.linalg.norm(group), np.float32(1e-6))

    def signs(self, rule: str, is_case: Mask, tail: float = labels.TAIL) -> labels.Signs:
        """Genes by cases. `tail` is that of the tails rule."""
        filled = self.prepared.filled
        if rule == "controls":
            signs = labels.against_controls(self.adjusted, is_case)
        elif rule == "paired":
            signs = labels.against_partner(self.high, filled, is_case, self.design.patients)
        elif rule == "tails":
            signs = labels.in_tails(self.standard, is_case, tail)
        else:
            signs = labels.by_residual(self.residuals, is_case)
        if self.has_fills:
            signs *= ~filled.compress(is_case, axis=1)
        return signs
