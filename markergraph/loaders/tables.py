"""Delimited text and worksheets, read in blocks of text cells that remember their lines."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from markergraph.loaders import layout, limits
from markergraph.loaders.text import Text, check_start, opened, text_in_memory
from markergraph.loaders.words import CONTROL
from markergraph.loaders.workbooks import as_text
from markergraph.model.errors import InputError, counted

BLOCK = 1 << 25
TOP_ROWS = 40
TOP_SIZE = 1 << 21


@dataclass(frozen=True)
class Block:
    cells: pa.Array
    """Column after column. One array makes a wide table as quick as a long one."""
    lines: NDArray[np.int64]

    def columns(self, start: int, stop: int) -> pa.Array:
        return self.cells[start * len(self.lines) : stop * len(self.lines)]

    def column(self, at: int) -> pa.Array:
        return self.columns(at, at + 1)

    def text(self, at: int) -> pd.Series:
        cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(self.column(at), CONTROL, ""))
        return pd.Series(pd.array(cells, dtype="str"), index=self.lines)

    def frame(self, names: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: self.text(at) for at, name in enumerate(names)})


@dataclass(frozen=True)
class Table:
    path: Path
    top: list[str]
    """The first lines, from the very top to some way into the data."""
    separator: str
    header: list[str]
    header_line: int
    first_line: int
    """Where the data start."""
    quoted: bool = True
    errors: str = "strict"
    converted: str | None = None
    """The whole text, for a file that is not text on disk."""
    end: str | None = None
    """The line that closes the table, in a format that has one."""

    def top_rows(self) -> list[layout.Row]:
        """The first rows of data, each as wide as the header."""
        lines = self.top[self.first_line - 1 :]
        rows = layout.rows_of(lines, self.separator, self.quoted).values()
        width = len(self.header)
        return [(row + [""] * width)[:width] for row in _data_rows(rows)]

    def without_header(self) -> Table:
        numbers = [str(at + 1) for at in range(len(self.header))]
        return replace(self, header=numbers, first_line=self.header_line)

    def frame(self, columns: Sequence[str], most: int = limits.ROWS) -> pd.DataFrame:
        """Columns as trimmed text, indexed by line."""
        return pd.concat(self.frames(columns, most)).sort_index()

    def frames(self, columns: Sequence[str], most: int) -> Iterator[pd.DataFrame]:
        for block in self.blocks([self.header.index(column) for column in columns], most):
            yield block.frame(columns)

    def blocks(
        self, columns: Sequence[int], most: int, what: str = "rows", *, whole: bool = False
    ) -> Iterator[Block]:
        """Yield the rows that hold something. With `whole`, a row may not lack its last cells."""
        line, rows, ended = self.first_line, 0, False
        with _text(self.path, self.converted, self.errors) as text:
            for _ in islice(text.stream, self.first_line - 1):
                pass
            while not ended and (chunk := text.stream.read(BLOCK)):
                chunk += text.stream.readline(limits.LINE)
                if ended := self.end is not None and self.end in chunk:
                    chunk = chunk[: chunk.index(str(self.end))]
                count = chunk.count("\n") + (not chunk.endswith("\n"))
                # The share read so far foretells the size, so that a refusal need not wait.
                foretold = (rows + count) / text.share_read() / 1.25
                limits.check(0 if self.end else foretold, most, what, self.path)
                for block in self._parsed(chunk, line, count, columns, whole):
                    rows += len(block.lines)
                    limits.check(rows, most, what, self.path)
                    if len(block.lines):
                        yield block
                line += count
        if self.end and not ended:
            message = f"The file ends without {self.end}, so it is cut short. Download it again."
            raise InputError(message, self.path, line - 1)
        if not rows:
            raise InputError("The table has no rows below its header.", self.path, self.header_line)

    def _parsed(
        self, chunk: str, line: int, count: int, columns: Sequence[int], whole: bool
    ) -> Iterator[Block]:
        if self.separator == " ":
            chunk = layout.single_spaced(chunk)
        # People type a space after each comma, which would hide an opening quote.
        if self.quoted and f"{self.separator} " in self.top[self.header_line - 1]:
            chunk = chunk.replace(f'{self.separator} "', f'{self.separator}"')
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        names = [str(at) for at in range(len(self.header))]
        data = chunk.replace("\0", "").encode() + (b"" if chunk.endswith("\n") else b"\n")
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if self.quoted else False,
                newlines_in_values=self.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[names[at] for at in columns],
                column_types={names[at]: pa.string() for at in columns},
                check_utf8=False,
            ),
        )
        last = chunk[chunk.rfind("\n", 0, -1) + 1 :]
        plain = len(table) + len(ragged) == count and not (self.quoted and last.count('"') % 2)
        lines = np.arange(line, line + count) if plain else self._starts(chunk, line)
        if len(table):
            cells = pa.concat_arrays([part for column in table.columns for part in column.chunks])
            yield _without_filler(Block(cells, np.delete(lines, list(ragged))), len(columns))
        evened = {
            lines[at]: row
            for at, written in ragged.items()
            if (row := self._evened(written, lines[at], whole))
        }
        cells = pa.array([row[at] for at in columns for row in evened.values()], pa.string())
        yield Block(cells, np.array(list(evened), np.int64))

    def _starts(self, chunk: str, line: int) -> NDArray[np.int64]:
        """The line on which each row starts, where quoted cells hold line breaks."""
        reader = csv.reader(io.StringIO(chunk), delimiter=self.separator, strict=True)
        starts = [line]
        try:
            for _ in reader:
                starts.append(line + reader.line_num)
        except csv.Error:
            raise InputError(
                "A quotation mark opens here and is not closed. Close or remove it.",
                self.path,
                starts[-1],
            ) from None
        return np.array(starts[:-1], np.int64)

    def _evened(self, written: str, line: int, whole: bool) -> layout.Row | None:
        row, width = layout.split(written, self.separator, self.quoted), len(self.header)
        if not any(row) or layout.is_remark(row[0]):
            return None
        if any(row[width:]):
            cause = "Look for a stray separator, or a cell that needs quotes."
        elif whole and any(self.header[len(row) :]):
            cause = "Look for a lost cell, or a file that was cut short."
        else:
            return row + [""] * (width - len(row))
        raise InputError(
            f"This row has {counted(len(row), 'cell')}, but the header has {width:,}. {cause}",
            self.path,
            line,
        )


def open_table(
    path: Path,
    known: Collection[str] = (),
    *,
    worksheet: str | None = None,
    worksheet_option: str = "worksheet",
    separator: str | None = None,
    header_line: int | None = None,
    quoted: bool = True,
    errors: str = "strict",
    top_rows: int = TOP_ROWS,
) -> Table:
    """Find the table in a file. `known` holds keys of column names that mark its header."""
    converted = as_text(path, worksheet, worksheet_option)
    with _text(path, converted, errors) as text:
        top = _top(text, path, top_rows)
    separator = separator or layout.separator_of(top[(header_line or 1) - 1 :])
    # Long preambles are all remarks, of which only the last can be a header.
    start = next((at for at, line in enumerate(top) if _is_content(line)), len(top))
    start = header_line - 1 if header_line else max(start - 1, 0)
    by_line = layout.rows_of(top[start:], separator, quoted)
    rows, lines = list(by_line.values()), [start + at + 1 for at in [*by_line, len(top) - start]]
    at = 0 if header_line and rows else layout.header_of(rows, known)
    if at is None:
        raise InputError("The file holds only comments, and no table.", path)
    header, below = rows[at], _data_rows(rows[at + 1 :])
    if not header:
        raise InputError("The header belongs on this line, which is empty.", path, lines[at])
    header[0] = header[0].lstrip("# ")
    width = Counter(map(len, below)).most_common(1)[0][0] if below else len(header)
    if width == len(header) + 1 and any(len(row) == width and row[-1] for row in below):
        # R leaves out the header's corner. If only some rows are longer, they are the fault.
        if all(len(row) >= width for row in below[: -1 if len(below) > 5 else None]):
            header = ["", *header]
        else:
            width -= 1
    header += [""] * (width - len(header))
    while len(header) > width and not header[-1]:
        header.pop()
    return Table(path, top, separator, header, lines[at], lines[at + 1], quoted, errors, converted)


def _text(path: Path, converted: str | None, errors: str) -> AbstractContextManager[Text]:
    return opened(path, errors) if converted is None else nullcontext(text_in_memory(converted))


def _is_content(line: str) -> bool:
    return bool(line.strip(' \t;,"')) and not layout.is_remark(line)


def _top(text: Text, path: Path, wanted: int) -> list[str]:
    top: list[str] = []
    rows = size = 0
    while line := text.stream.readline(limits.LINE + 1):
        limits.check(len(line), limits.LINE, "characters in one line", path)
        limits.check(len(top), limits.ROWS, "lines above its table", path)
        if len(line) > limits.COLUMNS:
            # The parser needs several kilobytes for each column, however few rows there are.
            cells = max(*map(line.count, layout.SEPARATORS), len(line.split(None, limits.COLUMNS)))
            limits.check(cells, limits.COLUMNS, "columns", path)
        top.append(line.rstrip("\n").replace("\0", ""))
        if _is_content(top[-1]):
            rows, size = rows + 1, size + len(line)
            if rows >= wanted or (size > TOP_SIZE and rows > wanted - TOP_ROWS + 5):
                break
    check_start("\n".join(line[:200] for line in top), path)
    return top


def _data_rows(rows: Iterable[layout.Row]) -> list[layout.Row]:
    """The rows that show what the data look like. Samples too can be called #1, #2 and so on."""
    rows = [row for row in rows if any(row)]
    return [row for row in rows if not layout.is_remark(row[0])] or [r for r in rows if any(r[1:])]


def _without_filler(block: Block, width: int) -> Block:
    """Drop the empty rows, and the remarks that a spreadsheet has padded to full width."""
    first = pc.utf8_ltrim_whitespace(block.column(0))
    marked = pc.is_in(pc.utf8_slice_codeunits(first, 0, 1), pa.array(["", "#", "!", "`"]))
    suspects = np.flatnonzero(marked)
    if not len(suspects):
        return block
    rest = block.cells.take((np.arange(1, width)[:, None] * len(block.lines) + suspects).ravel())
    sizes = pc.binary_length(pc.utf8_trim_whitespace(rest)).to_numpy()
    keep = np.ones(len(block.lines), bool)
    keep[suspects] = sizes.reshape(width - 1, len(suspects)).any(axis=0)
    return Block(block.cells.filter(np.tile(keep, width)), block.lines[keep])
