"""Worksheets and Parquet tables as delimited text, so that one reader takes all."""

import csv
import io
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from markergraph.loaders import limits
from markergraph.loaders.text import existing
from markergraph.loaders.words import named
from markergraph.model.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
R_DATA = (".rds", ".rda", ".rdata")


def is_text(path: Path) -> bool:
    return path.suffix.lower() not in (*WORKBOOKS, *PARQUET, *R_DATA, ".h5ad")


def as_text(path: Path, worksheet: str | None, option: str) -> str | None:
    """The table in a file that is not itself text; None for any other file."""
    suffix = existing(path).suffix.lower()
    if suffix in R_DATA:
        raise InputError("Only R reads this format. Save the table from R with write.csv.", path)
    if suffix in PARQUET:
        text: str = read_parquet(path).to_csv(sep="\t", index=False)
        return text
    return _worksheet(path, worksheet, option) if suffix in WORKBOOKS else None


def read_parquet(path: Path) -> pd.DataFrame:
    """The table, with any stored index among its columns."""
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            limits.check(file.metadata.num_columns, limits.COLUMNS, "columns", path)
            cells = file.metadata.num_rows * file.metadata.num_columns
            limits.check(cells, limits.VALUES, "values", path)
            table = file.read().to_pandas(self_destruct=True, split_blocks=True)
    except (pa.ArrowException, OSError) as error:
        raise _damaged("Parquet file", error, path) from None
    if isinstance(table.index, pd.RangeIndex):
        return table
    index = table.index.to_frame(index=False).set_axis([n or "" for n in table.index.names], axis=1)
    return pd.concat([index, table.reset_index(drop=True)], axis=1)


def _worksheet(path: Path, wanted: str | None, option: str) -> str:
    limits.check(path.stat().st_size, limits.WORKBOOK, "bytes of workbook", path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = book.sheet_names
            if wanted is not None:
                titles = [named(titles, wanted, "worksheet", path)]
            merges = path.suffix.lower() != ".ods"
            sheets = [book.get_sheet_by_name(title, load_merged_cells=merges) for title in titles]
            tables = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1] or sheets
            if len(tables) > 1 and tables[0].width > 1:
                raise InputError(
                    f"Several worksheets hold tables: {', '.join(t.name for t in tables)}. Name "
                    f"one with `{option}`.",
                    path,
                )
            rows = tables[0].to_python(skip_empty_area=False)
            # A cell merged down a column, such as a group, holds for each of its rows.
            for (top, left), (bottom, right) in tables[0].merged_cell_ranges if merges else ():
                for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
                    row[left] = rows[top][left]
    except (CalamineError, OSError) as error:
        raise _damaged("workbook", error, path) from None
    text = io.StringIO()
    csv.writer(text, "excel-tab", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    # Every number of a worksheet is a float, ids too. Text is in quotes, so it stays as it is.
    return re.sub(r"\.0(?=[\t\n])", "", text.getvalue())


def _damaged(what: str, error: Exception, path: Path) -> InputError:
    return InputError(
        f"This is not a readable {what} ({error}). Download or save it again, and check that "
        "the end of its name fits what it holds.",
        path,
    )
