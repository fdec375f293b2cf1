"""A matrix from files that each hold one sample: GDC, salmon, kallisto, RSEM, STAR and HTSeq."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from markergraph.loaders import limits
from markergraph.loaders.columns import Quantifier
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.matrix import RawMatrix, matrix_of_table
from markergraph.loaders.resolve import TRANSCRIPT
from markergraph.loaders.sample_names import FILE_ENDING
from markergraph.loaders.tables import open_table
from markergraph.loaders.words import key, named, printable
from markergraph.model.errors import InputError, counted
from markergraph.model.progress import track

# GENCODE names a transcript by its id, its gene's id, two ids of Havana, its name and its gene's.
GENCODE = r"^(?P<transcript_id>[^|]+)\|(?P<gene_id>[^|]+)\|(?:[^|]*\|){3}(?P<gene_name>[^|]+)\|"


def read_samples(
    path: Path, quantifier: Quantifier, files: list[Path], layer: str | None, decisions: Decisions
) -> RawMatrix:
    column = layer or quantifier.values[0]
    for at, file in enumerate(track(files, "Reading samples", len(files))):
        one = _read_one(file, quantifier, column)
        genes = pd.Index(one.rows.iloc[:, 0])
        if at == 0:
            rows, first = one.rows, genes
            limits.check(len(rows) * len(files), limits.VALUES, "values", path)
            values = np.empty((len(files), len(rows)), np.float32)
            in_order = first.argsort(kind="stable")
        if genes.equals(first):
            values[at] = one.values[:, 0]
        elif genes[order := genes.argsort(kind="stable")].equals(first[in_order]):
            values[at, in_order] = one.values[order, 0]
        else:
            raise InputError(
                f"This lists other genes than {files[0]}. It is cut short, or was made with "
                "another annotation.",
                file,
            )
    decisions.options["layer"] = one.columns[0]
    choice = " `layer` chooses another." * (len(quantifier.values) > 1)
    decisions.note(
        f"Read the column '{one.columns[0]}' of {counted(len(files), quantifier.name + ' file')}."
        + choice
    )
    if rows.iloc[:, 0].str.match(GENCODE).all():
        rows = rows.iloc[:, 0].str.extract(GENCODE)
    of_transcripts = "transcript_id" in rows or first.str.match(TRANSCRIPT).mean() > 0.5
    names = _sample_names(files, path)
    return RawMatrix(path, values.T, names, rows, genes_in="rows", of_transcripts=of_transcripts)


def _read_one(file: Path, quantifier: Quantifier, column: str) -> RawMatrix:
    table = open_table(file, [key(quantifier.genes[0])], separator="\t")
    if quantifier.first_row:
        header = [*quantifier.genes, *quantifier.values]
        table = replace(table.without_header(), header=header)
    wanted = [named(table.header, name, "column", file) for name in (*quantifier.genes, column)]
    return matrix_of_table(table, "point", text_columns=wanted[:-1], only=wanted)


def _sample_names(files: list[Path], folder: Path) -> pd.Index:
    """The files' own names, or else those of the folders that tell them apart."""
    parts = [(file.resolve() if file == folder else file).parts for file in files]
    stems = [re.sub(FILE_ENDING, "", each[-1]) for each in parts]
    depth = min(map(len, parts))
    levels = [
        [re.sub(r"[._]quant$", "", each[-up]) for each in parts] for up in range(2, depth + 1)
    ]
    distinct = (names for names in (stems, *levels) if all(names) and len({*names}) == len(files))
    names = next(distinct, None) or ["_".join(each[len(folder.parts) :]) for each in parts]
    return pd.Index(list(map(printable, names)), dtype="str")
