"""Expression files of every format, each as a `RawMatrix`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from markergraph.loaders import geo, limits
from markergraph.loaders.files import gdc_files
from markergraph.loaders.layout import split
from markergraph.loaders.matrix import (
    NAME_COLUMNS,
    RawMatrix,
    matrix_of_frame,
    matrix_of_table,
    text_frame,
    widened,
)
from markergraph.loaders.tables import Table, open_table
from markergraph.loaders.text import existing
from markergraph.loaders.words import named
from markergraph.loaders.workbooks import PARQUET, read_parquet
from markergraph.model.errors import InputError, suggestion
from markergraph.model.progress import track
from markergraph.model.sources import CohortSource

GDC_COUNTS = "unstranded"
GCT = re.compile(r"#1\.[23]\W*")


def read_expression(path: Path, source: CohortSource) -> RawMatrix:
    asked = [source.gene_column] if source.gene_column else []
    if existing(path).is_dir():
        return _gdc(path, gdc_files(path), source.layer)
    if path.suffix.lower() == ".cls":
        raise InputError("Give this as `samples`, and its GCT file as `expression`.", path)
    if path.suffix.lower() == ".h5ad":
        return _h5ad(path, source.layer)
    if path.suffix.lower() in PARQUET:
        return widened(
            matrix_of_frame(read_parquet(path), path, source.decimal, text_columns=asked)
        )
    if geo.is_geo(path):
        return geo.read_matrix(path)
    table = open_table(path, NAME_COLUMNS, worksheet=source.worksheet)
    if GCT.fullmatch(table.top[0]):
        return _gct(open_table(path, worksheet=source.worksheet, header_line=3), source)
    if {GDC_COUNTS, "stranded_first"} <= set(table.header):
        return _gdc(path, [path], source.layer)
    return widened(matrix_of_table(table, source.decimal, text_columns=asked))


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


def _gdc(path: Path, files: list[Path], layer: str | None) -> RawMatrix:
    """STAR counts from the Genomic Data Commons, which come as one file for each sample."""
    limits.check(len(files), limits.SAMPLES, "samples", path)
    for at, file in enumerate(track(files, "Reading counts", len(files))):
        table = open_table(file, NAME_COLUMNS)
        wanted = ["gene_id", "gene_name", layer or GDC_COUNTS]
        wanted = [named(table.header, name, "column", file) for name in wanted]
        one = matrix_of_table(table, "point", only=wanted)
        if at == 0:
            rows = one.rows
            limits.check(len(rows) * len(files), limits.VALUES, "values", path)
            values = np.empty((len(files), len(rows)), np.float32)
        if not one.rows.iloc[:, 0].array.equals(rows.iloc[:, 0].array):
            raise InputError(
                f"This lists other genes than {files[0].name}. It is cut short, or from another "
                "release: download it again.",
                file,
            )
        values[at] = one.values[:, 0]
    samples = pd.Index([file.name for file in files], dtype="str")
    return RawMatrix(path, values.T, samples, rows, genes_in="rows")


def _h5ad(path: Path, layer: str | None) -> RawMatrix:
    try:
        import anndata
    except ImportError:
        raise InputError("To read h5ad files, install markergraph[h5ad].", path) from None
    try:
        stored = anndata.read_h5ad(path, backed="r")
    except Exception as error:
        raise InputError(f"This is not a readable h5ad file ({error}).", path) from None
    try:
        limits.check(stored.n_obs, limits.SAMPLES, "samples", path)
        limits.check(stored.n_obs * stored.n_vars, limits.VALUES, "values", path)
        data = stored.to_memory()
    finally:
        stored.file.close()
    if layer not in data.layers and (layer is not None or data.X is None):
        advice = suggestion(layer or "X", data.layers)
        raise InputError(f"There is no layer '{layer or 'X'}'. Set `layer`. {advice}", path)
    values = data.layers[layer] if layer else data.X
    dense = values.toarray() if hasattr(values, "toarray") else values
    rows = text_frame(data.var.select_dtypes(exclude=["floating", "bool"]))
    rows = pd.concat(
        [
            pd.DataFrame({"id": data.var_names}, dtype="str"),
            rows.drop(columns="id", errors="ignore").reset_index(drop=True),
        ],
        axis=1,
    )
    samples = pd.Index(data.obs_names, dtype="str")
    sheet = text_frame(data.obs.reset_index(drop=True)).assign(sample=samples)
    return RawMatrix(path, np.asarray(dense, np.float32).T, samples, rows, None, "rows", sheet)
