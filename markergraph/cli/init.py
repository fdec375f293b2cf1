"""`init`, which starts a study file."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

import markergraph
from markergraph.cli.command import command
from markergraph.model.progress import log
from markergraph.model.sources import CohortSource, DifferentialSource


@command(DifferentialSource, CohortSource, skip=("download", "table"))
def init(
    workspace: Any,
    expression: Annotated[
        Path,
        typer.Argument(help="The expression matrix, a folder of samples, or a table of results."),
    ],
    samples: Annotated[Path | None, typer.Argument(help="The sample sheet.")] = None,
    out: Annotated[Path, typer.Option("--out", "-o", help="The file to write.")] = Path(
        "study.toml"
    ),
    organism: Annotated[
        str | None, typer.Option(help="Whose network and GO to use. [default: by the gene names]")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file.")] = False,
    **options: Any,
) -> None:
    """Look at a matrix and its sample sheet, or a table of results, and write a study file."""
    path = markergraph.init(
        expression, samples, out, workspace=workspace, organism=organism, force=force, **options
    )
    print(path)
    log.info("Read it through, then:  markergraph run %s", quote(str(path)))
