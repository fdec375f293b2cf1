"""Markers and modules for other programs: gene sets as GMT, networks as GraphML and CX2."""

import json
from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import pandas as pd

from markergraph.model.errors import InputError
from markergraph.model.run import Run, marker_table
from markergraph.report.colours import DOWN, EDGE, INK, UP, WHITE
from markergraph.report.files import write_text
from markergraph.report.marker_graph import marker_graph
from markergraph.report.subnetworks import members_of
from markergraph.report.tables import as_text
from markergraph.report.text import printable

# By numpy's kind of column. GraphML and CX2 spell these types alike.
TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double", "O": "string"}


def write_gmt(run: Run, path: Path) -> None:
    """A line for each marker, extended set and module: name, description, genes."""
    prefix = "simulated data: " if run.simulated else ""
    lines = [[name, prefix + about, *genes] for name, about, genes in _gene_sets(run)]
    if not lines:
        raise InputError(f"The run {run.name} has no markers or modules to export.")
    cells = as_text(pd.Series(lines).explode().map(printable))
    write_text(path, "".join(cells.groupby(level=0).agg("\t".join) + "\n"))


def _gene_sets(run: Run) -> Iterator[tuple[str, str, list[str]]]:
    if run.markers:
        members = members_of(run.markers)
        for marker in marker_table(run.markers, run.enrichment).itertuples():
            title = f"{marker.title}: " if marker.title else ""
            active = sorted(member.gene for member in members[marker.name] if member.active)
            extended = sorted(member.gene for member in members[marker.name] if member.extended)
            whole = marker.ranking == "complex"
            yield marker.name, title + (marker.extended if whole else marker.genes), active
            if extended and not whole:
                yield f"{marker.name}_extended", title + marker.extended, extended
    if run.modules:
        genes = run.modules.members.groupby("module")["gene"].agg(sorted)
        for module in run.modules.modules.itertuples():
            yield module.module, module.name, genes[module.module]


def write_graphml(run: Run, path: Path) -> None:
    graph = marker_graph(run)
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    about = pd.DataFrame({"name": [graph.name], "description": [graph.description]})
    edges = graph.edges.drop(columns=["source", "target"])
    for scope, table in (("graph", about), ("node", graph.nodes), ("edge", edges)):
        for name, kind in _types(table).items():
            key = {"id": f"{scope}_{name}", "for": scope, "attr.name": name, "attr.type": kind}
            SubElement(root, "key", key)
    body = SubElement(root, "graph", id="markers", edgedefault="undirected")
    _add_data(body, _records(about)[0])
    for row, values in enumerate(_records(graph.nodes)):
        _add_data(SubElement(body, "node", id=f"n{row}"), values)
    for values in _records(graph.edges):
        ends = {end: f"n{values.pop(end)}" for end in ("source", "target")}
        _add_data(SubElement(body, "edge", ends), values)
    indent(root)
    write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n')


def _add_data(element: Element, values: dict[str, Any]) -> None:
    for name, value in values.items():
        text = printable(value) if isinstance(value, str) else json.dumps(value)
        SubElement(element, "data", key=f"{element.tag}_{name}").text = text


def write_cx2(run: Run, path: Path) -> None:
    """Cytoscape's own exchange format, which carries the layout and the style."""
    graph = marker_graph(run)
    declared = {
        "networkAttributes": {"name": "string", "description": "string"},
        "nodes": _types(graph.nodes.drop(columns=["x", "y"])),
        "edges": _types(graph.edges.drop(columns=["source", "target"])),
    }
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [
            {
                aspect: {name: {"d": kind} for name, kind in types.items()}
                for aspect, types in declared.items()
            }
        ],
        "networkAttributes": [{"name": graph.name, "description": graph.description}],
        "nodes": [
            {"id": row, "x": values.pop("x"), "y": values.pop("y"), "v": values}
            for row, values in enumerate(_records(graph.nodes))
        ],
        "edges": [
            {"id": row, "s": values.pop("source"), "t": values.pop("target"), "v": values}
            for row, values in enumerate(_records(graph.edges), len(graph.nodes))
        ],
        "visualProperties": [_cytoscape_style()],
    }
    document = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": [{"name": name, "elementCount": len(of)} for name, of in aspects.items()]},
        *({name: elements} for name, elements in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    write_text(path, json.dumps(document, allow_nan=False) + "\n")


def _cytoscape_style() -> dict[str, Any]:
    """As in the report: sign by colour, confidence by width, and inactive genes faint."""

    def mapping(kind: str, attribute: str, of_type: str, **rest: Any) -> dict[str, Any]:
        return {"type": kind, "definition": {"attribute": attribute, "type": of_type, **rest}}

    colours = [{"v": "up", "vp": UP}, {"v": "down", "vp": DOWN}]
    opacities = [{"v": True, "vp": 0.55}, {"v": False, "vp": 0.12}]
    inside = {"includeMin": True, "includeMax": True}
    outside = {"includeMin": False, "includeMax": False}
    widths = [
        {"max": 0.0, "maxVPValue": 0.5, **outside},
        {"min": 0.0, "max": 1.0, "minVPValue": 0.5, "maxVPValue": 5.0, **inside},
        {"min": 1.0, "minVPValue": 5.0, **outside},
    ]
    return {
        "default": {
            "network": {"NETWORK_BACKGROUND_COLOR": WHITE},
            "node": {
                "NODE_SHAPE": "round-rectangle",
                "NODE_WIDTH": 76.0,
                "NODE_HEIGHT": 28.0,
                "NODE_BORDER_WIDTH": 2.0,
                "NODE_LABEL_COLOR": INK,
                "NODE_LABEL_FONT_SIZE": 12,
            },
            "edge": {"EDGE_LINE_COLOR": EDGE},
        },
        "nodeMapping": {
            "NODE_LABEL": mapping("PASSTHROUGH", "name", "string"),
            "NODE_BACKGROUND_COLOR": mapping("DISCRETE", "direction", "string", map=colours),
            "NODE_BORDER_COLOR": mapping("DISCRETE", "direction", "string", map=colours),
            "NODE_BACKGROUND_OPACITY": mapping("DISCRETE", "active", "boolean", map=opacities),
        },
        "edgeMapping": {"EDGE_WIDTH": mapping("CONTINUOUS", "confidence", "double", map=widths)},
    }


def _types(table: pd.DataFrame) -> dict[str, str]:
    return {str(name): TYPES[kind.kind] for name, kind in table.dtypes.items()}


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Neither format has a way to write NaN or infinity, so such a value is left out."""
    return [
        {
            name: value
            for name, value in row.items()
            if not isinstance(value, float) or isfinite(value)
        }
        for row in table.to_dict("records")
    ]
