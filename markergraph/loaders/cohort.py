"""An expression matrix joined to its sample sheet, from files or from DataFrames."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from markergraph.loaders.arrange import genes_in_rows, resolved_rows
from markergraph.loaders.clinical import with_roles
from markergraph.loaders.expression import read_expression
from markergraph.loaders.files import fetched
from markergraph.loaders.matrix import RawMatrix, matrix_of_frame, text_frame, widened
from markergraph.loaders.resolve import empty_account
from markergraph.loaders.sheets import (
    Sheet,
    by_sample,
    check_columns,
    is_cls,
    read_cls,
    read_sheet,
    with_patients,
)
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.inputs import Cohort, GeneNames, Loaded
from markergraph.model.sources import CohortSource


def load_cohort(name: str, source: CohortSource, names: GeneNames | None = None) -> Loaded[Cohort]:
    source = fetched(source)
    if not (source.expression or source.samples):
        source = replace(source, samples=source.patients, patients=None)
    sheet = None
    if source.samples and not is_cls(source.samples):
        sheet = read_sheet(source.samples, source.samples_worksheet)
    matrix = read_expression(source.expression, source) if source.expression else None
    return _joined(name, matrix, sheet, source, names)


def cohort_from_frames(
    name: str,
    expression: pd.DataFrame | None,
    samples: pd.DataFrame | None = None,
    names: GeneNames | None = None,
    **options: Any,
) -> Loaded[Cohort]:
    """Check and join DataFrames as `load_cohort` does files, with the options of `CohortSource`.

    Genes and samples may be named by the index or by a column.
    """
    source = CohortSource.of(expression=Path(), **options)
    matrix = sheet = None
    if expression is not None:
        asked = [source.gene_column] if source.gene_column else []
        matrix = widened(matrix_of_frame(expression, None, source.decimal, text_columns=asked))
    if samples is not None:
        if not len(samples):
            raise InputError("The sample sheet has no rows.")
        samples = pd.DataFrame(samples).rename(columns=lambda column: str(column).strip())
        title = str(samples.index.name or "sample")
        if not isinstance(samples.index, pd.RangeIndex) and title not in samples:
            samples = samples.reset_index(names=title)
        check_columns(list(samples), None, None)
        sheet = Sheet.of(text_frame(samples).reset_index(drop=True))
    return _joined(name, matrix, sheet, source, names)


def _joined(
    name: str,
    matrix: RawMatrix | None,
    sheet: Sheet | None,
    source: CohortSource,
    names: GeneNames | None,
) -> Loaded[Cohort]:
    notes: list[str] = []
    if matrix is not None:
        matrix, notes = genes_in_rows(matrix, source.genes_in, sheet and sheet.cells, names)
        sheet = sheet or _own_sheet(matrix, source)
    if sheet is None:
        raise InputError("A cohort needs an expression matrix, or a sheet that names its samples.")
    sheet, places, of_samples = by_sample(sheet, matrix and matrix.columns, source)
    notes += of_samples
    if source.patients:
        sheet, of_patients = with_patients(sheet, read_sheet(source.patients), source)
        notes += of_patients
    samples, of_roles = with_roles(sheet, source)
    notes += of_roles
    if matrix is None:
        genes = pd.Index([], dtype="str", name="gene")
        nothing = pd.DataFrame(np.empty((0, len(samples)), np.float32), genes, samples.index)
        return Loaded(Cohort(name, nothing, samples), empty_account(), tuple(notes))
    rows = resolved_rows(matrix, names, source.gene_column, source.platform)
    values, measured, of_values = _values(matrix, rows.places, places, samples.index)
    samples = samples[measured]
    expression = pd.DataFrame(values, rows.symbols, samples.index, copy=False)
    cohort = Cohort(name, expression, samples, tuple(rows.probes.tolist()), source.scale)
    return Loaded(cohort, rows.resolved.account, (*rows.resolved.notes, *notes, *of_values))


def _own_sheet(matrix: RawMatrix, source: CohortSource) -> Sheet:
    if source.samples:
        return read_cls(source.samples, matrix.columns)
    cells = pd.DataFrame({"sample": matrix.columns}) if matrix.sheet is None else matrix.sheet
    return Sheet.of(cells, matrix.path)


def _values(
    matrix: RawMatrix, rows: np.ndarray, columns: np.ndarray, samples: pd.Index
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The chosen cells in order, and which of the samples have any value."""
    values = np.empty((len(rows), len(columns)), np.float32)
    present, infinite = np.zeros(len(columns), int), 0
    step = max(1, 4_000_000 // matrix.values.shape[1])
    for start in range(0, len(rows), step):
        part = values[start : start + step]
        # Adding zero turns -0 into 0, which programs write in either way.
        np.add(matrix.values[rows[start : start + step]].take(columns, axis=1), 0, out=part)
        finite = np.isfinite(part)
        infinite += int(np.isinf(part).sum())
        part[~finite] = np.nan
        present += finite.sum(axis=0)
    measured = present > 0
    if not measured.any():
        raise InputError("Every value of the matrix is missing.", matrix.path)
    notes = []
    if not measured.all():
        notes.append(f"Left out samples that have no values: {listed(samples[~measured])}.")
        values = values[:, measured]
    if missing := values.size - int(present.sum()):
        of_which = f", {infinite:,} of them written as infinite" if infinite else ""
        notes.append(f"Missing: {counted(missing, 'value')} of {values.size:,}{of_which}.")
    return values, measured, notes
