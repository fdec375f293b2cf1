"""What a matrix holds beside measurements of genes: clinical values, summaries, test results."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.matrix import RawMatrix
from markergraph.loaders.outcomes import are_clinical
from markergraph.loaders.words import key
from markergraph.model.errors import InputError, listed

SCOPE = "which is out of scope: markergraph analyses expression"


def check_scope(header: Iterable[str], path: Path | None, line: int | None = None) -> None:
    keys = set(map(key, header))
    for what, signs in called.OUT_OF_SCOPE.items():
        if any(sign <= keys for sign in signs):
            raise InputError(
                f"This is a file of {what}, {SCOPE}. To compare samples by a mutation or a copy "
                "number, make it a column of the sample sheet.",
                path,
                line,
            )


def check_not_calls(values: NDArray[np.float32], path: Path | None) -> None:
    """GISTIC's thresholded calls, as cBioPortal and Xena serve them, show only in their values."""

    def are_calls(some: NDArray[np.float32]) -> bool:
        return bool((np.isin(some, (-2, -1, 0, 1, 2)) | np.isnan(some)).all())

    if are_calls(values[:100]) and are_calls(values) and (values < 0).any():
        raise InputError(
            "Every value is a whole number from -2 to 2. These look like calls of copy number "
            f"(GISTIC), {SCOPE}. Give calls of up and down in expression as `labels`.",
            path,
        )


def only_samples(matrix: RawMatrix, decisions: Decisions) -> RawMatrix:
    """Without the columns that sum up a gene, or that test it."""
    keys = pd.Index([key(name) for name in matrix.columns], dtype="str")
    other = np.array(keys.str.fullmatch(f"{called.SUMMARIES_OF_GENES}|{called.DETECTION}"))
    if (tests := keys.str.fullmatch(called.TESTS) & ~other).any():
        letters = [
            each for sign, own in called.LETTERS_OF_TESTS.items() if sign in keys for each in own
        ]
        other |= tests | keys.str.fullmatch(called.BESIDE_TESTS) | matrix.columns.isin(letters)
    if not other.any():
        return matrix
    if (~other).sum() < 1 + tests.any():
        raise InputError(
            f"This is a table of test results or summaries ({listed(matrix.columns[other], 5)}), "
            "not of samples. Give the matrix that it was computed from, or load test results with "
            "`markergraph load differential NAME FILE` or as `table` in [differential.NAME].",
            matrix.path,
            matrix.header_line,
        )
    decisions.note(f"Left out columns of summaries or tests: {listed(matrix.columns[other])}.")
    return _with_columns(matrix, ~other)


def _with_columns(matrix: RawMatrix, keep: NDArray[np.bool_]) -> RawMatrix:
    sheet = (
        None
        if matrix.sheet is None
        else matrix.sheet[matrix.sheet["sample"].isin(matrix.columns[keep])]
    )
    return replace(matrix, values=matrix.values[:, keep], columns=matrix.columns[keep], sheet=sheet)


def without_summary_rows(matrix: RawMatrix, decisions: Decisions) -> RawMatrix:
    first = matrix.rows.iloc[:, 0]
    summary = first.str.fullmatch(called.UNASSIGNED) | first.str.fullmatch(
        called.SUMMARIES, case=False
    )
    empty = (matrix.rows == "").all(axis=1).to_numpy(copy=True)
    empty[empty] = np.isnan(matrix.values[empty]).all(axis=1)
    if summary.any():
        decisions.note(f"Left out rows that sum up others: {listed(first[summary])}.")
    return _with_rows(matrix, ~summary.to_numpy(bool) & ~empty)


def only_genes(matrix: RawMatrix, decisions: Decisions) -> RawMatrix:
    """With the rows that describe samples moved to the sheet.

    Taken for a gene, a row of class labels or of follow-up would predict itself perfectly.
    """
    names = matrix.rows.iloc[:, 0]
    if not (clinical := are_clinical(names)).any():
        return matrix
    # The shortest digits that give the same number, so that 31.77 does not become 31.7700005.
    values = matrix.values[clinical].T
    cells = pd.DataFrame(np.where(np.isnan(values), "", values.astype(str)), dtype="str")
    cells = cells.apply(lambda column: column.str.removesuffix(".0"))
    cells = cells.set_axis(list(names[clinical]), axis=1).set_axis(matrix.columns)
    sheet = pd.DataFrame({"sample": matrix.columns}) if matrix.sheet is None else matrix.sheet
    cells = cells.reindex(sheet["sample"]).fillna("").set_axis(sheet.index)
    cells = cells.drop(columns="sample", errors="ignore")
    decisions.note(
        f"These are not genes, and go to the sample sheet: {listed(names[clinical], 20)}."
    )
    return replace(_with_rows(matrix, ~clinical), sheet=pd.concat([sheet, cells], axis=1))


def _with_rows(matrix: RawMatrix, keep: NDArray[np.bool_]) -> RawMatrix:
    if not keep.any():
        raise InputError("The table has no rows of genes.", matrix.path, matrix.header_line)
    if keep.all():
        return matrix
    return replace(matrix, values=matrix.values[keep], rows=matrix.rows[keep])
