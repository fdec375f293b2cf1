"""Take out the factors that move most genes at once, such as tissue, purity and batch.

They hide a module that is altered in only some cases. Nothing here looks at the groups, so the
residuals serve every permutation of them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from markergraph.analysis.activity import residualise, standardise
from markergraph.analysis.stats import Floats, Mask, Matrix

MAX_FACTORS = 20
SAMPLES_PER_FACTOR = 8
TRIMMINGS = 3
TRIMMED_SHARE = 0.1
MEDIAN_SQUARED_NORMAL = 0.455
# In a smaller panel one module can be most of the genes.
MIN_GENES = 200


@dataclass(frozen=True)
class Residuals:
    values: Matrix
    """Genes by samples, standardised."""
    basis: Floats
    """Samples by orthonormal columns: the mean, covariates and factors that were taken out."""
    factors: int
    units: Floats
    """What one unit of each gene's `values` is on the scale of expression."""
    noise: Matrix
    """Each sample's typical residual."""

    @classmethod
    def of(cls, values: Matrix, standard: Matrix, filled: Mask, covariates: Floats) -> Residuals:
        factors = broad_factors(standard)
        basis = orth(np.column_stack([np.ones(standard.shape[1]), covariates, factors]), 1e-6)
        left = residualise(values, basis)
        if filled.any():
            left[filled] = 0
            left = residualise(left, basis)
        units = np.sqrt(np.einsum("gs,gs->g", left, left) / left.shape[1], dtype=np.float64)
        left = standardise(left)
        noise = np.sqrt(np.einsum("gs,gs->s", left, left) / len(left))
        return cls(left, basis, factors.shape[1], units, np.maximum(noise, np.float32(0.5)))


def broad_factors(standard: Matrix) -> Floats:
    """Samples by the leading principal components on which the median gene loads beyond chance.

    The median ignores a module, however strong, so a module is never taken for a factor.
    """
    genes, samples = standard.shape
    most = min(MAX_FACTORS, samples // SAMPLES_PER_FACTOR)
    if genes < MIN_GENES or not most:
        return np.empty((samples, 0))
    components = _principal_components(standard, most)
    shares = np.square(standard @ components) / samples
    unexplained = np.maximum(1 - np.cumsum(shares, axis=1) + shares, 1e-6)
    typical = np.median(shares / unexplained, axis=0) / MEDIAN_SQUARED_NORMAL
    # The Marchenko-Pastur edge: the share of the strongest component of pure noise.
    dimensions = samples - 1 - np.arange(most)
    chance = np.square(1 + np.sqrt(dimensions / genes)) / dimensions
    margin = 1 + 7 / np.sqrt(genes)  # Three standard errors of that median.
    return components[:, typical > margin * chance].astype(np.float64)


def _principal_components(standard: Matrix, count: int) -> Matrix:
    """By subspace iteration, whose cost is linear in the samples.

    The genes that pull hardest are left out. Modules altered in the same cases would otherwise
    bend the components towards those cases, and be taken out with them.
    """
    width = min(3 * count + 10, standard.shape[1])
    span = np.random.default_rng(0).standard_normal((standard.shape[1], width), np.float32)
    for _ in range(3):
        span = np.linalg.qr(standard.T @ (standard @ span)).Q
    loadings = standard @ span
    for _ in range(TRIMMINGS):
        leading = loadings @ _leading_axes(loadings, 2 * count)
        squares = np.square(leading)
        leverage = squares @ (1 / np.maximum(squares.sum(axis=0), np.float32(1e-6)))
        loadings = loadings[leverage <= np.quantile(leverage, 1 - TRIMMED_SHARE)]
    return np.asarray(span @ _leading_axes(loadings, count))


def _leading_axes(loadings: Matrix, count: int) -> Matrix:
    return np.asarray(np.linalg.eigh(loadings.T @ loadings).eigenvectors[:, ::-1][:, :count])
