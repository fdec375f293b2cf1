"""The markers as one attributed graph, laid out for Cytoscape."""

import math
from dataclasses import dataclass

import pandas as pd

from markergraph.model.errors import InputError
from markergraph.model.run import Run, marker_table
from markergraph.report.subnetworks import links_of, members_of, ring_order

GENE_SPACING = 95
MARGIN = 90
MARKER_COLUMNS = [
    "ranking",
    "rank",
    "title",
    "case",
    "support",
    "density",
    "score",
    "q",
    "effect",
    "effect_low",
    "effect_high",
    "altered_share",
]


@dataclass(frozen=True)
class MarkerGraph:
    """Each marker is a ring of its own, so a gene has a node in every marker that holds it."""

    name: str
    description: str
    nodes: pd.DataFrame
    """name, marker, sign, direction, core, extended, active, x, y, and MARKER_COLUMNS."""
    edges: pd.DataFrame
    """source and target (rows of `nodes`), marker, confidence."""


def marker_graph(run: Run) -> MarkerGraph:
    if run.markers is None or run.markers.markers.empty:
        raise InputError(f"The run {run.name} has no markers, so there is no network to export.")
    markers = marker_table(run.markers, run.enrichment).set_index("name")[MARKER_COLUMNS]
    genes = members_of(run.markers)
    radii = {
        name: GENE_SPACING / 2 / math.sin(math.pi / len(genes[name])) for name in markers.index
    }
    row_width = math.sqrt(1.6 * sum((2 * (radius + MARGIN)) ** 2 for radius in radii.values()))
    nodes: list[dict[str, object]] = []
    edges = []
    left = top = bottom = 0.0
    for name, radius in radii.items():
        if left > row_width:
            left, top = 0, bottom
        members, links, reach = genes[name], links_of(run.markers.edges, name), radius + MARGIN
        order = ring_order([member.gene for member in members], links)
        angles = {gene: (place + 0.5) * math.tau / len(order) for place, gene in enumerate(order)}
        number = {member.gene: row for row, member in enumerate(members, len(nodes))}
        nodes += [
            {
                "name": member.gene,
                "marker": name,
                "sign": member.sign,
                "direction": "up" if member.sign > 0 else "down",
                "core": member.core,
                "extended": member.extended,
                "active": member.active,
                "x": round(left + reach + radius * math.sin(angles[member.gene]), 1),
                "y": round(top + reach - radius * math.cos(angles[member.gene]), 1),
            }
            for member in members
        ]
        edges += [(number[a], number[b], name, score / 1000) for a, b, score in links]
        left, bottom = left + 2 * reach, max(bottom, top + 2 * reach)
    return MarkerGraph(
        run.name,
        f"Subnetwork markers found by markergraph {run.version}"
        + (" in simulated data." if run.simulated else "."),
        pd.DataFrame(nodes).join(markers, on="marker"),
        pd.DataFrame(edges, columns=["source", "target", "marker", "confidence"]),
    )
