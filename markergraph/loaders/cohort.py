"""An expression matrix joined to its sample sheet, from files or from DataFrames."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders.arrange import genes_in_rows, resolved_rows
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.expression import expression_of_frame, matrix_of_anndata, read_expression
from markergraph.loaders.files import fetched
from markergraph.loaders.folders import patient_files
from markergraph.loaders.joining import by_sample, with_second
from markergraph.loaders.matrix import RawMatrix, text_frame
from markergraph.loaders.not_expression import check_not_calls
from markergraph.loaders.outcomes import title_of
from markergraph.loaders.resolve import NEEDS_GENES, TRANSCRIPT, empty_account
from markergraph.loaders.roles import with_roles
from markergraph.loaders.sample_names import match
from markergraph.loaders.sheets import Sheet, is_cls, read_cls, read_sheet, sheet_of
from markergraph.loaders.words import fitting, printable
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.in_memory import AnnData
from markergraph.model.inputs import Cohort, GeneNames, Loaded
from markergraph.model.sources import CohortSource


def load_cohort(
    name: str,
    source: CohortSource,
    names: GeneNames | None = None,
    decisions: Decisions | None = None,
) -> Loaded[Cohort]:
    """`decisions` receives each choice that is made."""
    source, decisions = fetched(source), decisions or Decisions()
    sheet, others = None, _patient_sheets(source, decisions)
    if source.samples and not is_cls(source.samples):
        sheet = read_sheet(source.samples, decisions, source.samples_worksheet, "samples_worksheet")
    elif not (source.expression or source.samples):
        sheet, *others = others
    matrix = None
    if source.expression:
        matrix = read_expression(source.expression, source, sheet and sheet.cells, decisions)
    return _joined(name, matrix, sheet, others, source, names, decisions)


def cohort_from_frames(
    name: str,
    expression: pd.DataFrame | AnnData | None,
    samples: pd.DataFrame | None = None,
    names: GeneNames | None = None,
    **options: Any,
) -> Loaded[Cohort]:
    """Check and join DataFrames as `load_cohort` does files, with the options of `CohortSource`.

    Genes and samples may be named by the index or by a column.
    """
    source, decisions = CohortSource.of(expression=Path(), **options), Decisions()
    matrix = None
    if isinstance(expression, pd.DataFrame):
        matrix = expression_of_frame(expression, None, source)
    elif expression is not None:
        matrix = matrix_of_anndata(expression, source.layer)
    sheet = None
    if samples is not None:
        if not len(samples):
            raise InputError("The sample sheet has no rows.")
        samples = pd.DataFrame(samples).rename(columns=lambda c: printable(str(c)).strip())
        title = str(samples.index.name or "sample")
        if not isinstance(samples.index, pd.RangeIndex) and title not in samples:
            samples = samples.reset_index(names=title)
        sheet = sheet_of(text_frame(samples).reset_index(drop=True), decisions)
    return _joined(
        name, matrix, sheet, _patient_sheets(source, decisions), source, names, decisions
    )


def _patient_sheets(source: CohortSource, decisions: Decisions) -> list[Sheet]:
    paths = patient_files(source.patients) if source.patients else []
    return [
        read_sheet(path, decisions, source.patients_worksheet, "patients_worksheet")
        for path in paths
    ]


def _joined(
    name: str,
    matrix: RawMatrix | None,
    sheet: Sheet | None,
    others: list[Sheet],
    source: CohortSource,
    names: GeneNames | None,
    decisions: Decisions,
) -> Loaded[Cohort]:
    own = None
    if matrix is not None:
        matrix = genes_in_rows(matrix, source.genes_in, sheet and sheet.cells, names, decisions)
        own = _own_sheet(matrix, decisions)
        if source.samples and is_cls(source.samples):
            sheet = read_cls(source.samples, matrix.columns)
    if (first := sheet or own) is None:
        raise InputError("A cohort needs an expression matrix, or a sheet that names its samples.")
    joined, places = by_sample(first, matrix and matrix.columns, source, decisions)
    for second in others:
        joined = with_second(joined, second, source, decisions)
    if matrix and sheet and own:
        rows_of_own = match(matrix.columns[places], pd.Index(own.cells["sample"]))
        joined = _with_own(joined, own.take(rows_of_own, joined.cells.index), decisions)
    samples = with_roles(joined, source, decisions)
    if matrix is None:
        genes = pd.Index([], dtype="str", name="gene")
        nothing = pd.DataFrame(np.empty((0, len(samples)), np.float32), genes, samples.index)
        return Loaded(Cohort(name, nothing, samples), empty_account(), tuple(decisions.notes))
    rows = resolved_rows(matrix, names, decisions, source.gene_column, source.platform)
    values, measured = _values(matrix, rows.places, places, samples.index, decisions)
    if source.scale is None:
        check_not_calls(values, matrix.path)
    samples = samples[measured]
    expression, probes = pd.DataFrame(values, rows.symbols, samples.index, copy=False), rows.probes
    if matrix.of_transcripts:
        expression = _summed(expression, decisions)
        probes = expression.index
    cohort = Cohort(name, expression, samples, tuple(probes.tolist()), source.scale)
    return Loaded(cohort, rows.resolved.account, (*rows.resolved.notes, *decisions.notes))


def _own_sheet(matrix: RawMatrix, decisions: Decisions) -> Sheet:
    if matrix.sheet is None or matrix.sheet.shape[1] == 1:
        return Sheet.of(pd.DataFrame({"sample": matrix.columns}), matrix.path)
    return sheet_of(matrix.sheet.reset_index(drop=True), decisions, matrix.path)


def _with_own(sheet: Sheet, own: Sheet, decisions: Decisions) -> Sheet:
    """Add what the matrix's file says about its samples. A role that the sheet fills is its own."""
    taken = [usual for usual in (called.GROUP, called.PATIENT) if fitting(sheet.cells, usual)]
    rivals = [column for usual in taken for column in fitting(own.cells, usual)]
    if any(title_of(column).says_time and title_of(column).is_known for column in sheet.cells):
        rivals += [column for column in own.cells if title_of(column).is_known]
    renamed = {column: f"{column} in matrix" for column in rivals}
    cells = own.cells.drop(columns="sample").rename(columns=renamed)
    return sheet.beside(Sheet.of(cells, own.path), decisions)


def _summed(transcripts: pd.DataFrame, decisions: Decisions) -> pd.DataFrame:
    genes = transcripts.groupby(level=0).sum(min_count=1)
    if genes.index.str.match(TRANSCRIPT).mean() > 0.5:
        decisions.note(f"The rows are transcripts, not genes. {NEEDS_GENES}")
    else:
        decisions.note(f"Summed {len(transcripts):,} transcripts to {len(genes):,} genes.")
    return genes


def _values(
    matrix: RawMatrix,
    rows: np.ndarray,
    columns: np.ndarray,
    samples: pd.Index,
    decisions: Decisions,
) -> tuple[np.ndarray, np.ndarray]:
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
    if not measured.all():
        decisions.note(f"Left out samples that have no values: {listed(samples[~measured])}.")
        values = values[:, measured]
    if missing := values.size - int(present.sum()):
        of_which = f", {infinite:,} of them written as infinite" if infinite else ""
        decisions.note(f"Missing: {counted(missing, 'value')} of {values.size:,}{of_which}.")
    return values, measured
