"""Networks on a ring. Markers are dense, so no other layout would untangle them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from markergraph.report.colours import EDGE, SIGNS, WHITE

Point = tuple[float, float]


def ring(names: Sequence[str]) -> dict[str, Point]:
    """Down the right of the unit circle and up its left.

    The steps in height are even, so that a level label beside each point meets no other.
    """
    right = math.ceil(len(names) / 2)
    places = {}
    for side, own in ((1, names[:right]), (-1, names[right:])):
        for place, name in enumerate(own):
            y = side * (1 - (2 * place + 1) / len(own))
            places[name] = side * math.sqrt(1 - y * y), y
    return places


def draw_links(
    ax: Axes, places: Mapping[str, Point], links: Iterable[tuple[str, str, float]], alpha: float
) -> None:
    """Each link has a width. One line for each width is quick to draw, and small to save."""
    by_width: dict[float, list[Point]] = defaultdict(list)
    for first, second, width in links:
        if first in places and second in places:
            by_width[width] += [places[first], places[second], (math.nan, math.nan)]
    for width, points in sorted(by_width.items()):
        ax.plot(*np.transpose(points), color=EDGE, linewidth=width, alpha=alpha, clip_on=False)


def node_style(sign: int, size: float, *, filled: bool = True) -> dict[str, Any]:
    """A triangle points up or down, so that the direction survives a grey print."""
    return {
        "marker": "^" if sign > 0 else "v",
        "markersize": size,
        "linestyle": "",
        "color": SIGNS[sign],
        "markerfacecolor": SIGNS[sign] if filled else WHITE,
        "markeredgewidth": 0.9,
        "clip_on": False,
    }
