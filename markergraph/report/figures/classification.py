"""Markers against their baselines: AUC or concordance by K, ROC curves and differences."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from markergraph.model.classification import METHOD_NAMES, ClassificationResult
from markergraph.model.p_values import format_p
from markergraph.report import colours
from markergraph.report.figures.charts import Estimate, forest
from markergraph.report.figures.layout import (
    Drawn,
    Heading,
    Key,
    NothingToDraw,
    Panel,
    chosen,
    in_panels,
    label_axes,
    present,
)
from markergraph.report.figures.style import SMALL, styled
from markergraph.report.runs import Found, run_of
from markergraph.report.text import MINUS, capitalised, decimal

# The dashes tell the methods apart in a grey print.
LINES: dict[str, dict[str, Any]] = {
    method: {"color": colour, "linewidth": width, "dashes": dashes}
    for method, colour, width, dashes in (
        ("markers", colours.UP, 1.7, ()),
        ("signature", colours.DOWN, 1.1, ()),
        ("ridge", colours.INK, 0.9, (6, 2)),
        ("genes", colours.SKY, 1.1, (3, 1)),
        ("probes", colours.ORANGE, 0.9, (5, 1, 1, 1, 1, 1)),
        ("random", colours.MUTED, 0.9, (1, 1.5)),
        ("greedy_mi", colours.GREEN, 0.9, (2.5, 2.5)),
        ("netcover", colours.PURPLE, 0.9, (5, 1.5, 1, 1.5)),
        ("covariates", colours.GREEN, 0.9, (5, 1.5, 1, 1.5)),
    )
}
SCHEMES = {
    "across": "an independent test",
    "within": "cross-validated",
    "optimistic": "overstated",
    "transfer": "another question",
}
MEASURES = {"auc": "AUC", "concordance": "concordance"}


def describe_test(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    size = f"{first['cases']:,} cases, {first['controls']:,} controls"
    if first["patients"]:
        size = f"{first['patients']:,} patients" + f", {first['events']:,} events" * bool(
            first["events"]
        )
    return f"{size}; {SCHEMES[first['scheme']]}"


@styled()
def auc_by_k(result: Found, cohort: str | None = None, *, ax: Axes | None = None) -> Drawn:
    """The AUC of markers and baselines by the number of features, in each test cohort or in one."""
    return _by_k(result, "auc", cohort, ax)


@styled()
def concordance_by_k(result: Found, cohort: str | None = None, *, ax: Axes | None = None) -> Drawn:
    """As `auc_by_k`, for survival or a trait."""
    return _by_k(result, "concordance", cohort, ax)


def _by_k(result: Found, measure: str, cohort: str | None, ax: Axes | None) -> Drawn:
    title = f"{capitalised(MEASURES[measure])} by the number of features"
    found, heading = opened(result, title)
    table = found.performance.dropna(subset=measure).sort_values("k", kind="stable")
    tests = chosen(cohort, table["cohort"], f"test cohort with {MEASURES[measure]}")
    table = table[table["cohort"].isin(tests)]
    ours = table[table["method"] == "markers"]
    drawn = [*table[measure], *ours[f"{measure}_low"], *ours[f"{measure}_high"]]
    span = (np.nanmin([0.9, *drawn]), 1.0)
    if measure == "concordance":
        span = (np.nanmin([0.5, *drawn]), np.nanmax([0.6, *drawn]))
    panels = [
        Panel(str(name), partial(_k_panel, rows, measure, span), str(name), [describe_test(rows)])
        for name, rows in table.groupby("cohort", sort=False)
    ]
    key = _key(table["method"])
    return in_panels(heading, panels, ax, height=115, across=_across(tests), key=key)


def _k_panel(rows: pd.DataFrame, measure: str, span: tuple[float, float], ax: Axes) -> None:
    ours, ks = rows[rows["method"] == "markers"], rows["k"].unique()
    band = ours["k"], ours[f"{measure}_low"], ours[f"{measure}_high"]
    ax.fill_between(*band, color=colours.UP, alpha=0.15, linewidth=4 * (len(ours) == 1))
    for method, line in reversed(LINES.items()):
        if len(own := rows[rows["method"] == method]):
            size = line["linewidth"] + 1.5
            ax.plot(own["k"], own[measure], "o-", markersize=size, markeredgewidth=0, **line)
    ax.set(xscale="log", xlim=(ks[0] / 1.15, ks[-1] * 1.15))
    ax.set_ylim(span[0] - 0.04 * np.ptp(span), span[1] + 0.04 * np.ptp(span))
    if measure == "concordance":
        ax.axhline(0.5, color=colours.GRID, linewidth=0.8, zorder=0)
    ticks = [ks[0]]
    for k in ks[1:]:
        if np.log(k / ticks[-1]) > 0.1 * np.log(ks[-1] / ks[0]):
            ticks.append(k)
    ax.set_xticks(ticks, map(str, ticks))
    ax.minorticks_off()
    label_axes(ax, "K, the number of features", MEASURES[measure])


@styled()
def roc(result: Found, cohort: str | None = None, *, ax: Axes | None = None) -> Drawn:
    """ROC curves at the largest K up to 10, in each test cohort or in one."""
    found, heading = opened(result, "ROC curves")
    if found.question != "groups":
        raise NothingToDraw("ROC curves need two groups.")
    scores = found.scores.dropna(subset="score")
    tests = chosen(cohort, scores["cohort"], "test cohort")
    aucs = found.performance.set_index(["cohort", "method", "k"])["auc"].to_dict()
    panels = [
        Panel(str(name), partial(_roc_panel, rows, aucs), str(name), [f"K = {rows['k'].iloc[0]}"])
        for name, rows in scores[scores["cohort"].isin(tests)].groupby("cohort", sort=False)
    ]
    across = _across(tests)
    return in_panels(heading, panels, ax, height=122 if across == 3 else 190, across=across)


def _roc_panel(rows: pd.DataFrame, aucs: dict[Any, float], ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], color=colours.GRID, linewidth=0.6)
    for place, (method, line) in enumerate(LINES.items()):
        if len(own := rows[rows["method"] == method]):
            curve = roc_curve(own["case"].to_numpy(bool), own["score"].to_numpy())
            auc = aucs.get((own["cohort"].iloc[0], method, own["k"].iloc[0]), np.nan)
            label = f"{decimal(auc)} {METHOD_NAMES[method]}"
            ax.plot(*curve, label=label, zorder=3 - place / 10, clip_on=False, **line)
    ax.legend(
        loc="lower right", fontsize=SMALL, title="AUC", alignment="left", labelspacing=0.25,
        handletextpad=0.4, borderaxespad=0.3,
    )  # fmt: skip
    ax.set(xlim=(-0.02, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    label_axes(ax, f"1 {MINUS} specificity", "sensitivity")


def roc_curve(
    is_case: NDArray[np.bool_], scores: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """False and true positive rates at each distinct score, to a 500th of the axis."""
    _, levels = np.unique(-scores, return_inverse=True)
    rates = [
        np.append(0, np.bincount(levels, group).cumsum()) / max(group.sum(), 1)
        for group in (~is_case, is_case)
    ]
    false, true = np.unique(np.rint(np.array(rates) * 500), axis=1) / 500
    return false, true


@styled()
def auc_differences(result: Found, cohort: str | None = None, *, ax: Axes | None = None) -> Drawn:
    """The markers' AUC minus each baseline's, in each test cohort or in one."""
    return _differences(result, "auc", cohort, ax)


@styled()
def concordance_differences(
    result: Found, cohort: str | None = None, *, ax: Axes | None = None
) -> Drawn:
    """As `auc_differences`, for survival or a trait."""
    return _differences(result, "concordance", cohort, ax)


def _differences(result: Found, measure: str, cohort: str | None, ax: Axes | None) -> Drawn:
    found, heading = opened(result, "Markers against the baselines")
    table = found.comparisons[found.comparisons["primary"] & (measure == measure_of(found))]
    outcomes = {"better": colours.UP, "worse": colours.DOWN}
    groups = [
        (
            name,
            [
                Estimate(
                    f"against {METHOD_NAMES[row.baseline]}",
                    row.difference,
                    row.low,
                    row.high,
                    [row.outcome, format_p(row.p)],
                    outcomes.get(row.outcome, colours.MUTED),
                )
                for row in table[table["cohort"] == name].itertuples()
            ],
        )
        for name in chosen(cohort, table["cohort"], f"test cohort with {MEASURES[measure]}")
    ]
    return forest(
        heading,
        groups,
        ax,
        measure=f"{MEASURES[measure]} of markers {MINUS} that of the baseline",
        columns=["difference (95% CI)", "outcome", "P"],
        span=[-0.02, 0.02],
    )


def measure_of(result: ClassificationResult) -> str:
    return "auc" if result.question == "groups" else "concordance"


def subject_of(result: ClassificationResult) -> str:
    if result.question == "groups":
        return f"{result.case} against {result.control}"
    return "survival" if result.question == "survival" else result.case.removeprefix("high ")


def opened(result: Found, title: str) -> tuple[ClassificationResult, Heading]:
    run = run_of(result)
    found = present(run.classification, "classification")
    scope = f"{subject_of(found)}, trained on {found.training}"
    return found, Heading(title, scope, run.simulated)


def _across(tests: list[str]) -> int:
    return 2 if len(tests) in (1, 2, 4) else 3


def _key(methods: Iterable[str]) -> Key:
    drawn = set(methods)
    return [(METHOD_NAMES[method], line) for method, line in LINES.items() if method in drawn]
