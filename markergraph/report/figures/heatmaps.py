"""Matrices as coloured cells. Each is one image, however many cells it has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap
from numpy.typing import NDArray

from markergraph.report.colours import DOWN, INK, MUTED, UP
from markergraph.report.figures.layout import Sheet, shifted
from markergraph.report.figures.style import SMALL, text_width, wrapped
from markergraph.report.text import MINUS

Values = NDArray[np.float64]
NAME_ROOM = 130
BAR = 44


@dataclass(frozen=True)
class Shading:
    low: float
    high: float
    colours: Colormap

    def paint(
        self, ax: Axes, values: Values, left: float, right: float, top: float, bottom: float
    ) -> None:
        """NaN stays blank."""
        ax.imshow(
            values, self.colours, vmin=self.low, vmax=self.high, aspect="auto",
            interpolation="none", extent=(left, right, bottom, top),
        )  # fmt: skip

    def key(self, sheet: Sheet, y: float, label: str) -> None:
        """A labelled colour bar at the right edge."""
        low, high = (f"{end:g}".replace("-", MINUS) for end in (self.low, self.high))
        left = sheet.width - BAR - 12
        shades = self.colours(np.arange(self.colours.N))
        starts = np.linspace(left, left + BAR, len(shades), endpoint=False)
        # Each shade runs to the end and is covered by the next, so no seam shows between them.
        lines = [[(start, y), (left + BAR, y)] for start in starts]
        bar = LineCollection(lines, colors=shades, linewidths=6, transform=sheet.places)
        sheet.figure.add_artist(bar)
        sheet.text(left - 3, y, low, ha="right")
        sheet.text(left + BAR + 3, y, high)
        sheet.text(left - 9 - text_width(low), y, label, ha="right", color=MUTED)


def _blend(name: str, *stops: str) -> Colormap:
    return LinearSegmentedColormap.from_list(name, stops, 25)


Z_SCORES = Shading(
    -3, 3, _blend("z", "#053f66", DOWN, "#86bcdd", "#f4f4f4", "#f2ac78", UP, "#7f3000")
)
ACTIVITY = Shading(-2, 2, _blend("activity", DOWN, "#86bcdd", "#f4f4f4", "#f2ac78", UP))
MEANS = Shading(-1, 1, _blend("means", "#4a9fd1", "#86bcdd", "#f4f4f4", "#f2ac78", "#e58440"))
SHARES = Shading(0, 1, _blend("share", "#f1f3f5", "#7f93a8", INK))


def binned(values: Values, most: int) -> Values:
    """At most `most` columns, each the mean of a run of neighbours."""
    columns = values.shape[1]
    if columns <= most:
        return values
    edges = np.arange(most + 1) * columns // most
    means: Values = np.add.reduceat(values, edges[:-1], axis=1) / np.diff(edges)
    return means


def name_room(names: Iterable[str], most: float = NAME_ROOM) -> float:
    """The room that `name_rows` needs."""
    return min(max((text_width(name, SMALL) for name in names), default=0), most) + 7


def name_rows(
    ax: Axes, names: Sequence[str], first: float = 0, most: float = NAME_ROOM, lines: int = 1
) -> None:
    """Left of rows that are one unit high, and start at `first`."""
    places = shifted(ax, ax.get_yaxis_transform(), -3, 0)
    for row, name in enumerate(names):
        if name:
            text = wrapped(name, most, SMALL, lines=lines)
            y = first + row + 0.5
            ax.text(0, y, text, transform=places, ha="right", va="center", size=SMALL)
