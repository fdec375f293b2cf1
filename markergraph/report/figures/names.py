"""What the figures are called, in files and on the command line. This loads no matplotlib."""

import re

from markergraph.model.errors import InputError, suggestion

FORMATS = ("pdf", "svg", "png")
FIGURES = {
    "complex-effects": "markers",
    "complex-map": "markers",
    "marker": "markers",
    "markers-overview": "markers",
    "markers-nulls": "markers",
    "auc-by-k": "classification",
    "auc-differences": "classification",
    "roc": "classification",
    "concordance-by-k": "classification",
    "concordance-differences": "classification",
    "risk-curves": "classification",
    "heatmap": "subtypes",
    "subtype-profiles": "subtypes",
    "choice-of-k": "subtypes",
    "consensus-matrix": "subtypes",
    "agreement": "subtypes",
    "module-nulls": "subtypes",
    "kaplan-meier": "survival",
    "random-signatures": "survival",
    "cox": "survival",
}
"""The step that each draws. Its function has the same name, with underscores."""

FIGURE_FILES = (
    *(f"{name}.svg" for name in FIGURES if name not in ("marker", "heatmap")),
    *("marker-*.svg", "heatmap-*.svg", "kaplan-meier-second.svg"),
)
"""Patterns of all that a report may write under figures/."""


def parsed(name: str) -> tuple[str, list[str]]:
    """The figure, and what follows its name: a marker, a partition, a cohort or a model."""
    for figure in sorted(FIGURES, key=len, reverse=True):
        if name == figure or name.startswith(f"{figure}-"):
            return figure, [part] if (part := name[len(figure) + 1 :]) else []
    if re.fullmatch(r"\w+-\d+", name):
        return "marker", [name]
    raise InputError(f"There is no figure '{name}'. {suggestion(name, FIGURES)}")
