"""Files from stored runs: report, export."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import markergraph
from markergraph.cli.command import Overwrite, command
from markergraph.cli.study import Out


@command()
def report(
    workspace: Any,
    runs: Annotated[list[str] | None, typer.Argument(help="[default: newest]")] = None,
    out: Out = Path("out"),
    overwrite: Overwrite = False,
) -> None:
    """Write the tables and the report of stored runs again."""
    print(markergraph.write_report(workspace, *runs or (), out=out, overwrite=overwrite))


@command()
def export(
    workspace: Any,
    file: Annotated[Path, typer.Argument(help="Ends in .gmt, .graphml, .cx2 or .tsv.")],
    run: Annotated[str | None, typer.Option(help="[default: newest]")] = None,
    format: Annotated[
        Literal["gmt", "graphml", "cx2", "activities"] | None,
        typer.Option(help="In place of what the file's ending says."),
    ] = None,
    cohort: Annotated[
        str | None, typer.Option(help="Whose activities. [default: the markers' own cohort]")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Export gene sets, networks for Cytoscape, or marker activities."""
    print(
        markergraph.export(workspace, file, run, format=format, cohort=cohort, overwrite=overwrite)
    )
