"""Finding a table's separator and header among titles, comments and empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import median_high

from markergraph.loaders.words import key, printable

REMARK = ("#", "!", "^", "```", "sep=")
SEPARATORS = "\t;,|"
NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
Row = list[str]

csv.field_size_limit(1 << 30)


def is_remark(line: str) -> bool:
    return line.lstrip(' "').startswith(REMARK)


def single_spaced(text: str) -> str:
    if any(run in text for run in ("  ", "\t", "\xa0", " \n", "\n ")) or text != text.strip(" "):
        return re.sub(r"(?m)^ | $", "", re.sub(r"[ \t\xa0]+", " ", text))
    return text


def split(line: str, separator: str, quoted: bool = True) -> Row:
    return rows_of([line], separator, quoted)[0]


def rows_of(lines: Sequence[str], separator: str, quoted: bool = True) -> dict[int, Row]:
    """Each row under the index of the line on which it starts."""
    ended = ((single_spaced(line) if separator == " " else line) + "\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True
    )
    rows, start = {}, 0
    for row in reader:
        rows[start], start = [printable(cell).strip() for cell in row], reader.line_num
    return rows


def separator_of(lines: Sequence[str]) -> str:
    """The separator that gives the most rows the same number of cells."""
    lines = [line for line in lines if line.strip() and not is_remark(line)]

    def widths(separator: str) -> list[int]:
        return [len(row) for row in rows_of(lines, separator).values()]

    def agreement(separator: str) -> int:
        counts = Counter(width for width in widths(separator) if width > 1)
        return max(counts.values(), default=0)

    tabbed = [width > 1 for width in widths("\t")]
    if sum(tabbed) * 2 > len(tabbed) and all(tabbed[tabbed.index(True) :]):
        return "\t"
    best = max(SEPARATORS, key=agreement)
    # Spaces are everywhere in text, so they must do clearly better than any real separator.
    return " " if agreement(" ") > agreement(best) * 1.25 else best


def filled(row: Row) -> int:
    return len(row) - row.count("")


def header_of(rows: Sequence[Row], known: Collection[str]) -> int | None:
    """The index of the header, or of the first row of a table that has none.

    `known` holds the keys of column names that mark a header, even one that starts with '#'.
    """
    body = [at for at, row in enumerate(rows) if filled(row) and not is_remark(row[0])]
    if not body:
        return None
    usual = median_high(filled(rows[at]) for at in body[-10:])

    def is_known(row: Row) -> bool:
        return filled(row) * 2 > usual and any(key(cell) in known for cell in row)

    above = body[0] - 1
    remarked = above >= 0 and len(rows[above]) == len(rows[body[0]]) and is_known(rows[above])
    if remarked and not is_known(rows[body[0]]):
        return above
    for at, below in pairwise(body):
        if is_known(rows[at]):
            return at
        named_below = key(rows[below][0]) in known and _are_names(rows[below])
        if not (named_below or _is_title(rows[at], rows[below], usual, below > at + 1)):
            return at
    return body[-1]


def _are_names(row: Row) -> bool:
    return len(set(row) - {""}) == filled(row) and not any(map(NUMERIC.fullmatch, row))


def _is_title(row: Row, below: Row, usual: int, apart: bool) -> bool:
    width = filled(below[1:]) + 1
    # R's write.table leaves out the corner of the header, and other programs leave it empty.
    if not apart and filled(row) == width - 1 and (not row[0] or len(row) == len(below) - 1):
        return row[0].endswith(":") or (width == 2 and usual > 2)
    if filled(row) * 2 <= usual or (filled(row) == 1 and row[0] and usual > 1):
        return True
    gaps = width - filled(row[1:]) - 1
    return gaps * 3 >= width and not any(map(NUMERIC.fullmatch, below))
