"""The smallest valid sets, which seed the growth of complexes."""

import numpy as np

from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.search.bits import Signs
from markergraph.analysis.search.graph import Pairs, threshold_of
from markergraph.analysis.search.mined import Mined


def valid_pairs(network: Adjacency, labels: Signs, *, density: float, min_support: int) -> Mined:
    """Every valid set of two genes, whether or not a larger one holds it."""
    table = Pairs.of(network, labels, min_support).table
    table = table[table[:, 2] >= threshold_of(density)]
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    sets = SignedSets(2 * np.arange(len(table) + 1), table[:, :2].ravel())
    return Mined.at_level(sets, table[:, 3], table[:, 2], min_support)
