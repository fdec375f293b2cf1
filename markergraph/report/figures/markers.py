"""Each marker's network beside its patients, all markers at a glance, and their nulls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.model.errors import counted, listed
from markergraph.model.markers import MarkerResult
from markergraph.model.p_values import format_p
from markergraph.report.blocks import Figure
from markergraph.report.drawing.axes import Frame, Scale, panels
from markergraph.report.drawing.canvas import WIDTH, Canvas, shortened, text_width
from markergraph.report.drawing.charts import against_null
from markergraph.report.drawing.colours import MUTED
from markergraph.report.drawing.heatmap import SHARES, Z_SCORES, Shading, Values, binned, name_rows
from markergraph.report.drawing.network import (
    Subnetwork,
    draw_key,
    draw_network,
    ring_height,
    subnetworks,
)
from markergraph.report.text import decimal

MAX_GENES = 36
MAX_COLUMNS = 160
MAX_NAMED_SAMPLES = 60
OVERVIEW_MARKERS = 15
GAP = 8
ACTIVITY = Shading(-2, 2, Z_SCORES.shades[1:-1])
NULLS = {"permutation": "shuffled groups", "rewiring": "rewired networks"}


class Columns:
    """The samples of a heatmap: cases, a gap, then controls, each in a given order."""

    def __init__(
        self, groups: Sequence[tuple[str, NDArray[np.intp]]], left: float, most: int
    ) -> None:
        self.groups = [(name, samples) for name, samples in groups if len(samples)]
        sizes = np.array([len(samples) for _, samples in self.groups])
        # A small group gets more than its share, so that it can be seen and named.
        shares = np.clip(sizes / sizes.sum(), 0.2, 0.8)
        self.widths = (WIDTH - left - GAP * (len(sizes) - 1)) * shares / shares.sum()
        self.lefts = left + np.cumsum([0, *(self.widths[:-1] + GAP)])
        self.bins = sizes if sizes.sum() <= most else np.ceil(most * shares / shares.sum())

    def name(self, canvas: Canvas, y: float) -> None:
        for (name, samples), left, width in zip(self.groups, self.lefts, self.widths, strict=True):
            count = f" ({len(samples):,})"
            canvas.text(
                left, y, shortened(name, width / 1.1 - text_width(count)) + count, bold=True
            )

    def paint(
        self,
        canvas: Canvas,
        top: float,
        step: float,
        values: Values,
        names: Sequence[str],
        shading: Shading = Z_SCORES,
    ) -> float:
        """Draw named rows, and return the height at which they end."""
        height = step * len(values)
        for place, (_, samples) in enumerate(self.groups):
            frame = Frame(canvas, self.lefts[place], top, self.widths[place], height)
            shading.paint(frame, binned(values[:, samples], int(self.bins[place])))
        name_rows(Frame(canvas, self.lefts[0], top, 0, height), names)
        return top + height


class MarkerFigures:
    def __init__(
        self,
        result: MarkerResult,
        table: pd.DataFrame,
        expression: pd.DataFrame | None,
        groups: tuple[str, str],
    ) -> None:
        """`groups` says what to call the cases and the controls."""
        self.table, self.groups = table, groups
        self.networks = subnetworks(result.members, result.edges)
        self.samples = pd.Index(result.samples["sample"])
        self.is_case = result.samples["is_case"].to_numpy(bool)
        self.support, self.subgroups = self._places(result.support), self._places(result.subgroups)
        self.genes = pd.Index(result.members["gene"].unique())
        self.values = None
        if expression is not None and not expression.empty:
            self.values = expression.reindex(self.genes, columns=self.samples).to_numpy(float)

    def each(self) -> Iterator[Figure]:
        for marker in self.table.itertuples():
            yield self._marker(marker)

    def overview(self) -> Figure | None:
        if self.values is None or self.table.empty:
            return None
        canvas, shown = Canvas(), self.table.groupby("ranking").head(OVERVIEW_MARKERS)
        room = float(np.clip(max(text_width(self._title(m)) for m in shown.itertuples()), 100, 300))
        for ranking, leading in shown.groupby("ranking", sort=False):
            activities = np.array([self._activity(name) for name in leading["name"]])
            active = [self._marks(self.subgroups, name)[0] for name in leading["name"]]
            columns = self._columns(
                np.lexsort(-np.array([activities.mean(0), *active[::-1]])), room + 30
            )
            canvas.text(0, canvas.height + 10, f"{ranking} ranking", bold=True)
            columns.name(canvas, canvas.height + 10)
            top = canvas.height + 22
            canvas.height = columns.paint(canvas, top, 15, activities, (), ACTIVITY) + 14
            for row, marker in enumerate(leading.itertuples()):
                y = top + 15 * (row + 0.5)
                canvas.text(16, y, str(marker.rank), anchor="end", fill=MUTED)
                canvas.text(24, y, self._title(marker), room=room)
        ACTIVITY.key(canvas, WIDTH, canvas.height + 2, "activity")
        canvas.height += 12
        caption = (
            "A row is a marker and a column a sample. Activity is the mean z-score of the "
            "marker's genes, each times its sign, so orange means that a sample shows the "
            "marker's pattern, whether its genes go up or down. The markers were chosen on these "
            "samples: this describes them and does not test them."
        )
        return Figure("markers-overview", "The leading markers in every sample", caption, canvas)

    def _marker(self, marker: Any) -> Figure:
        whole = self.networks[marker.name]
        network = whole.first(MAX_GENES)
        canvas = Canvas(ring_height(len(network.members)))
        if self.values is not None:
            canvas.height = max(canvas.height, self._heatmap(canvas, marker.name, network))
            Z_SCORES.key(canvas, WIDTH, canvas.height + 14, "z-score")
        draw_network(canvas, network, (180, canvas.height / 2))
        draw_key(canvas, canvas.height + 14, network)
        canvas.height += 24
        title = f"{marker.name}: {self._title(marker)}"
        lists = [
            ("Genes", " ".join(str(member) for member in whole.members if member.core)),
            ("Extended set", " ".join(str(member) for member in whole.members if member.extended)),
        ]
        lists += [
            (heading, listed(self.samples[places[marker.name]], MAX_NAMED_SAMPLES))
            for heading, places in (
                ("Supporting cases", self.support),
                ("Subgroup", self.subgroups),
            )
            if marker.name in places
        ]
        caption = self._caption(marker, whole)
        return Figure(marker_figure(marker.name), title, caption, canvas, lists)

    def _title(self, marker: Any) -> str:
        core = [member for member in self.networks[marker.name].members if member.core]
        return str(marker.title or listed(core, 5))

    def _caption(self, marker: Any, network: Subnetwork) -> str:
        cases = int(self.is_case.sum())
        caption = (
            f"{counted(marker.size, 'gene')} at density {decimal(marker.density)}, with every sign "
            f"in {marker.support:,} of {counted(cases, 'case')}"
        )
        if marker.subgroup_size:
            caption += f"; active in a subgroup of {marker.subgroup_size:,}"
        caption += f"; q = {format_p(marker.q)}." if np.isfinite(marker.q) else "."
        if dropped := [member.gene for member in network.members if not member.extended]:
            caption += f" The extended set leaves out {listed(dropped)}."
        if marker.greedy:
            caption += " It was grown greedily, in a complex too large for the exact search."
        if len(network.members) > MAX_GENES:
            caption += f" The figure shows {MAX_GENES} of {len(network.members)} genes."
        return caption

    def _heatmap(self, canvas: Canvas, name: str, network: Subnetwork) -> float:
        assert self.values is not None
        members = network.members
        activity = self._activity(name)
        in_subgroup = self._marks(self.subgroups, name)
        # Large markers get fewer columns, which bounds the size of the page.
        most = min(MAX_COLUMNS, 2400 // len(members))
        columns = self._columns(np.lexsort([-activity, -in_subgroup[0]]), 456, most)
        columns.name(canvas, 10)
        y = columns.paint(canvas, 22, 13, self._marks(self.support, name), ["support"], SHARES)
        if in_subgroup.any():
            y = columns.paint(canvas, y + 2, 13, in_subgroup, ["subgroup"], SHARES)
        step = float(np.clip((ring_height(len(members)) - y - 14) // len(members), 12, 26))
        for core in (True, False):
            if shown := [member for member in members if member.core == core]:
                values = self.values[self.genes.get_indexer([member.gene for member in shown])]
                y = columns.paint(canvas, y + 6, step, values, [str(member) for member in shown])
        return y

    def _activity(self, name: str) -> Values:
        assert self.values is not None
        core = [member for member in self.networks[name].members if member.core]
        values = np.nan_to_num(self.values[self.genes.get_indexer([m.gene for m in core])])
        activity: Values = (values * [[member.sign] for member in core]).mean(axis=0)
        return activity

    def _columns(self, order: NDArray[np.intp], left: float, most: int = MAX_COLUMNS) -> Columns:
        groups = order[self.is_case[order]], order[~self.is_case[order]]
        return Columns(list(zip(self.groups, groups, strict=True)), left, most)

    def _places(self, cases: pd.DataFrame) -> dict[Any, NDArray[np.intp]]:
        places = self.samples.get_indexer(cases["sample"])
        return {name: places[rows] for name, rows in cases.groupby("marker").indices.items()}

    def _marks(self, places: dict[Any, NDArray[np.intp]], name: str) -> Values:
        marks = np.zeros((1, len(self.samples)))
        marks[0, places.get(name, [])] = 1
        return marks


def marker_figure(name: str) -> str:
    return f"marker-{name}"


def nulls_figure(result: MarkerResult) -> Figure | None:
    found = result.rankings[result.rankings["markers"] > 0].set_index("ranking")
    nulls = result.nulls[result.nulls["ranking"].isin(found.index)]
    if nulls.empty:
        return None
    canvas, groups = Canvas(), nulls.groupby(["ranking", "null"], sort=False)
    frames = panels(canvas, len(groups), 130, across=2)
    for frame, ((ranking, null), draws) in zip(frames, groups, strict=True):
        real = found.loc[ranking]
        remark = f"{real['significant']} of {real['markers']} markers reach q \u2264 0.05"
        if null == "rewiring":
            remark = f"P = {format_p(real['p_network'])}"
        if empty := int(draws["top"].isna().sum()):
            remark += f"; {empty} found none"
        frame.heading(f"{ranking} ranking, against {len(draws):,} {NULLS[null]}", remark)
        x = Scale.covering(f"{real['statistic']}, ten best", [real["top"], *draws["top"]])
        against_null(frame, x, draws["top"], "searches", real["top"], "observed")
        if draws["top"].isna().all():
            middle = frame.left + frame.width / 4, frame.top + frame.height / 2
            canvas.text(*middle, "no marker was found", anchor="middle", fill=MUTED)
    caption = (
        "The whole search was repeated with the groups shuffled, and on networks in which genes "
        "had been rewired at random. Grey bars count the repeats by the mean statistic of their "
        "ten best markers, and the line is the search itself. A line to the right of the shuffles "
        "means that the markers are not chance; to the right of the rewirings, that the real "
        "interactions matter."
    )
    return Figure("markers-nulls", "The markers against chance", caption, canvas)
