"""Interaction networks: each pair of genes once, with its best score."""

import numpy as np
import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders import interaction_databases as databases
from markergraph.loaders.edge_lists import HEADER, read_edge_list
from markergraph.loaders.files import fetched
from markergraph.loaders.links import FULL, Links
from markergraph.loaders.proteins import protein_names
from markergraph.loaders.resolve import resolve
from markergraph.loaders.tables import open_table
from markergraph.loaders.words import find
from markergraph.model.edges import each_pair_once
from markergraph.model.errors import InputError, counted
from markergraph.model.inputs import GeneNames, Loaded, Network
from markergraph.model.sources import NetworkSource


def load_network(source: NetworkSource, names: GeneNames | None = None) -> Loaded[Network]:
    source = fetched(source)
    links = _read_links(source)
    if not len(links.nodes):
        raise InputError("No row names two genes.", source.links)
    if links.symbols is None:
        proteins = protein_names(links.nodes, source)
        written = links.nodes if proteins is None else proteins
    else:
        proteins, written = (
            None,
            links.symbols.reindex(links.nodes).to_frame().assign(id=links.nodes),
        )
    resolved = resolve(written, names, source.links, distinct=proteins is not None)
    edges, notes = _edges(links, resolved.symbols)
    if edges.empty:
        raise InputError("No row joins two different genes with a score above 0.", source.links)
    return Loaded(Network(edges), resolved.account, (*resolved.notes, *links.notes, *notes))


def _read_links(source: NetworkSource) -> Links:
    path = source.links
    assert path is not None
    if not source.gene_columns and ".sif" in [suffix.lower() for suffix in path.suffixes]:
        return databases.read_sif(path)
    table = open_table(path, HEADER, worksheet=source.worksheet)
    if source.gene_columns:
        return read_edge_list(table, source)
    if find(table.header, called.STRING_IDS):
        raise InputError(
            "This file names STRING's proteins but holds no links. Give it as `info` or "
            "`aliases`, and a protein.links file as `links`.",
            path,
        )
    if databases.is_biogrid(table):
        return databases.read_biogrid(table, source.organism)
    if databases.is_hippie(table):
        return databases.read_hippie(table, source)
    if databases.is_mitab(table):
        return databases.read_mitab(table, source)
    return read_edge_list(table, source)


def _edges(links: Links, symbols: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    codes, genes = pd.factorize(symbols.where(symbols != ""), sort=True)
    first, second = codes.astype(np.int32)[links.ends]
    notes = []
    if (scores := links.scores) is None:
        scores = np.full(len(first), FULL, np.int16)
        notes.append(f"No confidence scores are read from this file, so every edge has {FULL}.")
    usable = (first >= 0) & (second >= 0) & (first != second) & (scores > 0)
    gene1, gene2, best = each_pair_once(first[usable], second[usable], scores[usable])
    if not usable.all():
        notes.append(
            f"Left out {counted(int((~usable).sum()), 'row')} with a score of 0, a dropped name, "
            "or the same gene at both ends."
        )
    return pd.DataFrame({"gene1": genes[gene1], "gene2": genes[gene2], "score": best}), notes
