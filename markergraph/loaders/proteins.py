"""The genes behind STRING's protein ids."""

import re
from pathlib import Path

import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.files import fetched
from markergraph.loaders.tables import open_table
from markergraph.loaders.text import first_text
from markergraph.loaders.words import find
from markergraph.loaders.workbooks import is_text
from markergraph.model.errors import InputError
from markergraph.model.sources import GenesSource, NetworkSource

PROTEIN_ID = r"\d+\.\S*[A-Za-z]\S*"
# Where STRING has no id of a gene, it uses one of a protein, which no matrix of genes has.
NOT_A_GENE = r"(9606|10090|10116)\.|\d+\.(ENS[A-Z]*P\d|FBpp)"
# The sources of aliases that are gene symbols, best first, and then those that are Entrez ids.
SYMBOL_SOURCES = (
    "Ensembl_HGNC_symbol",
    "Ensembl_HGNC",
    "BioMart_HUGO",
    "UniProt_GN_Name",
    "BLAST_UniProt_GN_Name",
    "Ensembl_UniProt_GN_Name",
    "Ensembl_EntrezGene",
    "UniProt_GN_OrderedLocusNames",
    "UniProt_GN_ORFNames",
)
ENTREZ_SOURCES = ("Ensembl_HGNC_entrez_id", "UniProt_DR_GeneID", "KEGG_GENEID")


def own_gene_names(source: NetworkSource) -> GenesSource | None:
    """STRING's table of proteins, if its ids are ones that matrices name genes by, as in yeast."""
    source = fetched(source)
    if (path := source.info or source.aliases) is None or not is_text(path):
        return None
    ids = re.findall(rf"(?m)^{PROTEIN_ID}", first_text(path))
    of_genes = ids and not any(re.match(NOT_A_GENE, each) for each in ids)
    return GenesSource(names=path) if of_genes else None


def protein_names(nodes: pd.Index, source: NetworkSource) -> pd.DataFrame | None:
    """Names for each node, or None if the nodes are not STRING's proteins."""
    if nodes.str.fullmatch(PROTEIN_ID).mean() < 0.5:
        return None
    taxon = nodes[0].partition(".")[0]
    paths = [path for path in (source.info, source.aliases) if path]
    if not paths:
        raise InputError(
            f"The links join STRING proteins such as {nodes[0]}. To name their genes, give "
            f"STRING's {taxon}.protein.info file as `info`, or its protein.aliases as `aliases`.",
            source.links,
        )
    known = pd.concat([read_proteins(path) for path in paths], axis=1)
    missing = nodes.difference(known.index)
    if len(missing) > len(nodes) / 3:
        raise InputError(
            f"This names only {len(nodes) - len(missing):,} of the {len(nodes):,} proteins in the "
            f"links, and not {missing[0]}. It is of another organism or release, or cut short: "
            f"give the whole file for taxon {taxon}.",
            paths[0],
        )
    return known.reindex(nodes).assign(protein=nodes)


def read_proteins(path: Path) -> pd.DataFrame:
    table = open_table(path, called.STRING_IDS, errors="replace")
    protein = find(table.header, called.STRING_IDS)
    preferred = find(table.header, ["preferredname"])
    alias, origin = find(table.header, ["alias"]), find(table.header, ["source"])
    if protein and preferred:
        return table.frame([protein, preferred]).drop_duplicates(protein).set_index(protein)
    if not (protein and alias and origin):
        raise InputError(
            "This is neither STRING's protein.info file nor its protein.aliases file.",
            path,
            table.header_line,
        )
    rows = pd.concat(
        part[part[origin].isin(SYMBOL_SOURCES + ENTREZ_SOURCES)]
        for part in table.frames([protein, alias, origin], limits.INTERACTIONS)
    )
    best = []
    for sources in (SYMBOL_SOURCES, ENTREZ_SOURCES):
        ranked = rows.assign(rank=pd.Index(sources).get_indexer(rows[origin])).query("rank >= 0")
        ranked = ranked.sort_values(["rank", alias]).drop_duplicates(protein)
        best.append(ranked.set_index(protein)[alias])
    return pd.concat(best, axis=1)
