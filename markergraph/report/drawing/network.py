"""A marker's genes on a ring. Markers are dense, so no other layout would untangle them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from markergraph.report.drawing.canvas import Canvas, Point, through
from markergraph.report.drawing.colours import EDGE, INK, MUTED, SIGNS, WHITE
from markergraph.report.text import MINUS

# Names lie level around a ring of up to this many genes, and point outwards from a larger one.
MAX_LEVEL = 12
NAME_ROOM = 76


@dataclass(frozen=True)
class Member:
    gene: str
    sign: int
    core: bool
    extended: bool

    def __str__(self) -> str:
        return self.gene + ("+" if self.sign > 0 else MINUS)


@dataclass(frozen=True)
class Subnetwork:
    members: Sequence[Member]
    edges: Sequence[tuple[str, str, int]]

    def ring(self) -> dict[str, Point]:
        """Each gene's place on the unit circle, after the unplaced gene that binds it best."""
        number = {member.gene: place for place, member in enumerate(self.members)}
        scores = np.zeros((len(number), len(number)))
        for first, second, score in self.edges:
            scores[number[first], number[second]] = scores[number[second], number[first]] = score
        order = [int(scores.sum(axis=1).argmin())]
        while len(order) < len(number):
            scores[:, order[-1]] = -1
            order.append(int(scores[order[-1]].argmax()))
        angles = (np.arange(len(order)) + 0.5) * math.tau / len(order)
        return {
            self.members[place].gene: (math.sin(angle), -math.cos(angle))
            for place, angle in zip(order, angles, strict=True)
        }

    def first(self, count: int) -> "Subnetwork":
        kept = {member.gene for member in self.members[:count]}
        return Subnetwork(self.members[:count], [e for e in self.edges if kept >= {e[0], e[1]}])


def subnetworks(members: pd.DataFrame, edges: pd.DataFrame) -> dict[str, Subnetwork]:
    """By marker. The core comes first, and genes that are up before those that are down."""
    genes, links = defaultdict(list), defaultdict(list)
    ordered = members.sort_values(["core", "sign", "gene"], ascending=[False, False, True])
    for marker, *member in ordered[["marker", "gene", "sign", "core", "extended"]].to_numpy():
        genes[marker].append(Member(*member))
    for marker, first, second, score in edges[["marker", "gene1", "gene2", "score"]].to_numpy():
        links[marker].append((first, second, score))
    return {marker: Subnetwork(genes[marker], links[marker]) for marker in genes}


def ring_radius(genes: int) -> float:
    return min(40 + 5 * genes, 92) if genes <= MAX_LEVEL else max(72, 2.5 * genes)


def ring_height(genes: int) -> float:
    return 2 * (ring_radius(genes) + (30 if genes <= MAX_LEVEL else NAME_ROOM + 12))


def draw_network(canvas: Canvas, network: Subnetwork, centre: Point) -> None:
    count, ring = len(network.members), network.ring()
    radius, small = ring_radius(count), count > MAX_LEVEL
    size = 5.5 if small else 9

    def place(gene: str, distance: float = radius) -> Point:
        return centre[0] + ring[gene][0] * distance, centre[1] + ring[gene][1] * distance

    by_width = defaultdict(list)
    for first, second, score in network.edges:
        by_width[_edge_width(score, count)].append(through([place(first), place(second)]))
    for width, lines in sorted(by_width.items()):
        canvas.path(
            "".join(lines), EDGE, width, stroke_opacity=0.35 if count > 2 * MAX_LEVEL else 0.6
        )
    for member in network.members:
        draw_gene(canvas, place(member.gene), size, member.sign, core=member.core)
        across, down = ring[member.gene]
        x, y = place(member.gene, radius + size + 5)
        anchor, angle = "start" if across > 0 else "end", 0.0
        if small:
            angle = math.degrees(math.atan2(down, across)) - (0 if across > 0 else 180)
        else:
            y += 4 * down
            anchor = "middle" if abs(across) < 0.1 else anchor
        fill = INK if member.core else MUTED
        canvas.text(
            x,
            y,
            member.gene,
            anchor=anchor,
            angle=angle,
            size=12 - small,
            fill=fill,
            room=NAME_ROOM,
        )


def draw_gene(canvas: Canvas, at: Point, size: float, sign: int, *, core: bool = True) -> None:
    """The sign is drawn as well as coloured, so that it survives a grey print."""
    x, y, arm = *at, size / 2
    canvas.dot(x, y, size, SIGNS[sign], filled=core)
    upright = through([(x, y - arm), (x, y + arm)]) if sign > 0 else ""
    data = through([(x - arm, y), (x + arm, y)]) + upright
    canvas.path(data, WHITE if core else SIGNS[sign], 1.5)


def draw_key(canvas: Canvas, y: float, network: Subnetwork) -> None:
    for x, sign, label in ((8, 1, "up"), (52, -1, "down")):
        draw_gene(canvas, (x, y), 6, sign)
        canvas.text(x + 11, y, label)
    canvas.text(112, y, "confidence", fill=MUTED)
    for x, score in ((180, 400), (238, 700), (296, 1000)):
        canvas.line([(x, y), (x + 20, y)], EDGE, _edge_width(score, len(network.members)))
        canvas.text(x + 25, y, f"{score / 1000:.1f}", size=11)
    if added := [member for member in network.members if not member.core]:
        draw_gene(canvas, (366, y), 6, added[0].sign, core=False)
        canvas.text(377, y, "in the extended set only")


def _edge_width(score: int, genes: int) -> float:
    widest = 4 * min(1, 8 / genes)
    return round(0.2 + widest * (round(score, -2) / 1000) ** 2, 2)
