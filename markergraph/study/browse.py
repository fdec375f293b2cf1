"""Looking at what a workspace holds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from markergraph.model.catalogue import Kind
from markergraph.model.errors import InputError, suggestion
from markergraph.model.progress import log
from markergraph.queries import cookbook, lookup
from markergraph.queries.tables import read_table
from markergraph.study.workspace import Workspace

LISTED = [
    *("name", "title", "genes", "support", "density", "score", "q"),
    *("direction", "whole_size", "effect", "altered_share", "case"),
]
DRAWN = ("marker", "module", "view", "subtype")


def contents(workspace: Workspace) -> pd.DataFrame:
    """kind, name, summary, created: the stored inputs, then the runs, each oldest first."""
    entries = sorted(workspace.catalogue().entries, key=lambda entry: entry.kind == "run")
    rows = [(e.kind, e.name, e.summary, e.created) for e in entries if e.kind != "contrast"]
    return pd.DataFrame(rows, columns=["kind", "name", "summary", "created"])


def list_markers(workspace: Workspace, run: str | None = None) -> pd.DataFrame:
    """The markers of a run, by default the newest that has any. Complexes come first."""
    entry = workspace.catalogue().run_with("markers", run)
    with workspace.store() as store:
        return pd.DataFrame(lookup.markers_of(store.cypher, entry), columns=LISTED)


def show(workspace: Workspace, name: str, kind: Kind | None = None) -> dict[str, Any]:
    """What is known of an input, a run, or a marker, module, view or subtype that a run found."""
    catalogue = workspace.catalogue()
    if catalogue.of_kind("run") and not kind and all(e.name != name for e in catalogue.entries):
        with workspace.store() as store:
            if found := lookup.found_node(store.cypher, name):
                return {"kind": found[0].lower(), "name": name, **found[1]}
        advice = suggestion(name, contents(workspace)["name"])
        raise InputError(
            f"Nothing is called '{name}'. {advice} `markergraph list markers` names the markers."
        )
    entry = catalogue.named(name, kind)
    used = [str(e) for e in catalogue.entries if e.key in entry.uses and e.kind != "contrast"]
    shown = ("kind", "name", "summary", "created", "version", "notes", "files")
    parameters = {key: value for key, value in entry.parameters.items() if key != "earlier"}
    return {key: getattr(entry, key) for key in shown} | {"uses": used, "parameters": parameters}


def gene_name_report(workspace: Workspace, name: str, kind: Kind | None = None) -> pd.DataFrame:
    """name, symbol, outcome, reason: what loading did to each gene name of an input."""
    entry = workspace.catalogue().named(name, kind)
    if entry.kind in ("run", "contrast"):
        raise InputError(f"The {entry} was not read from a file. Name an input.")
    with workspace.store() as store:
        store.require([entry.key])
        return read_table(store.cypher, entry, "names")


def drawing_query(workspace: Workspace, name: str) -> str:
    """Cypher that draws a marker, a module, a view or a subtype in Neo4j Browser."""
    kind = show(workspace, name)["kind"]
    with workspace.store() as store:
        label, found = lookup.found_node(store.cypher, name) or (kind, {})
    if (kind := label.lower()) not in DRAWN:
        raise InputError(
            f"Cannot draw the {kind} {name}. Name a marker, a module, a view or a subtype, or see "
            "them all with `markergraph db browser`."
        )
    return cookbook.saved_query(f"draw-{kind}").filled(**{kind: found["name"]})


def example_parameters(workspace: Workspace) -> dict[str, str]:
    """For each parameter of the saved queries, a value that this workspace has."""
    with workspace.store() as store:
        return lookup.examples(store.cypher)


def saved_queries() -> pd.DataFrame:
    """name, parameters, description: the cookbook."""
    saved = cookbook.saved_queries().values()
    rows = [(each.name, ", ".join(each.parameters), each.description) for each in saved]
    return pd.DataFrame(rows, columns=["name", "parameters", "description"])


def query(
    workspace: Workspace,
    cypher: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    saved: str | None = None,
    write: bool = False,
) -> pd.DataFrame:
    """Run Cypher, or a saved query. The server refuses any change unless `write` is true."""
    parameters = parameters or {}
    if saved and not cypher:
        recipe = cookbook.saved_query(saved)
        cypher = recipe.statement
        recipe.require(parameters)
    elif saved or not cypher:
        raise InputError("Give either a Cypher query or --saved NAME: `markergraph list queries`.")
    with workspace.database() as database:
        with workspace.store():
            answer = None if write else database.ask(cypher, parameters, write=False)
        # A write waits for no turn of its own: one that touched the lock would never end.
        columns, rows, changes = answer or database.ask(cypher, parameters, write=True)
    if changes:
        log.info(", ".join(f"{n:,} {what.replace('_', ' ')}" for what, n in changes.items()))
    return pd.DataFrame(rows, columns=columns, dtype=object).infer_objects()
