"""Sample sheets as cells of text that remember where they came from."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders import geo, limits
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.tables import open_table
from markergraph.loaders.text import whole_text
from markergraph.loaders.words import NO_VALUE, key, named
from markergraph.model.errors import InputError, counted, listed

UNNAMED = r"column \d+"
# GDC describes a pooled sample once for each of its parts: "Primary Tumor, Primary Tumor".
POOLED = re.compile(r"(?=[^,]*[A-Za-z])([^,]+)(?:, ?\1)+")


@dataclass(frozen=True)
class Sheet:
    """Text cells. Once samples are named, they are the index."""

    cells: pd.DataFrame
    origins: dict[str, tuple[Path | None, pd.Series | None]]
    """For each column, its file and the line of each row."""

    @classmethod
    def of(cls, cells: pd.DataFrame, path: Path | None = None, *, lined: bool = False) -> "Sheet":
        lines = cells.index.to_series() if lined else None
        return cls(cells, dict.fromkeys(cells, (path, lines)))

    def take(self, places: np.ndarray, samples: pd.Index) -> "Sheet":
        """These rows, -1 standing for an empty one, under these names."""
        rows = self.cells.reset_index(drop=True).reindex(places).fillna("").set_axis(samples)
        origins = {
            column: (path, None if lines is None else lines.iloc[places].set_axis(samples))
            for column, (path, lines) in self.origins.items()
        }
        return Sheet(rows, origins)

    def beside(self, other: "Sheet", decisions: Decisions) -> "Sheet":
        """With the columns of another sheet of the same samples, but for those that both have."""
        ours = {name.casefold(): name for name in self.cells}
        added = [name for name in other.cells if name.casefold() not in ours]
        cells = pd.concat([self.cells, other.cells[added]], axis=1)
        differing = [
            name
            for name, theirs in other.cells.drop(columns=added).items()
            if ((theirs != "") & (theirs != self.cells[ours[str(name).casefold()]])).any()
        ]
        if differing:
            decisions.note(
                f"Both {self.path or 'the sheet'} and {other.path or 'the matrix'} have "
                f"{listed(differing)}, with other values. Those of the first are used."
            )
        return Sheet(cells, self.origins | {name: other.origins[name] for name in added})

    def error(self, message: str, column: str, row: int | None = None) -> InputError:
        path, lines = self.origins[column]
        if row is not None and lines is None:
            message = f"For sample {self.cells.index[row]}: {message}"
        return InputError(message, path, None if row is None or lines is None else lines.iloc[row])

    def named(self, column: str) -> str:
        return named(list(self.cells), column, "column", self.path)

    @property
    def path(self) -> Path | None:
        return next((path for path, _ in self.origins.values()), None)


def read_sheet(path: Path, decisions: Decisions, worksheet: str | None, option: str) -> Sheet:
    """`option` is the one that names the worksheet of this file."""
    if geo.is_geo(path):
        return Sheet.of(geo.read_sheet(path), path)
    table = open_table(path, called.ABOUT_SAMPLES, worksheet=worksheet, worksheet_option=option)
    limits.check(len(table.header), limits.SHEET_COLUMNS, "columns for a sample sheet", path)
    numbered = table.without_header().header
    cells = replace(table, header=numbered).frame(numbered).set_axis(table.header, axis=1)
    return sheet_of(cells, decisions, path, table.header_line)


def sheet_of(
    cells: pd.DataFrame, decisions: Decisions, path: Path | None = None, line: int | None = None
) -> Sheet:
    """A table of text without its empty rows, and with a name of its own for each column."""
    blank = np.column_stack([column.str.lower().isin(NO_VALUE) for _, column in cells.items()])
    if blank.all():
        raise InputError("The table has no rows below its header.", path, line)
    columns: dict[str, pd.Series] = {}
    copies: Counter[str] = Counter()
    repeated = Counter(str(name).casefold() for name in cells)
    for at, (written, column) in enumerate(cells[~blank.all(axis=1)].items()):
        name = str(written) or f"column {at + 1}"
        if not written and blank[:, at].all():
            continue
        if written and repeated[name.casefold()] > 1:
            alike = cells.loc[:, cells.columns.str.casefold() == name.casefold()]
            if not alike.eq(alike.iloc[:, 0], axis=0).all(axis=None):
                if key(name) in ("sample", "group", "patient", "time", "event"):
                    raise InputError(f"Two columns are called '{name}'. Rename one.", path, line)
                copies[name.casefold()] += 1
                name = f"{name} ({copies[name.casefold()]})"
            elif name.casefold() in map(str.casefold, columns):
                continue
        columns[name] = _unpooled(column)
    if copies:
        decisions.note(
            f"Several columns are called {listed(copies)}, so they are numbered, as in "
            f"'{next(name for name in columns if name.endswith(' (1)'))}'."
        )
    return Sheet.of(pd.DataFrame(columns), path, lined=line is not None)


def _unpooled(cells: pd.Series) -> pd.Series:
    lists = cells[cells.str.contains(",", regex=False)].unique()
    single = {cell: found[1] for cell in lists if (found := POOLED.fullmatch(cell))}
    return cells.replace(single) if single else cells


def is_cls(path: Path) -> bool:
    return ".cls" in [suffix.lower() for suffix in path.suffixes]


def read_cls(path: Path, samples: pd.Index) -> Sheet:
    """GSEA's class file, which gives a class for each column of the matrix, in order."""
    lines = [line for line in whole_text(path).split("\n") if line.strip()]
    sizes = re.fullmatch(r"\s*(\d+)\s+(\d+)\s+1\s*", lines[0])
    if not sizes or len(lines) < 3:
        raise InputError(
            "A CLS file of classes has three lines: the numbers of samples and classes and a 1; "
            "# and the names of the classes; the class of each sample.",
            path,
            1,
        )
    classes, labels = lines[1].lstrip("# ").split(), " ".join(lines[2:]).split()
    if len(labels) != len(samples):
        raise InputError(
            f"This gives {counted(len(labels), 'label')}, but the matrix has "
            f"{counted(len(samples), 'sample')}. Give the class file of this matrix.",
            path,
            3,
        )
    used = list(dict.fromkeys(labels))
    if not set(used) <= set(classes):
        if len(used) != len(classes):
            raise InputError(f"The labels {listed(used)} do not fit {listed(classes)}.", path, 3)
        # GSEA names classes in order of appearance; other programs count them from 0.
        if used != sorted(used) and sorted(used) == [str(at) for at in range(len(used))]:
            raise InputError(
                f"The first label is {used[0]}, so programs disagree on whether it means "
                f"{classes[0]}. Write the names of the classes in place of the numbers.",
                path,
                3,
            )
        labels = [classes[used.index(label)] for label in labels]
    return Sheet.of(pd.DataFrame({"sample": samples, "group": labels}, dtype="str"), path)
