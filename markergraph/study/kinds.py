"""For each kind of input: its source, its loader, its writer and how to sum it up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.differential import load_differential
from markergraph.loaders.gene_sets import load_gene_sets
from markergraph.loaders.genes import load_gene_names
from markergraph.loaders.labels import load_labels
from markergraph.loaders.network import load_network
from markergraph.loaders.ontology import load_ontology
from markergraph.model import sources
from markergraph.model.catalogue import Kind
from markergraph.model.inputs import GeneNames, Loaded
from markergraph.queries import inputs as stored
from markergraph.queries.elements import Writer


@dataclass(frozen=True)
class Handling:
    source: type[sources.Source]
    read: Callable[[str, Any, GeneNames | None], Loaded[Any]]
    write: Callable[[Writer, Any], None]
    summary: Callable[[Any], str]


KINDS: dict[Kind, Handling] = {
    "genes": Handling(
        sources.GenesSource,
        lambda _, source, __: load_gene_names(source),
        stored.write_gene_names,
        lambda names: f"{names.table['symbol'].nunique():,} genes",
    ),
    "network": Handling(
        sources.NetworkSource,
        lambda _, source, names: load_network(source, names),
        stored.write_network,
        lambda network: f"{len(network.edges):,} interactions",
    ),
    "ontology": Handling(
        sources.OntologySource,
        lambda _, source, names: load_ontology(source, names),
        stored.write_ontology,
        lambda go: f"{len(go.terms):,} terms, {len(go.annotations):,} annotations",
    ),
    "sets": Handling(
        sources.GeneSetsSource,
        lambda _, source, names: load_gene_sets(source, names),
        stored.write_gene_sets,
        lambda sets: f"{sets.members['name'].nunique():,} gene sets",
    ),
    "cohort": Handling(
        sources.CohortSource,
        load_cohort,
        stored.write_cohort,
        lambda c: f"{c.expression.index.nunique():,} genes, {len(c.samples):,} samples",
    ),
    "labels": Handling(
        sources.LabelsSource,
        lambda _, source, names: load_labels(source, names),
        stored.write_labels,
        lambda labels: "{:,} genes, {:,} cases".format(*labels.signs.shape),
    ),
    "differential": Handling(
        sources.DifferentialSource,
        lambda _, source, names: load_differential(source, names),
        stored.write_differential,
        lambda results: f"results for {len(results.table):,} genes",
    ),
}
