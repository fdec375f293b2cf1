"""GEO's own formats: series matrices, DataSets and platform tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.layout import split
from markergraph.loaders.matrix import RawMatrix, matrix_of_table
from markergraph.loaders.resolve import TRANSCRIPT
from markergraph.loaders.soft import preamble
from markergraph.loaders.tables import Table, open_table
from markergraph.loaders.text import first_text
from markergraph.loaders.words import find, key
from markergraph.loaders.workbooks import is_text
from markergraph.model.errors import InputError, listed

SERIES = ("!Series_", "!Sample_")
SOFT = ("^DATABASE", "^DATASET", "^PLATFORM", "^Annotation", "^SERIES")
FACTS = {"!Sample_geo_accession": "sample", "!Sample_title": "title"}
FACTS |= {"!Sample_source_name_ch1": "source", "!Sample_source_name_ch2": "source (channel 2)"}
# A name may explain its codes in brackets: "status (0: alive; 1: dead): 1".
_NAME = r"(?:[^:=;()]|\([^()]{0,200}\)){1,200}"
FACT = re.compile(
    rf"(?:[^:=()]+:\s(?=[A-Za-z][^:=;,]{{3,}}:\s))?(?P<name>{_NAME})[:=](?P<value>.*)", re.S
)
NEXT_FACT = re.compile(
    r"(?![^()]{0,200}\))(?:;\s*(?=[A-Za-z]"
    + _NAME
    + r"[:=])|,\s*(?=[A-Za-z][\w .-]{2,60}(?:: |=)))"
)


def is_geo(path: Path) -> bool:
    return is_text(path) and first_text(path).lstrip('"').startswith(SERIES + SOFT)


def read_matrix(path: Path) -> RawMatrix:
    sheet = read_sheet(path)
    about = preamble(path)
    if not about.has_rows:
        raise InputError(
            "The table of this series matrix is empty, as it is for sequencing studies. Give the "
            "series' counts as `expression` and this file as `samples`, or let `download = "
            f'"{about.first("!Series_geo_accession")}"` fetch both.',
            path,
            len(about.lines) + 1,
        )
    table = _table(path)
    # A full DataSet has numeric annotations, such as GI, after its samples.
    others = sorted(set(table.header) - set(sheet["sample"]))
    matrix = matrix_of_table(table, "point", text_columns=others)
    return replace(matrix, genes_in="rows", sheet=sheet)


def read_sheet(path: Path) -> pd.DataFrame:
    lines = preamble(path).lines
    if any(line.startswith(("^SERIES", "^PLATFORM", "^Annotation")) for line in lines):
        raise InputError(
            "This is a platform or family file. Give it as `platform`, and the series' "
            "series_matrix.txt.gz as `expression`.",
            path,
        )
    is_series = lines[0].lstrip('"').startswith(SERIES)
    facts = _series_facts(lines) if is_series else _subsets(lines)
    if not facts:
        raise InputError("This GEO file describes no samples. Download it again.", path)
    return pd.DataFrame(facts, dtype="str").fillna("").reset_index(drop=True)


def _series_facts(lines: list[str]) -> dict[str, dict[int, str]]:
    facts: dict[str, dict[int, str]] = defaultdict(dict)
    for line in lines:
        label, *cells = split(line, "\t") or [""]
        for at, cell in enumerate(cells):
            if label in FACTS and cell:
                facts[FACTS[label]][at] = cell
            elif label.startswith("!Sample_characteristics") and cell:
                # Samples list their characteristics in any order, so each cell is read alone.
                for name, value in _characteristics(cell):
                    name += " (characteristic)" * (name in FACTS.values())
                    name += " (channel 2)" * label.endswith("ch2")
                    earlier = facts[name].get(at)
                    facts[name][at] = f"{earlier}; {value}" if earlier else value
    return facts if "sample" in facts else {}


def _characteristics(cell: str) -> Iterator[tuple[str, str]]:
    """Each name and value in `age: 61; stage: II`, or in `Clinical info: Stage: II`."""
    for part in NEXT_FACT.split(cell):
        if found := FACT.fullmatch(part.strip()):
            yield found["name"].strip().lower(), found["value"].strip()
        else:
            yield "characteristics", part.strip()


def _subsets(lines: list[str]) -> dict[str, dict[str, str]]:
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    subset: dict[str, str] = {}
    for line in lines:
        label, _, value = (part.strip() for part in line.partition("="))
        if label.startswith("#GSM"):
            facts["sample"][label[1:]] = label[1:]
        elif label.startswith("!subset_"):
            subset[label.removeprefix("!subset_")] = value
        elif label.startswith("^") and {"type", "description", "sample_id"} <= set(subset):
            for sample in subset["sample_id"].split(","):
                facts["sample"][sample] = sample
                facts[subset["type"]][sample] = subset["description"]
            subset = {}
    return facts


def read_platform(path: Path) -> pd.DataFrame:
    """The columns of a probe table that name genes, indexed by probe."""
    known = (*called.SYMBOLS, *called.GENE_IDS, "geneassignment")
    table = _table(path) if is_geo(path) else open_table(path, (*known, *called.PROBES))
    if re.match(TRANSCRIPT, table.header[0]) and len(table.header) > 1:
        # A tx2gene table often has no header: a transcript, its gene, and perhaps the symbol.
        header = ["transcript", "gene_id", "gene", *table.without_header().header[3:]]
        table = replace(table.without_header(), header=header[: len(table.header)])
    probe = find(table.header, (*called.PROBES, *called.TRANSCRIPTS)) or table.header[0]
    genes = [name for wanted in known if (name := find(table.header, [wanted])) and name != probe]
    if not genes and len(table.header) == 2:
        genes = table.header[1:]
    if not genes:
        raise InputError(
            f"None of the columns {listed(table.header)} names genes. Use the platform's "
            ".annot.gz file, or a table with the columns `probe` and `gene`.",
            path,
            table.header_line,
        )
    rows = table.frame([probe, *genes]).drop_duplicates()
    for name in genes:
        if key(name) == "geneassignment":
            rows[name] = rows[name].map(_assigned)
    # A probe that is listed once for each of several genes measures no one gene.
    several = rows[probe].duplicated(keep=False)
    joined = (rows.loc[several, genes] + " /// ").groupby(rows[probe]).agg(_one_or_all)
    return pd.concat([rows[~several].set_index(probe), joined.astype("str")])


def _one_or_all(names: pd.Series) -> str:
    return "".join(sorted(set(names) - {" /// "})).removesuffix(" /// ")


def _assigned(cell: str) -> str:
    """The symbols in Affymetrix's 'accession // symbol // title /// accession // ...'."""
    entries = (entry.split(" // ") for entry in cell.split(" /// "))
    return " /// ".join(sorted({entry[1].strip() for entry in entries if len(entry) > 1}))


def _table(path: Path) -> Table:
    lines = preamble(path).lines
    if "_table_begin" not in lines[-1]:
        raise InputError("The file ends before its table. Download it again.", path, len(lines))
    is_series = lines[0].lstrip('"').startswith(SERIES)
    table = open_table(
        path, separator="\t", header_line=len(lines) + 1, quoted=is_series, errors="replace"
    )
    limits.check(len(table.header), limits.SAMPLES, "samples", path)
    return replace(table, end=lines[-1].strip().replace("_begin", "_end"))
