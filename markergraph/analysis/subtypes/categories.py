"""Process-by-component categories, and their enrichment in feature genes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from markergraph.analysis.ontology import annotate_sets, propagate
from markergraph.analysis.stats import false_discovery_rates, hypergeometric_tail
from markergraph.model.inputs import GeneSets, Ontology


@dataclass(frozen=True)
class TermMatrix:
    """One side of the pairs."""

    table: pd.DataFrame
    """id, name, size, root."""
    matrix: sparse.csr_array
    """Background genes by these terms."""

    def where(self, keep: pd.Series) -> TermMatrix:
        return TermMatrix(self.table[keep], self.matrix[:, np.flatnonzero(keep)])


@dataclass(frozen=True)
class Categories:
    background: NDArray[np.intp]
    """Which of the measured genes are in some category."""
    processes: TermMatrix
    components: TermMatrix
    """Flat gene sets are processes in one nameless component, which holds every gene."""
    above: sparse.csr_array
    """Components by components: true where the column is a proper ancestor of the row."""

    @classmethod
    def of(
        cls, source: Ontology | GeneSets, genes: pd.Index, *, least_size: int, roots: bool
    ) -> Categories:
        flat = isinstance(source, GeneSets)
        annotated = (
            annotate_sets(source, genes)
            if isinstance(source, GeneSets)
            else propagate(source, genes)
        )
        terms = annotated.terms.assign(id="") if flat else annotated.terms

        def side(namespace: str) -> TermMatrix:
            keep = (terms["namespace"] == namespace) & (terms["size"] > 0)
            return TermMatrix(terms[keep], annotated.matrix[:, np.flatnonzero(keep)].tocsr())

        processes = side("gene_set" if flat else "biological_process")
        components = side("cellular_component")
        located = not components.table.empty
        if not located:
            anywhere = pd.DataFrame({"id": [""], "name": "", "size": len(genes), "root": False})
            components = TermMatrix(anywhere, sparse.csr_array(np.ones((len(genes), 1), np.int32)))
        # Flat sets are often a hand-picked few, so genes outside them still count as background.
        covered = (np.diff(processes.matrix.indptr) > 0) | flat
        background = np.flatnonzero(covered & (np.diff(components.matrix.indptr) > 0))

        def usable(side: TermMatrix) -> TermMatrix:
            keep = (side.table["size"] >= least_size) & (roots | ~side.table["root"])
            return TermMatrix(side.table, side.matrix[background]).where(keep)

        processes, components = usable(processes), usable(components)
        places = components.table.index
        above = sparse.csr_array((len(places), len(places)), dtype=bool)
        if located:
            above = annotated.ancestors[places][:, places]
        return cls(background, processes, components, above)

    @cached_property
    def sizes(self) -> NDArray[np.int32]:
        return self.counts(np.arange(len(self.background)))

    def counts(self, genes: NDArray[np.intp]) -> NDArray[np.int32]:
        """Processes by components: how many of these background genes carry both."""
        product = self.processes.matrix[genes].T @ self.components.matrix[genes]
        counts: NDArray[np.int32] = product.toarray()
        return counts

    def enrichment(self, features: NDArray[np.intp], least: int, most_size: int) -> pd.DataFrame:
        """process, component (positions), size, features, p, q: where `least` features are held."""
        hits = self.counts(features)
        tested = (self.sizes >= least) & (self.sizes <= (most_size or len(self.background)))
        process, component = np.nonzero(tested & (hits >= least))
        size, held = self.sizes[process, component], hits[process, component]
        p = hypergeometric_tail(held, size, len(features), len(self.background))
        q = false_discovery_rates(p, int(tested.sum()))
        return pd.DataFrame(
            {"process": process, "component": component, "size": size, "features": held}
        ).assign(p=p, q=q)

    def most_specific(self, found: pd.DataFrame) -> pd.DataFrame:
        """Drop a category when another has its process in a more specific component."""
        cells = found["process"].to_numpy(), found["component"].to_numpy()
        present = sparse.csr_array((np.ones(len(found), bool), cells), shape=self.sizes.shape)
        return found[~(present @ self.above).toarray()[cells]]

    def members(self, found: pd.DataFrame, genes: NDArray[np.intp]) -> sparse.csr_array:
        """The found categories by these background genes."""
        process = self.processes.matrix[genes].T.tocsr()[found["process"].to_numpy()]
        component = self.components.matrix[genes].T.toarray()
        category = np.repeat(found["component"].to_numpy(), np.diff(process.indptr))
        process.data = component[category, process.indices]
        process.eliminate_zeros()
        return process
