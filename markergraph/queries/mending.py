"""Writing an input or a run over what is left of it.

Whatever is still there stays the same node or relationship, so the links of stored runs and all
that users have added stay too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from markergraph.queries.elements import (
    BATCH_ROWS,
    BATCH_VALUES,
    Column,
    Writer,
    as_list,
    link_ends,
)


@dataclass(frozen=True)
class Mender(Writer):
    """Takes a Writer's calls. Relationships are compared, and strays removed, by `finish`."""

    _nodes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _links: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    _widths: dict[str, int] = field(default_factory=dict)

    def genes(self, symbols: Iterable[str]) -> pd.Series:
        ids = super().genes(symbols)
        statement = """
            UNWIND $ids AS id MATCH (gene) WHERE elementId(gene) = id AND NOT gene:Gene
            SET gene:Gene"""
        self.cypher(statement, ids=ids.tolist())
        return ids

    def nodes(self, label: str, rows: Sequence[Mapping[str, Any]]) -> list[str]:
        by = "id" if label == "GoTerm" else "name"
        ids = self.owned(self.owner, label, by, (row[by] for row in rows)).to_dict()
        statement = """
            UNWIND $rows AS row MATCH (node) WHERE elementId(node) = row[0] SET node += row[1]"""
        for batch in _batches([[ids[row[by]], row] for row in rows if row[by] in ids]):
            self.cypher(statement, rows=batch)
        lost = [row for row in rows if row[by] not in ids]
        ids |= zip((row[by] for row in lost), super().nodes(label, lost), strict=True)
        self._nodes[label] += ids.values()
        return [ids[row[by]] for row in rows]

    def links(
        self,
        relation: str,
        starts: Column | str,
        ends: Column | str,
        values_in_row: int = 1,
        **properties: Column,
    ) -> None:
        columns = dict(zip(("start", "end"), link_ends(starts, ends), strict=True)) | properties
        cells = {name: as_list(column) for name, column in columns.items()}
        self._links[relation].append(pd.DataFrame(cells, dtype=object))
        self._widths[relation] = values_in_row

    def finish(self) -> None:
        for relation, parts in self._links.items():
            wanted = pd.concat(parts, ignore_index=True).astype(object)
            self._mend_links(relation, wanted.where(wanted.notna(), None))
        for label, kept in self._nodes.items():
            self._remove_strays(label, kept)

    def _mend_links(self, relation: str, wanted: pd.DataFrame) -> None:
        names, width = list(wanted.columns[2:]), self._widths[relation]
        stored = self._stored_links(relation, names)
        differing = []
        for start, end, *values in wanted.itertuples(index=False, name=None):
            twins = stored.get((start, end), [])
            if twin := next((link for link in twins if link[1] == values), None):
                twins.remove(twin)
            else:
                differing.append((start, end, *values))
        edited, lost = [], []
        for start, end, *values in differing:
            if twins := stored.get((start, end), []):
                edited.append([twins.pop()[0], dict(zip(names, values, strict=True))])
            else:
                lost.append((start, end, *values))
        strays = [[link[0]] for twins in stored.values() for link in twins]
        for rows, change in ((edited, "SET link += row[1]"), (strays, "DELETE link")):
            statement = f"""
                UNWIND $rows AS row MATCH ()-[link]->() WHERE elementId(link) = row[0] {change}"""
            for batch in _batches(rows, width):
                self.cypher(statement, rows=batch)
        if lost:
            starts, ends, *columns = map(list, zip(*lost, strict=True))
            super().links(relation, starts, ends, width, **dict(zip(names, columns, strict=True)))

    def _stored_links(self, relation: str, names: list[str]) -> dict[tuple[str, str], list[Any]]:
        """By their two ends: the id of each link, and the values of the named properties."""
        statement = f"""
            MATCH (start)-[:{relation} {{owner: $owner}}]->() WITH DISTINCT start
            CALL (start) {{
                MATCH (start)-[link:{relation} {{owner: $owner}}]->(end)
                WITH end, link, [key IN $names | link[key]] AS cells
                RETURN collect([elementId(end), elementId(link), cells]) AS links
            }}
            RETURN elementId(start), links"""
        stored = defaultdict(list)
        for start, links in self.cypher(statement, owner=self.owner, names=names):
            for end, *link in links:
                stored[start, end].append(link)
        return stored

    def _remove_strays(self, label: str, kept: list[str]) -> None:
        """A stray that a user has linked to becomes that user's."""
        statement = f"""
            MATCH (node:Markergraph {{owner: $owner}})
            WHERE node:{label} AND NOT elementId(node) IN $kept
            CALL (node) {{ MATCH (node)-[link]-() WHERE link.owner IS NOT NULL DELETE link }}
            REMOVE node:Markergraph, node.owner
            WITH node WHERE NOT (node)--() DELETE node"""
        self.cypher(statement, owner=self.owner, kept=kept)


def _batches(rows: list[Any], values_in_row: int = 1) -> Iterator[list[Any]]:
    size = max(1, min(BATCH_ROWS, BATCH_VALUES // values_in_row))
    return (rows[start : start + size] for start in range(0, len(rows), size))
