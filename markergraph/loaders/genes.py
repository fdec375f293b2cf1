"""Tables of gene names, from HGNC, NCBI Gene or STRING."""

import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.files import fetched
from markergraph.loaders.organisms import of_one_organism, taxon_of
from markergraph.loaders.proteins import read_proteins
from markergraph.loaders.resolve import empty_account
from markergraph.loaders.tables import Table, open_table
from markergraph.loaders.words import find
from markergraph.model.errors import InputError
from markergraph.model.inputs import GeneNames, Loaded
from markergraph.model.sources import GenesSource

LINKED = {"ensembl": "Ensembl:", "hgnc": "HGNC:"}


def load_gene_names(source: GenesSource) -> Loaded[GeneNames]:
    path = fetched(source).names
    assert path is not None
    table = open_table(path, (*called.GENE_TABLE["symbol"], *called.STRING_IDS))
    if find(table.header, called.STRING_IDS):
        symbols = read_proteins(path).iloc[:, 0].dropna()
        ids = symbols.index.str.replace(r"^\d+\.", "", regex=True)
        genes = pd.DataFrame({"symbol": symbols.array, "string": ids})
        notes = ["These are STRING's own names, so that genes given by its ids meet the network."]
    else:
        genes, notes = _genes(table, source.organism)
    parts = [
        _names(genes[kind], genes["symbol"], kind)
        for kind in genes.columns.difference(["status", "taxon", "links"])
    ]
    if "links" in genes:
        links = _names(genes["links"], genes["symbol"], "")
        for kind, prefix in LINKED.items():
            linked = links[links["name"].str.startswith(prefix)]
            parts.append(linked.assign(name=linked["name"].str.removeprefix(prefix), kind=kind))
    names = pd.concat(parts)
    # A bare number in an input is an Entrez id, whatever else it may once have named.
    names = names[(names["kind"] == "entrez") | ~names["name"].str.isdigit()]
    names = names.sort_values(["name", "symbol", "kind"]).drop_duplicates(ignore_index=True)
    summary = f"{genes['symbol'].nunique():,} genes, known by {len(names):,} names and ids."
    return Loaded(GeneNames(names), empty_account(), (summary, *notes))


def _genes(table: Table, organism: str | None) -> tuple[pd.DataFrame, list[str]]:
    found = {find(table.header, keys): kind for kind, keys in called.GENE_TABLE.items()}
    columns = {column: kind for column, kind in found.items() if column}
    if "symbol" not in columns.values():
        raise InputError(
            "This table has no `symbol` column. Give HGNC's hgnc_complete_set.txt or an NCBI "
            "gene_info file; `markergraph fetch genes` downloads one.",
            table.path,
            table.header_line,
        )
    parts, notes = [], list[str]()
    for part in table.frames(list(columns), limits.ANNOTATIONS if organism else limits.ROWS):
        part = part.rename(columns=columns)
        wanted = organism and "taxon" in part
        parts.append(part[part["taxon"] == taxon_of(str(organism))] if wanted else part)
    genes = pd.concat(parts)
    if "taxon" in genes:
        genes, notes = of_one_organism(genes, organism, table.path)
    if "status" in genes:
        genes = genes[~genes["status"].str.contains("withdrawn", case=False)]
    if "official" in genes:
        # NCBI calls a few genes, the mitochondrial ones above all, by names of its own.
        own, official = genes["symbol"], genes.pop("official")
        differs = ~official.isin(["-", ""]) & (official != own)
        genes = genes.assign(symbol=official.where(differs, own), previous=own.where(differs, ""))
    return genes[~genes["symbol"].isin(["", "NEWENTRY"])], notes


def _names(cells: pd.Series, symbols: pd.Series, kind: str) -> pd.DataFrame:
    several = cells.str.contains(r"\||, ")
    split = cells[several].str.split(r"\||, ", regex=True).explode().astype("str")
    names = pd.concat([cells[~several], split]).str.strip()
    names = names.str.removesuffix(".0") if kind == "entrez" else names
    names = names[~names.isin(["", "-"])]
    return pd.DataFrame({"name": names.array, "symbol": symbols[names.index].array, "kind": kind})
