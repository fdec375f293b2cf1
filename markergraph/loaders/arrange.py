"""From a matrix as it was laid out to one with genes in rows, resolved and sorted."""

import re
import zlib
from dataclasses import dataclass, replace
from itertools import combinations, compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.geo import read_platform
from markergraph.loaders.matrix import NAME_COLUMNS, UNNAMED, RawMatrix
from markergraph.loaders.not_expression import only_genes, only_samples, without_summary_rows
from markergraph.loaders.resolve import ALIAS, Resolved, look_up, resolve
from markergraph.loaders.sample_names import check_distinct, rows_by_column, short_names
from markergraph.loaders.words import find, key, named
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import GeneNames
from markergraph.model.sources import Side

GENE_COLUMNS = (*called.SYMBOLS, *called.GENE_IDS)
GENE_LIKE = r"(?i)ENS[A-Z]*G\d.*|.*_at|ILMN_\d+|TP53|GAPDH|ACTB|MYC|EGFR"
SYMBOL_LIKE = r"[A-Z][A-Za-z-]{1,7}(\d{1,3}[A-Za-z-]{0,3}\d?)?"
VERSION = r"^(ENS[A-Z]*\d+|[NX][MR]_\d+)\.\d+$"
SAMPLE_LIKE = r"GSM\d+|TCGA[-._].*|[SED]RR\d+"


@dataclass(frozen=True)
class Rows:
    """The rows of a matrix that name a gene, in the order in which they are stored."""

    places: NDArray[np.intp]
    symbols: pd.Index
    probes: pd.Index
    resolved: Resolved


def genes_in_rows(
    matrix: RawMatrix,
    side: Side | None,
    sheet: pd.DataFrame | None,
    names: GeneNames | None,
    decisions: Decisions,
) -> RawMatrix:
    """A row for each gene and a column for each sample, and nothing else."""
    if matrix.rows.shape[1] == 1 and key(matrix.rows.columns[0]) not in NAME_COLUMNS:
        _check_not_values(matrix.rows.iloc[:, 0], matrix)
    matrix = without_summary_rows(matrix, decisions)
    lines = [matrix.header_line] * len(matrix.columns)
    side = side or matrix.genes_in
    if side is None:
        side = decisions.options["genes_in"] = _side(matrix, sheet, names)
    if side == "columns":
        lines = [matrix.header_line and line for line in matrix.rows.index]
        decisions.note("The matrix has samples in rows and genes in columns.")
        matrix = without_summary_rows(_transposed(matrix), decisions)
    else:
        about_genes = {*NAME_COLUMNS, *called.ABOUT_GENES, *called.TRANSCRIPTS}
        if unread := [name for name in matrix.rows.columns[1:] if key(name) not in about_genes]:
            decisions.note(f"These columns are not samples: {listed(unread)}.")
    limits.check(len(matrix.columns), limits.SAMPLES, "samples", matrix.path)
    limits.check(len(matrix.rows), limits.GENES, "genes", matrix.path)
    written, matrix = matrix.columns, only_samples(matrix, decisions)
    check_distinct(matrix.columns, [*compress(lines, written.isin(matrix.columns))], matrix.path)
    matrix = only_genes(matrix, decisions)
    return replace(matrix, columns=short_names(matrix.columns))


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
        found = rows_by_column(sheet, pd.Index(labels.unique()[: 2000 + 10 * len(sheet)])).values()
        most = max((int((rows >= 0).sum()) for rows in found), default=0)
        return most / min(len(sheet), len(labels))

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
    if matrix.sheet is not None:
        raise InputError(
            f"The row '{matrix.sheet.columns[0]}' holds words, where each row should be a sample's "
            "values. Correct it, or remove it.",
            matrix.path,
        )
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
    decisions: Decisions,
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
    # Of columns that no name marks, one that repeats a few values cannot name genes.
    varied = [name for name in own if rows[name].nunique() * 2 > len(rows)]
    probe = find(own, (*called.PROBES, *called.GENE_IDS)) or (varied or own)[0]
    if platform and matrix.of_transcripts:
        probe = str(rows.columns[0])
    if platform:
        written = _through_platform(rows[probe], platform, matrix.path)
    else:
        genes = [name for wanted in GENE_COLUMNS if (name := find(own, [wanted]))]
        # GCT files from GTEx and CCLE keep the symbol under Description.
        spare = [] if gene_column or not names else [find(rows, ["description"])]
        written = rows[genes or [probe, *filter(None, spare)]]
        _check_not_numbered(written, matrix, bool(gene_column))
        _check_same_genes(rows[genes], names, matrix)
        if rows.shape[1] > 1 and not gene_column and matrix.genes_in is None:
            decisions.note(f"Genes are named by {listed(written)}.")
            # Naming one of several columns would lose the genes that only the others name.
            if written.shape[1] == 1 and probe in written and probe != UNNAMED:
                decisions.options["gene_column"] = probe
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


def _check_same_genes(columns: pd.DataFrame, names: GeneNames | None, matrix: RawMatrix) -> None:
    """Several columns may name each gene, as symbol and id do, but not two different genes."""
    if columns.shape[1] < 2:
        return
    symbols = {}
    for title, cells in columns.head(500).items():
        found = look_up(cells, names)
        # Without a table of names, only symbols can be compared.
        known = found["rank"] < ALIAS if names else found["symbol"].str.fullmatch(SYMBOL_LIKE)
        if names or key(str(title)) in called.SYMBOLS:
            symbols[title] = found["symbol"].str.upper().where(known)
    for one, other in combinations(symbols, 2):
        both = symbols[one].notna() & symbols[other].notna()
        if (both & (symbols[one] != symbols[other])).sum() > max(both.sum() / 2, 1):
            raise InputError(
                f"The columns '{one}' and '{other}' name different genes. Set `gene_column` to "
                "the one that was measured.",
                matrix.path,
                matrix.header_line,
            )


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
    # Transcripts have their version in one file and not in another.
    if not probes.isin(genes.index).all():
        probes = probes.str.replace(VERSION, r"\1", regex=True)
        genes = genes.set_axis(genes.index.str.replace(VERSION, r"\1", regex=True))
        genes = genes[~genes.index.duplicated()]
    absent = probes[~probes.isin(genes.index)]
    if len(absent) > len(probes) / 2:
        raise InputError(
            f"This lacks {len(absent):,} of the {len(probes):,} probes of {path or 'the matrix'}, "
            f"such as {absent.iloc[0]}. Give the table of the array that was used.",
            platform,
        )
    return genes.reindex(probes).fillna("")
