"""Which genes carry which terms, and whether an overlap is more than chance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from markergraph.model.inputs import GeneSets, Ontology


@dataclass(frozen=True)
class Annotated:
    genes: pd.Index
    terms: pd.DataFrame
    """id, name, namespace, size (how many of the genes carry it), root: one row a column."""
    matrix: sparse.csc_array
    """Genes by terms: int32 1 where the gene carries the term or one of its descendants."""
    ancestors: sparse.csr_array
    """Terms by terms: true where the column is above the row."""


def propagate(ontology: Ontology, genes: pd.Index) -> Annotated:
    """Give each gene its terms and all their ancestors. The columns follow `ontology.terms`."""
    ids = pd.Index(ontology.terms["id"])
    parents = _pairs(ids, ontology.links["child"], ids, ontology.links["parent"])
    ancestors = further = parents
    while (further := (further @ parents) > ancestors).nnz:
        ancestors = ancestors + further
    direct = _pairs(genes, ontology.annotations["gene"], ids, ontology.annotations["term"])
    matrix = (direct + direct @ ancestors).astype(np.int32).tocsc()
    # A term with no links at all is a flat gene set, which says something; a root does not.
    root = (parents.sum(axis=0) > 0) & (parents.sum(axis=1) == 0)
    terms = ontology.terms[["id", "name", "namespace"]].reset_index(drop=True)
    terms = terms.assign(size=np.diff(matrix.indptr), root=root)
    return Annotated(genes, terms, matrix, ancestors)


def annotate_sets(sets: GeneSets, genes: pd.Index) -> Annotated:
    """The same form for flat gene sets, whose names serve as their ids."""
    names = pd.Index(sets.members["name"]).unique().sort_values()
    matrix = _pairs(genes, sets.members["gene"], names, sets.members["name"])
    matrix = matrix.astype(np.int32).tocsc()
    terms = pd.DataFrame({"id": names, "name": names, "namespace": "gene_set"})
    terms = terms.assign(size=np.diff(matrix.indptr), root=False)
    return Annotated(genes, terms, matrix, sparse.csr_array((len(names), len(names)), dtype=bool))


def positions(index: pd.Index, names: pd.Series) -> NDArray[np.intp]:
    """Where each name stands in the index, or -1. A name that repeats is looked up once."""
    codes, distinct = pd.factorize(names)
    found: NDArray[np.intp] = np.append(index.get_indexer(distinct), -1)[codes]
    return found


def _pairs(
    rows: pd.Index, row_names: pd.Series, columns: pd.Index, column_names: pd.Series
) -> sparse.csr_array:
    row, column = positions(rows, row_names), positions(columns, column_names)
    known = (row >= 0) & (column >= 0)
    cells = np.ones(known.sum(), dtype=bool), (row[known], column[known])
    return sparse.csr_array(cells, shape=(len(rows), len(columns)))
