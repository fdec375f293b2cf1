"""From a matrix as it was laid out to one with genes in rows, resolved and sorted."""

import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.geo import read_platform
from markergraph.loaders.matrix import NAME_COLUMNS, NOT_VALUES, UNNAMED, RawMatrix
from markergraph.loaders.resolve import ALIAS, Resolved, look_up, resolve
from markergraph.loaders.sample_names import best_column, check_distinct, short_names
from markergraph.loaders.words import TOTALS, find, key, named
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import GeneNames
from markergraph.model.sources import Side

GENE_COLUMNS = (*called.SYMBOLS, *called.GENE_IDS)
# The reads that STAR and HTSeq could not assign.
SUMMARY_ROW = r"N_(unmapped|multimapping|noFeature|ambiguous)|__\w+"
GENE_LIKE = r"(?i)ENS[A-Z]*G\d.*|.*_at|ILMN_\d+|TP53|GAPDH|ACTB|MYC|EGFR"
SAMPLE_LIKE = r"GSM\d+|TCGA[-._].*|[SED]RR\d+"


@dataclass(frozen=True)
class Rows:
    """The rows of a matrix that name a gene, in the order in which they are stored."""

    places: NDArray[np.intp]
    symbols: pd.Index
    probes: pd.Index
    resolved: Resolved


def genes_in_rows(
    matrix: RawMatrix, side: Side | None, sheet: pd.DataFrame | None, names: GeneNames | None
) -> tuple[RawMatrix, list[str]]:
    first = matrix.rows.iloc[:, 0]
    if matrix.rows.shape[1] == 1 and key(matrix.rows.columns[0]) not in NAME_COLUMNS:
        _check_not_values(first, matrix)
    # A row of class labels, taken for a gene, would predict those classes perfectly.
    about = first.str.lower().isin([*TOTALS, *called.ABOUT_SAMPLES])
    summary = (about | first.str.fullmatch(SUMMARY_ROW)).to_numpy(bool)
    empty = (matrix.rows == "").all(axis=1).to_numpy(copy=True)
    empty[empty] = np.isnan(matrix.values[empty]).all(axis=1)
    if (summary | empty).all():
        raise InputError("The table has no rows of values.", matrix.path, matrix.header_line)
    if not (keep := ~summary & ~empty).all():
        matrix = replace(matrix, values=matrix.values[keep], rows=matrix.rows[keep])
    notes = (
        [f"Left out rows that are not genes: {listed(first[summary])}."] if summary.any() else []
    )
    lines = [matrix.header_line] * len(matrix.columns)
    if (side or matrix.genes_in or _side(matrix, sheet, names)) == "columns":
        lines = [matrix.header_line and line for line in matrix.rows.index]
        matrix = _transposed(matrix)
        notes.append("The matrix has samples in rows and genes in columns.")
    elif unread := [name for name in matrix.rows.columns[1:] if key(name) not in NOT_VALUES]:
        notes.append(f"These columns hold text, so they are not samples: {listed(unread)}.")
    limits.check(len(matrix.columns), limits.SAMPLES, "samples", matrix.path)
    limits.check(len(matrix.rows), limits.GENES, "genes", matrix.path)
    check_distinct(matrix.columns, lines, matrix.path)
    matrix = replace(matrix, columns=short_names(matrix.columns))
    if (totals := matrix.columns.str.lower().isin(TOTALS)).any():
        notes.append(f"Left out the summary columns {listed(matrix.columns[totals])}.")
        matrix = replace(matrix, values=matrix.values[:, ~totals], columns=matrix.columns[~totals])
    return matrix, notes


def _check_not_values(names: pd.Series, matrix: RawMatrix) -> None:
    if names.str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*|-\d+").mean() > 0.2:
        raise InputError(
            "No column names the rows. Keep the row names when you save the table, or, if the "
            "first column does name them, call it `gene` or `sample`.",
            matrix.path,
            matrix.header_line,
        )


def _side(matrix: RawMatrix, sheet: pd.DataFrame | None, names: GeneNames | None) -> Side:
    """Where the genes are, by the first kind of evidence that tells rows from columns."""
    down, across = matrix.rows[_sample_column(matrix.rows)], matrix.columns.to_series()

    def in_sheet(labels: pd.Series) -> float:
        if sheet is None:
            return 0
        return best_column(sheet, pd.Index(labels.unique()))[1] / min(len(sheet), len(labels))

    def known_genes(labels: pd.Series) -> float:
        # Samples are often numbered, and most small numbers are Entrez ids.
        worded = labels.head(2000).where(~labels.head(2000).str.isdigit(), "")
        return 0 if names is None else float((look_up(worded, names)["rank"] < ALIAS).mean())

    def shaped(labels: pd.Series) -> float:
        genes = labels.str.fullmatch(GENE_LIKE).any()
        return float(genes) - float(labels.str.fullmatch(SAMPLE_LIKE).mean())

    leads = (
        lambda: known_genes(down) - known_genes(across),
        lambda: in_sheet(across) - in_sheet(down),
        lambda: shaped(down) - shaped(across),
        lambda: bool(find(matrix.rows, GENE_COLUMNS)) - bool(find(matrix.rows, called.SAMPLE)),
        # Studies have far more genes than samples.
        lambda: -1 if len(across) > max(2 * len(down), 1000) else 1,
    )
    lead = next(value for evidence in leads if abs(value := evidence()) > 0.4)
    return "rows" if lead > 0 else "columns"


def _sample_column(rows: pd.DataFrame) -> str:
    columns = [name for name in rows if not _is_numbering(rows[name])] or list(rows)
    distinct = [name for name in columns if rows[name].is_unique]
    return find(rows, called.SAMPLE) or str((distinct or columns)[0])


def _transposed(matrix: RawMatrix) -> RawMatrix:
    column = _sample_column(matrix.rows)
    samples = pd.Index(matrix.rows[column])
    about = matrix.rows.drop(columns=[column, UNNAMED], errors="ignore")
    sheet = about.assign(sample=samples.array) if about.shape[1] else None
    rows = pd.DataFrame({"gene": matrix.columns})
    return replace(matrix, values=matrix.values.T, columns=samples, rows=rows, sheet=sheet)


def _is_numbering(cells: pd.Series) -> bool:
    if len(cells) < 2 or cells.iloc[0] not in ("0", "1") or not cells.str.fullmatch(r"\d+").all():
        return False
    return bool((np.diff(cells.astype(float)) == 1).all())


def resolved_rows(
    matrix: RawMatrix,
    names: GeneNames | None,
    gene_column: str | None = None,
    platform: Path | None = None,
) -> Rows:
    rows = matrix.rows
    own = [name for name in rows if key(name) not in (*called.ABOUT_GENES, *called.ABOUT_SAMPLES)]
    if gene_column:
        own = [named(list(rows), gene_column, "column of names", matrix.path)]
    elif not platform:
        own = [name for name in own or rows if not _is_numbering(rows[name])]
    own = own or list(rows.columns[:1])
    probe = find(own, (*called.PROBES, *called.GENE_IDS)) or own[0]
    if platform:
        written = _through_platform(rows[probe], platform, matrix.path)
    else:
        genes = [name for wanted in GENE_COLUMNS if (name := find(own, [wanted]))]
        # GCT files from GTEx and CCLE keep the symbol under Description.
        spare = [] if gene_column or not names else [find(rows, ["description"])]
        written = rows[genes or [probe, *filter(None, spare)]]
        _check_not_numbered(written, matrix, bool(gene_column))
    probes = rows[probe].mask(rows[probe] == "", written.iloc[:, 0].array)
    labels = None if probe in written and key(probe) in GENE_COLUMNS else probes
    resolved = resolve(written, names, matrix.path, labels=labels, distinct=True)
    order = pd.DataFrame({"symbol": resolved.symbols.array, "probe": probes.array, "tie": 0})
    order = order[order["symbol"] != ""]
    # Rows of one name are ordered by their values, so that the file's order leaves no trace.
    tied = order.index[order.duplicated(keep=False)]
    by_name = matrix.columns.argsort()
    order.loc[tied, "tie"] = [zlib.crc32(matrix.values[at, by_name].tobytes()) for at in tied]
    order = order.sort_values(list(order))
    symbols = pd.Index(order["symbol"], name="gene")
    return Rows(order.index.to_numpy(), symbols, pd.Index(order["probe"]), resolved)


def _check_not_numbered(written: pd.DataFrame, matrix: RawMatrix, chosen: bool) -> None:
    """Row numbers and numbered probes would pass for Entrez ids."""
    first, title = written.iloc[:, 0], key(written.columns[0])
    if chosen or title in GENE_COLUMNS or not first.str.isdigit().all():
        return
    if _is_numbering(first) or re.match("idref|probe", title):
        raise InputError(
            "The rows are numbered, not named by gene. Give the array's annotation table as "
            f'`platform`, or set `gene_column = "{written.columns[0]}"` if these are Entrez ids.',
            matrix.path,
            matrix.header_line,
        )


def _through_platform(probes: pd.Series, platform: Path, path: Path | None) -> pd.DataFrame:
    genes = read_platform(platform)
    # R puts an X before a probe that starts with a digit, when probes are in columns.
    probes = probes.where(
        probes.isin(genes.index), probes.str.replace(r"^X(\d)", r"\1", regex=True)
    )
    absent = probes[~probes.isin(genes.index)]
    if len(absent) > len(probes) / 2:
        raise InputError(
            f"This lacks {len(absent):,} of the {len(probes):,} probes of {path or 'the matrix'}, "
            f"such as {absent.iloc[0]}. Give the table of the array that was used.",
            platform,
        )
    return genes.reindex(probes).fillna("")
