"""One figure of a stored run, as a file."""

from collections.abc import Mapping
from pathlib import Path

from markergraph.model.errors import InputError, suggestion
from markergraph.report.figures.names import FIGURES, FORMATS, parsed
from markergraph.report.files import output_file
from markergraph.study.inputs import Inputs
from markergraph.study.marker_expression import marker_expression
from markergraph.study.runs import get_run
from markergraph.study.workspace import Workspace


def plot(
    workspace: Workspace,
    name: str,
    path: str | Path,
    run: str | None = None,
    *,
    cohort: str | None = None,
    names: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a figure, such as `roc` or `marker-shift-1`, as PDF, SVG or PNG.

    `run` is by default the newest that has the figure's step. `cohort` chooses among the cohorts
    that it was tested in, and `names` renames subtypes: {"S1": "Basal"}.
    """
    from markergraph.report.figures.by_name import draw
    from markergraph.report.saving import save

    path, (figure, _) = Path(path), parsed(name)
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"Cannot tell the format from the ending. {suggestion('', FORMATS)}", path)
    with output_file(path, overwrite=overwrite) as draft:
        inputs = Inputs(workspace)
        stored = get_run(workspace, run or inputs.catalogue.run_with(FIGURES[figure], None).name)
        needed = figure in ("marker", "markers-overview")
        expression = marker_expression(stored, inputs if needed else None)
        save(draw(stored, name, expression, cohort=cohort, names=names), draft)
    return path
