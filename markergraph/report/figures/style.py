"""One look on every machine: matplotlib's defaults and its own font, whatever the user has set."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from fontTools.ttLib import TTFont
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from markergraph.report.colours import INK, MUTED
from markergraph.report.text import printable

FONT = "DejaVu Sans"
FONT_FILES = {
    weight: Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    for weight, name in (("normal", "DejaVuSans.ttf"), ("bold", "DejaVuSans-Bold.ttf"))
}
# In points. A figure is at most two journal columns wide, and is printed at that size.
WIDTH, SIZE, SMALL, LINE = 504, 7, 6.5, 9
# Kerning and rounding can make a text a little wider than its letters.
SLACK = 1.03
# Also for the labels that a user's own axes come with.
TEXT: dict[str, Any] = {
    "fontfamily": [FONT, "sans-serif"],
    "fontsize": SIZE,
    "color": INK,
    "parse_math": False,
    "usetex": False,
}
SETTINGS = {
    "font.family": TEXT["fontfamily"],
    "font.sans-serif": [FONT],
    "font.size": SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "image.composite_image": False,
    "savefig.dpi": 300,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
}
_TURN = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """matplotlib's settings are global, so they are lent to one thread at a time and put back."""
    with _TURN, matplotlib.style.context(["default", SETTINGS]):
        yield


class StyledFigure(Figure):
    """Unknown to pyplot. It shows itself in a notebook, and is saved with editable text."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        # The salt makes the ids in an SVG repeatable, and distinct among the figures of a page.
        with styled(), matplotlib.rc_context({"svg.hashsalt": self.get_label() or FONT}):
            super().savefig(*args, **kwargs)

    def draw(self, renderer: RendererBase) -> None:
        # Hinted letters are wider than they were measured, whoever asks for the drawing.
        with _TURN, matplotlib.rc_context({"text.hinting": "no_hinting"}):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()


def text_width(text: str, size: float = SIZE, weight: str = "normal") -> float:
    """A letter that the font lacks is taken to be square."""
    advances = _advances(weight)
    return SLACK * size * sum(advances.get(letter, 1) for letter in printable(text))


@cache
def _advances(weight: str) -> dict[str, float]:
    """The width of each letter, as a share of the font's size."""
    with TTFont(FONT_FILES[weight], lazy=True) as font:
        widths, unit = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): widths[glyph][0] / unit for code, glyph in font.getBestCmap().items()}


def wrapped(
    text: str, room: float, size: float = SIZE, weight: str = "normal", lines: int = 4
) -> str:
    """Break a text to fit the room. Only what does not fit in so many lines is cut."""
    rest, done = printable(text), list[str]()
    while (width := text_width(rest, size, weight)) > max(room, 0) and len(rest) > 1:
        last = len(done) == lines - 1
        end = min(int(len(rest) * room / width) + 3, len(rest) - 1)
        while end > 1 and text_width(rest[:end] + ("…" if last else ""), size, weight) > room:
            end -= 1
        if last:
            return "\n".join([*done, rest[:end].rstrip() + "…"])
        end = max(rest.rfind(" ", 0, end + 1), rest.rfind("_", 0, end)) + 1 or end
        done.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return "\n".join([*done, rest])


def line_count(text: str) -> int:
    return text.count("\n") + 1 if text else 0
