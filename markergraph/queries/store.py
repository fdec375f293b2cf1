"""How inputs and runs appear and disappear whole.

Commands take turns: each holds a lock on the Workspace node while it reads or writes, which the
server frees if the command dies. An input is written in batches while `active` is false, and one
last transaction swaps it in. Whoever gets the lock first clears away everything inactive.

The lock and the writes use different connections, so a lock can be lost while a write goes on.
Every write therefore passes a gate just before it commits, and checks there that its command
still has the lock. A new turn begins by passing the same gate, after any such commit has ended.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from typing import Any

from markergraph.model.catalogue import SINGLE_KINDS, Catalogue, Entry, Kind
from markergraph.model.errors import InputError, listed
from markergraph.model.progress import log
from markergraph.queries.captions import CAPTION, folded
from markergraph.queries.database import Cypher, Database, Rows
from markergraph.queries.elements import Writer
from markergraph.queries.inputs import READERS
from markergraph.queries.mending import Mender
from markergraph.queries.seals import ChangedError, own_part

FORMAT = 2
SCHEMA = {
    "CONSTRAINT markergraph_key": "FOR (node:Markergraph) REQUIRE node.key IS UNIQUE",
    "CONSTRAINT markergraph_symbol": "FOR (node:Markergraph) REQUIRE node.symbol IS UNIQUE",
    "INDEX markergraph_owner": "FOR (node:Markergraph) ON node.owner",
}
LABELS: dict[Kind, str] = {
    "genes": "Input:GeneNames",
    "network": "Input:Network",
    "ontology": "Input:Ontology",
    "sets": "Input:GeneSets",
    "cohort": "Input:Cohort",
    "labels": "Input:Contrast",
    "differential": "Input:Contrast",
    "contrast": "Input:Contrast",
    "run": "Run",
}
JSON_PROPERTIES = ("parameters", "files")
# The server's count, not any client's clock, says which entry is newer.
NEXT_NUMBER = """
    OPTIONAL MATCH (other:Markergraph) WHERE other.key > 0
    WITH coalesce(max(other.number), 0) + 1 AS number"""
# The constraint on `key` makes this hold a lock until the transaction ends.
GATE = "CREATE (gate:Markergraph {key: -1}) DELETE gate"
UNUSED_GENES = "(item:Markergraph:Gene) WHERE NOT (item)--()"
# Relationships that an entry owns without owning either end.
BETWEEN_OTHERS = {
    "network": "(:Markergraph:Gene)-[item:INTERACTS {owner: $key}]->()",
    "run": "(:Markergraph)-[item:ASSIGNED_TO|TESTED_IN {owner: $key}]->()",
}

Content = Callable[[Writer], None]


@contextmanager
def open_store(database: Database) -> Iterator[Store]:
    """Wait for this command's turn, and show it only finished inputs and runs."""
    while True:
        with database.transaction(commit=False) as lock:
            if (stored_format := _take_turn(lock)) == FORMAT:
                yield Store(database, lock)
                return
        if stored_format is None:
            _create_workspace(database)
        elif stored_format == 1:
            _upgrade(database)
        else:
            raise InputError(
                f"This graph has format {stored_format}, and this markergraph reads "
                f"format {FORMAT}. Upgrade markergraph to open it."
            )


def _upgrade(database: Database) -> None:
    from markergraph.queries.migration import migrate

    with database.transaction() as lock:
        if _take_turn(lock) == 1:
            migrate(Store(database, lock))
            lock("MATCH (w:Markergraph {key: 0}) SET w.format = $format", format=FORMAT)
        lock("MATCH (w:Markergraph {key: 0}) REMOVE w.locked")


def _take_turn(lock: Cypher) -> int | None:
    notice = threading.Timer(3, log.info, ["Waiting for another command on this workspace."])
    notice.start()
    try:
        rows = lock("MATCH (w:Markergraph {key: 0}) SET w.locked = true RETURN w.format")
    finally:
        notice.cancel()
    return rows[0][0] if rows else None


def _create_workspace(database: Database) -> None:
    def create(cypher: Cypher) -> None:
        for name, definition in SCHEMA.items():
            cypher(f"CREATE {name} IF NOT EXISTS {definition}")

    database.retry(create)
    database.run("CALL db.awaitIndex('markergraph_owner', 3600)")
    statement = "MERGE (w:Markergraph {key: 0}) ON CREATE SET w:Workspace, w.format = $format"
    database.run(statement, format=FORMAT)


def remove_workspace(database: Database) -> None:
    """Take the last traces of markergraph out of a database that holds no input or run."""
    statement = """
        MATCH (w:Markergraph {key: 0}) SET w.locked = true REMOVE w.locked
        WITH w WHERE NOT EXISTS { (entry:Markergraph) WHERE entry.key > 0 } AND NOT (w)--()
        DELETE w RETURN true"""
    if database.run(statement):
        for name in SCHEMA:
            database.run(f"DROP {name} IF EXISTS")


class Store:
    """The graph during one command's turn."""

    catalogue: Catalogue

    def __init__(self, database: Database, lock: Cypher) -> None:
        self._database = database
        self._lock = lock
        self.cypher: Cypher = database.run
        with database.transaction(commit=False) as cypher:
            cypher(GATE)
        self._refresh()

    def load(
        self, inputs: Sequence[tuple[Entry, Content]], replacing: Sequence[Entry] = ()
    ) -> None:
        """Write inputs in batches, then swap them all in for the replaced entries at once."""
        self._refuse_foreign_links(replacing)
        new, old = [entry.key for entry, _ in inputs], [entry.key for entry in replacing]
        self.require(key for entry, _ in inputs for key in entry.uses if key not in new)
        for entry, content in inputs:
            self._create(self._write, entry, content, active=False)
        statement = """
            MATCH (entry:Markergraph) WHERE entry.key IN $new + $old
            SET entry.active = entry.key IN $new"""
        self._write(statement, new=new, old=old)
        self._refresh()

    def keep(self, entry: Entry, content: Content) -> None:
        """Store an input that is computed from others, or put the stored one right."""
        if not self.catalogue.holds(entry.key):
            self.load([(entry, content)])
            return
        try:
            READERS[entry.kind](self.cypher, entry)
        except ChangedError:
            with self.mending(entry, content):
                log.info("Repaired the stored %s, which was changed in the graph.", entry)

    def drop(self, entries: Sequence[Entry]) -> None:
        self.load([], replacing=entries)

    def commit(self, run: Entry, content: Content) -> None:
        """Write a run in one transaction."""
        self.require(run.uses)
        with self.transaction() as cypher:
            self._create(cypher, run, content, active=True)
        self._refresh()

    @contextmanager
    def mending(self, entry: Entry, content: Content) -> Iterator[None]:
        """Write an input over what is left of it. It counts as changed until the block ends."""
        self._restore(self._write, entry, _state="mending")
        _mend(self._write, entry, content)
        self._refresh()
        yield
        self._write("MATCH (entry:Markergraph {key: $key}) REMOVE entry._state", key=entry.key)
        self._write(f"MATCH {UNUSED_GENES} DELETE item")

    def mend(self, run: Entry, content: Content) -> None:
        """Write a run, or a part of it, over what is left of it, in one transaction."""
        with self.transaction() as cypher:
            _mend(cypher, run, content)

    def require(self, keys: Iterable[int]) -> None:
        """Make sure that entries seen during an earlier turn are still here."""
        if not all(map(self.catalogue.holds, keys)):
            raise InputError(
                "Another command replaced or dropped an input while this one was working, so "
                "its results were not stored. Run it again."
            )

    def renew(self, run: Entry, content: Content) -> None:
        """Make a stored run whole, and the newest."""
        statement = f"{NEXT_NUMBER} MATCH (run:Markergraph {{key: $key}}) SET run.number = number"
        with self.transaction() as cypher:
            self._restore(cypher, run)
            _mend(cypher, run, content)
            cypher(statement, key=run.key)
        self._refresh()

    def _create(self, cypher: Cypher, entry: Entry, content: Content, *, active: bool) -> None:
        remains = "RETURN EXISTS { (:Markergraph {owner: $key}) }"
        has_remains = cypher(remains, key=entry.key)[0][0]
        statement = f"""
            {NEXT_NUMBER}
            CREATE (entry:Markergraph:{LABELS[entry.kind]})
            SET entry = $properties, entry.number = number
            WITH entry MATCH (used:Markergraph) WHERE used.key IN entry.uses
            CREATE (entry)-[:USED {{owner: entry.key}}]->(used)"""
        cypher(statement, properties=_properties(entry) | {"active": active})
        if has_remains:  # A user deleted the entry's own node.
            self._restore(cypher, entry)
            _mend(cypher, entry, content)
        else:
            content(Writer(cypher, entry.key))

    def _restore(self, cypher: Cypher, entry: Entry, **more: str) -> None:
        """Put an entry's own node and links right, and empty its seal."""
        statement = f"""
            MATCH (entry:Markergraph {{key: $properties.key}})
            SET entry:{LABELS[entry.kind]}, entry += $properties
            WITH entry MATCH (user:Markergraph), (used:Markergraph)
            WHERE user.key > 0 AND used.key IN user.uses AND entry IN [user, used]
            MERGE (user)-[:USED {{owner: user.key}}]->(used)"""
        properties = {k: v for k, v in _properties(entry).items() if k != "created"}
        cypher(statement, properties=properties | more)

    @contextmanager
    def transaction(self) -> Iterator[Cypher]:
        """It commits only if this command still has its turn."""
        with self._database.transaction() as cypher:
            yield cypher
            cypher(GATE)
            self._require_turn()

    def _write(self, statement: str, /, **parameters: Any) -> Rows:
        with self.transaction() as cypher:
            return cypher(statement, **parameters)

    def _require_turn(self) -> None:
        self._lock("RETURN 1")

    def _refresh(self) -> None:
        statement = """
            MATCH (entry:Markergraph) WHERE entry.key > 0
            RETURN properties(entry) ORDER BY entry.number"""
        stored = [properties for (properties,) in self.cypher(statement)]
        for properties in reversed(stored):
            if not properties["active"]:
                self._clear(properties["key"], properties["kind"])
        self.catalogue = Catalogue(tuple(_entry(found) for found in stored if found["active"]))

    def _clear(self, key: int, kind: Kind) -> None:
        # The entry goes last, so that an interrupted clean-up is found and finished.
        for pattern in (
            *([BETWEEN_OTHERS[kind]] if kind in BETWEEN_OTHERS else []),
            "(:Markergraph {owner: $key})-[item {owner: $key}]-()",
            "(item:Markergraph {owner: $key}) WHERE item.key IS NULL",
            UNUSED_GENES,
            "(item:Markergraph {key: $key})",
        ):
            statement = f"""
                MATCH {pattern} WITH DISTINCT item
                CALL (item) {{ DETACH DELETE item }} IN TRANSACTIONS OF $rows ROWS"""
            self._require_turn()
            # A row of a cohort is large, and one large delete would run out of heap.
            self.cypher(statement, key=key, rows=20_000 if kind in SINGLE_KINDS else 500)

    def _refuse_foreign_links(self, entries: Sequence[Entry]) -> None:
        statement = """
            MATCH (node:Markergraph)-[link]-(other) WHERE node.owner IN $keys
              AND (link.owner IS NULL OR NOT other:Markergraph)
            RETURN DISTINCT type(link)"""
        if entries and (rows := self.cypher(statement, keys=[entry.key for entry in entries])):
            raise InputError(
                f"Removing {listed(entries)} would delete relationships that markergraph did not "
                f"make ({listed(row[0] for row in rows)}). Delete or move them first."
            )


def _mend(cypher: Cypher, entry: Entry, content: Content) -> None:
    content(mender := Mender(cypher, entry.key))
    mender.finish()


def _properties(entry: Entry) -> dict[str, Any]:
    properties = asdict(entry) | {"key": entry.key, "owner": entry.key, "_seal": own_part(entry)}
    properties[CAPTION] = folded(entry.name)
    return properties | {k: json.dumps(properties[k]) for k in (*JSON_PROPERTIES, "_seal")}


def _entry(properties: dict[str, Any]) -> Entry:
    """One that a user has edited still opens, under its key, so that it can be repaired."""
    values = {f.name: properties[f.name] for f in fields(Entry) if f.name in properties}
    for name in (*JSON_PROPERTIES, "notes", "steps", "uses"):
        stored: Any = values.pop(name, None)
        with suppress(TypeError, ValueError):
            values[name] = dict(json.loads(stored)) if name in JSON_PROPERTIES else tuple(stored)
    entry = Entry(name=values.pop("name", ""), checksum=values.pop("checksum", ""), **values)
    vars(entry)["key"] = properties["key"]
    return entry
