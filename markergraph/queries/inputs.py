"""Each kind of input, to the graph and back. A read raises ChangedError unless its seal holds."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from markergraph.model.catalogue import Entry, Kind
from markergraph.model.errors import counted
from markergraph.model.inputs import (
    Cohort,
    Differential,
    GeneNames,
    GeneSets,
    Labels,
    Network,
    Ontology,
)
from markergraph.model.progress import log
from markergraph.queries.captions import CAPTION, sample_captions
from markergraph.queries.database import Cypher
from markergraph.queries.elements import BATCH_VALUES, Writer, property_keys
from markergraph.queries.seals import (
    ChangedError,
    Parts,
    add_to_seal,
    fingerprint,
    row_hashes,
    sealed,
)
from markergraph.queries.tables import read_table, write_tables

STORED_FLOAT = "<f4"


def write_gene_names(writer: Writer, names: GeneNames) -> None:
    write_tables(writer, {"aliases": names.table})


def read_gene_names(cypher: Cypher, entry: Entry) -> GeneNames:
    return GeneNames(read_table(cypher, entry, "aliases"))


def write_network(writer: Writer, network: Network) -> None:
    edges = network.edges
    genes = writer.genes([*edges["gene1"].unique(), *edges["gene2"].unique()])
    starts, ends = edges["gene1"].map(genes), edges["gene2"].map(genes)
    writer.links("INTERACTS", starts, ends, score=edges["score"])
    add_to_seal(writer.cypher, writer.owner, {"interactions": _by_score(edges)})


def read_network(cypher: Cypher, entry: Entry, min_score: int = 0) -> Network:
    """The weaker interactions, of which there are many, are only counted."""
    statement = """
        MATCH (a:Markergraph:Gene)-[link:INTERACTS]->(b) WHERE link.owner = $network
        WITH a, b, link.score AS score
        RETURN score, count(*),
            collect(CASE WHEN score >= $min_score THEN a.symbol END),
            collect(CASE WHEN score >= $min_score AND b:Markergraph THEN b.symbol END)"""
    with sealed(cypher, entry, "interactions") as seal:
        groups = cypher(statement, network=entry.key, min_score=min_score)
        edges = _frame(
            gene1=[gene for group in groups for gene in group[2]],
            gene2=[gene for group in groups for gene in group[3]],
            score=np.repeat([group[0] for group in groups], [len(group[2]) for group in groups]),
        )
        known = seal.parts.get("interactions", {})
        weaker = {str(s): [n, known[str(s)][1]] for s, n, *_ in groups if s < min_score}
        seal.check({"interactions": _by_score(edges) | weaker})
    ours = sum(group[1] for group in groups)
    _note_additions(cypher, entry, "(:Markergraph)-[:INTERACTS]->()", ours)
    return Network(edges)


def seed_edges(
    cypher: Cypher, network: Entry, contrast: Entry, min_score: int, min_support: int
) -> pd.DataFrame:
    """The interactions whose genes are each up, or each down, in enough cases to be in a marker."""
    statement = """
        MATCH (gene)-[labels:LABELLED {owner: $contrast}]->(:Markergraph {key: $contrast})
        WHERE size(labels.up) >= $min_support OR size(labels.down) >= $min_support
        WITH collect(gene) AS genes
        UNWIND genes AS a
        MATCH (a)-[link:INTERACTS]->(b)
        WHERE link.score >= $min_score AND link.owner = $network AND b IN genes
        RETURN collect(a.symbol) AS gene1, collect(b.symbol) AS gene2, collect(link.score) AS score
        """
    keys = {"network": network.key, "contrast": contrast.key}
    return _columns(cypher, statement, min_score=min_score, min_support=min_support, **keys)


def write_ontology(writer: Writer, ontology: Ontology) -> None:
    terms = writer.frame("GoTerm", ontology.terms, by="id")
    for relation, name in (("is_a", "IS_A"), ("part_of", "PART_OF")):
        links = ontology.links[ontology.links["relation"] == relation]
        writer.links(name, links["child"].map(terms), links["parent"].map(terms))
    annotations = ontology.annotations
    genes = annotations["gene"].map(writer.genes(annotations["gene"].unique()))
    evidence = annotations["evidence"]
    writer.links("ANNOTATED_TO", genes, annotations["term"].map(terms), evidence=evidence)
    add_to_seal(writer.cypher, writer.owner, _ontology_parts(ontology))


def read_ontology(cypher: Cypher, entry: Entry) -> Ontology:
    terms = """
        MATCH (term:Markergraph {owner: $key}) WHERE term:GoTerm
        RETURN collect(term.id) AS id, collect(term.name) AS name,
               collect(term.namespace) AS namespace"""
    links = """
        MATCH (child:Markergraph {owner: $key})-[link:IS_A|PART_OF {owner: $key}]->(parent)
        RETURN collect(child.id) AS child, collect(parent.id) AS parent,
               collect(toLower(type(link))) AS relation"""
    annotations = """
        MATCH (term:Markergraph {owner: $key})<-[link:ANNOTATED_TO {owner: $key}]-(gene)
        RETURN collect(gene.symbol) AS gene, collect(term.id) AS term,
               collect(link.evidence) AS evidence"""
    with sealed(cypher, entry, "terms or annotations") as seal:
        ontology = Ontology(
            *(_columns(cypher, part, key=entry.key) for part in (terms, links, annotations))
        )
        seal.check(_ontology_parts(ontology))
    _note_additions(cypher, entry, "(:Markergraph)-[:ANNOTATED_TO]->()", len(ontology.annotations))
    return ontology


def write_gene_sets(writer: Writer, sets: GeneSets) -> None:
    members = sets.members
    nodes = writer.frame("GeneSet", members[["name"]].drop_duplicates())
    genes = writer.genes(members["gene"].unique())
    writer.links("CONTAINS", members["name"].map(nodes), members["gene"].map(genes))
    add_to_seal(writer.cypher, writer.owner, {"members": _unordered(members, "name", "gene")})


def read_gene_sets(cypher: Cypher, entry: Entry) -> GeneSets:
    statement = """
        MATCH (set:Markergraph {owner: $key})-[:CONTAINS {owner: $key}]->(gene)
        RETURN collect(set.name) AS name, collect(gene.symbol) AS gene"""
    with sealed(cypher, entry, "members") as seal:
        members = _columns(cypher, statement, key=entry.key)
        seal.check({"members": _unordered(members, "name", "gene")})
    _note_additions(cypher, entry, "(:Markergraph {owner: $key})-[:CONTAINS]->()", len(members))
    return GeneSets(members)


def write_cohort(writer: Writer, cohort: Cohort) -> None:
    # The first column is the samples' names, under a title that no sheet's column can have.
    write_tables(writer, {"sheet": cohort.samples.rename_axis("").reset_index()})
    _write_samples(writer, "IN_COHORT", cohort.samples)
    symbols = cohort.expression.index
    probes = list(cohort.probes or symbols)
    values = np.ascontiguousarray(cohort.expression.to_numpy(), STORED_FLOAT)
    row_bytes = values.view(f"V{values.shape[1] * values.itemsize}").ravel()
    writer.links(
        "MEASURED_IN",
        symbols.map(writer.genes(symbols)),
        writer.entry(),
        values_in_row=values.shape[1],
        row=pd.RangeIndex(len(symbols)),
        probe=probes,
        values=row_bytes,
    )
    add_to_seal(writer.cypher, writer.owner, _matrix_parts(symbols, probes, values))


def read_cohort(cypher: Cypher, entry: Entry) -> Cohort:
    samples = read_table(cypher, entry, "sheet").set_index("").rename_axis("sample")
    samples = samples.mask(samples == "")
    rows = """
        MATCH (gene)-[link:MEASURED_IN {owner: $key}]->(:Markergraph {key: $key})
        RETURN collect(link.row) AS row, collect(gene.symbol) AS gene,
               collect(link.probe) AS probe, collect(elementId(link)) AS id"""
    some_values = """
        UNWIND $ids AS id MATCH ()-[link:MEASURED_IN]->() WHERE elementId(link) = id
        RETURN collect(link.row), collect(link.values)"""
    with sealed(cypher, entry, "genes or values") as seal:
        found = _columns(cypher, rows, key=entry.key)
        values = np.zeros((len(found), len(samples)), STORED_FLOAT)
        step = max(1, BATCH_VALUES // len(samples))
        for start in range(0, len(found), step):
            numbers, data = cypher(some_values, ids=found["id"][start : start + step].tolist())[0]
            block = np.frombuffer(b"".join(data), STORED_FLOAT)
            values[numbers] = block.reshape(len(numbers), len(samples))
        probes = found["probe"].tolist()
        seal.check(_matrix_parts(found["gene"], probes, values))
    _check_samples(cypher, entry, "IN_COHORT", samples)
    pattern = "(:Markergraph {key: $key})<-[:IN_COHORT|MEASURED_IN]-()"
    _note_additions(cypher, entry, pattern, sum(values.shape))
    expression = pd.DataFrame(values, index=found["gene"], columns=samples.index, copy=False)
    return Cohort(entry.name, expression, samples, tuple(probes), entry.parameters.get("scale"))


def write_labels(writer: Writer, labels: Labels, cohort: Entry | None = None) -> None:
    if cohort:
        writer.links("OF", writer.entry(), writer.entry(cohort.key))
    else:
        _write_samples(writer, "CASE_OF", pd.DataFrame(index=labels.signs.columns))
    _write_signs(writer, labels)


def _write_signs(writer: Writer, labels: Labels) -> None:
    """`up` and `down` hold positions in the contrast's list of `cases`."""
    symbols, cases, signs = labels.signs.index, labels.signs.columns, labels.signs.to_numpy()
    statement = "MATCH (contrast:Markergraph {key: $key}) SET contrast.cases = $cases"
    writer.cypher(statement, key=writer.owner, cases=cases.tolist())
    writer.links(
        "LABELLED",
        symbols.map(writer.genes(symbols)),
        writer.entry(),
        values_in_row=len(cases),
        up=[np.flatnonzero(row > 0).tolist() for row in signs],
        down=[np.flatnonzero(row < 0).tolist() for row in signs],
    )
    add_to_seal(writer.cypher, writer.owner, _label_parts(labels))


def read_labels(cypher: Cypher, entry: Entry) -> Labels:
    statement = """
        MATCH (gene:Markergraph)-[labels:LABELLED {owner: $key}]->(contrast:Markergraph {key: $key})
        WITH contrast, collect([gene.symbol, labels.up, labels.down]) AS rows
        RETURN contrast.cases, rows"""
    with sealed(cypher, entry, "labels") as seal:
        cases, rows = cypher(statement, key=entry.key)[0]
        signs = np.zeros((len(rows), len(cases)), np.int8)
        for row, (_, up, down) in zip(signs, rows, strict=True):
            row[up], row[down] = 1, -1
        labels = Labels(pd.DataFrame(signs, [row[0] for row in rows], cases).sort_index())
        seal.check(_label_parts(labels))
    if entry.kind == "labels":
        _check_samples(cypher, entry, "CASE_OF", pd.DataFrame(index=cases))
    _note_additions(cypher, entry, "(:Markergraph {key: $key})<-[:LABELLED]-()", len(rows))
    return labels


def write_differential(writer: Writer, results: Differential) -> None:
    write_tables(writer, {"results": results.table})
    _write_signs(writer, results.labels())


def read_differential(cypher: Cypher, entry: Entry) -> Differential:
    read_labels(cypher, entry)  # They seed the search, so they must be as they were written.
    return Differential(read_table(cypher, entry, "results"))


READERS: dict[Kind, Callable[[Cypher, Entry], Any]] = {
    "genes": read_gene_names,
    "network": read_network,
    "ontology": read_ontology,
    "sets": read_gene_sets,
    "cohort": read_cohort,
    "labels": read_labels,
    "differential": read_differential,
    "contrast": read_labels,
}


def shared_genes(cypher: Cypher, entry: Entry, symbols: Iterable[str]) -> int:
    """How many of the genes a stored network or ontology has."""
    statement = """
        MATCH (gene:Markergraph) WHERE gene.symbol IN $symbols
          AND EXISTS { (gene)-[link:INTERACTS|ANNOTATED_TO]-() WHERE link.owner = $key }
        RETURN count(gene)"""
    return int(cypher(statement, key=entry.key, symbols=list(symbols))[0][0])


def _write_samples(writer: Writer, relation: str, sheet: pd.DataFrame) -> None:
    properties = _sample_properties(sheet).assign(**{CAPTION: sample_captions(list(sheet.index))})
    writer.links(relation, writer.frame("Sample", properties), writer.entry())


def _check_samples(cypher: Cypher, entry: Entry, relation: str, sheet: pd.DataFrame) -> None:
    """The nodes must say what the sheet says. They may have more properties."""
    statement = f"""
        MATCH (sample:Markergraph {{owner: $key}}) WHERE sample:Sample
        RETURN EXISTS {{ (sample)-[:{relation}]->(:Markergraph {{key: $key}}) }},
            [key IN $keys | nullIf(sample[key], '')]"""
    wanted = _sample_properties(sheet).drop(columns=CAPTION, errors="ignore").astype(object)
    rows = cypher(statement, key=entry.key, keys=list(wanted.columns))
    found = [cells for linked, cells in rows if linked]
    expected = wanted.where(wanted.notna(), None).to_numpy().tolist()
    if len(rows) != len(found) or sorted(map(repr, found)) != sorted(map(repr, expected)):
        raise ChangedError(entry, "samples")


def _sample_properties(sheet: pd.DataFrame) -> pd.DataFrame:
    return sheet.set_axis(property_keys(sheet.columns), axis=1).assign(name=sheet.index)


def _note_additions(cypher: Cypher, entry: Entry, pattern: str, ours: int) -> None:
    if added := cypher(f"MATCH {pattern} RETURN count(*)", key=entry.key)[0][0] - ours:
        log.warning(
            "Not used: %s that markergraph did not make, added to the %s in the graph. Analyses "
            "use only what was loaded from files.",
            counted(added, "relationship"),
            entry,
        )


def _by_score(edges: pd.DataFrame) -> dict[str, list[Any]]:
    """A count and a fingerprint for each score, so that a read above any score can be checked."""
    scores, groups, counts = np.unique(edges["score"], return_inverse=True, return_counts=True)
    sums = np.zeros(len(scores), np.uint64)
    np.add.at(sums, groups, row_hashes(edges[["gene1", "gene2"]]).to_numpy())
    return {str(s): [int(n), f"{h:x}"] for s, n, h in zip(scores, counts, sums, strict=True)}


def _ontology_parts(ontology: Ontology) -> Parts:
    return {
        "terms": _unordered(ontology.terms, "id", "name", "namespace"),
        "links between terms": _unordered(ontology.links, "child", "parent", "relation"),
        "annotations": _unordered(ontology.annotations, "gene", "term", "evidence"),
    }


def _matrix_parts(genes: pd.Index | pd.Series, probes: list[str], values: np.ndarray) -> Parts:
    cells = sha256(values.data).hexdigest()[:16]
    return {"genes": fingerprint([genes.tolist(), probes]), "values": cells}


def _label_parts(labels: Labels) -> Parts:
    signs = labels.signs.sort_index()
    cells = np.ascontiguousarray(signs, np.int8)
    return _matrix_parts(signs.index, signs.columns.tolist(), cells)


def _unordered(table: pd.DataFrame, *columns: str) -> str:
    return f"{row_hashes(table[list(columns)]).to_numpy().sum():x}"


def _columns(cypher: Cypher, statement: str, **parameters: int) -> pd.DataFrame:
    """A table sent as one list for each column, which is ten times faster than as rows."""
    return _frame(**dict(cypher(statement, **parameters)[0]))


def _frame(**columns: Any) -> pd.DataFrame:
    types = {"score": "int64", "row": "int64"}
    frame = pd.DataFrame(
        {name: pd.Series(cells, dtype=types.get(name, "str")) for name, cells in columns.items()}
    )
    return frame.sort_values(list(frame.columns[:2]), ignore_index=True)
