"""Interaction networks: each pair of genes once, with its best score."""

import numpy as np
import pandas as pd

from markergraph.loaders.files import fetched
from markergraph.loaders.links import Links, read_links
from markergraph.loaders.proteins import protein_names
from markergraph.loaders.resolve import resolve
from markergraph.model.edges import each_pair_once
from markergraph.model.errors import InputError, counted
from markergraph.model.inputs import GeneNames, Loaded, Network
from markergraph.model.sources import NetworkSource


def load_network(source: NetworkSource, names: GeneNames | None = None) -> Loaded[Network]:
    source = fetched(source)
    links = read_links(source)
    proteins = protein_names(links.nodes, source)
    written = links.nodes if proteins is None else proteins
    resolved = resolve(written, names, source.links, distinct=proteins is not None)
    edges, notes = _edges(links, resolved.symbols)
    if edges.empty:
        raise InputError("No row joins two different genes with a score above 0.", source.links)
    return Loaded(Network(edges), resolved.account, (*resolved.notes, *links.notes, *notes))


def _edges(links: Links, symbols: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    codes, genes = pd.factorize(symbols.where(symbols != ""), sort=True)
    first, second = codes.astype(np.int32)[links.ends]
    usable = (first >= 0) & (second >= 0) & (first != second) & (links.scores > 0)
    gene1, gene2, scores = each_pair_once(first[usable], second[usable], links.scores[usable])
    edges = pd.DataFrame({"gene1": genes[gene1], "gene2": genes[gene2], "score": scores})
    note = (
        f"Left out {counted(int((~usable).sum()), 'row')} with a score of 0, a dropped name, or "
        "the same gene at both ends."
    )
    return edges, [] if usable.all() else [note]
