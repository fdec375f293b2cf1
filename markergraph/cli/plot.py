"""One figure as a file."""

from pathlib import Path
from typing import Annotated, Any

import typer

import markergraph
from markergraph.cli.command import Overwrite, command, pairs
from markergraph.report.figures.names import FIGURES


@command()
def plot(
    workspace: Any,
    name: Annotated[
        str,
        typer.Argument(
            help=f"One of {', '.join(FIGURES)}. A marker, module, partition or cohort may follow "
            "a hyphen: marker-shift-1, heatmap-M2, kaplan-meier-consensus."
        ),
    ],
    file: Annotated[Path, typer.Argument(help="Ends in .pdf, .svg or .png.")],
    run: Annotated[str | None, typer.Option(help="[default: the newest that has it]")] = None,
    cohort: Annotated[str | None, typer.Option(help="Draw the test in this cohort.")] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Name a subtype, as in S1=Basal. Repeat it for more."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw one figure of a stored run, with editable text."""
    names = dict(pairs(rename, "--rename"))
    print(
        markergraph.plot(
            workspace, name, file, run, cohort=cohort, names=names, overwrite=overwrite
        )
    )
