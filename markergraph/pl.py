"""The figures of the report, one function each.

Each takes a `Run`, or the result of the step that it draws, and returns a matplotlib `Figure`,
which a notebook shows and `savefig` writes with editable text. Given `ax`, a function draws one
panel there and returns those axes. None touches pyplot or leaves a setting changed.
"""

from typing import Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from markergraph.model.in_memory import CohortLike
from markergraph.report.figures import markers
from markergraph.report.figures.classification import (
    auc_by_k,
    auc_differences,
    concordance_by_k,
    concordance_differences,
    roc,
)
from markergraph.report.figures.complexes import complex_effects, complex_map
from markergraph.report.figures.markers import markers_nulls
from markergraph.report.figures.subtypes import (
    agreement,
    choice_of_k,
    consensus_matrix,
    heatmap,
    module_nulls,
    subtype_profiles,
)
from markergraph.report.figures.survival import cox, kaplan_meier, random_signatures, risk_curves
from markergraph.report.runs import Found, run_of
from markergraph.study.cohorts import as_cohort
from markergraph.study.inputs import Inputs
from markergraph.study.marker_expression import marker_expression
from markergraph.study.workspace import Workspace

__all__ = [
    "agreement",
    "auc_by_k",
    "auc_differences",
    "choice_of_k",
    "complex_effects",
    "complex_map",
    "concordance_by_k",
    "concordance_differences",
    "consensus_matrix",
    "cox",
    "heatmap",
    "kaplan_meier",
    "marker",
    "markers_nulls",
    "markers_overview",
    "module_nulls",
    "random_signatures",
    "risk_curves",
    "roc",
    "subtype_profiles",
]


def marker(
    result: Found,
    name: str,
    cohort: CohortLike | Workspace | None = None,
    *,
    panel: Literal["network", "heatmap"] | None = None,
    ax: Axes | None = None,
) -> Figure | Axes:
    """One marker, such as "complex-1": its network, and its genes' expression in each sample.

    The expression needs `cohort`: the one that the markers were found in, or the workspace that
    holds it. `panel` draws one of the two alone.
    """
    return markers.marker(result, name, _expression(result, cohort), panel=panel, ax=ax)


def markers_overview(result: Found, cohort: CohortLike | Workspace) -> Figure:
    """The activity of each ranking's leading markers in every sample of `cohort`."""
    return markers.markers_overview(result, _expression(result, cohort))


def _expression(result: Found, cohort: CohortLike | Workspace | None) -> pd.DataFrame | None:
    if isinstance(cohort, Workspace):
        return marker_expression(run_of(result), Inputs(cohort))
    return marker_expression(run_of(result), None if cohort is None else as_cohort(cohort))
