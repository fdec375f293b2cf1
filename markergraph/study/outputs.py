"""Tables, the report and exports, all written from what the graph holds."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from markergraph.analysis.marker_values import marker_activities
from markergraph.model.errors import InputError, listed, suggestion
from markergraph.model.in_memory import CohortLike
from markergraph.model.inputs import Cohort
from markergraph.model.progress import log
from markergraph.model.run import TABLES, Run
from markergraph.report.figures.names import FIGURE_FILES
from markergraph.report.files import Ledger, output_file, output_folder
from markergraph.report.tables import write_table
from markergraph.study.cohorts import unstored_cohort
from markergraph.study.inputs import Inputs
from markergraph.study.marker_expression import marker_expression
from markergraph.study.runs import get_run
from markergraph.study.workspace import Workspace

Format = Literal["gmt", "graphml", "cx2", "activities"]
FORMATS: dict[str, Format] = {"gmt": "gmt", "graphml": "graphml", "cx2": "cx2", "tsv": "activities"}


def write_report(
    workspace: Workspace, *runs: str, out: str | Path, overwrite: bool = False
) -> Path:
    """Write the tables and the report of a stored run, by default the newest. Returns the page.

    Files that markergraph did not write, or that have changed since, are replaced only with
    `overwrite`.
    """
    run = get_run(workspace, *runs)
    inputs = Inputs(workspace)
    check_folder(Path(out), run.results, _stored_files(inputs), overwrite=overwrite)
    return write_outputs(run, inputs, Path(out), overwrite=overwrite)


def export(
    workspace: Workspace,
    path: str | Path,
    run: str | None = None,
    *,
    format: Format | None = None,
    cohort: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a run, by default the newest, in the format that the file's ending names.

    `.gmt` holds the gene sets, `.graphml` and `.cx2` the networks, and `.tsv` the activity of each
    marker in each sample of `cohort`, by default the one that it was found in. A file that
    markergraph did not write, or that has changed since, is replaced only with `overwrite`.
    """
    from markergraph.report import exports

    path = Path(path)
    format = format or FORMATS.get(path.suffix[1:].lower())
    if format is None:
        raise InputError(f"Cannot tell the format from the ending. {suggestion('', FORMATS)}", path)
    with output_file(path, overwrite=overwrite) as draft:
        inputs = Inputs(workspace)
        _refuse_inputs([path], _stored_files(inputs))
        if format == "activities":
            write_table(activities(workspace, run, cohort=cohort).reset_index(), draft)
        else:
            if format != "gmt":
                run = inputs.catalogue.run_with("markers", run).name
            write = {
                "gmt": exports.write_gmt,
                "graphml": exports.write_graphml,
                "cx2": exports.write_cx2,
            }[format]
            write(get_run(workspace, *filter(None, [run])), draft)
    return path


def activities(
    workspace: Workspace, run: str | None = None, *, cohort: str | CohortLike | None = None
) -> pd.DataFrame:
    """Samples by markers: the mean of each marker's standardised genes, each times its sign."""
    inputs = Inputs(workspace)
    stored = get_run(workspace, inputs.use(inputs.catalogue.run_with("markers", run)).name)
    assert stored.markers
    chosen = stored.parameters["markers"]
    if cohort is None and not chosen["cohort"]:
        raise InputError("These markers were not found in a cohort. Name a cohort to score.")
    if cohort is None:
        samples = inputs.cohort(chosen["cohort"], chosen["where"])
    else:
        samples = unstored_cohort(inputs, cohort)
    return marker_activities(stored.markers, samples, signed=chosen["activity"] == "signed")


def check_folder(
    folder: Path, steps: Collection[str], input_files: Iterable[str], *, overwrite: bool
) -> None:
    """Make sure, before any work, that the outputs of these steps may go to the folder."""
    ledger = Ledger(folder)
    tables = [f"{name}.tsv" for name, (step, _) in TABLES.items() if step in steps]
    drawn = (path for pattern in FIGURE_FILES for path in (folder / "figures").glob(pattern))
    figures = [path.relative_to(folder).as_posix() for path in drawn]
    _refuse_inputs([folder / name for name in tables], input_files)
    ledger.check(["report.html", *tables, *figures], overwrite=overwrite)


def write_outputs(
    run: Run, source: Inputs | Cohort | None, folder: Path, *, overwrite: bool
) -> Path:
    from markergraph.report import page

    tables = run.tables
    expression = marker_expression(run, source)
    with output_folder(folder, overwrite=overwrite, renew="figures") as drafts:
        for name, table in tables.items():
            write_table(table, drafts / f"{name}.tsv")
        path = folder / page.write_report(run, drafts, expression).name
    if others := [f"{n}.tsv" for n in TABLES if n not in tables and (folder / f"{n}.tsv").exists()]:
        log.warning(
            "Not from this run, and left as they are in %s: %s.", folder, listed(others, 12)
        )
    log.info("Wrote the tables and %s.", path)
    return path


def _stored_files(inputs: Inputs) -> list[str]:
    return [path for entry in inputs.catalogue.entries for path in entry.files]


def _refuse_inputs(outputs: Iterable[Path], input_files: Iterable[str]) -> None:
    """Not even `overwrite` lets an output replace a file that it was made from."""
    input_files = set(input_files)
    for path in outputs:
        if str(path.resolve()) in input_files:
            raise InputError("An output would overwrite this input. Choose another place.", path)
