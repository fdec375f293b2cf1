"""Charts that several analyses need: estimates with intervals, and a value against its null."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from markergraph.report.colours import FAINT, GRID, INK, MUTED, UP
from markergraph.report.figures.layout import (
    MARGIN,
    Drawn,
    Heading,
    Panel,
    in_panels,
    label_axes,
    shifted,
)
from markergraph.report.figures.style import LINE, WIDTH, line_count, text_width, wrapped
from markergraph.report.text import estimate

MIN_PLOT = 120
INDENT = 6


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float
    low: float
    high: float
    remarks: Sequence[str] = ()
    colour: str = INK


def forest(
    heading: Heading,
    groups: Sequence[tuple[str, Sequence[Estimate]]],
    ax: Axes | None,
    *,
    measure: str,
    columns: Sequence[str],
    span: Sequence[float] = (),
    ratios: bool = False,
) -> Drawn:
    """A row for each estimate, under its group's title.

    `columns` stand over the numbers and over each remark. The axis covers at least `span`.
    """
    rows = [row for _, own in groups for row in own]
    cells = [[estimate(row.value, row.low, row.high), *row.remarks] for row in rows]
    cells = [[wrapped(cell, 110, lines=1) for cell in line] for line in cells]
    widths = [
        max(map(text_width, [name, *column])) + 9
        for name, *column in zip(columns, *cells, strict=True)
    ]
    room = WIDTH - sum(widths) - MIN_PLOT - 30
    labels = [wrapped(row.label, room, lines=3) for row in rows]
    left = max(text_width(line) for label in labels for line in label.split("\n")) + INDENT + 10
    y, ys, titles = 0.0, list[float](), []
    for title, own in groups:
        if title := wrapped(title, WIDTH - 2 * MARGIN, weight="bold"):
            y += LINE * line_count(title) + 5
            titles.append((y - 1, title))
        for label in labels[len(ys) : len(ys) + len(own)]:
            step = LINE * line_count(label) + 3
            ys.append(y + step / 2)
            y += step
    height = y + 2

    def draw(ax: Axes) -> None:
        def write(edge: int, offset: float, y: float, text: str, **style: Any) -> None:
            places = shifted(ax, ax.get_yaxis_transform(), offset, 0)
            ax.text(edge, y, text, transform=places, va=style.pop("va", "center"), **style)

        _estimates(ax, rows, ys, span, ratios)
        ax.set(ylim=(height, 0), yticks=[])
        ax.spines["left"].set_visible(False)
        label_axes(ax, measure)
        for y, title in titles:
            write(0, MARGIN - left, y, title, weight="bold", va="bottom")
        for y, label in zip(ys, labels, strict=True):
            write(0, MARGIN + INDENT * bool(titles) - left, y, label)
        for place, name in enumerate(columns):
            offset = 9 + sum(widths[:place])
            write(1, offset, 0, name, color=MUTED, va="bottom")
            for y, line in zip(ys, cells, strict=True):
                write(1, offset, y, line[place])

    panel = Panel("", draw, headed=True)
    right = sum(widths) + MARGIN
    return in_panels(heading, [panel], ax, height=height, across=1, left=left, right=right)


def _estimates(
    ax: Axes, rows: Sequence[Estimate], ys: Sequence[float], span: Sequence[float], ratios: bool
) -> None:
    numbers = np.array([(row.value, row.low, row.high) for row in rows], float)
    colours, neutral = [row.colour for row in rows], float(ratios)
    if ratios:
        numbers = numbers.clip(2**-7, 2**7)
        ax.set_xscale("log", base=2)
    ends = np.array([neutral, *span, *numbers[np.isfinite(numbers)]])
    low, high = (np.log2(ends).min(), np.log2(ends).max()) if ratios else (ends.min(), ends.max())
    limits = np.array([low, high]) + np.array([-0.06, 0.06]) * (high - low or 1)
    if ratios:
        powers = MaxNLocator(4, integer=True).tick_values(min(low, -1), max(high, 1))
        ax.set_xticks(np.exp2(powers), [f"{2.0**power:.3g}" for power in powers])
        ax.minorticks_off()
        limits = 2.0 ** np.array([min(limits[0], -1.1), max(limits[1], 1.1)])
    else:
        ax.locator_params("x", nbins=4)
    ax.hlines(ys, limits[0], limits[1], GRID, linewidth=0.5)
    ax.vlines(np.full(len(ys), neutral), np.add(ys, -6), np.add(ys, 6), MUTED, linewidth=0.6)
    ax.hlines(ys, numbers[:, 1], numbers[:, 2], colours, linewidth=1.2)
    ax.scatter(numbers[:, 0], ys, 14, colours, linewidths=0, zorder=3)
    ax.set_xlim(*limits)


def against_null(
    ax: Axes, null: ArrayLike, observed: ArrayLike, name: str, span: Sequence[float] = ()
) -> None:
    """A histogram of the null with a line at each observed value. The highest gets the name."""
    draws, real = (values[np.isfinite(values)] for values in map(np.atleast_1d, (null, observed)))
    everything = np.concatenate([draws, real, span])
    low, high = (everything.min(), everything.max()) if len(everything) else (0, 1)
    margin = 0.06 * (high - low or 1)
    counts, edges = np.histogram(draws, 36, (low - margin, high + margin))
    top = max(counts.max(), 1) * 1.25
    ax.stairs(counts, edges, fill=True, color=FAINT)
    if len(real):
        best = real.max()
        ax.vlines(real, 0, np.where(real == best, top, top / 8), UP, linewidth=1.2)
        side = -1 if best > (low + high) / 2 else 1
        places = shifted(ax, ax.get_xaxis_transform(), 3 * side, 0)
        align = "left" if side > 0 else "right"
        ax.text(best, 1, name, transform=places, ha=align, va="top", color=UP)
    ax.set(xlim=(edges[0], edges[-1]), ylim=(0, top))
    ax.locator_params("x", nbins=4)
    ax.locator_params("y", nbins=3, integer=True)
