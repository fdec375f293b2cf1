"""The search for dense, connected sets of signed genes that enough cases share."""

from markergraph.analysis.search.exact import (
    SearchTooLargeError,
    mine_at_least_support,
    mine_exactly,
)
from markergraph.analysis.search.frames import checked_edges, enumerate_markers
from markergraph.analysis.search.mined import Mined, SetAside, supporting_cases
from markergraph.analysis.search.pairs import valid_pairs
from markergraph.analysis.search.rounds import mine_in_rounds

__all__ = [
    "Mined",
    "SearchTooLargeError",
    "SetAside",
    "checked_edges",
    "enumerate_markers",
    "mine_at_least_support",
    "mine_exactly",
    "mine_in_rounds",
    "supporting_cases",
    "valid_pairs",
]
