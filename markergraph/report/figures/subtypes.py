"""The choice of k, the consensus matrix, clustered heatmaps and agreement with known classes."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from markergraph.model.p_values import format_p
from markergraph.model.subtypes import NONE
from markergraph.report import colours
from markergraph.report.figures.charts import Estimate, against_null, forest
from markergraph.report.figures.heatmaps import (
    MEANS,
    NAME_ROOM,
    SHARES,
    Z_SCORES,
    name_room,
    name_rows,
)
from markergraph.report.figures.layout import (
    MARGIN,
    Drawn,
    Heading,
    Key,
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
)
from markergraph.report.figures.style import SMALL, WIDTH, styled, text_width, wrapped
from markergraph.report.partitions import MAX_CLASSES, Subtypes, renamed
from markergraph.report.runs import Found, run_of
from markergraph.report.text import decimal

ROW = 8
MAX_NAMED = 36
BEST_MODULES = 5
PROFILED = 16
NULLS = {"unrelated": "unrelated", "matched": "variance-matched", "random": "random"}


def _opened(result: Found) -> Subtypes:
    run = run_of(result)
    return Subtypes(present(run.subtypes, "subtypes"), run.simulated)


def _heading(subtypes: Subtypes, title: str, partition: str = "") -> Heading:
    verdict = f": {subtypes.verdict(partition)}" if partition in subtypes.partitions.index else ""
    return Heading(title, subtypes.result.cohort + verdict, subtypes.simulated)


@styled()
def choice_of_k(
    result: Found,
    partition: str | None = None,
    *,
    measure: Literal["score", "separation"] | None = None,
    ax: Axes | None = None,
) -> Drawn:
    """For each k: its `score`, which is modularity, and the `separation` that grades its clusters.

    `partition` is by default the consensus.
    """
    subtypes = _opened(result)
    choice = subtypes.result.choice.melt(["partition"], ["score", "separation"]).dropna()
    choice = choice[choice["partition"].isin(subtypes.leading)]
    offered = subtypes.leading.intersection(choice["partition"].unique(), sort=False)
    name = chosen(partition, offered, "choice of k")[0]
    rows = subtypes.result.choice[subtypes.result.choice["partition"] == name]
    panels = [
        Panel(f"measure='{each}'", partial(_choice_panel, rows, each))
        for each in chosen(measure, choice.loc[choice["partition"] == name, "variable"], "measure")
    ]
    title = f"How many subtypes are there? {subtypes.titles[name]}"
    return in_panels(_heading(subtypes, title, name), panels, ax, height=76)


def _choice_panel(rows: pd.DataFrame, measure: str, ax: Axes) -> None:
    ks, used = rows["k"], rows[rows["chosen"]]
    if measure == "separation":
        ax.fill_between(ks, rows["null_low"], rows["null_high"], color=colours.GRID, linewidth=0)
        ax.plot(ks, rows["needed"], color=colours.MUTED, linewidth=0.7, dashes=(4, 3))
    ax.plot(ks, rows[measure], "o-", color=colours.INK, linewidth=1, markersize=2)
    ax.plot(used["k"], used[measure], "o", color=colours.UP, markersize=5, clip_on=False)
    ax.set_xlim(ks.min() - 0.4, ks.max() + 0.4)
    ax.locator_params("x", nbins=10, integer=True, min_n_ticks=1)
    ax.locator_params("y", nbins=4, steps=[1, 2, 5])
    label_axes(ax, "k, the number of clusters", measure.replace("score", "modularity"))


@styled()
def subtype_profiles(
    result: Found,
    partition: str | None = None,
    *,
    names: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Drawn:
    """The mean score of the modules that differ most among the subtypes, as a coloured table.

    `partition` is by default the finest consensus. `names` renames them: {"S1": "Basal"}.
    """
    subtypes = _opened(result)
    finest = sorted(subtypes.divided, key=lambda name: name != "consensus_fine")
    name = chosen(partition, finest, "partition with subtypes")[0]
    scores, classes = subtypes.result.scores, subtypes.classes(name)
    if scores.empty or classes.empty:
        raise NothingToDraw("This result has no module scores.")
    scores = scores.assign(subtype=scores["sample"].map(classes))
    means = scores.pivot_table("score", "module", "subtype")[list(colours.class_colours(classes))]
    means = means.loc[(means.max(axis=1) - means.min(axis=1)).nlargest(PROFILED).index]
    means = means.iloc[np.lexsort([-means.max(axis=1), means.to_numpy().argmax(axis=1)])]
    rows = [subtypes.titles.get(module, module) for module in means.index]
    room = max(WIDTH - 12 - 26 * means.shape[1], 200)
    left = name_room(rows, room) + MARGIN
    cell = min((WIDTH - left - MARGIN) / means.shape[1], 56)
    step = 11 if max(text_width(row, SMALL) for row in rows) <= room else 17
    labels, sizes = renamed(classes, names), classes.value_counts()
    columns = [f"{wrapped(labels[c], cell - 2, SMALL, lines=2)}\n{sizes[c]:,}" for c in means]

    def draw(ax: Axes) -> None:
        MEANS.paint(ax, means.to_numpy(), 0, len(columns), 0, len(rows))
        name_rows(ax, rows, most=room, lines=2)
        style: dict[str, Any] = {"ha": "center", "size": SMALL}
        beneath = shifted(ax, ax.get_xaxis_transform(), 0, -3)
        for place, label in enumerate(columns):
            ax.text(place + 0.5, 0, label, transform=beneath, va="top", **style)
        for (row, place), mean in np.ndenumerate(means.to_numpy()):
            if cell > 18:
                ax.text(place + 0.5, row + 0.5, decimal(mean, 1), va="center_baseline", **style)
        ax.set_axis_off()

    title = f"Mean module scores in each group. {subtypes.titles[name]}"
    right = WIDTH - left - cell * len(columns)
    return in_panels(
        _heading(subtypes, title, name),
        [Panel("", draw, below=28)],
        ax,
        height=step * len(rows),
        across=1,
        left=left,
        right=right,
    )


class _Strips:
    """Above a matrix: each sample's class in some partitions, and in the known groups."""

    def __init__(
        self,
        subtypes: Subtypes,
        partitions: Sequence[str],
        samples: Sequence[str],
        names: Mapping[str, str] | None,
    ) -> None:
        self.rows: dict[str, list[str]] = {}
        self.keys: list[Key] = []
        labels = renamed(subtypes.result.assignments["subtype"], names)
        # S1 of one partition is not S1 of another, so only the first is renamed.
        divided = [each for each in dict.fromkeys(partitions) if each in subtypes.divided]
        others = set(divided[1:]) - set(subtypes.levels)
        for partition in dict.fromkeys([*partitions, subtypes.known]):
            classes = subtypes.classes(partition)
            if 1 < len(seen := set(classes) - {NONE}) <= MAX_CLASSES:
                known = partition == subtypes.known
                palette = colours.OTHER_CLASSES if known else colours.CLASSES
                shades = colours.class_colours(seen, palette)
                title = partition.removeprefix("column:")
                self.rows[title] = [shades.get(each, "white") for each in classes.reindex(samples)]
                square = {"marker": "s", "markersize": 5, "linestyle": ""}
                entries = [
                    (name if partition in others else labels[name], {**square, "color": shade})
                    for name, shade in shades.items()
                ]
                self.keys.append([(title, {}), *entries])

    def key_rows(self, room: float) -> list[Key]:
        return [row for key in self.keys for row in key_rows(key, room)]

    @property
    def height(self) -> float:
        return ROW * len(self.rows) + 3

    def draw(self, sheet: Sheet, left: float, top: float, width: float) -> None:
        if self.rows:
            ax = sheet.axes(left, top, width, ROW * len(self.rows), bare=True)
            cells = [[to_rgb(shade) for shade in row] for row in self.rows.values()]
            ax.imshow(cells, aspect="auto", interpolation="none", extent=(0, 1, len(cells), 0))
            ax.hlines(range(1, len(cells)), 0, 1, "white", linewidth=1)
            name_rows(ax, list(self.rows))


@styled()
def consensus_matrix(result: Found, *, names: Mapping[str, str] | None = None) -> Figure:
    """How alike every two samples are. `names` renames subtypes: {"S1": "Basal"}."""
    subtypes = _opened(result)
    cells = subtypes.result.consensus
    if cells.empty:
        raise NothingToDraw("This result has no consensus matrix.")
    samples = cells.drop_duplicates("row").sort_values("row")["sample"].tolist()
    strips = _Strips(subtypes, list(subtypes.leading), samples, names)
    named = samples if len(samples) <= MAX_NAMED else []
    left, side = name_room([*strips.rows, *named]) + MARGIN, max(230, ROW * len(named))
    width = max(left + side + 12, 320)
    key = strips.key_rows(width - 2 * MARGIN)
    bottom = strips.height + side
    sheet = Sheet(
        _heading(subtypes, "Which samples are alike", "consensus"),
        bottom + 18 + key_height(key),
        width,
    )
    strips.draw(sheet, left, 0, side)
    ax = sheet.axes(left, strips.height, side, side, bare=True)
    together = cells.pivot(index="row", columns="column", values="together").to_numpy()
    SHARES.paint(ax, together, 0, 1, 0, len(samples))
    name_rows(ax, named)
    SHARES.key(sheet, bottom + 10, "similarity")
    sheet.key(key, MARGIN, bottom + 18)
    return sheet.figure


@styled()
def heatmap(
    result: Found, partition: str | None = None, *, names: Mapping[str, str] | None = None
) -> Figure:
    """The most variable genes of a module, such as "M1", or those that mark the "consensus".

    Left out, it is the first that was kept. `names` renames subtypes: {"S1": "Basal"}.
    """
    subtypes = _opened(result)
    name = chosen(partition, subtypes.with_heatmap, "heatmap")[0]
    found = subtypes.result
    cells = found.heatmaps[found.heatmaps["partition"] == name]
    samples = cells.drop_duplicates("column").sort_values("column")["sample"].tolist()
    merges = found.dendrograms[found.dendrograms["partition"] == name]
    if name == "consensus" and merges.empty and subtypes.levels:
        # Sorted by the coarser level first, each subtype lies within the one that holds it.
        levels = sorted(subtypes.levels, key=lambda level: subtypes.partitions["k"][level])
        classes = pd.concat({level: subtypes.classes(level) for level in levels}, axis=1)
        samples = list(classes.reindex(samples).sort_values(levels, kind="stable").index)
    features = cells.drop_duplicates("row").sort_values("row")["feature"].tolist()
    view = found.modules.set_index("module")["view"].get(name)
    above = [name, view if view in subtypes.leading else "consensus"]
    above += subtypes.levels if name == "consensus" else []
    strips = _Strips(subtypes, above, samples, names)
    left = name_room([*strips.rows, *features]) + MARGIN
    width = WIDTH - left - MARGIN
    tree, tall = 36 * bool(len(merges)), len(features) * min(max(160 / len(features), ROW), 12)
    named = samples if width / len(samples) >= ROW else []
    bottom = tree + strips.height + tall + name_room(named)
    key = strips.key_rows(WIDTH - 120)
    title = "The genes that mark each group" if name == "consensus" else subtypes.titles[name]
    sheet = Sheet(_heading(subtypes, title, name), bottom + max(key_height(key), 11))
    if tree:
        _dendrogram(sheet.axes(left, 0, width, tree - 2, bare=True), merges, found.linkage)
        sheet.figure.axes[-1].set_xlim(-0.5, len(samples) - 0.5)
    strips.draw(sheet, left, tree, width)
    ax = sheet.axes(left, tree + strips.height, width, tall, bare=True)
    values = cells.pivot(index="row", columns="sample", values="value")[samples].to_numpy()
    Z_SCORES.paint(ax, values, 0, len(samples), 0, len(features))
    name_rows(ax, features)
    for column, sample in enumerate(named):
        sheet.text(
            left + width * (column + 0.5) / len(named), tree + strips.height + tall + 3,
            wrapped(sample, NAME_ROOM, SMALL, lines=1), size=SMALL, ha="right", rotation=90,
            rotation_mode="anchor",
        )  # fmt: skip
    sheet.key(key, MARGIN, bottom)
    Z_SCORES.key(sheet, bottom + 5.5, "z-score")
    return sheet.figure


def _dendrogram(ax: Axes, merges: pd.DataFrame, linkage: str) -> None:
    heights = merges[["left_height", "height", "height", "right_height"]].assign(gap=np.nan)
    places = merges[["left", "left", "right", "right"]].assign(gap=np.nan)
    ys = heights.to_numpy().ravel()
    if linkage == "ward":
        ys = np.sqrt(ys.clip(0))  # Sums of squares would flatten the lower branches.
    ax.plot(places.to_numpy().ravel(), ys, color=colours.MUTED, linewidth=0.5, clip_on=False)
    ax.set_ylim(0, np.nanmax(ys, initial=1e-9))


@styled()
def agreement(result: Found, *, ax: Axes | None = None) -> Drawn:
    """The adjusted Rand index of the subtypes, and of baselines, against the known classes."""
    subtypes = _opened(result)
    table = subtypes.partitions.reset_index().dropna(subset="ari")
    if table.empty:
        raise NothingToDraw("The subtypes were not compared with known classes.")

    def estimate(row: Any, colour: str) -> Estimate:
        k = str(row.k) if row.k > 1 else "no subtypes" if row.k else ""
        title = subtypes.titles[row.partition]
        return Estimate(title, row.ari, row.ari_low, row.ari_high, [k], colour)

    kinds = table["kind"]
    modules = table[kinds == "module"]
    groups = [
        (title, [estimate(row, colour) for row in rows.itertuples()])
        for title, rows, colour in (
            ("Subtypes", table[table["partition"].isin(subtypes.leading)], colours.UP),
            ("For comparison", table[kinds.isin(["union", "baseline", "random"])], colours.DOWN),
            (
                f"The best single modules, picked from {len(modules):,} with hindsight",
                modules.nlargest(BEST_MODULES, "ari"),
                colours.MUTED,
            ),
        )
        if len(rows)
    ]
    title = f"Agreement with the known classes ({subtypes.result.known_groups})"
    return forest(
        _heading(subtypes, title),
        groups,
        ax,
        measure="adjusted Rand index",
        columns=["ARI (95% CI)", "k"],
        span=[0, 1],
    )


@styled()
def module_nulls(
    result: Found, module: str | None = None, *, null: str | None = None, ax: Axes | None = None
) -> Drawn:
    """The first three modules, or one, against random gene sets: `matched` or `unrelated`."""
    subtypes = _opened(result)
    modules = subtypes.result.modules.set_index("module").filter(subtypes.titles, axis=0)
    nulls = subtypes.result.nulls[subtypes.result.nulls["partition"].isin(modules.index)]
    shown = chosen(module, nulls["partition"], "module with random gene sets")[:3]
    span = [0, 1, nulls["ari"].min()]

    def draw(name: str, draws: pd.Series, ax: Axes) -> None:
        against_null(ax, draws, modules.loc[name, "ari"], name, span)
        label_axes(ax, "adjusted Rand index", "gene sets")

    panels = [
        Panel(
            f"module='{name}' with null='{kind}'",
            partial(draw, name, draws),
            subtypes.titles[name],
            [f"{len(draws):,} {NULLS[kind]} sets; P = {format_p(modules.loc[name, f'p_{kind}'])}"],
        )
        for kind in chosen(null, sorted(nulls.loc[nulls["partition"].isin(shown), "null"]), "null")
        for name in shown
        if len(draws := nulls.loc[(nulls["partition"] == name) & (nulls["null"] == kind), "ari"])
    ]
    heading = _heading(subtypes, "Modules against random genes")
    return in_panels(heading, panels, ax, height=56, across=max(len(shown), 2))
