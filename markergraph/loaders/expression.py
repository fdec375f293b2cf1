"""Expression files of every format, each as a `RawMatrix`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from markergraph.loaders import geo, limits
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.folders import quantified, quantifier_of
from markergraph.loaders.layout import split
from markergraph.loaders.matrix import (
    NAME_COLUMNS,
    NotANumber,
    RawMatrix,
    matrix_of_frame,
    matrix_of_table,
    text_frame,
    widened,
)
from markergraph.loaders.not_expression import check_scope
from markergraph.loaders.per_sample import read_samples
from markergraph.loaders.sample_names import rows_by_column
from markergraph.loaders.tables import Table, open_table
from markergraph.loaders.text import existing
from markergraph.loaders.words import printable
from markergraph.loaders.workbooks import PARQUET, is_text, read_parquet
from markergraph.model.errors import InputError, suggestion
from markergraph.model.sources import CohortSource

GCT = re.compile(r"#1\.[23]\W*")


def read_expression(
    path: Path, source: CohortSource, sheet: pd.DataFrame | None, decisions: Decisions
) -> RawMatrix:
    if existing(path).is_dir():
        return read_samples(path, *quantified(path), source.layer, decisions)
    if path.suffix.lower() == ".cls":
        raise InputError("Give this as `samples`, and its GCT file as `expression`.", path)
    if path.suffix.lower() == ".h5ad":
        return _h5ad(path, source.layer)
    if path.suffix.lower() in PARQUET:
        return expression_of_frame(read_parquet(path), path, source)
    if geo.is_geo(path):
        return geo.read_matrix(path)
    if is_text(path) and (quantifier := quantifier_of(path)):
        return read_samples(path, quantifier, [path], source.layer, decisions)
    table = open_table(path, NAME_COLUMNS, worksheet=source.worksheet)
    if GCT.fullmatch(table.top[0]):
        return _gct(open_table(path, worksheet=source.worksheet, header_line=3), source)
    check_scope(table.header, path, table.header_line)
    asked = [source.gene_column] if source.gene_column else []
    try:
        return widened(matrix_of_table(table, source.decimal, text_columns=asked))
    except NotANumber:
        # Annotations can start as numbers, as MaxQuant's do. Only the sheet's samples must be.
        found = {} if sheet is None else rows_by_column(sheet, pd.Index(table.header, dtype="str"))
        named = max((rows >= 0 for rows in found.values()), key=np.sum, default=None)
        if sheet is None or named is None or named.sum() < len(sheet):
            raise
    others = [name for name, is_sample in zip(table.header, named, strict=True) if not is_sample]
    return replace(matrix_of_table(table, source.decimal, text_columns=others), genes_in="rows")


def expression_of_frame(frame: pd.DataFrame, path: Path | None, source: CohortSource) -> RawMatrix:
    check_scope(map(str, getattr(frame, "columns", ())), path)
    asked = [source.gene_column] if source.gene_column else []
    return widened(matrix_of_frame(frame, path, source.decimal, text_columns=asked))


def _gct(table: Table, source: CohortSource) -> RawMatrix:
    sizes = [int(size) for size in re.findall(r"\d+", table.top[1])]
    if len(sizes) not in (2, 4):
        raise InputError("A GCT file gives its numbers of rows and samples here.", table.path, 2)
    genes, samples, about_genes, about_samples = sizes if len(sizes) == 4 else (*sizes, 1, 0)
    limits.check(genes * samples, limits.VALUES, "values", table.path)
    if about_samples:
        table = open_table(table.path, header_line=3, top_rows=about_samples + 40)
    facts = [split(line, table.separator) for line in table.top[3 : 3 + about_samples]]
    matrix = matrix_of_table(
        replace(table, first_line=4 + about_samples),
        source.decimal,
        text_columns=table.header[: about_genes + 1],
    )
    if matrix.values.shape != (genes, samples):
        raise InputError(
            "This line promises {:,} rows and {:,} samples, but the table has {:,} and {:,}. The "
            "file may be cut short; if it was edited, correct this line.".format(
                genes, samples, *matrix.values.shape
            ),
            table.path,
            2,
        )
    about = {row[0]: (row[about_genes + 1 :] + [""] * samples)[:samples] for row in facts if row}
    sheet = pd.DataFrame({**about, "sample": matrix.columns}, dtype="str") if about else None
    return replace(matrix, genes_in="rows", sheet=sheet)


def _h5ad(path: Path, layer: str | None) -> RawMatrix:
    try:
        import anndata
    except ImportError:
        raise InputError("To read h5ad files, install markergraph[h5ad].", path) from None
    try:
        # The size is checked before the values are read.
        stored = anndata.read_h5ad(path, backed="r")
        stored.file.close()
        limits.check(stored.n_obs, limits.SAMPLES, "samples", path)
        limits.check(stored.n_obs * stored.n_vars, limits.VALUES, "values", path)
        data = anndata.read_h5ad(path)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"This is not a readable h5ad file ({error}).", path) from None
    return matrix_of_anndata(data, layer, path)


def matrix_of_anndata(data: Any, layer: str | None, path: Path | None = None) -> RawMatrix:
    # From anndata 0.14 on, X is the layer without a name.
    layers = {name: cells for name, cells in data.layers.items() if name}
    if (values := layers.get(layer) if layer else data.X) is None:
        advice = suggestion(layer or "X", layers)
        raise InputError(f"There is no layer '{layer or 'X'}'. Set `layer`. {advice}", path)
    limits.check(data.n_obs * data.n_vars, limits.VALUES, "values", path)
    dense = values.toarray() if hasattr(values, "toarray") else values
    rows = text_frame(data.var.select_dtypes(exclude=["floating", "bool"]))
    rows = pd.concat(
        [
            pd.DataFrame({"id": data.var_names}, dtype="str"),
            rows.drop(columns="id", errors="ignore").reset_index(drop=True),
        ],
        axis=1,
    )
    samples = pd.Index([printable(str(name)) for name in data.obs_names], dtype="str")
    sheet = text_frame(data.obs.reset_index(drop=True)).assign(sample=samples)
    return RawMatrix(path, np.asarray(dense, np.float32).T, samples, rows, None, "rows", sheet)
