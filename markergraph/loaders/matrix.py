"""A table of numbers with named rows and columns, from text or from a DataFrame."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.layout import NUMERIC
from markergraph.loaders.numbers import Numbers, are_words, mostly_text
from markergraph.loaders.outcomes import are_clinical
from markergraph.loaders.tables import Block, Table
from markergraph.loaders.words import CONTROL, find, key, printable
from markergraph.model.errors import InputError
from markergraph.model.sources import Decimal, Side

NAME_COLUMNS = {*called.SYMBOLS, *called.GENE_IDS, *called.PROBES, *called.SAMPLE}
NOT_VALUES = {*NAME_COLUMNS, *called.ABOUT_GENES, *called.ABOUT_SAMPLES, *called.PATIENT} - {"case"}
UNNAMED = "row names"


@dataclass(frozen=True)
class RawMatrix:
    path: Path | None
    values: NDArray[np.float32]
    columns: pd.Index
    rows: pd.DataFrame
    """The columns that name and describe each row, as text. Indexed by line, in a text file."""
    header_line: int | None = None
    genes_in: Side | None = None
    """Known where the format fixes it."""
    sheet: pd.DataFrame | None = None
    """What the file itself says about its samples, in text columns."""
    of_transcripts: bool = False
    """Whether the rows of one gene are parts of it, which add up."""


class NotANumber(InputError):
    """A cell of a matrix cannot be read."""


def matrix_of_table(
    table: Table,
    decimal: Decimal | None = None,
    *,
    text_columns: Sequence[str] = (),
    words: Mapping[str, float] = {},
    only: Sequence[str] = (),
) -> RawMatrix:
    header, top = table.header, table.top_rows()
    if not top:
        raise InputError("The table has no rows below its header.", table.path, table.header_line)
    worded = _text_columns(top, words)
    used = [at for at, name in enumerate(header) if name or any(row[at] for row in top)]
    used = [header.index(name) for name in only] or used
    text, numeric = _divided(header, worded, used, text_columns)
    _check_header(table, header[text[0]], numeric)
    numbers = Numbers(decimal, table.separator, words)
    names = pd.Index([header[at] for at in numeric], dtype="str")
    most = min(limits.GENES, limits.VALUES // len(numeric))
    what = f"rows of {len(numeric):,} values"
    values, rows, facts = [], list[pd.DataFrame](), []
    for block in table.blocks(text + numeric, most, what, whole=True):
        # A copy, or the names would keep every block's text in memory.
        about = Block(pa.concat_arrays([block.columns(0, len(text))]), block.lines)
        named = about.frame(_distinct([header[at] for at in text]))
        cells = block.columns(len(text), len(used))
        cells, named, own = _without_facts(cells, named, words, at_top=not rows)
        read = numbers(cells, partial(_fault, named.index, names, table.path))
        values.append(_as_float32(read.reshape(len(numeric), -1).T))
        rows.append(named)
        facts += own
    sheet = _sheet_of_facts(facts, names)
    return RawMatrix(
        table.path, _stacked(values), names, pd.concat(rows), table.header_line, sheet=sheet
    )


def _text_columns(top: list[list[str]], words: Mapping[str, float]) -> NDArray[np.bool_]:
    """Judged without the rows that are all words, such as a row of classes."""
    numbered = [row for row in top if any(map(NUMERIC.search, row[1:]))]
    clinical = are_clinical(pd.Series([row[0] for row in numbered], dtype="str"))
    rows = [row for row, skip in zip(numbered, clinical, strict=True) if not skip]
    return mostly_text(rows if rows and not words else top, words)


def _without_facts(
    cells: pa.Array, rows: pd.DataFrame, words: Mapping[str, float], *, at_top: bool
) -> tuple[pa.Array, pd.DataFrame, list[pd.Series]]:
    """Take out the rows of words that describe the samples: at the top, or under a clinical name.

    `cells` runs column after column.
    """
    count = len(rows)
    width, facts = len(cells) // count, dict[int, pd.Series]()
    clinical = are_clinical(rows.iloc[:, 0])
    for at in sorted({*np.flatnonzero(clinical), *range(min(count, 40) * at_top)}):
        leads = at_top and width > 1 and len(facts) == at
        if not (leads or clinical[at]):
            continue
        row = cells.take(np.arange(width) * count + at)
        worded, numeric = are_words(row, words)
        if worded.any() and (clinical[at] or not numeric.any()):
            fact = pd.Series(pd.array(row, dtype="str"), name=rows.iloc[at, 0])
            facts[at] = fact.str.replace(CONTROL, "", regex=True).str.strip()
    if not facts:
        return cells, rows, []
    keep = ~np.isin(np.arange(count), list(facts))
    return cells.filter(np.tile(keep, width)), rows[keep], list(facts.values())


def _sheet_of_facts(facts: list[pd.Series], samples: pd.Index) -> pd.DataFrame | None:
    # Firehose and others say under each sample what its values are.
    facts = [
        fact for fact in facts if key(str(fact.name)) not in NAME_COLUMNS or fact.nunique() > 1
    ]
    if not facts:
        return None
    sheet = pd.concat(facts, axis=1).rename(columns={"sample": "sample in file"})
    return sheet.assign(sample=samples)


def matrix_of_frame(
    frame: pd.DataFrame,
    path: Path | None,
    decimal: Decimal | None = None,
    *,
    text_columns: Sequence[str] = (),
) -> RawMatrix:
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise InputError("The matrix must be a table with named genes and samples.", path)
    limits.check(frame.size, limits.VALUES, "values", path)
    header = [printable(str(name)).strip() for name in frame.columns]
    objects = np.flatnonzero([not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes])
    written = text_frame(frame.iloc[:, objects])
    worded = np.zeros(len(header), bool)
    if len(objects):
        worded[objects] = mostly_text(written.head(200).to_numpy().tolist())
    names_rows = worded.any() or text_columns or NAME_COLUMNS.intersection(map(key, header))
    indexed = not (isinstance(frame.index, pd.RangeIndex) and names_rows)
    text, numeric = _divided(header, worded, range(len(header)), text_columns, indexed)
    if not numeric:
        raise InputError("No column of the matrix holds numbers.", path)
    rows = text_frame(frame.iloc[:, text]).reset_index(drop=True)
    rows.columns = pd.Index(_distinct([header[at] for at in text]))
    if indexed:
        index = text_frame(frame.index.to_frame(index=False))
        rows = pd.concat([index, rows], axis=1)
        titles = [str(name or "") for name in frame.index.names] + [header[at] for at in text]
        rows.columns = pd.Index(_distinct(titles))
    names = pd.Index([header[at] for at in numeric], dtype="str")
    table, facts = frame.iloc[:, numeric], list[pd.Series]()
    if np.isin(objects, numeric).any():
        cells = pa.array(text_frame(table).to_numpy().ravel(order="F"), pa.string())
        cells, rows, facts = _without_facts(cells, rows, {}, at_top=True)

        def fault(at: int, why: str) -> InputError:
            column, row = divmod(at, len(rows))
            return InputError(f"In row {rows.iloc[row, 0]}, column {names[column]}, {why}", path)

        values = Numbers(decimal)(cells, fault).reshape(len(numeric), -1).T
    else:
        with np.errstate(over="ignore"):
            values = table.to_numpy(np.float32, na_value=np.nan)
    return RawMatrix(path, _as_float32(values), names, rows, sheet=_sheet_of_facts(facts, names))


def text_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Cells as a text file would give them: trimmed, whole numbers without .0, gaps empty."""
    columns = {}
    for at, (_, cells) in enumerate(frame.items()):
        text = cells.astype(object).where(cells.notna(), "").astype("str")
        text = text.str.replace(CONTROL, "", regex=True).str.strip()
        columns[at] = (text.str.removesuffix(".0") if cells.dtype.kind == "f" else text).array
    return pd.DataFrame(columns, frame.index).set_axis(list(frame.columns), axis=1)


def widened(matrix: RawMatrix) -> RawMatrix:
    """Spread a long table, which has a row for each gene and sample."""
    gene = find(matrix.rows, (*called.SYMBOLS, *called.GENE_IDS))
    sample = find(matrix.rows, called.SAMPLE)
    if not (gene and sample):
        return matrix
    repeated = matrix.rows.duplicated([gene, sample])
    if len(matrix.columns) > 1 or repeated.any():
        raise InputError(
            "A table with a column of genes and a column of samples needs one column of values, "
            "and one row for each gene and sample.",
            matrix.path,
            matrix.header_line and (repeated.idxmax() if repeated.any() else matrix.header_line),
        )
    (row, genes), (column, samples) = (pd.factorize(matrix.rows[name]) for name in (gene, sample))
    limits.check(len(genes) * len(samples), limits.VALUES, "values", matrix.path)
    values = np.full((len(genes), len(samples)), np.nan, np.float32)
    values[row, column] = matrix.values[:, 0]
    rows = pd.DataFrame({gene: genes})
    about = matrix.rows.drop(columns=gene).drop_duplicates()
    sheet = about.rename(columns={sample: "sample"}) if about[sample].is_unique else None
    return replace(matrix, values=values, columns=samples, rows=rows, genes_in="rows", sheet=sheet)


def _divided(
    header: Sequence[str],
    worded: NDArray[np.bool_],
    used: Sequence[int],
    text_columns: Sequence[str],
    has_names: bool = False,
) -> tuple[list[int], list[int]]:
    """The places of the text columns, and of the columns of values."""
    keys, asked = [key(name) for name in header], {key(name) for name in text_columns}
    text = {at for at in used if worded[at] or keys[at] in NOT_VALUES or keys[at] in asked}
    names = {at for at in text if worded[at] or keys[at] in NAME_COLUMNS or keys[at] in asked}
    if not header[used[0]] or not (names or has_names):
        text.add(used[0])
    return sorted(text), [at for at in used if at not in text]


def _check_header(table: Table, corner: str, numeric: list[int]) -> None:
    names = [table.header[at] for at in numeric]
    # Samples can be numbered, so it takes a gene in the corner to show that this is data.
    is_gene = key(corner) not in NOT_VALUES and (corner.isupper() or re.search(r"\d", corner))
    if not names:
        cause = (
            "No column holds numbers. A matrix has a row for each gene and a column for each "
            "sample, or the other way round."
        )
    elif "" in names:
        cause = f"Column {numeric[names.index('')] + 1} holds values but has no name. Name it."
    elif is_gene and sum(bool(NUMERIC.fullmatch(name)) for name in names) > len(names) / 2:
        cause = "This row holds values, but the first row should name the columns. Add a header."
    else:
        return
    raise InputError(cause, table.path, table.header_line)


def _fault(lines: pd.Index, names: pd.Index, path: Path, at: int, why: str) -> InputError:
    column, row = divmod(at, len(lines))
    return NotANumber(f"In column {names[column]}, {why}", path, lines[row])


def _as_float32(values: NDArray[np.float64]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(values, np.float32)


def _stacked(blocks: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    """Join blocks, letting go of each as it is copied."""
    whole = np.empty((sum(map(len, blocks)), blocks[0].shape[1]), np.float32)
    end = len(whole)
    while blocks:
        block = blocks.pop()
        whole[end - len(block) : end] = block
        end -= len(block)
    return whole


def _distinct(names: list[str]) -> list[str]:
    names = [name or UNNAMED for name in names]
    return [f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names)]
