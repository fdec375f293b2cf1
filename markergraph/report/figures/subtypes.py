"""The choice of k, the consensus matrix, clustered heatmaps and agreement with known classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from markergraph.model.errors import counted
from markergraph.model.p_values import format_p
from markergraph.model.subtypes import NONE, SubtypeResult
from markergraph.report.blocks import Figure
from markergraph.report.drawing import colours
from markergraph.report.drawing.axes import Frame, Plot, Scale, panels
from markergraph.report.drawing.canvas import WIDTH, Canvas, through
from markergraph.report.drawing.charts import Estimate, against_null, forest
from markergraph.report.drawing.heatmap import SHARES, Z_SCORES, name_columns, name_rows, strip
from markergraph.report.figures.partitions import LEADING_KINDS, partition_titles, without_echo

STRIP = 15
MAX_NAMED = 44
MAX_CLASSES = 20
BEST_MODULES = 5
NULLS = {"unrelated": "unrelated", "matched": "variance-matched", "random": "random"}


class SubtypeFigures:
    def __init__(self, result: SubtypeResult) -> None:
        self.result = result
        self.titles = partition_titles(result.partitions)
        self.partitions = without_echo(result.partitions, "features", "k").set_index("partition")
        self.leading = self.partitions.index[self.partitions["kind"].isin(LEADING_KINDS)]
        self.known = f"column:{result.known_groups}"

    def choice_of_k(self) -> Figure | None:
        choice = self.result.choice[self.result.choice["partition"].isin(self.leading)]
        if choice["separation"].isna().all():
            return None
        groups = choice.groupby("partition", sort=False)
        canvas = Canvas()
        y = Scale.covering("separation", choice[["separation", "needed", "null_low", "null_high"]])
        for frame, (name, rows) in zip(panels(canvas, len(groups), 130), groups, strict=True):
            k, p = (self.partitions.loc[name, column] for column in ("k", "p_clusters"))
            found = f"{k} subtypes" + (f"; P = {format_p(p)}" if p >= 0 else "")
            frame.heading(self.titles[name], found if k > 1 else "no subtypes")
            ks = rows["k"].tolist()
            x = Scale("k, the number of clusters", min(ks) - 0.4, max(ks) + 0.4, tuple(ks))
            plot = Plot(frame, x, y)
            plot.band(ks, rows["null_low"], rows["null_high"], colours.MUTED)
            plot.curve(ks, rows["needed"], colours.MUTED, 1, "4 3")
            plot.curve(ks, rows["separation"], colours.INK)
            for row in rows.dropna(subset="separation").itertuples():
                size, colour = (5, colours.UP) if row.chosen else (2, colours.INK)
                canvas.dot(*plot.at(row.k, row.separation), size, colour)
        caption = (
            "Separation is how far apart the two least distinct of k clusters are. The grey band "
            "holds 95% of data with the same correlations and no clusters, and subtypes must clear "
            "the dashed line. The large point is the k that was used. A k has no point if one of "
            "its clusters is too small."
        )
        return Figure("choice-of-k", "How many subtypes are there?", caption, canvas)

    def consensus(self) -> Figure | None:
        cells = self.result.consensus
        if cells.empty:
            return None
        samples = cells.drop_duplicates("row").sort_values("row")["sample"].tolist()
        canvas = Canvas()
        top, legends = self._strips(Frame(canvas, 100, 4, 440, 0), self.leading, samples)
        matrix = Frame(canvas, 100, top + 4, 440, 440)
        SHARES.paint(matrix, cells.pivot(index="row", columns="column", values="together").values)
        if len(samples) <= MAX_NAMED:
            name_rows(matrix, samples)
        y = 10.0
        for title, classes in legends:
            y = canvas.legend(566, y, title, classes) + 4
        canvas.height = max(matrix.bottom, y + 16) + 4
        SHARES.key(canvas, 860, canvas.height - 10, "share of modules that agree")
        caption = (
            f"Rows and columns are the same {self._shown(samples)}. A cell is dark when most "
            "modules put its two samples in one cluster. Clear subtypes make sharp dark squares on "
            "the diagonal; a continuum makes a smear."
        )
        if self.partitions["k"].get("consensus") == 1:
            caption += (
                " No subtypes were found here: every module was cut in two to draw this, and that "
                "alone makes some squares."
            )
        return Figure("consensus-matrix", "Consensus matrix", caption, canvas)

    def heatmap(self, name: str) -> Figure:
        views = self.result.modules.set_index("module")["view"]
        cells = self.result.heatmaps[self.result.heatmaps["partition"] == name]
        samples = cells.drop_duplicates("column").sort_values("column")["sample"].tolist()
        features = cells.drop_duplicates("row").sort_values("row")["feature"].tolist()
        canvas = Canvas()
        tree = Frame(canvas, 100, 4, WIDTH - 100, 64)
        self._dendrogram(tree, name, len(samples))
        view = views.get(name)
        strips = dict.fromkeys([name, view if view in self.leading else "consensus"])
        top, legends = self._strips(tree, list(strips), samples)
        step = min(max(300 // len(features), 12), 18)
        matrix = Frame(canvas, tree.left, top + 4, tree.width, step * len(features))
        Z_SCORES.paint(matrix, cells.pivot(index="row", columns="column", values="value").values)
        name_rows(matrix, features)
        end = name_columns(matrix, samples)
        y = end + 16
        Z_SCORES.key(canvas, WIDTH, y, "z-score")
        for title, classes in legends:
            y = canvas.legend(tree.left, y, title, classes, right=WIDTH - 200)
        canvas.height = max(y - 8, end + 26)
        total = self.partitions.loc[name, "features"]
        noun = "markers" if name == "markers" else "genes"
        rows = f"{len(features)} of the" if len(features) < total else "All"
        caption = f"{rows} {total:,} {noun}, in {self._shown(samples)}."
        return Figure(heatmap_figure(name), self.titles[name], caption, canvas)

    def agreement(self) -> Figure | None:
        table = self.partitions.reset_index().dropna(subset="ari")
        if table.empty:
            return None
        kinds = table["kind"]
        baselines = kinds.isin(["union", "baseline", "random"])
        modules = table[kinds == "module"]
        groups = [
            (title, [self._estimate(row, colour) for row in rows.itertuples()])
            for title, rows, colour in (
                ("Subtypes", table[kinds.isin(LEADING_KINDS)], colours.UP),
                ("For comparison", table[baselines], colours.DOWN),
                (
                    f"The best single modules, picked from {len(modules):,} with hindsight",
                    modules.nlargest(BEST_MODULES, "ari"),
                    colours.MUTED,
                ),
            )
            if len(rows)
        ]
        bounds = [
            0,
            1,
            *(end for _, rows in groups for row in rows for end in (row.value, row.low)),
        ]
        canvas = forest(
            groups, Scale.covering("adjusted Rand index", bounds), 0, ("ARI (95% interval)", "k")
        )
        caption = (
            "The adjusted Rand index (ARI) is 1 when the clusters are the known classes and 0 for "
            "chance. The classes played no part in the clustering. Lines are 95% intervals; for "
            "random gene sets, the range of 95% of the draws."
        )
        title = f"Agreement with the known classes ({self.result.known_groups})"
        return Figure("agreement", title, caption, canvas)

    def nulls(self) -> Figure | None:
        modules = self.result.modules.set_index("module").filter(self.titles, axis=0)
        nulls = self.result.nulls[self.result.nulls["partition"].isin(modules.index)]
        nulls = nulls[nulls["partition"].isin(nulls["partition"].unique()[:3])]
        groups = nulls.groupby(["null", "partition"], sort=False)
        if not len(groups):
            return None
        canvas, ordered = Canvas(), sorted(groups, key=lambda group: group[0][0])
        x = Scale.covering("ARI", [0, 1, *nulls["ari"], *modules["ari"]])
        across = max(nulls["partition"].nunique(), 2)
        frames = panels(canvas, len(groups), 110, across)
        for frame, ((null, name), draws) in zip(frames, ordered, strict=True):
            p = format_p(modules.loc[name, f"p_{null}"])
            frame.heading(self.titles[name], f"{len(draws):,} {NULLS[null]} sets; P = {p}")
            against_null(frame, x, draws["ari"], "gene sets", modules.loc[name, "ari"], name)
        caption = (
            "Grey bars are the ARI of random gene sets of the module's size, and the line is the "
            "module's. Sets of unrelated genes are the null of Xu et al. (2006); "
            "sets matched for variance are the fairer test."
        )
        return Figure("module-nulls", "The leading modules against random genes", caption, canvas)

    def _estimate(self, row: Any, colour: str) -> Estimate:
        k = str(row.k) if row.k > 1 else "no subtypes" if row.k else ""
        return Estimate(self.titles[row.partition], row.ari, row.ari_low, row.ari_high, k, colour)

    def _shown(self, samples: Sequence[str]) -> str:
        total = self.result.assignments["sample"].nunique()
        return (
            f"{len(samples)} of the {total:,} samples"
            if total > len(samples)
            else counted(total, "sample")
        )

    def _dendrogram(self, frame: Frame, partition: str, columns: int) -> None:
        merges = self.result.dendrograms[self.result.dendrograms["partition"] == partition]
        heights = merges[["left_height", "height", "height", "right_height"]].to_numpy()
        if self.result.linkage == "ward":
            heights = np.sqrt(heights.clip(0))  # Sums of squares would flatten the lower branches.
        ys = frame.bottom - frame.height * heights / heights.max(initial=1e-9)
        places = merges[["left", "left", "right", "right"]].to_numpy()
        xs = frame.left + frame.width * (places + 0.5) / columns
        brackets = (through(zip(x, y, strict=True)) for x, y in zip(xs, ys, strict=True))
        frame.canvas.path("".join(brackets), colours.MUTED, 0.8)

    def _strips(
        self, above: Frame, partitions: Sequence[str], samples: Sequence[str]
    ) -> tuple[float, list[tuple[str, dict[str, str]]]]:
        """Draw a strip for each partition with classes. Returns where they end, and legends."""
        y, assignments = above.bottom + 2, self.result.assignments
        legends: dict[tuple[bool, str], dict[str, str]] = {}
        for partition in [*partitions, self.known]:
            classes = assignments[assignments["partition"] == partition].set_index("sample")
            names = set(classes["subtype"]) - {NONE}
            if 1 < len(names) <= MAX_CLASSES:
                known = partition == self.known
                palette = colours.OTHER_CLASSES if known else colours.CLASSES
                shades = colours.class_colours(names, palette)
                frame = Frame(above.canvas, above.left, y, above.width, STRIP - 2)
                strip(frame, classes["subtype"].reindex(samples, fill_value="").tolist(), shades)
                name_rows(frame, [partition.removeprefix("column:")])
                title = self.result.known_groups if known else "cluster"
                legends.setdefault((known, title), {}).update(shades)
                y += STRIP
        return y, [(title, shades) for (_, title), shades in legends.items()]


def heatmap_figure(partition: str) -> str:
    return f"heatmap-{partition}"
