"""Neo4j Browser: links into it, and the style in which it draws the graph."""

import json
import os
from collections.abc import Mapping
from urllib.parse import quote, urlencode, urlsplit

from markergraph.model.address import Address

DARK, LIGHT, GREY = "#1A1A1A", "#FFFFFF", "#BBBBBB"
UP, DOWN = "#D55E00", "#0072B2"

# Label: caption, fill, text, diameter. The fills are Okabe and Ito's, their tints, and greys.
# Later rules win, so the label that every node carries comes first.
NODES = {
    "Markergraph": ("{name}", GREY, DARK, 100),
    "Gene": ("{symbol}", "#DDDDDD", DARK, 70),
    "Marker": ("{_caption}", "#EEEEEE", "#555555", 130),
    "Significant": ("{_caption}", "#332288", LIGHT, 130),
    "Sample": ("{_caption}", "#F0E442", DARK, 80),
    "Cohort": ("{_caption}", "#E69F00", DARK, 130),
    "GoTerm": ("{name}", "#007F5C", LIGHT, 120),
    "Module": ("{_caption}", "#99D8C7", DARK, 130),
    "View": ("{_caption}", "#882255", LIGHT, 130),
    "Subtype": ("{_caption}", "#CC79A7", DARK, 130),
    "SurvivalTest": ("{_caption}", GREY, DARK, 110),
    "Run": ("{_caption}", "#4D4D4D", LIGHT, 130),
    "Classifier": ("{_caption}", "#000000", LIGHT, 80),
    # Labels that pages.js gives to nodes in a picture. The graph does not hold them.
    "Up": ("{symbol} ▲", UP, LIGHT, 70),
    "Down": ("{symbol} ▼", DOWN, LIGHT, 70),
    "Up.Down": ("{symbol} ▲▼", "#777777", LIGHT, 70),
    "Supporter": ("{_caption}", "#6B6400", LIGHT, 80),
    "OtherCohort": ("{_caption}", "#56B4E9", DARK, 80),
}
# Browser takes an empty caption for none given, but leaves out a property that is absent.
NOTHING = "{}"
# Type: caption, colour, width.
RELATIONSHIPS = {
    "INTERACTS": (NOTHING, "#555555", 2),
    "CONTAINS": ("{direction}", "#888888", 1),
    "EXTENDS_TO": ("{direction}", "#BBBBBB", 1),
    "SUPPORTED_BY": ("supported by", "#6B6400", 2),
    "ACTIVE_IN": (NOTHING, "#D8CE55", 1),
    "ALTERED_IN": (NOTHING, "#D8CE55", 1),
    "TESTED_IN": ("holds: {holds}", "#E69F00", 2),
    "MARKED_BY": ("{direction}", "#007F5C", 2),
    "ANNOTATED_TO": (NOTHING, "#007F5C", 1),
    "ASSIGNED_TO": (NOTHING, "#CC79A7", 1),
}


def style_sheet() -> dict[str, dict[str, str]]:
    nodes = {
        f"node.{label}": {
            "caption": caption,
            "color": fill,
            "border-color": fill,
            "text-color-internal": text,
            "diameter": f"{diameter}px",
        }
        for label, (caption, fill, text, diameter) in NODES.items()
    }
    nodes["node.Gene"]["font-size"] = "12px"
    return nodes | {
        f"relationship.{kind}": {
            "caption": caption,
            "color": colour,
            "shaft-width": f"{width}px",
            "padding": "0px" if caption == NOTHING else "3px",
        }
        for kind, (caption, colour, width) in RELATIONSHIPS.items()
    }


def style_command() -> str:
    return f":style {json.dumps(style_sheet())}"


def link(address: Address, query: str, examples: Mapping[str, str] | None = None) -> str:
    """Browser's page with the server and the query filled in. It holds no password.

    The managed server's page puts the examples into the saved queries, as their parameters.
    """
    server = urlsplit(address.uri)
    place = server.netloc.rpartition("@")[2]
    host = place.removesuffix(f":{server.port}")
    usual = f"https://{host}:7473" if "+" in server.scheme else f"http://{host}:7474"
    page = address.browser or os.getenv("NEO4J_BROWSER_URL") or f"{usual}/browser/"
    fields = {
        "dbms": f"{server.scheme}://{address.username}@{place}",
        **({"db": address.database} if address.database else {}),
        "cmd": "edit",
        # Browser decodes the link before it splits it at these two, so they go as Cypher escapes.
        "arg": query.replace("&", r"\u0026").replace("#", r"\u0023"),
    }
    fragment = f"#{urlencode(examples)}" if examples else ""
    return f"{page}?{urlencode(fields, quote_via=quote)}{fragment}"
