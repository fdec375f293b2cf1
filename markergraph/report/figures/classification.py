"""Markers against their baselines: AUC by K, ROC curves and the paired differences."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.model.classification import METHOD_NAMES, ClassificationResult
from markergraph.model.p_values import format_p
from markergraph.report.blocks import Figure
from markergraph.report.drawing import colours
from markergraph.report.drawing.axes import Plot, Scale, panels, unit_scale
from markergraph.report.drawing.canvas import Canvas, text_width
from markergraph.report.drawing.charts import Estimate, forest
from markergraph.report.text import decimal

# Colour, width and dashes: the dashes tell the methods apart in a grey print.
LINES: dict[str, tuple[str, float, str | None]] = {
    "markers": (colours.UP, 2.8, None),
    "genes": (colours.DOWN, 1.7, None),
    "probes": (colours.SKY, 1.5, "7 3"),
    "random": (colours.MUTED, 1.5, "1.5 2.5"),
    "greedy_mi": (colours.GREEN, 1.5, "4 3"),
    "netcover": (colours.PURPLE, 1.5, "8 2 2 2"),
}
SCHEMES = {
    "across": "an independent test",
    "within": "cross-validated",
    "optimistic": "overstated",
    "transfer": "another question",
}


def describe_test(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return f"{first['cases']:,} cases, {first['controls']:,} controls; {SCHEMES[first['scheme']]}"


def auc_figure(result: ClassificationResult) -> Figure | None:
    table = result.performance.dropna(subset="auc").sort_values("k", kind="stable")
    if table.empty:
        return None
    canvas, tests = _with_legend(table["method"]), table.groupby("cohort", sort=False)
    ks = table["k"].unique().tolist()
    x = Scale("K, the number of features", ks[0] / 1.15, ks[-1] * 1.15, tuple(ks), log=True)
    ours = table[table["method"] == "markers"]
    y = Scale.covering("AUC", [0.9, 1, *table["auc"], *ours["auc_low"]])
    for frame, (cohort, rows) in zip(panels(canvas, len(tests), 220), tests, strict=True):
        frame.heading(str(cohort), describe_test(rows))
        plot = Plot(frame, x, y)
        markers = rows[rows["method"] == "markers"]
        plot.band(markers["k"], markers["auc_low"], markers["auc_high"], colours.UP)
        if len(markers) == 1:
            plot.curve([*markers["k"]] * 2, markers[["auc_low", "auc_high"]].iloc[0], colours.UP, 1)
        for method, line in reversed(LINES.items()):
            points = rows[rows["method"] == method]
            plot.curve(points["k"], points["auc"], *line)
            for point in plot.points(points["k"], points["auc"]):
                canvas.dot(*point, line[1] - 0.3, line[0])
    caption = (
        "Each method's top K features were used to classify the test samples. An AUC of 0.5 is "
        "chance and 1 is perfect; note where the axis starts. The band is the 95% interval of the "
        "markers' AUC."
    )
    return Figure("auc-by-k", "AUC by the number of features", caption, canvas)


def roc_figure(result: ClassificationResult) -> Figure | None:
    scores = result.scores.dropna(subset="score")
    if scores.empty:
        return None
    canvas, tests = _with_legend(scores["method"]), scores.groupby("cohort", sort=False)
    aucs = result.performance.set_index(["cohort", "method", "k"])["auc"].to_dict()
    for frame, (cohort, rows) in zip(panels(canvas, len(tests), 244), tests, strict=True):
        k = rows["k"].iloc[0]
        frame.heading(str(cohort), f"K = {k}")
        frame = replace(frame, width=frame.height)
        plot = Plot(frame, unit_scale("1 \N{MINUS SIGN} specificity"), unit_scale("sensitivity"))
        plot.curve([0, 1], [0, 1], colours.FAINT, 1)
        y = frame.bottom - 12
        for method, line in reversed(LINES.items()):
            if len(own := rows[rows["method"] == method]):
                false, true = roc_curve(own["case"].to_numpy(bool), own["score"].to_numpy())
                plot.curve(false, true, *line)
                canvas.line([(frame.right - 88, y), (frame.right - 62, y)], *line)
                auc = aucs.get((cohort, method, k), np.nan)
                canvas.text(frame.right - 56, y, f"AUC {decimal(auc)}", size=11)
                y -= 15
    caption = (
        "The share of cases that are found, against the share of controls that are mistaken for "
        "cases, as the threshold moves. Nearer the top left corner is better, and the diagonal is "
        "chance."
    )
    return Figure("roc", "ROC curves", caption, canvas)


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


def differences_figure(result: ClassificationResult) -> Figure | None:
    table = result.comparisons[result.comparisons["primary"].astype(bool)]
    if table.empty:
        return None
    outcomes = {"better": colours.UP, "worse": colours.DOWN}
    groups = [
        (
            str(cohort),
            [
                Estimate(
                    f"against {METHOD_NAMES[row.baseline]}",
                    row.difference,
                    row.low,
                    row.high,
                    f"{row.outcome}, {format_p(row.p)}",
                    outcomes.get(row.outcome, colours.MUTED),
                )
                for row in rows.itertuples()
            ],
        )
        for cohort, rows in table.groupby("cohort", sort=False)
    ]
    bounds = [-0.02, 0.02, *table[["difference", "low", "high"]].to_numpy().ravel()]
    scale = Scale.covering("AUC of markers minus AUC of the baseline", bounds)
    caption = (
        f"The difference in mean AUC over K = {table['ks'].iloc[0]}, on the same test samples. To "
        "the right of the dashed line the markers are ahead; an interval that crosses it is a tie."
    )
    canvas = forest(groups, scale, 0, ("difference (95% interval)", "outcome, P"))
    return Figure("auc-differences", "Do the markers beat the baselines?", caption, canvas)


def _with_legend(methods: Iterable[str]) -> Canvas:
    canvas, x, present = Canvas(26), 56.0, set(methods)
    for method, line in LINES.items():
        if method in present:
            canvas.line([(x, 10), (x + 26, 10)], *line)
            canvas.text(x + 32, 10, METHOD_NAMES[method])
            x += text_width(METHOD_NAMES[method]) + 50
    return canvas
