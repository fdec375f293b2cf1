"""Text cells as numbers, with either decimal mark. What could be read in two ways is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from markergraph.loaders.words import NO_VALUE, NUMBER
from markergraph.model.errors import InputError
from markergraph.model.sources import Decimal

Fault = Callable[[int, str], InputError]
"""Makes the error for a cell, given its place in the array and what is wrong with it."""

COMMON_GAPS = pa.array(["", "NA", "null"])
MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}
EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
# So many values with exactly three digits after the mark are no accident.
MANY = 20


def matching(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False)
    return np.asarray(found)


def are_words(
    cells: pa.Array, words: Mapping[str, float] = {}
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which cells are words, and which are numbers. The others are missing."""
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    number = matching(cells, f"{NUMBER}|[-+]?inf") | np.asarray(pc.is_in(cells, _array(words)))
    return ~number & ~np.asarray(pc.is_in(cells, _array(NO_VALUE))), number


def mostly_text(rows: list[list[str]], words: Mapping[str, float] = {}) -> NDArray[np.bool_]:
    """Which columns of some rows hold more words than numbers."""
    word, number = are_words(pa.array(rows, pa.list_(pa.string())).flatten(), words)
    shape = (len(rows), -1)
    more: NDArray[np.bool_] = word.reshape(shape).sum(axis=0) > number.reshape(shape).sum(axis=0)
    return more


@dataclass
class Numbers:
    """Reads the cells of one file. The first cells that it is given settle the decimal mark."""

    decimal: Decimal | None = None
    separator: str = "\t"
    words: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.grouped = self.decimal is not None

    def __call__(self, cells: pa.Array, fault: Fault) -> NDArray[np.float64]:
        if self.decimal is None:
            self.decimal = self._mark(cells, fault)
        if self.decimal == "point" and not self.words:
            try:
                return _floats(pc.if_else(pc.is_in(cells, COMMON_GAPS), None, cells))
            except pa.ArrowInvalid:
                pass
        # Files repeat their values, so each is tidied once.
        coded = cells.dictionary_encode()
        places = coded.indices.to_numpy()
        values: NDArray[np.float64] = self._tidied(
            coded.dictionary, lambda at, why: fault(int(np.argmax(places == at)), why)
        )[places]
        return values

    def _mark(self, cells: pa.Array, fault: Fault) -> Decimal:
        for some in (cells[:5000], cells):
            marked = _plain(some.filter(pc.match_substring_regex(some, "[.,]")))
            either = matching(marked, EITHER)
            point, comma = (
                (matching(marked, _pattern(mark)) & ~either).sum() for mark in ("point", "comma")
            )
            if point or comma:
                return "comma" if comma > point else "point"
        if not either.any():
            return "point"
        example = marked[int(either.argmax())].as_py()
        many, whole = either.sum() >= MANY, matching(cells, r"\s*[1-9]\d{0,2}\s*").any()
        if "." in example and not (whole and (many or self.separator == ";")):
            return "point"
        if "," in example and not whole and (many or self.separator == ";"):
            return "comma"
        if "," in example and whole and self.separator == ",":
            # A spreadsheet that separates cells by commas does not use them for decimals.
            self.grouped = True
            return "point"
        raise fault(int(matching(_plain(cells), EITHER).argmax()), _two_ways(example))

    def _tidied(self, written: pa.Array, fault: Fault) -> NDArray[np.float64]:
        cells = _plain(written)
        for word, value in self.words.items():
            cells = pc.if_else(pc.equal(cells, word), f"{value:g}", cells)
        cells = pc.if_else(pc.is_in(cells, _array(NO_VALUE)), "nan", cells)
        mark, other = MARKS[self.decimal or "point"]
        good = matching(cells, f"{_pattern(self.decimal or 'point')}|nan|[-+]?inf(inity)?")
        if not good.all():
            at = int(good.argmin())
            kind = " with a decimal comma, as the others are" * (self.decimal == "comma")
            raise fault(
                at,
                f"'{written[at].as_py()[:60]}' is not a number{kind}. Correct it, or leave the "
                "cell empty if the value is missing.",
            )
        grouping = matching(cells, f".*{other}.*")
        bare = grouping & matching(cells, EITHER)
        self.grouped |= bool((grouping & ~bare).any())
        if bare.any() and not self.grouped:
            raise fault(int(bare.argmax()), _two_ways(cells[int(bare.argmax())].as_py()))
        cells = pc.replace_substring_regex(cells, rf"^\+|{other}|[ ']", "")
        return _floats(pc.replace_substring_regex(cells, mark, "."))


def _pattern(decimal: str) -> str:
    mark, other = MARKS[decimal]
    whole = rf"\d+|[1-9]\d{{0,2}}(({other}| |')\d{{3}})+"
    return rf"[-+]?(({whole})({mark}\d*)?|{mark}\d+)(e[-+]?\d+)?"


def _plain(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC")))
    return pc.replace_substring(cells, "\N{MINUS SIGN}", "-")


def _floats(cells: pa.Array) -> NDArray[np.float64]:
    return np.asarray(pc.cast(cells, pa.float64()))


def _array(words: Any) -> pa.Array:
    return pa.array(list(words), pa.string())


def _two_ways(cell: str) -> str:
    return (
        f"'{cell}' could be {cell.replace(',', '.')} or {cell.replace(',', '').replace('.', '')}. "
        'Set `decimal` to "point" or "comma", whichever marks the decimals in this file.'
    )
