"""The inputs of a run, each read from the graph at most once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import pandas as pd

from markergraph.model.catalogue import Catalogue, Entry, Kind
from markergraph.model.inputs import (
    Cohort,
    Conditions,
    Differential,
    GeneSets,
    Labels,
    Network,
    Ontology,
)
from markergraph.queries import inputs as stored
from markergraph.queries.database import Cypher
from markergraph.study.subtype_columns import SubtypeColumns
from markergraph.study.workspace import Workspace

T = TypeVar("T")


class Inputs:
    """Remembers what was asked for in `used`.

    `fresh` holds inputs that were just read, a network among them from `lowest_score` up.
    """

    def __init__(
        self,
        workspace: Workspace,
        catalogue: Catalogue | None = None,
        fresh: Mapping[int, object] | None = None,
        lowest_score: int = 0,
    ) -> None:
        self.workspace = workspace
        self.catalogue = catalogue or workspace.catalogue()
        self.used: dict[int, Entry] = {}
        self.subtypes = SubtypeColumns(self)
        self._values = dict(fresh or {})
        self._lowest_score = lowest_score

    def use(self, entry: Entry) -> Entry:
        return self.used.setdefault(entry.key, entry)

    def cohort(
        self, name: str | None, where: Conditions | None = None, *options: Mapping[str, Any]
    ) -> Cohort:
        """Its analyses share one preparation of each choice of samples.

        Subtypes that `where` or the `options` name become columns of its sheet.
        """
        cohort = self._read("cohort", name, stored.read_cohort).remembering()
        self._values[self.catalogue.get("cohort", name).key] = cohort
        return self.subtypes.added_to(cohort, where or {}, *options).where(where)

    def edges(self, min_score: int) -> pd.DataFrame:
        def read(cypher: Cypher, entry: Entry) -> Network:
            self._lowest_score = min_score
            return stored.read_network(cypher, entry, min_score)

        if min_score < self._lowest_score:
            self._values.pop(self.catalogue.get("network").key, None)
        edges = self._read("network", None, read).edges
        return edges[edges["score"] >= min_score].reset_index(drop=True)

    def ontology(self) -> Ontology:
        return self._read("ontology", None, stored.read_ontology)

    def gene_sets(self, name: str) -> GeneSets:
        return self._read("sets", name, stored.read_gene_sets)

    def labels(self, name: str) -> Labels:
        return self._read("labels", name, stored.read_labels)

    def differential(self, name: str | None) -> Differential:
        return self._read("differential", name, stored.read_differential)

    def _read(self, kind: Kind, name: str | None, read: Callable[[Cypher, Entry], T]) -> T:
        entry = self.use(self.catalogue.get(kind, name))
        if entry.key not in self._values:
            with self.workspace.store() as store:
                store.require([entry.key])
                self._values[entry.key] = read(store.cypher, entry)
        return cast(T, self._values[entry.key])
