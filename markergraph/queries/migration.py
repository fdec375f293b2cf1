"""From graph format 1 to 2, which adds seals, captions and more links among findings.

Each entry is changed in transactions that can be repeated, and only by adding what a reader of
format 1 ignores. The format's number is raised last, so a migration that is cut short runs again.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from markergraph.model.catalogue import Entry
from markergraph.model.progress import log, track
from markergraph.queries.captions import CAPTION, folded, sample_captions
from markergraph.queries.database import Cypher
from markergraph.queries.findings import redraw
from markergraph.queries.inputs import READERS
from markergraph.queries.results import read_result
from markergraph.queries.seals import ChangedError
from markergraph.queries.tables import read_table

if TYPE_CHECKING:
    from markergraph.queries.store import Store

SET_STATE = "MATCH (entry:Markergraph {key: $key}) SET entry._state = $state"


def migrate(store: Store) -> None:
    log.info("Upgrading the graph to format 2, once. Older versions of markergraph cannot open it.")
    entries = store.catalogue.entries
    for entry in track(entries, "Upgrading", len(entries)):
        with store.transaction() as cypher:
            _add_captions(cypher, entry)
        try:
            with store.transaction() as cypher:
                _adopt(cypher, entry)
        except ChangedError as error:
            # It stays without a seal, so every read says the same.
            if entry.kind != "contrast":
                log.warning(str(error))
    with store.transaction() as cypher:
        # Format 1 left these behind when a run that only assigned samples was dropped.
        statement = """
            MATCH (:Markergraph)-[link:ASSIGNED_TO]->(:Markergraph)
            WHERE link.owner IS :: INTEGER NOT NULL AND NOT link.owner IN $keys DELETE link"""
        cypher(statement, keys=[entry.key for entry in entries])
    for run in store.catalogue.of_kind("run"):
        with suppress(ChangedError):
            redraw(store, run)


def _adopt(cypher: Cypher, entry: Entry) -> None:
    """Seal an entry as it stands, unless it has lost or gained something since it was loaded."""
    cypher(SET_STATE, key=entry.key, state="adopting")
    for step in entry.steps:
        read_result(cypher, entry, step)
    if entry.kind != "run":
        counts = _counts(entry, READERS[entry.kind](cypher, entry))
        if counts != [int(count) for count in re.findall(r"\d+", entry.summary.replace(",", ""))]:
            raise ChangedError(entry, f"it had {entry.summary}")
    if entry.files:
        read_table(cypher, entry, "names")
    cypher(SET_STATE, key=entry.key, state=None)


def _counts(entry: Entry, value: Any) -> list[int]:
    """The numbers that format 1 put in an entry's summary."""
    match entry.kind:
        case "genes":
            return [value.table["symbol"].nunique()]
        case "network":
            return [len(value.edges)]
        case "ontology":
            return [len(value.terms), len(value.annotations)]
        case "sets":
            return [value.members["name"].nunique()]
        case "cohort":
            return [value.expression.index.nunique(), len(value.samples)]
    return list(value.signs.shape)


def _add_captions(cypher: Cypher, entry: Entry) -> None:
    own = f"MATCH (entry:Markergraph {{key: $key}}) SET entry.{CAPTION} = $caption"
    cypher(own, key=entry.key, caption=folded(entry.name))
    samples = "MATCH (sample:Markergraph {owner: $key}) WHERE sample:Sample"
    names = cypher(f"{samples} RETURN collect(toString(sample.name))", key=entry.key)[0][0]
    captions = dict(zip(names, sample_captions(names), strict=True))
    statement = f"{samples} SET sample.{CAPTION} = $captions[toString(sample.name)]"
    cypher(statement, key=entry.key, captions=captions)
