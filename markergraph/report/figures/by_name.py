"""Any figure by the name that the report gives it, such as `roc` or `marker-shift-1`."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from markergraph.model.errors import InputError
from markergraph.model.run import Run
from markergraph.report.figures import classification, complexes, markers, subtypes, survival
from markergraph.report.figures.layout import NothingToDraw
from markergraph.report.figures.names import parsed
from markergraph.report.markers import Markers

MODULES = (complexes, markers, classification, subtypes, survival)


def draw(
    run: Run | Markers, name: str, expression: pd.DataFrame | None = None, **given: Any
) -> Figure:
    """`given` holds keywords of the figure's function. Those that are empty are passed over."""
    figure, part = parsed(name)
    called = figure.replace("-", "_")
    function: Callable[..., Figure] = next(vars(m)[called] for m in MODULES if called in vars(m))
    takes = signature(function).parameters
    given = {keyword: value for keyword, value in given.items() if value}
    if (figure, part) == ("kaplan-meier", ["second"]):
        if not (isinstance(run, Run) and run.survival and run.survival.second_cohort):
            raise NothingToDraw("Survival was not tested in a second cohort.")
        part, given["cohort"] = [], run.survival.second_cohort
    if "expression" in takes:
        given["expression"] = expression
    for keyword in given.keys() - takes:
        raise InputError(f"The figure {figure} takes no {keyword}.")
    try:
        signature(function).bind(run, *part, **given)
    except TypeError:
        raise InputError(
            f"Write {figure} with nothing after it."
            if part
            else "Name the marker, as in marker-shift-1."
        ) from None
    drawn = function(run, *part, **given)
    drawn.set_label(name)
    return drawn
