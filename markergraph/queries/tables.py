"""A table as one node with a list for each column, which Cypher can read and UNWIND."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from markergraph.model.catalogue import Entry
from markergraph.queries.database import Cypher
from markergraph.queries.elements import Writer, property_keys
from markergraph.queries.seals import ChangedError, Parts, add_to_seal, fingerprint, sealed

TYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


def write_tables(writer: Writer, tables: Mapping[str, pd.DataFrame]) -> None:
    stored = [_properties(name, table) for name, table in tables.items()]
    writer.links("HAS_TABLE", writer.entry(), writer.nodes("Table", stored))
    add_to_seal(writer.cypher, writer.owner, _parts(stored))


def read_tables(cypher: Cypher, entry: Entry, prefix: str) -> dict[str, pd.DataFrame]:
    """An entry's tables whose names start with the prefix, by the rest of their names."""
    statement = """
        MATCH (:Markergraph {key: $owner})-[:HAS_TABLE]->(table:Markergraph)
        WHERE table.name STARTS WITH $prefix AND table.owner = $owner RETURN properties(table)"""
    with sealed(cypher, entry, "tables") as seal:
        stored = [found for (found,) in cypher(statement, owner=entry.key, prefix=prefix)]
        seal.check(_parts(stored), among=f"table {prefix}")
    return {
        table["name"].removeprefix(prefix): pd.DataFrame(
            {column: pd.Series(cells, dtype=dtype) for column, dtype, cells in _columns(table)}
        )
        for table in stored
    }


def read_table(cypher: Cypher, entry: Entry, name: str) -> pd.DataFrame:
    if (table := read_tables(cypher, entry, name).get("")) is None:
        raise ChangedError(entry, f"table {name}")
    return table


def _properties(name: str, table: pd.DataFrame) -> dict[str, Any]:
    types = [TYPES.get(dtype.kind, "str") for dtype in table.dtypes]
    properties = {"name": name, "columns": list(table.columns), "types": types}
    for key, column, dtype in zip(property_keys(table.columns), table.columns, types, strict=True):
        # A stored list cannot hold null.
        cells = table[column].astype(dtype)
        properties[key] = (cells.fillna("") if dtype == "str" else cells).tolist()
    return properties


def _columns(stored: Mapping[str, Any]) -> list[tuple[str, str, list[Any]]]:
    cells = [stored[key] for key in property_keys(stored["columns"])]
    return list(zip(stored["columns"], stored["types"], cells, strict=True))


def _parts(stored: list[dict[str, Any]]) -> Parts:
    return {f"table {table['name']}": fingerprint(_columns(table)) for table in stored}
