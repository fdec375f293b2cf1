"""Where things go. Labels are measured beforehand, so a figure is laid out once, in points."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Transform, offset_copy

from markergraph.model.errors import InputError, listed, suggestion
from markergraph.report.colours import INK, MUTED
from markergraph.report.figures.style import (
    FONT,
    LINE,
    SIZE,
    TEXT,
    WIDTH,
    StyledFigure,
    line_count,
    text_width,
    wrapped,
)

R = TypeVar("R")
Drawn = Figure | Axes
Key = Sequence[tuple[str, dict[str, Any]]]
"""Each entry's label, and the style of its line or point."""

MARGIN = 3
TITLE_SIZE = 9
LONE_WIDTH = 320
# What matplotlib leaves beside the axes of a new figure.
USUAL_MARGIN = 44


class NothingToDraw(InputError):
    """The result lacks what a figure shows. A report then goes without it."""


@dataclass(frozen=True)
class Heading:
    title: str
    cohort: str
    """Whose samples these are."""
    simulated: bool

    @property
    def source(self) -> str:
        return " · ".join(filter(None, [self.cohort, "Simulated data" * self.simulated]))


class Sheet:
    """A new figure. Places count from its left edge, and down from beneath its heading."""

    def __init__(self, heading: Heading, height: float, width: float = WIDTH) -> None:
        title = wrapped(heading.title, width - 2 * MARGIN, TITLE_SIZE, "bold")
        source = wrapped(heading.source, width - 2 * MARGIN)
        above = 11.5 * line_count(title) + LINE * line_count(source) + 7
        self.width, self.height = width, MARGIN + above + height + MARGIN
        self.top = height + MARGIN
        self.figure = StyledFigure(figsize=(width / 72, self.height / 72))
        self.places: Transform = (
            Affine2D().translate(0, -self.top).scale(1 / width, -1 / self.height)
            + self.figure.transFigure
        )
        corner = {"x": MARGIN / width, "y": 1 - MARGIN / self.height, "ha": "left", "va": "top"}
        self.figure.suptitle(title, size=TITLE_SIZE, weight="bold", **corner)
        self.text(MARGIN, -7, source, va="bottom", color=MUTED)

    def axes(
        self, left: float, top: float, width: float, height: float, *, bare: bool = False
    ) -> Axes:
        bottom = self.top - top - height
        box = left / self.width, bottom / self.height, width / self.width, height / self.height
        ax = self.figure.add_axes(box)
        if bare:
            ax.set_axis_off()
        return ax

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(x, y, text, transform=self.places, **{"va": "center_baseline", **style})

    def key(self, rows: Sequence[Key], left: float, top: float) -> None:
        """Draw what `key_rows` has broken into rows."""
        for row, entries in enumerate(rows):
            x, y = left, top + (row + 0.5) * (LINE + 2)
            for label, style in entries:
                length = _sample_length(style)
                if style:
                    xs = [x + length / 2] if "marker" in style else [x, x + length - 3]
                    sample = Line2D(xs, [y] * len(xs), transform=self.places, **style)
                    self.figure.add_artist(sample)
                self.text(x + length, y, label, color=INK if style else MUTED)
                x += _entry_width(label, style)


def key_rows(key: Key, room: float) -> list[Key]:
    """A key in as many rows as it needs. An entry without a style is a title."""
    rows: list[list[tuple[str, dict[str, Any]]]] = []
    used = room
    for label, style in key:
        label = wrapped(label, room - 30, lines=1)
        if used + _entry_width(label, style) > room:
            rows.append([])
            used = 0
        rows[-1].append((label, style))
        used += _entry_width(label, style)
    return list(rows)


def key_height(rows: Sequence[Key]) -> float:
    return len(rows) * (LINE + 2)


def _sample_length(style: dict[str, Any]) -> float:
    return 12 if "marker" in style else 21 if style else 0


def _entry_width(label: str, style: dict[str, Any]) -> float:
    return _sample_length(style) + text_width(label) + 8


@dataclass(frozen=True)
class Panel:
    name: str
    """What a user asks for to get this panel alone."""
    draw: Callable[[Axes], None]
    title: str = ""
    remarks: Sequence[str] = ()
    below: float = 26
    """The room that its labels need."""
    headed: bool = False
    """Whether it has a line of text of its own above its axes."""


def in_panels(
    heading: Heading,
    panels: Sequence[Panel],
    ax: Axes | None,
    *,
    height: float,
    across: int = 2,
    left: float = 34,
    right: float = 12,
    key: Key = (),
) -> Drawn:
    """Draw the panels in a new figure, or the only one on the user's axes."""
    if ax is not None:
        return _on_axes(heading, panels, ax, key, left, right)
    width = LONE_WIDTH if len(panels) == 1 < across else WIDTH
    across = min(across, len(panels))
    cell = width / across
    room = cell - left - MARGIN
    legend = key_rows(key, width - left)
    y, placed = key_height(legend) + 4 * bool(key), []
    for first in range(0, len(panels), across):
        row = panels[first : first + across]
        texts = [_texts(panel.title, panel.remarks, room) for panel in row]
        y += max(LINE * sum(map(line_count, both)) for both in texts) + 8
        placed += [(cell * n + left, y, panel, texts[n]) for n, panel in enumerate(row)]
        y += height + max(panel.below for panel in row) + 6
    sheet = Sheet(heading, y - 6, width)
    sheet.key(legend, left, 0)
    for x, y, panel, (title, remark) in placed:
        ax = sheet.axes(x, y, cell - left - right, height)
        # Left to itself, matplotlib measures every tick again to place these.
        ax.xaxis.set_label_coords(0.5, -15 / height)
        ax.yaxis.set_label_coords(-23 / (cell - left - right), 0.5)
        _fill(ax, panel, title, remark)
    return sheet.figure


def _on_axes(
    heading: Heading, panels: Sequence[Panel], ax: Axes, key: Key, left: float, right: float
) -> Axes:
    if len(panels) > 1:
        names = listed(dict.fromkeys(panel.name for panel in panels), 20)
        raise InputError(f"`ax` takes one panel, and this figure has several. Name one: {names}.")
    (panel,) = panels
    _give_way(ax, left=left - USUAL_MARGIN, right=right - USUAL_MARGIN / 2)
    title = panel.title or heading.title
    source = [heading.source] if heading.source != title else []
    texts = _texts(title, [*source, *panel.remarks], max(size_of(ax)[0], 120))
    columns = max(int(size_of(ax)[0] // 130), 1)
    _give_way(
        ax,
        top=LINE * (sum(map(line_count, texts)) + panel.headed) - USUAL_MARGIN / 2,
        bottom=panel.below + (LINE + 2) * math.ceil(len(key) / columns) - USUAL_MARGIN / 2,
    )
    _fill(ax, panel, *texts)
    if key:
        handles = [Line2D([], [], **(style or {"linestyle": ""})) for _, style in key]
        beneath = shifted(ax, ax.transAxes, 0, -panel.below - 2)
        labels = [label for label, _ in key]
        ax.legend(
            handles, labels, loc="upper left", ncols=columns, bbox_to_anchor=(0, 0),
            bbox_transform=beneath,
        )  # fmt: skip
    return ax


def _give_way(
    ax: Axes, left: float = 0, right: float = 0, top: float = 0, bottom: float = 0
) -> None:
    """Shrink a user's axes for our labels, unless a layout engine is there to do that."""
    figure = ax.get_figure(root=True)
    if figure is None or figure.get_layout_engine():
        return
    shares = np.clip([[left, right], [bottom, top]], 0, None) / np.array(size_of(ax))[:, None]
    shares /= np.maximum(shares.sum(axis=1, keepdims=True) / 0.8, 1)
    box = ax.get_position()
    corner, size = box.p0 + box.size * shares[:, 0], box.size * (1 - shares.sum(axis=1))
    ax.set_position((corner[0], corner[1], size[0], size[1]))
    ax.set_in_layout(True)


def _texts(title: str, remarks: Iterable[str], room: float) -> tuple[str, str]:
    lines = [wrapped(remark, room) for remark in remarks if remark]
    return wrapped(title, room, weight="bold"), "\n".join(lines)


def _fill(ax: Axes, panel: Panel, title: str, remark: str) -> None:
    ax.tick_params(
        length=2.5, width=0.6, pad=2, color=MUTED, labelcolor=INK, labelsize=SIZE,
        labelfontfamily=FONT,
    )  # fmt: skip
    ax.locator_params(nbins=5)
    gap = 4 + LINE * panel.headed
    if title:
        pad = gap + LINE * line_count(remark) + 3
        ax.set_title(title, loc="left", pad=pad, weight="bold", **TEXT)
    if remark:
        ax.text(0, 1, remark, transform=shifted(ax, ax.transAxes, 0, gap), va="bottom", color=MUTED)
    panel.draw(ax)


def label_axes(ax: Axes, x: str, y: str = "") -> None:
    ax.set_xlabel(x, **TEXT)
    ax.set_ylabel(y, **TEXT)


def size_of(ax: Axes) -> tuple[float, float]:
    """In points."""
    return float(ax.bbox.width * 72 / ax.figure.dpi), float(ax.bbox.height * 72 / ax.figure.dpi)


def shifted(ax: Axes, places: Transform, right: float, up: float) -> Transform:
    """The same places, moved by so many points at any size of the axes."""
    return offset_copy(places, ax.get_figure(root=True), right, up, units="points")


def chosen(name: str | None, offered: Iterable[str], what: str) -> list[str]:
    """The one that was named, or all."""
    names = list(dict.fromkeys(offered))
    if not names:
        raise NothingToDraw(f"This result has no {what} to draw.")
    if name is not None and name not in names:
        raise InputError(f"There is no {what} '{name}'. {suggestion(name, names)}")
    return names if name is None else [name]


def present(result: R | None, step: str) -> R:
    if result is None:
        raise NothingToDraw(f"This figure needs the result of the {step} step.")
    return result
