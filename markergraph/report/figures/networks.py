"""Networks with every node named, laid out so that no two names can meet."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from markergraph.report.colours import EDGE, INK, MUTED, SIGNS, WHITE
from markergraph.report.figures.heatmaps import name_room
from markergraph.report.figures.layout import Key, shifted, size_of
from markergraph.report.figures.style import SMALL, WIDTH, wrapped
from markergraph.report.subnetworks import Link, Member, link_matrix, ring_order

Point = tuple[float, float]

MAX_RING = 30
NAME_ROOM = 80
# A large complex is so dense that all its lines together would be a grey disc.
STRONGEST = 3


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
    ax: Axes,
    places: Mapping[str, Point],
    links: Iterable[tuple[str, str, float]],
    alpha: float,
    bend: float = 0,
) -> None:
    """Each link has a width, and is pulled towards the centre by `bend`.

    One line for each width is quick to draw, and small to save.
    """
    along = np.linspace(0, 1, 17 if bend else 2)[:, None]
    by_width: dict[float, list[Point]] = defaultdict(list)
    for first, second, width in links:
        if first in places and second in places:
            straight = (1 - along) * places[first] + along * places[second]
            curve = straight * (1 - 4 * bend * along * (1 - along))
            by_width[width] += [*curve, (math.nan, math.nan)]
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


def spread(names: Sequence[str], links: Iterable[Link], columns: int) -> dict[str, Point]:
    """In columns that fill the unit circle, with genes that have like partners near each other."""
    scores = link_matrix(names, links) + 1000 * np.eye(len(names))
    axes, _, _ = np.linalg.svd(scores - scores.mean(axis=0))
    # Neither an axis's sign nor its last digits are the same on every machine.
    across, down = np.round(axes[:, :2] * np.where(axes[0, :2] < 0, -1, 1), 6).T
    xs = (2 * np.arange(columns) + 1) / columns - 1
    ends = np.cumsum(np.sqrt(1.1 - xs**2))
    parts = np.split(
        np.argsort(across, kind="stable"), (ends / ends[-1] * len(names))[:-1].astype(int)
    )
    rows, places = max(map(len, parts)) + 0.5, {}
    for column, (x, part) in enumerate(zip(xs, parts, strict=True)):
        # Neighbouring columns are half a row apart, so that few lines run through a name.
        first = (rows - 0.5 - len(part)) // 2 + 0.5 * (column % 2) + 0.5
        for row, gene in enumerate(part[np.argsort(down[part], kind="stable")]):
            places[names[gene]] = float(x), 1 - 2 * (first + row) / rows
    return places


@dataclass(frozen=True)
class Network:
    """A marker: on a ring, or spread over the figure's width if it is large."""

    members: Sequence[Member]
    links: Sequence[Link]

    @property
    def large(self) -> bool:
        return len(self.members) > MAX_RING

    @cached_property
    def room(self) -> float:
        """For a name."""
        return name_room((member.gene for member in self.members), NAME_ROOM)

    @cached_property
    def places(self) -> dict[str, Point]:
        genes = [member.gene for member in self.members]
        if not self.large:
            return ring(ring_order(genes, self.links))
        columns = min(int(WIDTH / self.room), round(1.25 * math.sqrt(len(genes))))
        return spread(genes, self.links, columns)

    @property
    def height(self) -> float:
        if not self.large:
            return min(40 + 10 * len(self.members), 150)
        rows = max(Counter(x for x, _ in self.places.values()).values())
        return (rows + 0.5) * max(min(200 / rows, 24), 15)

    def key(self) -> Key:
        signs = {member.sign for member in self.members}
        key = [(name, node_style(s, 5)) for s, name in ((1, "up"), (-1, "down")) if s in signs]
        if added := [member for member in self.members if not member.active]:
            key.append(("extended set only", node_style(added[0].sign, 5, filled=False)))
        lines = [
            (f"{score / 1000:g}", {"color": EDGE, "linewidth": self._width(score)})
            for score in (400, 1000)
        ]
        some = f"each gene's {STRONGEST} best links, by " * self.large
        return [*key, (f"{some}confidence", {}), *lines]

    def draw(self, ax: Axes) -> None:
        links = self._strongest() if self.large else self.links
        widths = [(first, second, self._width(score)) for first, second, score in links]
        draw_links(ax, self.places, widths, 0.45 if self.large else 0.7)
        size = 5.5 if self.large else 9 if len(self.members) <= 12 else 6.5
        for kind in sorted({(member.sign, member.active) for member in self.members}):
            own = [self.places[m.gene] for m in self.members if (m.sign, m.active) == kind]
            ax.plot(*np.transpose(own), **node_style(kind[0], size, filled=kind[1]))
        offsets = {"left": (size / 2 + 3, 0), "right": (-size / 2 - 3, 0), "center": (0, -7.5)}
        beside = {align: shifted(ax, ax.transData, *offset) for align, offset in offsets.items()}
        for member in self.members:
            x, y = self.places[member.gene]
            align = "center" if self.large else "left" if x > 0 else "right"
            ax.text(
                x, y, wrapped(member.gene, NAME_ROOM, SMALL, lines=1), size=SMALL, ha=align,
                va="center_baseline", transform=beside[align],
                color=INK if member.active else MUTED,
            )  # fmt: skip
        width, height = size_of(ax)
        reach = max(width / max(width - 2 * (self.room + 8), 20), width / height)
        ax.set(xlim=(-1, 1) if self.large else (-reach, reach), ylim=(-1, 1))
        ax.set_axis_off()

    def _strongest(self) -> list[Link]:
        """Of about equal ones, the shortest lines that would not hide behind a column."""
        at = self.places

        def order(link: Link) -> tuple[int, bool, float]:
            one, other = at[link[0]], at[link[1]]
            return -round(link[2] / 200), one[0] == other[0], math.dist(one, other)

        drawn = [link for link in self.links if link[0] in at and link[1] in at]
        drawn.sort(key=order)
        seen, kept = Counter[str](), []
        for first, second, score in drawn:
            if min(seen[first], seen[second]) < STRONGEST:
                kept.append((first, second, score))
            seen.update((first, second))
        return kept

    def _width(self, score: int) -> float:
        widest = 0.7 if self.large else 2.4 * min(1, 7 / len(self.members))
        return round(0.05 + widest * (round(score / 200) / 5) ** 2, 2)
