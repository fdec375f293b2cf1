"""Small reads behind `list`, `show` and `db browser`."""

from typing import Any

from markergraph.model.catalogue import Entry
from markergraph.queries.captions import CAPTION
from markergraph.queries.database import Cypher

HIDDEN = ("owner", "local_name", CAPTION)
# What `show` adds to a found node's properties: lists, and lists of pairs that become mappings.
LISTS = {
    "samples": """
        MATCH (node)-[link:SUPPORTED_BY|ASSIGNED_TO]-(sample:Markergraph)
        WHERE coalesce(link.discovery, true) RETURN sample.name ORDER BY sample.name""",
    "altered_in": """
        MATCH (node)-[:ALTERED_IN]->(sample:Markergraph) RETURN sample.name ORDER BY sample.name""",
    "enriched_for": """
        MATCH (node)-[enriched:ENRICHED_FOR]->(term:Markergraph)
        RETURN term.id + ' ' + term.name ORDER BY enriched.p, term.id""",
    "genes": """
        MATCH (node:Module)-[:CONTAINS]->(gene:Markergraph)
        RETURN gene.symbol ORDER BY gene.symbol""",
    "modules": """
        MATCH (node)<-[:IN_VIEW|DESCRIBES]-(module:Markergraph)
        RETURN module.local_name ORDER BY module.p, module.name""",
}
MAPPINGS = {
    "validation": """
        MATCH (node)-[test:TESTED_IN]->(cohort:Markergraph)
        RETURN [cohort.name, test {.genes_measured, .effect, .auc, .p, .holds, .found_again}]
        ORDER BY cohort.name""",
    "subtypes": """
        MATCH (node)<-[:OF]-(subtype)<-[:ASSIGNED_TO {discovery: true}]-(sample:Markergraph)
        WITH subtype, sample ORDER BY subtype.name, sample.name
        WITH subtype, collect(sample.name) AS names RETURN [subtype.subtype, names]""",
    "assigned_later": """
        MATCH (node)<-[link:ASSIGNED_TO {discovery: false}]-(sample:Markergraph)
        WITH link.cohort AS cohort, sample ORDER BY cohort, sample.name
        WITH cohort, collect(DISTINCT sample.name) AS names RETURN [cohort, names]""",
}


def markers_of(cypher: Cypher, run: Entry) -> list[dict[str, Any]]:
    statement = """
        MATCH (:Markergraph {key: $key})-[:FOUND]->(marker:Markergraph:Marker)
        RETURN properties(marker)
        ORDER BY marker.ranking <> 'complex', marker.ranking, marker.case, marker.rank"""
    return [properties for (properties,) in cypher(statement, key=run.key)]


def found_node(cypher: Cypher, name: str) -> tuple[str, dict[str, Any]] | None:
    """The label and properties of a marker, module or view; by a short name, the newest run's."""
    linked = ", ".join(f"COLLECT {{ {part} }} AS {key}" for key, part in (LISTS | MAPPINGS).items())
    statement = f"""
        MATCH (run:Markergraph)-[:FOUND]->(node:Markergraph)
        WHERE run.key > 0 AND $name IN [node.name, node.local_name]
        WITH node ORDER BY node.name = $name DESC, run.number DESC LIMIT 1
        RETURN [label IN $labels WHERE label IN labels(node)][0] AS label,
            properties(node) AS properties, {linked}"""
    labels = ["Marker", "Classifier", "Module", "View", "Subtype", "SurvivalTest"]
    for row in cypher(statement, name=name, labels=labels):
        shown = {k: v for k, v in sorted(row["properties"].items()) if k not in HIDDEN}
        shown |= {key: row[key] for key in LISTS if row[key]}
        return row["label"], shown | {key: dict(row[key]) for key in MAPPINGS if row[key]}
    return None


def examples(cypher: Cypher) -> dict[str, str]:
    """A value for each parameter of the saved queries, from the best that the newest runs found."""
    statement = """
        MATCH (run:Markergraph)-[:FOUND]->(node:Markergraph) WHERE run.key > 0
        WITH node ORDER BY run.number DESC, node:Significant DESC, node.ranking <> 'complex',
            node.rank, node.p, node.name
        WITH collect(node) AS found
        WITH [node IN found WHERE node:Marker][0] AS marker,
            [node IN found WHERE node:Module][0] AS module,
            [node IN found WHERE node:Subtype][0] AS subtype,
            [node IN found WHERE node:View][0] AS view
        RETURN marker.name AS marker, module.name AS module, view.name AS view,
            subtype.name AS subtype,
            coalesce([(marker)-[:CONTAINS]->(gene) | gene.symbol][0],
                [(module)-[:CONTAINS]->(gene) | gene.symbol][0]) AS gene,
            [(marker)-[:ENRICHED_FOR]->(term) | term.name][0] AS term,
            [(marker)-[:SUPPORTED_BY]->(sample) | sample.name][0] AS patient,
            [(subtype)<-[:ASSIGNED_TO]-(sample) | sample.name][0] AS sample"""
    return {name: value for name, value in dict(cypher(statement)[0]).items() if value}
