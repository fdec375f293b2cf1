"""Kaplan-Meier curves, modules among random signatures, and Cox models."""

from typing import Any

import numpy as np
import pandas as pd

from markergraph.model.p_values import format_p
from markergraph.model.subtypes import SurvivalResult
from markergraph.report.blocks import Figure
from markergraph.report.drawing import colours
from markergraph.report.drawing.axes import Frame, Plot, Scale, panels, unit_scale
from markergraph.report.drawing.canvas import WIDTH, Canvas, through
from markergraph.report.drawing.charts import Estimate, against_null, forest
from markergraph.report.figures.partitions import partition_titles, without_echo
from markergraph.report.text import decimal

BEST_MODULES = 2
MAX_CURVES = 12
MAX_BANDS = 3
ROW = 15


def curve_figures(result: SurvivalResult) -> list[Figure]:
    """For each cohort: the leading partitions, and the modules that did best in the first."""
    tests = result.tests.merge(result.curves[["cohort", "partition"]].drop_duplicates())
    tests = without_echo(tests[tests["groups"].between(2, MAX_CURVES)], "cohort", "chi_square")
    modules = tests[(tests["kind"] == "module") & (tests["cohort"] == result.cohort)]
    leading = ~tests["kind"].isin(["module", "union", "baseline"])
    best = modules.nsmallest(BEST_MODULES, "p").drop_duplicates("chi_square")
    # A module that divides the patients just as its view does would only repeat the view's panel.
    best = best.loc[~best["chi_square"].isin(tests.loc[leading, "chi_square"]), "partition"]
    shown = tests[leading | tests["partition"].isin(best)]
    caption = (
        "The share of patients without an event over time. Ticks mark patients whose follow-up "
        "ended, bands are 95% intervals, and the numbers beneath count those still at risk. Judge "
        "by the corrected P, which allows for all the partitions that were tried."
    )
    if len(best):
        caption += f" Single modules are shown for having done best in {result.cohort}."
    return [
        Figure(
            "kaplan-meier" if cohort == result.cohort else "kaplan-meier-second",
            f"Kaplan-Meier curves in {cohort}",
            caption,
            _curves(result, rows),
        )
        for cohort, rows in shown.groupby("cohort", sort=False)
    ]


def _curves(result: SurvivalResult, tests: pd.DataFrame) -> Canvas:
    canvas, titles = Canvas(), partition_titles(tests)
    for first in range(0, len(tests), 2):
        pair = tests.iloc[first : first + 2]
        for column, test in enumerate(pair.itertuples()):
            frame = Frame(canvas, column * WIDTH / 2 + 112, canvas.height + 44, 348, 190)
            verdict = f"log-rank P = {format_p(test.p)}"
            if np.isfinite(test.p_corrected):
                verdict += f"; corrected P = {format_p(test.p_corrected)}"
            frame.heading(titles[test.partition], verdict if np.isfinite(test.p) else test.remark)
            # A subtype keeps its colour in a second cohort that lacks one of the others.
            subtypes = result.curves.loc[result.curves["partition"] == test.partition, "subtype"]
            curves, at_risk = _rows_of(result.curves, test), _rows_of(result.at_risk, test)
            _panel(frame, curves, at_risk, colours.class_colours(subtypes))
        canvas.height += 300 + ROW * pair["groups"].max()
    return canvas


def _rows_of(table: pd.DataFrame, test: Any) -> pd.DataFrame:
    return table[(table["cohort"] == test.cohort) & (table["partition"] == test.partition)]


def _panel(
    frame: Frame, curves: pd.DataFrame, at_risk: pd.DataFrame, shades: dict[str, str]
) -> None:
    canvas, ticks = frame.canvas, tuple(sorted(set(at_risk["time"])))
    end = max([curves["time"].max(), *ticks]) or 1
    plot = Plot(frame, Scale("years", 0, end, ticks or (0,)), unit_scale("survival"))
    shades = {name: shades[name] for name in shades if (curves["subtype"] == name).any()}
    canvas.text(frame.left - 18, frame.bottom + 34, "at risk", anchor="end", size=11, bold=True)
    for place, (subtype, colour) in enumerate(shades.items()):
        steps = curves[curves["subtype"] == subtype]
        times = steps["time"].to_numpy().repeat(2)[1:]
        survival, low, high = steps[["survival", "low", "high"]].to_numpy().repeat(2, axis=0)[:-1].T
        if len(shades) <= MAX_BANDS:
            plot.band(times, low, high, colour)
        dashes = "5 2" if place >= len(colours.CLASSES) else None
        plot.curve(times, survival, colour, 2, dashes)
        censored = steps[steps["censored"] > 0]
        marks = plot.points(censored["time"], censored["survival"])
        canvas.path("".join(through([(x, y - 3.5), (x, y + 3.5)]) for x, y in marks), colour)
        y = frame.bottom + 50 + ROW * place
        canvas.line([(frame.left - 32, y), (frame.left - 18, y)], colour, 3, dashes)
        canvas.text(frame.left - 36, y, subtype, anchor="end", size=11, room=76)
        for row in at_risk[at_risk["subtype"] == subtype].itertuples():
            canvas.text(plot.at(row.time, 0)[0], y, str(row.at_risk), anchor="middle", size=11)


def signatures_figure(result: SurvivalResult) -> Figure | None:
    table = result.signatures.dropna(subset="chi_square")
    random, modules = table[table["random"]], table[~table["random"]]
    if random.empty or modules.empty:
        return None
    canvas = Canvas()
    best = modules.loc[modules["chi_square"].idxmax(), "partition"]
    (frame,) = panels(canvas, 1, 130, across=1)
    frame.heading(f"{len(modules):,} modules among {len(random):,} random gene sets")
    x = Scale.covering(
        "log-rank \N{GREEK SMALL LETTER CHI}\N{SUPERSCRIPT TWO}", table["chi_square"]
    )
    against_null(frame, x, random["chi_square"], "gene sets", modules["chi_square"], best)
    caption = (
        "Random gene sets often predict survival too. Grey bars are their log-rank statistics, and "
        "each line is a module, the best drawn tall. A module says something particular only if it "
        "lies to the right of most bars."
    )
    return Figure("random-signatures", "Modules against random signatures", caption, canvas)


def cox_figure(result: SurvivalResult) -> Figure | None:
    terms = result.cox.dropna(subset="hazard_ratio").merge(result.models, on="model")
    if terms.empty:
        return None
    groups = []
    for model, rows in terms.groupby("model", sort=False):
        name, concordance = rows[["name", "concordance_cv"]].iloc[0]
        title = "Markers" if model == "markers" else f"{model}: {name}"
        if np.isfinite(concordance):
            title += f" (cross-validated concordance {decimal(concordance)})"
        groups.append((title, [_term(row) for row in rows.itertuples()]))
    scale = Scale.of_ratios("hazard ratio", terms[["hazard_ratio", "low", "high"]])
    caption = (
        "A hazard ratio above 1 means that higher expression goes with a worse outcome, for one "
        "standard deviation. The terms were selected on these patients, so intervals and P-values "
        "flatter them: judge a model by its cross-validated concordance, where 0.5 is chance."
    )
    if terms["covariate"].any():
        caption += " Covariates are in their own units."
    if (terms["p_proportional"] < 0.05).any():
        caption += " * The hazard ratio seems to change over time (P\xa0<\xa00.05)."
    canvas = forest(groups, scale, 1, ("hazard ratio (95% interval)", "P"))
    return Figure("cox", "Cox models", caption, canvas)


def _term(row: Any) -> Estimate:
    label = f"{row.term} (covariate)" if row.covariate else row.term
    if row.p_proportional < 0.05:
        label += " *"
    colour = colours.MUTED if row.covariate else colours.SIGNS[1 if row.hazard_ratio > 1 else -1]
    return Estimate(label, row.hazard_ratio, row.low, row.high, format_p(row.p), colour)
