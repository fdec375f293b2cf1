"""Bulk creation of nodes and relationships.

Each one carries the key of the input or run that owns it. Only genes are shared. Labels, types
and relationship properties are names from this package, never a user's text.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from markergraph.model.progress import track
from markergraph.queries.database import Cypher

BATCH_ROWS = 50_000
BATCH_VALUES = 4_000_000
RESERVED_PROPERTIES = ("", "key", "owner", "symbol", "name", "columns", "types")

Column: TypeAlias = pd.Series | pd.Index | Sequence[Any]


@dataclass(frozen=True)
class Writer:
    cypher: Cypher
    owner: int

    def genes(self, symbols: Iterable[str]) -> pd.Series:
        """Element ids by symbol, of genes that are made where they are new."""
        statement = """
            UNWIND $symbols AS symbol
            MERGE (gene:Markergraph {symbol: symbol}) ON CREATE SET gene:Gene
            RETURN collect(symbol), collect(elementId(gene))"""
        found, ids = self.cypher(statement, symbols=sorted(set(symbols)))[0]
        return pd.Series(ids, index=found, dtype=object)

    def owned(self, owner: int, label: str, by: str, values: Iterable[str]) -> pd.Series:
        """Element ids of another entry's nodes, by one of their properties."""
        statement = f"""
            MATCH (node:Markergraph {{owner: $owner}}) WHERE node:{label} AND node[$by] IN $values
            RETURN collect(node[$by]), collect(elementId(node))"""
        found, ids = self.cypher(statement, owner=owner, by=by, values=sorted(set(values)))[0]
        return pd.Series(ids, index=found, dtype=object)

    def entry(self, key: int | None = None) -> str:
        """The element id of an input or run: by default, the one being written."""
        statement = "MATCH (entry:Markergraph {key: $key}) RETURN elementId(entry)"
        return str(self.cypher(statement, key=self.owner if key is None else key)[0][0])

    def nodes(self, label: str, rows: Sequence[Mapping[str, Any]]) -> list[str]:
        """Make a node of each row, and return their element ids in the same order."""
        statement = f"""
            UNWIND range(0, size($rows) - 1) AS row
            CREATE (node:Markergraph:{label}) SET node = $rows[row], node.owner = $owner
            WITH node ORDER BY row RETURN collect(elementId(node))"""
        ids = []
        for start in range(0, len(rows), BATCH_ROWS):
            batch = rows[start : start + BATCH_ROWS]
            ids += self.cypher(statement, rows=batch, owner=self.owner)[0][0]
        return ids

    def frame(self, label: str, frame: pd.DataFrame, by: str = "name") -> pd.Series:
        """Make a node of each row, without its missing cells. Returns element ids by a column."""
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        return pd.Series(self.nodes(label, rows), index=frame[by].to_numpy(), dtype=object)

    def links(
        self,
        relation: str,
        starts: Column | str,
        ends: Column | str,
        values_in_row: int = 1,
        **properties: Column,
    ) -> None:
        """Join nodes by element id. A single id stands for every row."""
        codes, ids = pd.factorize(np.concatenate(link_ends(starts, ends)))
        codes = codes.reshape(2, -1)
        assignments = "".join(f", {name}: ${name}[position]" for name in properties)
        # Each node is looked up once a batch, and rows name it by its position.
        statement = f"""
            UNWIND range(0, size($ids) - 1) AS position
            MATCH (node) WHERE elementId(node) = $ids[position]
            WITH node ORDER BY position WITH collect(node) AS nodes
            UNWIND range(0, size($starts) - 1) AS position
            WITH position, nodes[$starts[position]] AS start, nodes[$ends[position]] AS end
            CREATE (start)-[:{relation} {{owner: $owner{assignments}}}]->(end)"""
        size = max(1, min(BATCH_ROWS, BATCH_VALUES // values_in_row))
        batches = [slice(start, start + size) for start in range(0, codes.shape[1], size)]
        for batch in track(batches, f"Storing {relation}", len(batches)):
            used, positions = np.unique(codes[:, batch], return_inverse=True)
            self.cypher(
                statement,
                owner=self.owner,
                ids=ids[used].tolist(),
                starts=positions[0].tolist(),
                ends=positions[1].tolist(),
                **{name: as_list(column[batch]) for name, column in properties.items()},
            )


def property_keys(columns: Iterable[str]) -> list[str]:
    """Columns as property keys, with underscores after any name that the graph itself uses."""
    keys = list(RESERVED_PROPERTIES)
    for column in columns:
        while column in keys:
            column += "_"
        keys.append(column)
    return keys[len(RESERVED_PROPERTIES) :]


def link_ends(starts: Column | str, ends: Column | str) -> list[np.ndarray]:
    """The start and the end of every row, where a single id stands for all rows."""
    both = np.broadcast_arrays(np.asarray(starts, object), np.asarray(ends, object))
    return [np.atleast_1d(side) for side in both]


def as_list(column: Any) -> list[Any]:
    # The driver packs built-in lists many times faster than arrays.
    return column if isinstance(column, list) else column.tolist()
