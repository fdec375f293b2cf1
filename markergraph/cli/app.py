"""The command tree."""

from pathlib import Path
from typing import Annotated

import typer

from markergraph.cli import browse, db, fetch, init, load, markers, outputs, plot, study, subtypes
from markergraph.cli.command import WORKSPACE
from markergraph.model.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def markergraph(
    workspace: Annotated[Path | None, WORKSPACE] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Subnetwork markers and subtypes of cancer cohorts, in a Neo4j graph.

    New here? `markergraph demo` runs a whole study on simulated data.
    """


for function in (
    study.demo,
    init.init,
    study.run,
    markers.mine,
    markers.classify,
    markers.predict,
    subtypes.modules,
    subtypes.subtypes,
    subtypes.assign,
    subtypes.survival,
    browse.list_,
    browse.show,
    browse.query,
    browse.drop,
    outputs.report,
    plot.plot,
    outputs.export,
):
    app.command(function.__name__.rstrip("_"))(function)
app.add_typer(fetch.app, name="fetch")
app.add_typer(load.app, name="load")
app.add_typer(db.app, name="db")
