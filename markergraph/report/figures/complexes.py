"""The leading complexes: how much each changes, and how they are linked to each other."""

import math

import pandas as pd
from matplotlib.axes import Axes

from markergraph.model.p_values import format_p
from markergraph.report.colours import EDGE, MUTED, SIGNS
from markergraph.report.figures.charts import Estimate, forest
from markergraph.report.figures.layout import (
    MARGIN,
    Drawn,
    Key,
    NothingToDraw,
    Panel,
    in_panels,
    shifted,
    size_of,
)
from markergraph.report.figures.markers import heading, markers_of
from markergraph.report.figures.networks import draw_links, node_style, ring
from markergraph.report.figures.style import styled, wrapped
from markergraph.report.markers import LEADING_COMPLEXES, Markers
from markergraph.report.runs import Found
from markergraph.report.subnetworks import ring_order
from markergraph.report.text import MISSING, percent

SIGN_OF = {"up": 1, "down": -1}
ROW = 34
MAX_NODE = 22


def _leading(markers: Markers, count: int) -> pd.DataFrame:
    table = markers.leading(count)
    if (table := table[table["ranking"] == "complex"]).empty:
        raise NothingToDraw("This result has no complex that stands out from chance.")
    return table


@styled()
def complex_effects(
    result: Found | Markers, *, count: int = LEADING_COMPLEXES, ax: Axes | None = None
) -> Drawn:
    """How far each of the first `count` complexes moves, and in what share of the cases."""
    markers = markers_of(result)
    table = _leading(markers, count)
    if table["effect"].isna().all():
        raise NothingToDraw("Without controls or fold changes, a complex has no effect size.")
    remarks = pd.DataFrame(
        {
            "": table["direction"],
            "altered": table["altered_share"].map(percent, na_action="ignore"),
            "q": table["q"].map(format_p, na_action="ignore"),
            "holds in": markers.holds[table.index] if len(markers.validation) else None,
        }
    ).dropna(axis=1, how="all")
    effects, groups = markers.effects(table), dict[str, list[Estimate]]()
    for row in table.itertuples():
        group = f"{row.case} against the rest" if markers.question == "each_group" else ""
        value, low, high = effects.loc[row.name]
        colour = SIGNS.get(SIGN_OF.get(row.direction, 0), MUTED)
        label, said = (
            f"{row.rank}. {markers.title(row.name)}",
            remarks.loc[row.name].fillna(MISSING),
        )
        groups.setdefault(group, []).append(Estimate(label, value, low, high, list(said), colour))
    name = markers.effect_name
    units = {"effect": ", in standard deviations", "hazard ratio": " for one SD"}
    return forest(
        heading(markers, "The leading complexes"),
        list(groups.items()),
        ax,
        measure=name + units.get(name, ""),
        columns=[name + " (95% CI)" * bool(effects["effect_low"].notna().any()), *remarks.columns],
        ratios=markers.question == "survival",
    )


@styled()
def complex_map(
    result: Found | Markers, *, count: int = LEADING_COMPLEXES, ax: Axes | None = None
) -> Drawn:
    """The first `count` complexes, with the interactions between them."""
    markers = markers_of(result)
    table, links = _leading(markers, count), markers.result.links
    links = links[links["marker1"].isin(table.index) & links["marker2"].isin(table.index)]
    links = links[links["interactions"] > 0]
    pairs = list(zip(links["marker1"], links["marker2"], links["interactions"], strict=True))
    places = ring(ring_order(list(table.index), pairs))
    sizes = {name: len(markers.genes(name)) for name in table.index}
    most = int(links["interactions"].max()) if pairs else 1

    def width(interactions: int) -> float:
        return round(0.1 + 6 * math.pow(interactions / max(most, 30), 0.8), 1)

    def draw(ax: Axes) -> None:
        across, _ = size_of(ax)
        room = min(max(0.31 * across, 120), 0.4 * across)
        draw_links(ax, places, [(a, b, width(n)) for a, b, n in pairs], 0.55, bend=0.22)
        for row in table.itertuples():
            x, y = places[row.name]
            size = 4 + (MAX_NODE - 4) * math.sqrt(sizes[row.name] / max(sizes.values()))
            ax.plot(x, y, **node_style(SIGN_OF.get(row.direction, 1), size * 0.85))
            side = 1 if x > 0 else -1
            name = wrapped(markers.title(row.name), room - MAX_NODE, lines=3)
            beside = shifted(ax, ax.transData, side * (MAX_NODE / 2 + 2), 0)
            label = f"{name}\n{row.name}, {sizes[row.name]} genes"
            label += f", {wrapped(row.case, 50, lines=1)}" * (markers.question == "each_group")
            ax.text(x, y, label, transform=beside, ha="left" if x > 0 else "right", va="center")
        reach = across / (across - 2 * room)
        ax.set(xlim=(-reach, reach), ylim=(-1, 1))
        ax.set_axis_off()

    key: Key = [
        *((f"{name} {markers.context()}", node_style(sign, 6)) for name, sign in SIGN_OF.items()),
        *([("interactions", {})] if pairs else []),
        *(
            (f"{n:,}", {"color": EDGE, "linewidth": width(n), "solid_capstyle": "butt"})
            for n in sorted({1, max(most // 10, 1), most} if pairs else ())
        ),
    ]
    return in_panels(
        heading(markers, "Map of the leading complexes"),
        [Panel("", draw, below=0)],
        ax,
        height=(ROW + 6) * math.ceil(len(table) / 2),
        across=1,
        left=MARGIN,
        right=MARGIN,
        key=key,
    )
