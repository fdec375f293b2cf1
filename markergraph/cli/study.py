"""Whole studies."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

import markergraph
from markergraph.cli.command import DropRuns, Json, Overwrite, RunName, command
from markergraph.cli.summary import print_run
from markergraph.model.progress import log

Out = Annotated[Path, typer.Option("--out", "-o", help="The folder for tables and the report.")]


@command(parallel=True)
def demo(
    folder: Path | None,
    out: Out = Path("markergraph-demo"),
    seed: Annotated[int, typer.Option(min=0, help="The seed of the simulation.")] = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Run a whole study on simulated data, with no input.

    Its graph goes to a workspace of its own: OUT/workspace, or the folder `demo` in --workspace.
    """
    home = folder / "demo" if folder else out / "workspace"
    print_run(markergraph.demo(out, seed=seed, workspace=home, overwrite=overwrite), json)
    log.info(
        "\nOpen %s, and see %s for a study file to copy.\n"
        "Browse the graph:  markergraph db browser -w %s\n"
        "Stop its server:   markergraph db stop -w %s",
        *(out / "report.html", out / "inputs" / "demo.toml", quote(str(home)), quote(str(home))),
    )


@command(parallel=True)
def run(
    workspace: Any,
    study: Annotated[Path, typer.Argument(help="The study file.")],
    out: Out = Path("out"),
    name: RunName = None,
    drop_runs: DropRuns = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Run a study file, and write its tables and report."""
    stored = markergraph.run(
        workspace, study, out, name=name, drop_runs=drop_runs, overwrite=overwrite
    )
    if stored:
        print_run(stored, json)
