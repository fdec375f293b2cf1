"""What is stored: list, show, query, drop."""

from json import loads
from typing import Annotated, Any, Literal

import typer

import markergraph
from markergraph.cli.command import DropRuns, Json, command, pairs
from markergraph.cli.output import print_record, print_table
from markergraph.cli.summary import print_run
from markergraph.model.catalogue import Kind
from markergraph.model.errors import InputError, listed
from markergraph.model.progress import log

KindFlag = Annotated[Kind | None, typer.Option(help="Which one, if several share the name.")]


@command()
def list_(
    workspace: Any,
    what: Annotated[
        Literal["all", "inputs", "runs", "markers", "queries"], typer.Argument()
    ] = "all",
    run: Annotated[str | None, typer.Option(help="The markers' run. [default: newest]")] = None,
    json: Json = False,
) -> None:
    """List the stored inputs and runs, a run's markers, or the saved queries."""
    if what == "markers":
        table = markergraph.list_markers(workspace, run)
    elif what == "queries":
        table = markergraph.saved_queries()
    else:
        table = markergraph.contents(workspace)
        if what != "all":
            table = table[(table["kind"] == "run") == (what == "runs")]
        if table.empty:
            log.info("Nothing is stored yet. Start with `markergraph run` or `markergraph load`.")
    print_table(table, json)


@command()
def show(
    workspace: Any,
    name: Annotated[
        str, typer.Argument(help="Such as complex-1, colon/shift-1, M1, view1/S2 or network.")
    ],
    kind: KindFlag = None,
    names: Annotated[
        bool, typer.Option("--names", help="List what loading did to an input's gene names.")
    ] = False,
    browser: Annotated[
        bool,
        typer.Option("--browser", help="Draw a marker, module, view or subtype in Neo4j Browser."),
    ] = False,
    json: Json = False,
) -> None:
    """Show a marker, a module, a view, a subtype, a run or an input."""
    if names:
        print_table(markergraph.gene_name_report(workspace, name, kind), json)
    elif browser:
        from markergraph.cli.db import open_browser
        from markergraph.study.browse import drawing_query

        open_browser(workspace, drawing_query(workspace, name))
    else:
        record = markergraph.show(workspace, name, kind)
        print_record(record, json)
        if record["kind"] == "run" and not json:
            print_run(markergraph.get_run(workspace, name), json)


@command()
def query(
    workspace: Any,
    cypher: Annotated[str | None, typer.Argument()] = None,
    saved: Annotated[str | None, typer.Option(help="One of `markergraph list queries`.")] = None,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", help="A parameter: gene=TP53 for text, n:=5 for JSON."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow changes to the graph.")] = False,
    json: Json = False,
) -> None:
    """Run Cypher or a saved query, read-only unless --write."""
    parameters = {}
    for name, value in pairs(param, "--param"):
        try:
            parameters[name.removesuffix(":")] = loads(value) if name.endswith(":") else value
        except ValueError:
            raise InputError(f"'{value}' is not JSON. For text, write = in place of :=.") from None
    print_table(markergraph.query(workspace, cypher, parameters, saved=saved, write=write), json)


@command()
def drop(
    workspace: Any,
    name: Annotated[str | None, typer.Argument(help="An input or a run.")] = None,
    kind: KindFlag = None,
    drop_runs: DropRuns = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Drop all that markergraph has stored.")
    ] = False,
) -> None:
    """Drop an input or a run."""
    if everything and name is None:
        dropped = markergraph.drop_all(workspace, drop_runs=drop_runs)
    elif name is not None and not everything:
        dropped = markergraph.drop(workspace, name, kind, drop_runs=drop_runs)
    else:
        raise InputError("Name one input or run, or give --all.")
    print(f"Dropped {listed((e for e in dropped if e.kind != 'contrast'), 50) or 'nothing'}.")
