"""The formats of interaction databases and of Cytoscape: BioGRID, HIPPIE, MITAB and SIF."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.edge_lists import named_ends
from markergraph.loaders.layout import NUMERIC, is_remark
from markergraph.loaders.links import Links, read_scores, scaled_scores
from markergraph.loaders.numbers import Numbers
from markergraph.loaders.organisms import of_one_organism
from markergraph.loaders.tables import Table
from markergraph.loaders.text import whole_text
from markergraph.loaders.words import NO_VALUE, find, is_none, named
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.sources import NetworkSource

# A cell of MITAB lists entries such as uniprotkb:P04637-2(text), with bars between them.
MITAB_ID = r"(?i)(?:uniprotkb|entrez ?gene(?:/locuslink)?|ensembl|refseq):\"?(\w+)"
MITAB_SYMBOL = r":\"?([^|:(\"]+)\"?\(gene name\)"
MITAB_BIOGRID_SYMBOL = r"locuslink:([A-Za-z][^|(]*)"
MITAB_SCORE = r"(?:^|intact-miscore:|mentha-score:)(\d*\.?\d+)(?:$|[|(])"
NOT_PHYSICAL = r"genetic|suppress|synthetic|phenotypic|dosage|epistasis"


def is_biogrid(table: Table) -> bool:
    return find(table.header, called.BIOGRID["type"]) is not None


def read_biogrid(table: Table, organism: str | None) -> Links:
    columns = [find(table.header, keys) or keys[0] for keys in called.BIOGRID.values()]
    columns = [named(table.header, column, "column", table.path) for column in columns]
    rows = table.frame(columns, limits.INTERACTIONS).set_axis(list(called.BIOGRID), axis=1)
    kept, notes = _physical(rows, rows["type"].str.lower() == "physical", organism, table.path)
    return Links.of(kept["first"], kept["second"], None, *notes)


def _physical(
    rows: pd.DataFrame, physical: pd.Series, organism: str | None, path: Path
) -> tuple[pd.DataFrame, list[str]]:
    usable = physical & (rows["taxon"] == rows["partner"])
    if not usable.any():
        raise InputError("No row is a physical interaction within one organism.", path)
    kept, notes = of_one_organism(rows[usable], organism, path)
    if not usable.all():
        count = counted(int((~usable).sum()), "row")
        notes.append(f"Left out {count} that are no physical interaction within one organism.")
    return kept, notes


def is_hippie(table: Table) -> bool:
    """Two proteins, each by its UniProt name and its Entrez id, then a score and the evidence."""
    if len(table.header) <= called.HIPPIE["score"]:
        return False
    return any(
        row[0].endswith("_HUMAN")
        and row[2].endswith("_HUMAN")
        and all(NUMERIC.fullmatch(row[at]) for at in called.HIPPIE.values())
        for row in (table.header, *table.top_rows())
    )


def read_hippie(table: Table, source: NetworkSource) -> Links:
    has_header = table.header[1] and not any(map(NUMERIC.fullmatch, table.header))
    table = (
        table.without_header()
        if not has_header
        else replace(table, header=table.without_header().header)
    )
    rows = table.frame([table.header[at] for at in called.HIPPIE.values()], limits.INTERACTIONS)
    rows = rows.set_axis(list(called.HIPPIE), axis=1)
    rows = rows[(rows["first"] != "") | (rows["second"] != "")]
    return _scored(rows, table.path, source, "This is HIPPIE: genes are named by its Entrez ids.")


def is_mitab(table: Table) -> bool:
    rows = [table.header, *table.top_rows()]
    return len(table.header) > max(called.MITAB.values()) and any(
        cell.startswith("taxid:") for row in rows for cell in row
    )


def read_mitab(table: Table, source: NetworkSource) -> Links:
    places = dict(called.MITAB)
    if not any("taxid:" in row[places["taxon"]] for row in (table.header, *table.top_rows())):
        message = "The columns are not in MITAB's order. Give the file as it was downloaded."
        raise InputError(message, table.path, table.header_line)
    if len(table.header) > called.MITAB_NEGATIVE:
        places["negative"] = called.MITAB_NEGATIVE
    for role, title in called.MITAB_SYMBOLS.items():
        if column := find(table.header, [title]):
            places[role] = table.header.index(column)
    if ":" in table.header[0] + table.header[places["taxon"]]:
        table = table.without_header()
    # Quotation marks are part of MITAB's cells, unless a spreadsheet has put them around each.
    quoted = table.top[table.header_line - 1].startswith('"')
    blocks = replace(table, quoted=quoted).blocks(
        list(places.values()), limits.INTERACTIONS, "interactions"
    )
    rows = pd.concat(_mitab_rows(block.frame(list(places))) for block in blocks)
    kept, notes = _physical(rows, rows["physical"], source.organism, table.path)
    links = _scored(kept, table.path, source, *notes)
    ids, symbols = (
        pd.concat([kept[f"first{part}"], kept[f"second{part}"]]) for part in ("", " symbol")
    )
    return replace(links, symbols=symbols.groupby(ids.array).first())


def _mitab_rows(cells: pd.DataFrame) -> pd.DataFrame:
    def entry(column: str, pattern: str) -> pd.Series:
        return cells[column].str.extract(pattern, expand=False)

    rows = pd.DataFrame({"score": entry("score", MITAB_SCORE).fillna("")})
    for end in ("first", "second"):
        symbol = entry(f"{end} aliases", MITAB_SYMBOL)
        symbol = symbol.fillna(entry(f"{end} ids", MITAB_SYMBOL))
        symbol = symbol.fillna(entry(f"{end} ids", MITAB_BIOGRID_SYMBOL))
        if f"{end} symbol" in cells:
            symbol = symbol.fillna(entry(f"{end} symbol", r"^(\w.*)"))
        rows[f"{end} symbol"] = symbol
        # Small molecules and complexes have no id of a gene or a protein.
        rows[end] = entry(end, MITAB_ID).fillna(entry(f"{end} ids", MITAB_ID)).fillna("")
    for column in ("taxon", "partner"):
        rows[column] = entry(column, r"taxid:(-?\d+)").fillna("")
    rows["physical"] = ~cells["type"].str.contains(NOT_PHYSICAL, case=False)
    if "negative" in cells:
        rows["physical"] &= cells["negative"].str.lower() != "true"
    return rows


def _scored(rows: pd.DataFrame, path: Path, source: NetworkSource, *notes: str) -> Links:
    written = rows["score"].mask(rows["score"].str.lower().isin(NO_VALUE), "")
    scored = written != ""
    if scored.mean() < 0.5 or is_none(source.score_column):
        return Links.of(rows["first"], rows["second"], None, *notes)
    if not scored.all():
        notes += (f"Left out {counted(int((~scored).sum()), 'row')} without a score.",)
    rows, lines = rows[scored], rows.index[scored].to_numpy()
    cells = pa.array(rows["score"].to_numpy(), pa.string())
    scores = read_scores(cells, lines, Numbers(source.decimal), path)
    scaled = scaled_scores(scores, lines, source.top_score, path)
    return Links.of(rows["first"], rows["second"], scaled, *notes)


def read_sif(path: Path) -> Links:
    text = whole_text(path)
    lines = pd.Series(text.split("\n"), dtype="str").str.strip()
    lines = lines[(lines != "") & ~lines.map(is_remark)]
    cells = lines.str.split("\t" if "\t" in text else None)
    notes = []
    if len(cells) and _is_sif_header(cells.iloc[0], cells.iloc[1:40]):
        notes.append(f"The first line is taken for a header: {listed(cells.iloc[0], 3)}.")
        # Under a header each column has one meaning. Pathway Commons ends with a table of nodes.
        cells = cells.iloc[1:].map(lambda row: row[:3])
        cells = cells[~cells.map(lambda row: row[0] == "PARTICIPANT").astype(bool).cummax()]
    sizes = cells.map(len)
    if (sizes == 2).any() or not (sizes > 2).any():
        raise InputError(
            "A SIF line holds a gene, a kind of interaction, and one or more partners.",
            path,
            int(sizes.index[(sizes == 2).argmax()]) + 1 if len(sizes) else None,
        )
    partners = cells[sizes > 2].str[2:].explode().astype("str").str.strip()
    genes = cells.str[0][partners.index].astype("str").str.strip()
    keep = (partners != "") & ~(partners.str.startswith("CHEBI:") | genes.str.startswith("CHEBI:"))
    kinds = listed(sorted(cells[sizes > 2].str[1].unique()))
    notes.append(f"Every kind of interaction between genes counts as an edge: {kinds}.")
    return Links.of(genes[keep], partners[keep], None, *notes)


def _is_sif_header(first: list[str], below: pd.Series) -> bool:
    ends = first[0:3:2]
    return len(ends) == 2 and bool(named_ends(ends)) and not any({*ends} & {*r} for r in below)
