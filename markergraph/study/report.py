"""Tables and a report from results in memory, with no server."""

from dataclasses import replace
from pathlib import Path

from markergraph.model.errors import InputError
from markergraph.model.in_memory import CohortLike
from markergraph.model.results import Result
from markergraph.model.run import Run
from markergraph.report.runs import run_of
from markergraph.study.cohorts import as_cohort
from markergraph.study.outputs import write_outputs


def report(
    *results: Result | Run,
    out: str | Path,
    cohort: CohortLike | None = None,
    name: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the tables, figures and report of some results to a folder. Returns the page.

    `cohort` is the one that the markers were found in, and gives them their heatmaps. `name` heads
    the page. Files that markergraph did not write are replaced only with `overwrite`.
    """
    run = run_of(*results)
    if not run.results:
        raise InputError("Give at least one result to report.")
    samples = None if cohort is None else as_cohort(cohort)
    return write_outputs(
        replace(run, name=name or run.name), samples, Path(out), overwrite=overwrite
    )
