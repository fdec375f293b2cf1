"""What a section of the page is made of."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from markergraph.report.subnetworks import Member
from markergraph.report.text import decimal, interval

MAX_ROWS = 200


@dataclass(frozen=True)
class Figure:
    kind: ClassVar[str] = "figure"
    name: str
    """What `markergraph plot` calls it. It names a file, so it never holds a user's text."""
    caption: str
    lists: Sequence[tuple[str, str]] = ()
    """A heading and a text, for each list that unfolds beneath the figure."""
    title: str = ""
    """For one that is not drawn, but only described."""


@dataclass(frozen=True)
class Cell:
    text: str
    order: float | None = None
    """What a number is sorted by; NaN sorts last. None for text."""
    aside: str = ""
    """Small print beneath the text."""
    strong: bool = False
    figure: str = ""
    """The name of the figure that the cell links to."""
    genes: Sequence[Member] = ()
    """Genes with their signs, shown before the text."""
    more_genes: Sequence[Member] = ()
    """Shown only when a search finds them."""

    @property
    def key(self) -> str:
        return "" if self.order is None or math.isnan(self.order) else f"{self.order:.6g}"


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[Cell]
    meaning: str = ""
    numeric: bool = True


def texts(heading: str, values: pd.Series | Sequence[str], meaning: str = "") -> Column:
    return Column(heading, [Cell(value) for value in values], meaning, numeric=False)


def numbers(
    heading: str, values: pd.Series, written: Callable[[Any], str], meaning: str = ""
) -> Column:
    return Column(heading, [Cell(written(value), value) for value in values], meaning)


def estimates(
    values: pd.Series, lows: pd.Series, highs: pd.Series, written: Callable[[float], str] = decimal
) -> list[Cell]:
    """Each number with its interval beneath."""
    return [
        Cell(written(value), value, interval(low, high, written))
        for value, low, high in zip(values, lows, highs, strict=True)
    ]


@dataclass(frozen=True)
class TableBlock:
    kind: ClassVar[str] = "table"
    name: str
    title: str
    caption: str
    offered: Sequence[Column]
    folded: bool = False
    """Detail that stays out of sight until the reader asks for it."""
    search: str = ""
    """The prompt of its search box, if it has one."""
    most_rows: int = MAX_ROWS

    @property
    def columns(self) -> list[Column]:
        """Those that have anything to say."""
        return [
            column
            for column in self.offered
            if any(c.key if c.order is not None else c.text or c.genes for c in column.cells)
        ]

    @property
    def length(self) -> int:
        return len(self.offered[0].cells)

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells[: self.most_rows] for column in self.columns), strict=True))


@dataclass(frozen=True)
class Gallery:
    """What the rows of a table open. Those that are drawn show from the start."""

    kind: ClassVar[str] = "gallery"
    caption: str
    figures: Sequence[Figure]


Block = Figure | TableBlock | Gallery


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    scope: str
    """The samples that it is about, in a few words."""
    introduction: str
    findings: Sequence[str]
    notes: Sequence[str]
    offered: Sequence[Block | None]

    @property
    def blocks(self) -> list[Block]:
        return [
            block
            for block in self.offered
            if block is not None and not (isinstance(block, TableBlock) and not block.length)
        ]

    @property
    def figures(self) -> list[Figure]:
        """Those to draw."""
        galleries = [block for block in self.blocks if isinstance(block, Gallery)]
        alone = [block for block in self.blocks if isinstance(block, Figure)]
        return alone + [f for gallery in galleries for f in gallery.figures if not f.title]

    @property
    def text(self) -> str:
        """All that a reader meets in it, but for the cells of its tables."""
        captions = [block.caption for block in (*self.blocks, *self.figures)]
        tables = [block for block in self.blocks if isinstance(block, TableBlock)]
        headings = [f"{c.heading} {c.meaning}" for table in tables for c in table.columns]
        return " ".join([self.introduction, *self.findings, *self.notes, *captions, *headings])
