"""Networks that keep everything about the real one except which genes interact."""

import numpy as np

from markergraph.analysis.network import Adjacency
from markergraph.analysis.stats import Indices

MIN_CLASS = 20


def rewired(network: Adjacency, random: np.random.Generator) -> Adjacency:
    """Let each gene take over the interactions of a random gene of its degree.

    Swapping edges instead would dissolve the complexes. Their thousands of dense sets would be
    gone, and the real network would win merely by offering more sets to choose from.
    """
    classes = degree_classes(np.diff(network.starts))
    source = np.empty(len(classes), np.int32)
    source[np.argsort(classes, stable=True)] = np.lexsort((random.random(len(classes)), classes))
    # The matrix is symmetric, so transposing brings its columns up to be permuted as rows.
    moved = network.matrix()[source].T.tocsr()[source]
    return Adjacency(
        network.genes, moved.indptr.astype(np.int64), moved.indices.astype(np.int32), moved.data
    )


def degree_classes(degrees: Indices) -> Indices:
    """One class for each degree. A degree that few genes have joins the next lower ones."""
    values, which, counts = np.unique(degrees, return_inverse=True, return_counts=True)
    classes = np.empty(len(values), np.intp)
    number = held = 0
    for place in reversed(range(len(values))):
        if held >= MIN_CLASS or values[place] == 0:
            number, held = number + 1, 0
        classes[place] = number
        held += counts[place]
    return classes[which]
