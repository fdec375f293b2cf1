"""Noticing that an input or a run was changed in the graph after it was stored.

Anyone with the password can write, so nothing on the server is trusted. An entry's seal holds a
fingerprint of each part that was written, and every read compares what it gets with that.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd

from markergraph.model.catalogue import Entry, digest
from markergraph.model.errors import InputError
from markergraph.queries.database import Cypher

Parts = Mapping[str, Any]
SEAL_OF = "MATCH (entry:Markergraph {key: $key}) RETURN entry._seal, entry._state"


class ChangedError(InputError):
    def __init__(self, entry: Entry, part: str) -> None:
        remedy = (
            "Run its command again to repair it, or drop it."
            if entry.kind == "run"
            else "Load the same files again, with `markergraph load` or `markergraph run`. That "
            "repairs it, and keeps the stored runs."
        )
        self.change = f"The stored {entry} was changed in the graph ({part})."
        super().__init__(f"{self.change} {remedy}")


@dataclass(frozen=True)
class Seal:
    cypher: Cypher
    entry: Entry
    parts: Parts
    adopting: bool

    def check(self, found: Parts, among: str | None = None) -> None:
        """`found` must also hold every sealed part whose name starts with `among`."""
        if self.adopting:
            add_to_seal(self.cypher, self.entry.key, found)
            return
        awaited = [part for part in self.parts if among and part.startswith(among)]
        for part in (*found, *awaited):
            if found.get(part) != self.parts.get(part):
                raise ChangedError(self.entry, part)


@contextmanager
def sealed(cypher: Cypher, entry: Entry, reading: str) -> Iterator[Seal]:
    """Around a read. Content that has lost its shape or its types counts as changed."""
    try:
        parts, state = cypher(SEAL_OF, key=entry.key)[0]
        if state == "mending":
            raise ChangedError(entry, "its repair was cut short")
        seal = Seal(cypher, entry, json.loads(parts or "{}"), adopting=state == "adopting")
        seal.check(own_part(entry))
        yield seal
    except ChangedError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise ChangedError(entry, reading) from error


def seal_of(cypher: Cypher, key: int) -> Parts:
    try:
        return dict(json.loads(cypher(SEAL_OF, key=key)[0][0]))
    except (TypeError, ValueError):
        return {}


def add_to_seal(cypher: Cypher, key: int, parts: Parts) -> None:
    seal = {**seal_of(cypher, key), **parts}
    statement = "MATCH (entry:Markergraph {key: $key}) SET entry._seal = $seal"
    cypher(statement, key=key, seal=json.dumps(seal, sort_keys=True))


def own_part(entry: Entry) -> Parts:
    settings = (entry.kind, entry.name, entry.checksum, entry.parameters, entry.steps, entry.uses)
    return {"name or settings": fingerprint(settings)}


def fingerprint(value: object) -> str:
    """Of anything that JSON can hold."""
    return digest(value)[:16]


def row_hashes(table: pd.DataFrame) -> pd.Series:
    """Their sum is a fingerprint of a table of text, whatever the order of its rows."""
    return pd.util.hash_pandas_object(table.astype("str"), index=False)
