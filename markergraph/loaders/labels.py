"""A user's own matrix of up and down labels."""

import numpy as np
import pandas as pd

from markergraph.loaders.arrange import genes_in_rows, resolved_rows
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.matrix import NAME_COLUMNS, RawMatrix, matrix_of_table, widened
from markergraph.loaders.not_expression import check_scope
from markergraph.loaders.tables import open_table
from markergraph.loaders.words import TOTALS
from markergraph.model.errors import InputError, counted
from markergraph.model.inputs import GeneNames, Labels, Loaded
from markergraph.model.sources import LabelsSource

SIGNS = {"+": 1, "up": 1, "-": -1, "\N{EN DASH}": -1, "down": -1}


def load_labels(source: LabelsSource, names: GeneNames | None = None) -> Loaded[Labels]:
    table = open_table(source.labels, NAME_COLUMNS, worksheet=source.worksheet)
    check_scope(table.header, table.path, table.header_line)
    matrix, decisions = matrix_of_table(table, words=SIGNS), Decisions()
    _check_signs(matrix)
    matrix = genes_in_rows(widened(matrix), source.genes_in, None, names, decisions)
    rows = resolved_rows(matrix, names, decisions)
    values = matrix.values[rows.places]
    if missing := int(np.isnan(values).sum()):
        decisions.note(f"Read {counted(missing, 'empty cell')} as 0.")
    starts = np.flatnonzero(~rows.symbols.duplicated())
    up, down = (np.logical_or.reduceat(values == sign, starts) for sign in (1, -1))
    if clashes := int((up & down).sum()):
        decisions.note(f"Set {counted(clashes, 'label')} to 0 where rows of one gene disagree.")
    signs = pd.DataFrame(
        up.astype(np.int8) - down, rows.symbols[starts], matrix.columns.rename("sample")
    ).sort_index(axis=1)
    return Loaded(Labels(signs), rows.resolved.account, (*rows.resolved.notes, *decisions.notes))


def _check_signs(matrix: RawMatrix) -> None:
    totals = matrix.rows.iloc[:, 0].str.lower().isin(TOTALS).to_numpy()
    bad = (np.abs(matrix.values) != 1) & (matrix.values != 0) & ~np.isnan(matrix.values)
    bad[totals] = False
    if bad.any():
        row, column = divmod(int(bad.argmax()), bad.shape[1])
        raise InputError(
            f"In column {matrix.columns[column]}, {matrix.values[row, column]:g} is not a label. "
            "Labels are -1, 0 and 1, or -, 0 and +; load expression values as a cohort.",
            matrix.path,
            matrix.rows.index[row],
        )
