"""Each marker's network beside its patients, all markers at a glance, and their nulls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from markergraph.model.errors import InputError
from markergraph.model.p_values import format_p
from markergraph.report.figures.charts import against_null
from markergraph.report.figures.heatmaps import (
    ACTIVITY,
    SHARES,
    Z_SCORES,
    Shading,
    Values,
    binned,
    name_room,
    name_rows,
)
from markergraph.report.figures.layout import (
    LONE_WIDTH,
    MARGIN,
    Drawn,
    Heading,
    NothingToDraw,
    Panel,
    Sheet,
    chosen,
    in_panels,
    key_height,
    key_rows,
    label_axes,
    present,
    shifted,
    size_of,
)
from markergraph.report.figures.networks import MAX_RING, Network
from markergraph.report.figures.style import SIZE, SMALL, WIDTH, styled, text_width, wrapped
from markergraph.report.markers import SIGNIFICANT, Markers
from markergraph.report.runs import Found, run_of
from markergraph.report.subnetworks import Member, links_of

MAX_GENES = 200
MAX_ROWS = 50
MAX_COLUMNS = 200
OVERVIEW_MARKERS = 10
ROW = 8
GAP = 0.02
TITLE_ROOM = 280
SHUFFLED = {"survival": "shuffled outcomes", "trait": "shuffles of the trait"}


def markers_of(found: Found | Markers) -> Markers:
    """A report works out its markers once, for all its figures."""
    if isinstance(found, Markers):
        return found
    run = run_of(found)
    return Markers(present(run.markers, "markers"), run)


def heading(markers: Markers, title: str) -> Heading:
    return Heading(title, markers.scope, markers.simulated)


class Samples:
    """The columns of a heatmap, group by group. Given one of several groups, it and the rest."""

    def __init__(self, markers: Markers, expression: pd.DataFrame, group: str = "") -> None:
        self.markers, samples = markers, markers.result.samples
        self.names, is_case = pd.Index(samples["sample"]), samples["is_case"].to_numpy(bool)
        self.expression = expression
        self.groups = [(markers.case, is_case), (markers.control, ~is_case)]
        if markers.question == "each_group":
            names = [group] if group else markers.table["case"].unique()
            self.groups = [(name, (samples["group"] == name).to_numpy()) for name in names]
            self.groups.append(("the rest", ~samples["group"].isin(names).to_numpy()))
        elif markers.question != "groups":
            self.groups = [("patients" if markers.question == "survival" else "samples", is_case)]

    def answers(self) -> dict[str, Values]:
        """A strip of who had the event, or of the trait's ranks."""
        result = self.markers.result
        if result.question == "survival":
            return {"event": result.samples["event"].to_numpy(float)}
        ranks = result.samples["value"].rank(pct=True).to_numpy(float)
        return {result.trait: ranks} if result.question == "trait" else {}

    def values(self, members: Sequence[Member]) -> Values:
        genes = [member.gene for member in members]
        return np.asarray(self.expression.reindex(genes).reindex(columns=self.names), float)

    def activity(self, name: str) -> Values:
        members = self.markers.genes(name)
        signed = np.nan_to_num(self.values(members)) * [[member.sign] for member in members]
        return np.asarray(signed.mean(axis=0))

    def marks(self, cases: pd.DataFrame, name: str) -> Values:
        return np.asarray(self.names.isin(cases.loc[cases["marker"] == name, "sample"]), float)

    def paint(
        self,
        ax: Axes,
        order: NDArray[np.intp],
        blocks: Sequence[tuple[Sequence[str], Values, Shading]],
        *,
        room: float,
        lines: int = 1,
    ) -> None:
        """Blocks of named rows, one beneath the other."""
        width, _ = size_of(ax)
        groups = [(name, order[inside[order]]) for name, inside in self.groups if inside.any()]
        gap = GAP / max(len(groups) - 1, 1)
        # A small group gets more than its share, so that it can be seen and named.
        shares = np.clip(
            [len(samples) / len(order) for _, samples in groups], 0.6 / len(groups), 0.7
        )
        shares *= (1 - gap * (len(groups) - 1)) / shares.sum()
        tops = np.cumsum([0, *(len(names) + 0.4 for names, _, _ in blocks)])
        for place, ((name, samples), share) in enumerate(zip(groups, shares, strict=True)):
            left, count = shares[:place].sum() + place * gap, f" ({len(samples):,})"
            # The count gives way before the name does.
            fits = text_width(name + count) <= share * width
            label = wrapped(name + count if fits else name, share * width, lines=1)
            ax.text(left, 1, label, transform=shifted(ax, ax.transAxes, 0, 2), va="bottom")
            for top, (_, values, shading) in zip(tops, blocks, strict=False):
                cells = binned(values[:, samples], math.ceil(MAX_COLUMNS * share))
                shading.paint(ax, cells, left, left + share, top, top + len(cells))
        for top, (names, _, _) in zip(tops, blocks, strict=False):
            name_rows(ax, names, top, room, lines)
        ax.set(xlim=(0, 1), ylim=(tops[-1] - 0.4, 0))
        ax.set_axis_off()


@styled()
def marker(
    result: Found | Markers,
    name: str,
    expression: pd.DataFrame | None = None,
    *,
    panel: Literal["network", "heatmap"] | None = None,
    ax: Axes | None = None,
) -> Drawn:
    """`expression` holds z-scores, genes by samples. Without it there is only the network."""
    markers = markers_of(result)
    group = markers.row(name).case
    if markers.question == "differential":
        expression = None
    if panel == "heatmap" and expression is None:
        raise InputError("A heatmap needs the cohort in which the markers were found.")
    parts = chosen(panel, ["network", *["heatmap"] * (expression is not None)], "panel")
    members = [each for each in markers.members[name] if each.active or each.extended][:MAX_GENES]
    network = Network(members, links_of(markers.result.edges, name))
    heatmap = None
    if expression is not None and "heatmap" in parts:
        heatmap = _Heatmap.of(Samples(markers, expression, group), name, members)
    title = heading(markers, f"{name}: {markers.title(name)}")
    if ax is None:
        return _marker_sheet(title, network if "network" in parts else None, heatmap)
    draw = heatmap.draw_alone if heatmap else network.draw
    panels = [Panel(part, draw, below=0, headed=bool(heatmap)) for part in parts]
    if heatmap:
        return in_panels(title, panels, ax, height=0, left=heatmap.room)
    return in_panels(title, panels, ax, height=0, key=network.key())


@dataclass(frozen=True)
class _Heatmap:
    samples: Samples
    order: NDArray[np.intp]
    strips: dict[str, Values]
    members: Sequence[Member]

    @classmethod
    def of(cls, samples: Samples, name: str, members: Sequence[Member]) -> "_Heatmap":
        result = samples.markers.result
        subgroup = samples.marks(result.subgroups, name)
        strips = {"subgroup": subgroup} if subgroup.any() else samples.answers()
        if not (strips or result.altered.empty):
            strips = {"altered": samples.marks(result.altered, name)}
        return cls(samples, np.lexsort([-samples.activity(name), -subgroup]), strips, members)

    @property
    def rows(self) -> float:
        return len(self.members) + (len(self.strips) + 0.4) * bool(self.strips)

    @property
    def room(self) -> float:
        return name_room([*self.strips, *map(str, self.members)], 90)

    def columns(self) -> list["_Heatmap"]:
        rows = math.ceil(len(self.members) / max(math.ceil(len(self.members) / MAX_ROWS), 2))
        starts = range(0, len(self.members), rows)
        return [replace(self, members=self.members[start : start + rows]) for start in starts]

    def draw(self, ax: Axes) -> None:
        blocks = [(list(map(str, self.members)), self.samples.values(self.members), Z_SCORES)]
        if self.strips:
            blocks.insert(0, (list(self.strips), np.array(list(self.strips.values())), SHARES))
        self.samples.paint(ax, self.order, blocks, room=90)

    def draw_alone(self, ax: Axes) -> None:
        self.draw(ax)
        bar = ax.figure.colorbar(ax.images[-1], ax=ax, label="z-score", shrink=0.6)
        bar.ax.tick_params(labelsize=SIZE)


def _marker_sheet(title: Heading, network: Network | None, heatmap: _Heatmap | None) -> Figure:
    """Side by side; a large complex has its network on top, and its heatmap in columns."""
    large = max(len(part.members) for part in (network, heatmap) if part) > MAX_RING
    width = WIDTH if heatmap or large else LONE_WIDTH
    tall = network.height + 4 if network else 0
    beside = 0.0
    if network and heatmap and not large:
        beside = min(network.height + 2 * network.room + 16, 280)
    columns = [] if not heatmap else heatmap.columns() if large else [heatmap]
    top = 12 + (tall + 6) * large
    step = max(min((tall - 12) / columns[0].rows, 14), ROW) if beside else ROW
    height = max([tall, *(top + step * column.rows for column in columns)])
    key = key_rows(network.key() if network else [], width - 120 * bool(heatmap))
    sheet = Sheet(title, height + 5 + max(key_height(key), 11), width)
    if network:
        middle = (tall if large else height) / 2
        network.draw(sheet.axes(0, middle - network.height / 2, beside or width, network.height))
    for place, column in enumerate(columns):
        across = (width - beside) / len(columns)
        left = beside + place * across + column.room
        column.draw(sheet.axes(left, top, across - column.room - MARGIN, step * column.rows))
    sheet.key(key, MARGIN, height + 5)
    if heatmap:
        Z_SCORES.key(sheet, height + 10.5, "z-score")
    return sheet.figure


@styled()
def markers_overview(result: Found | Markers, expression: pd.DataFrame | None) -> Figure:
    markers = markers_of(result)
    if expression is None:
        raise NothingToDraw("The overview needs the cohort in which the markers were found.")
    shown, samples = markers.leading(OVERVIEW_MARKERS), Samples(markers, expression)
    rankings = chosen(None, shown["ranking"], "marker that stands out from chance")
    groups = shown["case"] + ", " if markers.question == "each_group" else shown["name"].str[:0]
    labels = {name: f"{markers.title(name)} ({groups[name]}{name})" for name in shown.index}
    left = name_room(labels.values(), TITLE_ROOM) + MARGIN
    step = 9 if max(text_width(label, SMALL) for label in labels.values()) <= TITLE_ROOM else 16
    title = heading(markers, "The leading markers in every sample")
    sheet, y = Sheet(title, step * len(shown) + 18 * len(rankings) + 10), 12
    for ranking in rankings:
        names = shown.index[shown["ranking"] == ranking]
        activities = np.array([samples.activity(name) for name in names])
        active = [samples.marks(markers.result.subgroups, name) for name in names]
        order = np.lexsort(-np.array([activities.mean(0), *active[::-1]]))
        block = [labels[name] for name in names], activities, ACTIVITY
        ax = sheet.axes(left, y, WIDTH - left - MARGIN, step * len(names))
        samples.paint(ax, order, [block], room=TITLE_ROOM, lines=2)
        y += step * len(names) + 18
    ACTIVITY.key(sheet, y - 7, "activity")
    return sheet.figure


@styled()
def markers_nulls(
    result: Found | Markers,
    ranking: str | None = None,
    *,
    null: Literal["permutation", "rewiring"] | None = None,
    ax: Axes | None = None,
) -> Drawn:
    """The search among its repeats on shuffled groups and on rewired networks."""
    markers = markers_of(result)
    found, nulls = markers.result.rankings.set_index("ranking"), markers.result.nulls
    offered = (markers.table if ranking else markers.told)["ranking"].unique()
    nulls = nulls[nulls["ranking"].isin(found.index.intersection(offered))]
    repeats = "ranking with repeats of its search"
    nulls = nulls[nulls["ranking"].isin(chosen(ranking, nulls["ranking"], repeats))]
    shuffled = SHUFFLED.get(markers.question, "shuffled groups")
    panels, called = [], {"permutation": shuffled, "rewiring": "rewired networks"}
    for name in found.index.intersection(nulls["ranking"], sort=False):
        real, own = found.loc[name], nulls[nulls["ranking"] == name]
        for kind in chosen(null, own["null"], "null"):
            # Each null is drawn by the statistic that its test uses.
            measure = "best" if kind == "permutation" else "top"
            draws = own.loc[own["null"] == kind, measure]
            panels.append(
                Panel(
                    f"ranking='{name}' with null='{kind}'",
                    partial(_null_panel, real, measure, draws),
                    f"{name} ranking, {len(draws):,} {called[kind]}",
                    [_null_verdict(real, kind, draws)],
                )
            )
    return in_panels(heading(markers, "The markers against chance"), panels, ax, height=66)


def _null_verdict(real: Any, kind: str, draws: pd.Series) -> str:
    """From the very numbers that the findings rest on."""
    verdict = f"{real['significant'] or 'none'} of {real['markers']} reach q ≤ {SIGNIFICANT}"
    if kind == "rewiring":
        better = "better than these" if real["p_network"] <= SIGNIFICANT else "no clear difference"
        verdict = f"{better}, P = {format_p(real['p_network'])}"
    empty = int(draws.isna().sum())
    return verdict + f"; {empty} found no marker" * bool(empty)


def _null_panel(real: Any, measure: str, draws: pd.Series, ax: Axes) -> None:
    against_null(ax, draws, real[measure], "observed")
    top = f"mean {real['top_statistic'] or real['statistic']} of the best markers"
    label_axes(
        ax, top if measure == "top" else f"{real['statistic']} of the best marker", "repeats"
    )
