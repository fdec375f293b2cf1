"""Text that fits in a node of Neo4j Browser, which breaks lines at spaces only."""

import re
from collections.abc import Sequence
from textwrap import wrap

CAPTION = "_caption"
# What a sample's circle holds, in capitals and digits.
LINE, MAX_NAME = 10, 28
WIDE_LINE = 19
FIGURE_SPACE = "\u2007"


def folded(text: str) -> str:
    """With spaces in each word that is too wide for a large circle."""
    return " ".join(line for word in text.split() for line in _lines(word, WIDE_LINE))


def sample_captions(names: Sequence[str]) -> list[str]:
    """Whole names if they fit, and otherwise a part that tells the cohort's samples apart."""
    if max(map(len, names), default=0) > MAX_NAME:
        names = _shortened(names)
    # An unedited Browser drops a line if two short ones fit side by side, so none is left short.
    lines = (_lines(name, LINE) for name in names)
    return [" ".join(_padded(line) for line in each) for each in lines]


def _padded(line: str) -> str:
    return line.replace(" ", FIGURE_SPACE).center(LINE - 2, FIGURE_SPACE)


def _shortened(names: Sequence[str]) -> list[str]:
    for start in range(max(map(len, names))):
        end = start + MAX_NAME - 2
        cut = ["…" * (start > 0) + name[start:end] + "…" * (len(name) > end) for name in names]
        if len(set(cut)) == len(names):
            return cut
    return [f"{name[: MAX_NAME - 8]}… #{number}" for number, name in enumerate(names, 1)]


def _lines(text: str, width: int) -> list[str]:
    """Broken after separators, where there are any."""
    lines = [""]
    for piece in re.findall(r"[^\W_]+[\W_]?|.", text):
        if len(lines[-1] + piece) <= width:
            lines[-1] += piece
        else:
            lines += wrap(piece, width)
    return list(filter(None, lines))
