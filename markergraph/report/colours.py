"""Colours that readers with any common colour blindness can tell apart (Okabe and Ito's)."""

import re
from collections.abc import Iterable

from markergraph.model.subtypes import NONE

INK, MUTED, FAINT, GRID, WHITE = "#1c2530", "#5b6672", "#b6bec7", "#e8ebef", "#ffffff"
UP, DOWN = "#d55e00", "#0072b2"
EDGE = "#8894a0"
GREEN, ORANGE, PURPLE, SKY, YELLOW = "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#f0e442"
SIGNS = {1: UP, -1: DOWN}
OKABE_ITO = (DOWN, ORANGE, GREEN, PURPLE, SKY, UP, INK, YELLOW)
TOL_MUTED = (
    *("#332288", "#ddcc77", "#cc6677", "#88ccee", "#117733"),
    *("#882255", "#44aa99", "#999933", "#aa4499"),
)
# For two sets of classes in one figure.
CLASSES, OTHER_CLASSES = OKABE_ITO + TOL_MUTED, TOL_MUTED + OKABE_ITO


def class_colours(names: Iterable[str], palette: tuple[str, ...] = CLASSES) -> dict[str, str]:
    """A colour for each name, in reading order: S2 comes before S10."""
    ordered = sorted(set(names), key=lambda name: (re.sub(r"\d+", _padded, name), name))
    return {
        name: FAINT if name == NONE else palette[place % len(palette)]
        for place, name in enumerate(ordered)
    }


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(12)
