"""Ridge regression of the group, or any response, on all genes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from markergraph.analysis.stats import Floats, Matrix


def ridge_slopes(standard: Matrix, response: NDArray[Any]) -> Floats:
    """A slope for each standardised gene, with a penalty equal to the number of genes.

    The dual system is solved by conjugate gradients, which needs no matrix of samples by samples.
    """
    genes, samples = standard.shape

    def times(dual: Floats) -> Floats:
        return np.asarray((standard @ dual.astype(np.float32)) @ standard / genes + dual)

    system = LinearOperator((samples, samples), times, dtype=np.float64)
    dual = cg(system, response - response.mean(), rtol=1e-5)[0]
    return np.asarray(standard @ dual.astype(np.float32) / genes, np.float64)
