"""Subnetwork markers (Dao et al. 2010): label, search, rank, select, and weigh the evidence."""

from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.markers.comparison import Association, Comparison
from markergraph.analysis.markers.data import OWN
from markergraph.analysis.markers.design import Design
from markergraph.analysis.markers.discovery import Procedure, label_rules
from markergraph.analysis.markers.evidence import found_again
from markergraph.analysis.markers.labels import against_partner
from markergraph.analysis.markers.questions import ask
from markergraph.analysis.markers.rankings import Ranker, Selection, distinct
from markergraph.analysis.markers.subnetworks import find_markers
from markergraph.analysis.markers.wording import with_titles

__all__ = [
    "OWN",
    "Association",
    "Comparison",
    "Design",
    "ExpressionCache",
    "Procedure",
    "Ranker",
    "Selection",
    "against_partner",
    "ask",
    "distinct",
    "find_markers",
    "found_again",
    "label_rules",
    "with_titles",
]
