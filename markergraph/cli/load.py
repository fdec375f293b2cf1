"""`load`, with a subcommand for each kind of input."""

from pathlib import Path
from typing import Annotated, Any

import typer

import markergraph
from markergraph.cli.command import DropRuns, Json, command
from markergraph.cli.output import print_record
from markergraph.model import sources
from markergraph.model.catalogue import Kind

app = typer.Typer(help="Load one input into the workspace.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="What to call it in the workspace.")]
File = Annotated[Path, typer.Argument()]
MaybeFile = Annotated[Path | None, typer.Argument()]


@app.command()
@command(sources.NetworkSource)
def network(
    workspace: Any,
    links: MaybeFile = None,
    drop_runs: DropRuns = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load interactions: STRING, BioGRID, HIPPIE, MITAB, SIF or an edge list."""
    _load(workspace, "network", None, json, links=links, drop_runs=drop_runs, **options)


@app.command()
@command(sources.OntologySource)
def ontology(
    workspace: Any,
    terms: MaybeFile = None,
    annotations: MaybeFile = None,
    drop_runs: DropRuns = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load the Gene Ontology (OBO) and its annotations (GAF or gene2go)."""
    files = {"terms": terms, "annotations": annotations}
    _load(workspace, "ontology", None, json, drop_runs=drop_runs, **files, **options)


@app.command()
@command(sources.GenesSource)
def genes(
    workspace: Any,
    names: MaybeFile = None,
    drop_runs: DropRuns = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load gene names (HGNC or gene_info), which every other input is matched to."""
    _load(workspace, "genes", None, json, names=names, drop_runs=drop_runs, **options)


@app.command()
@command(sources.CohortSource)
def cohort(
    workspace: Any,
    name: Name,
    expression: MaybeFile = None,
    drop_runs: DropRuns = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load an expression matrix and its sample sheet."""
    _load(workspace, "cohort", name, json, expression=expression, drop_runs=drop_runs, **options)


@app.command()
@command(sources.LabelsSource)
def labels(
    workspace: Any,
    name: Name,
    labels: File,
    drop_runs: DropRuns = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load your own matrix of up and down calls, genes by cases."""
    _load(workspace, "labels", name, json, labels=labels, drop_runs=drop_runs, **options)


@app.command()
@command(sources.DifferentialSource)
def differential(
    workspace: Any,
    name: Name,
    table: File,
    drop_runs: DropRuns = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Load a table of results: DESeq2, edgeR, limma, GEO2R, scanpy or GSEA's .rnk."""
    _load(workspace, "differential", name, json, table=table, drop_runs=drop_runs, **options)


@app.command()
@command()
def sets(
    workspace: Any, name: Name, sets: File, drop_runs: DropRuns = False, json: Json = False
) -> None:
    """Load gene sets (GMT), as another source of modules."""
    _load(workspace, "sets", name, json, sets=sets, drop_runs=drop_runs)


def _load(workspace: Any, kind: Kind, name: str | None, json: bool, **options: Any) -> None:
    entry = markergraph.load(workspace, kind, name, **options)
    record = {"kind": entry.kind, "name": entry.name, "summary": entry.summary}
    print_record(record | {"notes": entry.notes} if json else {str(entry): entry.summary}, json)
