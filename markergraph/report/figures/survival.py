"""Kaplan-Meier curves, modules among random signatures, and Cox models."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from markergraph.model.p_values import format_p
from markergraph.model.subtypes import SurvivalResult
from markergraph.report import colours
from markergraph.report.figures.charts import Estimate, against_null, forest
from markergraph.report.figures.classification import describe_test, opened
from markergraph.report.figures.heatmaps import name_room
from markergraph.report.figures.layout import (
    Drawn,
    Heading,
    NothingToDraw,
    Panel,
    chosen,
    in_panels,
    label_axes,
    present,
    shifted,
)
from markergraph.report.figures.style import LINE, SMALL, styled, wrapped
from markergraph.report.markers import HAZARDS
from markergraph.report.partitions import Subtypes, partition_titles, renamed, without_echo
from markergraph.report.runs import Found, run_of
from markergraph.report.text import decimal, estimate

MAX_PANELS = 4
MAX_CURVES = 12
MAX_BANDS = 3
NAME_ROOM = 100


def leading_curves(result: SurvivalResult) -> pd.DataFrame:
    """The tests of the partitions that the findings name, then of the other leading ones."""
    tests = _with_curves(result)
    tests = tests[tests["groups"] <= MAX_CURVES]
    first = without_echo(tests[tests["cohort"] == result.cohort], "chi_square")
    leading = first[~first["kind"].isin(["module", "union", "baseline"])]
    best = first[first["kind"] == "module"].nsmallest(1, "p")
    # A module that divides the patients just as its view does would only repeat the view's panel.
    best = best[~best["chi_square"].isin(leading["chi_square"])]
    wanted = dict.fromkeys([*result.named, *leading["partition"], *best["partition"]])
    shown = [name for name in wanted if (tests["partition"] == name).any()][:MAX_PANELS]
    return tests.set_index("partition").loc[shown].reset_index()


def _with_curves(result: SurvivalResult) -> pd.DataFrame:
    tests = result.tests.merge(result.curves[["cohort", "partition"]].drop_duplicates())
    return tests[tests["groups"] >= 2]


@styled()
def kaplan_meier(
    result: Found,
    partition: str | None = None,
    *,
    cohort: str | None = None,
    names: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Drawn:
    """Survival curves with hazard ratios and numbers at risk.

    `partition` draws one alone, such as "consensus" or "column:group". `cohort` is by default the
    one that the subtypes were found in. `names` renames groups: {"S1": "Basal"}.
    """
    run = run_of(result)
    found = present(run.survival, "survival")
    tests = _with_curves(found) if partition else leading_curves(found)
    cohort = chosen(cohort, filter(None, [found.cohort, found.second_cohort]), "cohort")[0]
    tests = tests[tests["cohort"] == cohort]
    tests = tests[tests["partition"].isin(chosen(partition, tests["partition"], "partition"))]
    groups = found.curves.loc[found.curves["partition"].isin(tests["partition"]), "subtype"]
    labels = renamed(groups.unique(), names)
    titles = partition_titles(tests)
    if run.subtypes:
        subtypes = Subtypes(run.subtypes, run.simulated)
        for name in titles.keys() & subtypes.divided:
            titles[name] += f" ({subtypes.verdict(name)})"
    panels = [
        Panel(
            test.partition,
            partial(_curves, found, test, labels),
            titles[test.partition],
            _verdicts(found, test, labels),
            below=40 + LINE * _rows_of(found.curves, test)["subtype"].nunique(),
        )
        for test in tests.itertuples()
    ]
    left = max(name_room(labels.values(), NAME_ROOM) + 26, 44)
    heading = Heading("Kaplan-Meier curves", cohort, run.simulated)
    return in_panels(heading, panels, ax, height=150 if len(panels) == 1 else 110, left=left)


def _rows_of(table: pd.DataFrame, test: Any) -> pd.DataFrame:
    return table[(table["cohort"] == test.cohort) & (table["partition"] == test.partition)]


def _verdicts(result: SurvivalResult, test: Any, labels: Mapping[str, str]) -> list[str]:
    verdict = f"log-rank P = {format_p(test.p)}"
    if np.isfinite(test.p_corrected) and not test.planned:
        verdict += f"; corrected P = {format_p(test.p_corrected)}"
    groups = _rows_of(result.groups, test).set_index("subtype")
    ratios = groups[groups.index != groups["reference"]].dropna(subset="hazard_ratio")
    lines = [
        f"{labels.get(name, name)}: {estimate(*ratios.loc[name, HAZARDS])}"
        for name in colours.class_colours(ratios.index)
    ]
    if lines:
        reference = ratios["reference"].iloc[0]
        lines.insert(0, f"Hazard ratio (95% CI) against {labels.get(reference, reference)}")
    return [verdict if np.isfinite(test.p) else test.remark, *lines]


def _curves(result: SurvivalResult, test: Any, labels: Mapping[str, str], ax: Axes) -> None:
    # A subtype keeps its colour in a second cohort that lacks one of the others.
    subtypes = result.curves.loc[result.curves["partition"] == test.partition, "subtype"]
    curves, at_risk = _rows_of(result.curves, test), _rows_of(result.at_risk, test)
    shades = colours.class_colours(curves["subtype"] if test.kind == "column" else subtypes)
    shades = {name: shades[name] for name in shades if (curves["subtype"] == name).any()}
    _draw_curves(curves, at_risk, shades, labels, ax)


@styled()
def risk_curves(result: Found, cohort: str | None = None, *, ax: Axes | None = None) -> Drawn:
    """Survival of the patients whom the markers call high and low risk, in each test or in one."""
    found, heading = opened(result, "Survival by the markers' risk score")
    shades = {found.case: colours.UP, found.control: colours.DOWN}
    panels = []
    for name in chosen(cohort, found.curves["cohort"], "test cohort with follow-up"):
        curves, at_risk, hazards, tests = (
            table[table["cohort"] == name].rename(columns={"group": "subtype"})
            for table in (found.curves, found.at_risk, found.hazards, found.performance)
        )
        lines = [describe_test(tests)] if len(tests) else []
        lines += [
            f"{'adjusted ' * row.adjusted}hazard ratio "
            f"{estimate(row.hazard_ratio, row.low, row.high)}, P = {format_p(row.p)}"
            for row in hazards.dropna(subset="hazard_ratio").itertuples()
            if "against" in row.term
        ]
        draw = partial(_draw_curves, curves, at_risk, shades, {group: group for group in shades})
        panels.append(Panel(name, draw, name, lines, below=40 + 2 * LINE))
    left = name_room(shades, NAME_ROOM) + 26
    return in_panels(heading, panels, ax, height=150 if len(panels) == 1 else 110, left=left)


def _draw_curves(
    curves: pd.DataFrame,
    at_risk: pd.DataFrame,
    shades: Mapping[str, str],
    labels: Mapping[str, str],
    ax: Axes,
) -> None:
    ticks = sorted(set(at_risk["time"])) or [0]
    beside: dict[str, Any] = {"ha": "right", "va": "center_baseline", "size": SMALL}
    under: dict[str, Any] = {**beside, "ha": "center"}
    ax.text(0, 0, "at risk", transform=shifted(ax, ax.transAxes, -12, -33), weight="bold", **beside)
    for place, (subtype, colour) in enumerate(shades.items()):
        steps = curves[curves["subtype"] == subtype]
        if len(shades) <= MAX_BANDS:
            band = steps["time"], steps["low"], steps["high"]
            ax.fill_between(*band, step="post", color=colour, alpha=0.13, linewidth=0)
        line: dict[str, Any] = {"color": colour, "clip_on": False}
        label = labels[subtype]
        ax.step(steps["time"], steps["survival"], where="post", linewidth=1.2, label=label, **line)
        censored = steps[steps["censored"] > 0]
        ax.plot(censored["time"], censored["survival"], "|", markersize=3.5, mew=0.6, **line)
        y = -42 - LINE * place
        ax.plot(0, 0, "s", markersize=4, transform=shifted(ax, ax.transAxes, -15, y), **line)
        name = wrapped(label, NAME_ROOM, SMALL, lines=1)
        ax.text(0, 0, name, transform=shifted(ax, ax.transAxes, -21, y), **beside)
        beneath = shifted(ax, ax.get_xaxis_transform(), 0, y)
        for row in at_risk[at_risk["subtype"] == subtype].itertuples():
            ax.text(row.time, 0, str(row.at_risk), transform=beneath, **under)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set(xlim=(0, max(curves["time"].max(), *ticks) or 1), ylim=(0, 1), yticks=[0, 0.5, 1])
    label_axes(ax, "years", "survival")


@styled()
def random_signatures(result: Found, *, ax: Axes | None = None) -> Drawn:
    """The modules' log-rank statistics among those of random gene sets."""
    run = run_of(result)
    found = present(run.survival, "survival")
    table = found.signatures.dropna(subset="chi_square")
    random, modules = table[table["random"]], table[~table["random"]]
    if random.empty or modules.empty:
        raise NothingToDraw("No module was compared with random gene sets.")

    def draw(ax: Axes) -> None:
        best = modules.loc[modules["chi_square"].idxmax(), "partition"]
        against_null(ax, random["chi_square"], modules["chi_square"], best)
        label_axes(ax, "log-rank \N{GREEK SMALL LETTER CHI}\N{SUPERSCRIPT TWO}", "gene sets")

    title = f"{len(modules):,} modules among {len(random):,} random gene sets"
    heading = Heading(title, found.cohort, run.simulated)
    return in_panels(heading, [Panel("", draw)], ax, height=70)


@styled()
def cox(result: Found, model: str | None = None, *, ax: Axes | None = None) -> Drawn:
    """The hazard ratios of the stepwise Cox models, or of one, such as "M1"."""
    run = run_of(result)
    found = present(run.survival, "survival")
    terms = found.cox.dropna(subset="hazard_ratio").merge(found.models, on="model")
    groups = []
    for each in chosen(model, terms["model"], "Cox model"):
        rows = terms[terms["model"] == each]
        name, concordance = rows[["name", "concordance_cv"]].iloc[0]
        title = "Markers" if each == "markers" else f"{each}: {name}"
        if np.isfinite(concordance):
            title += f" (cross-validated concordance {decimal(concordance)})"
        groups.append((title, [_term(row) for row in rows.itertuples()]))
    heading = Heading("Cox models", found.cohort, run.simulated)
    columns = ["hazard ratio (95% CI)", "P"]
    return forest(heading, groups, ax, measure="hazard ratio", columns=columns, ratios=True)


def _term(row: Any) -> Estimate:
    label = f"{row.term} (covariate)" if row.covariate else row.term
    if row.p_proportional < 0.05:
        label += " *"
    colour = colours.MUTED if row.covariate else colours.SIGNS[1 if row.hazard_ratio > 1 else -1]
    return Estimate(label, row.hazard_ratio, row.low, row.high, [format_p(row.p)], colour)
