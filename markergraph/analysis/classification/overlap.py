"""Whether two cohorts, each mined on its own, point at the same genes."""

import numpy as np

from markergraph.analysis.classification.features import Learner
from markergraph.analysis.classification.ranked import RankedSets


def overlap(
    name: str, tested: RankedSets, first: Learner, second: Learner
) -> list[dict[str, object]]:
    """Markers beside as many single genes: larger lists overlap more by chance alone.

    `tested` are the first cohort's markers, on the shared genes in which `second` was mined.
    """
    markers = tested.sets, second.markers.sets
    sizes = [len(np.unique(sets.members >> 1)) for sets in markers]
    if not all(sizes):
        return []
    among = tested.names
    genes = first.top_genes(sizes[0], among).sets, second.top_genes(sizes[1], among).sets
    rows: list[dict[str, object]] = []
    for method, (own, other), pool in (
        ("markers", markers, len(second.linked)),
        ("genes", genes, len(among)),
    ):
        size, other_size = len(np.unique(own.members)), len(np.unique(other.members))
        shared = len(np.intersect1d(own.members, other.members))
        by_chance = size * other_size / (2 * pool)
        again = np.add.reduceat(np.isin(own.members, other.members).astype(int), own.starts[:-1])
        rows.append(
            {
                "cohort": name,
                "method": method,
                "size": size,
                "other_size": other_size,
                "shared": shared,
                "jaccard": shared / (size + other_size - shared),
                "expected_jaccard": by_chance / (size + other_size - by_chance),
                "recurring": int((2 * again > own.sizes).sum()),
                "features": len(own),
            }
        )
    return rows
