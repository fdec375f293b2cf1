"""Loading inputs: read and check them all, then store them all."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from markergraph.loaders.files import source_files
from markergraph.loaders.proteins import own_gene_names
from markergraph.model.catalogue import SINGLE_KINDS, Catalogue, Entry, Kind, checked_name, digest
from markergraph.model.errors import InputError, listed, suggestion
from markergraph.model.in_memory import CohortLike
from markergraph.model.inputs import GeneNames, Loaded
from markergraph.model.keywords import keywords
from markergraph.model.progress import log
from markergraph.model.sources import NetworkSource, Source
from markergraph.queries.elements import Writer
from markergraph.queries.findings import redraw
from markergraph.queries.inputs import READERS, read_gene_names, read_network, shared_genes
from markergraph.queries.seals import ChangedError, seal_of
from markergraph.queries.store import Store
from markergraph.queries.tables import read_table, write_tables
from markergraph.study.cohorts import UNNAMED, as_cohort, fingerprint, read_in_memory
from markergraph.study.drop import removal
from markergraph.study.inputs import Inputs
from markergraph.study.kinds import KINDS
from markergraph.study.workspace import Workspace


@dataclass(frozen=True)
class Request:
    kind: Kind
    name: str
    source: Source

    @cached_property
    def files(self) -> dict[str, str]:
        return {str(path.resolve()): _sha256(path) for path in source_files(self.source)}

    def read(self, names: GeneNames | None) -> Loaded[Any]:
        return KINDS[self.kind].read(self.name, self.source, names)

    def entry(self, names: Entry | None) -> Entry:
        """The entry that loading would make. Where the files lie is no part of its checksum."""
        given = self.source.given()
        settings = {k: v for k, v in given.items() if not isinstance(vars(self.source)[k], Path)}
        if any(Path(given[key]).is_dir() for key in given if key not in settings):
            # In a folder, the files' names are the samples' names, or else their folders' are.
            paths = [Path(path) for path in self.files]
            alike = len({path.name for path in paths}) < len(paths)
            settings["file names"] = ["/".join(p.parts[-2:]) if alike else p.name for p in paths]
        uses = (names.key,) if names else ()
        return Entry(
            kind=self.kind,
            name=self.name,
            checksum=digest(list(self.files.values()), sorted(given), settings, uses),
            parameters=given,
            files=self.files,
            uses=uses,
        )


@dataclass(frozen=True)
class CohortInMemory(Request):
    """A cohort from Python. Its content stands in for its files."""

    data: CohortLike
    keys: Mapping[str, Any]

    @cached_property
    def files(self) -> dict[str, str]:
        return {}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.read(None).value)

    def read(self, names: GeneNames | None) -> Loaded[Any]:
        return read_in_memory(self.data, self.name, names, **self.keys)

    def entry(self, names: Entry | None) -> Entry:
        uses = (names.key,) if names else ()
        checksum = digest(self.fingerprint, uses)
        return Entry(kind=self.kind, name=self.name, checksum=checksum, uses=uses)


Planned = list[tuple[Entry, Request]]


@keywords(*(handling.source for handling in KINDS.values()))
def load(
    workspace: Workspace,
    kind: Kind,
    name: str | None = None,
    *,
    expression: str | Path | CohortLike | None = None,
    samples: str | Path | pd.DataFrame | None = None,
    drop_runs: bool = False,
    **source: Any,
) -> Entry:
    """Load one input, unless it is stored already. One that was changed in the graph is repaired.

    `kind` is network, ontology or genes, or, with a `name`, cohort, differential, labels or sets.
    The keywords are the keys of that kind's section in a study file. An input that stored runs
    depend on is replaced only with `drop_runs`, which drops them. A cohort's `expression` may
    also be an AnnData or a DataFrame, and its `samples` then a DataFrame.
    """
    if kind not in KINDS:
        raise InputError(f"Cannot load '{kind}'. {suggestion(kind, KINDS)}")
    name = kind if kind in SINGLE_KINDS else checked_name(name or "", kind)
    if samples is not None:
        source["samples"] = samples
    if expression is None or isinstance(expression, str | Path):
        source |= {"expression": expression} if expression else {}
        request = Request(kind, name, KINDS[kind].source.of(**source))
    else:
        request = CohortInMemory(kind, name, Source(), expression, source)
    return load_all(workspace, [request], drop_runs=drop_runs).catalogue.get(kind, name)


def stored_name(workspace: Workspace, cohort: str | CohortLike) -> str:
    """The name of a stored cohort. One from Python is stored first, named after its content."""
    if isinstance(cohort, str):
        return cohort
    checked = as_cohort(cohort)
    name = checked.name if checked.name != UNNAMED else f"{UNNAMED}-{fingerprint(checked)[:6]}"
    return load(workspace, "cohort", name, expression=cohort).name


def load_all(
    workspace: Workspace,
    requests: Sequence[Request],
    *,
    drop_runs: bool,
    check: Callable[[Inputs], None] | None = None,
    min_score: int = 0,
) -> Inputs:
    """Nothing new is stored unless every file reads and `check` accepts the workspace to be.

    What is stored already is read back, the network from `min_score` up, and repaired if need be.
    """
    for request in requests:
        request.files  # noqa: B018 (a missing file is reported before a server starts)
    with workspace.store() as store:
        implied = _implied_names(store.catalogue, requests)
        planned, stored = _plan(store.catalogue, [*implied, *requests])
        replaced = [old for e, _ in planned if (old := store.catalogue.find(e.kind, e.name))]
        leaving = removal(store.catalogue, replaced, "Replacing", drop_runs=drop_runs)
        values = _verified(store, stored, min_score)
        loaded = _read(store, planned, values)
        values |= {entry.key: read.value for entry, read in loaded}
        staying = [entry for entry in store.catalogue.entries if entry not in leaving]
        catalogue = Catalogue((*staying, *(entry for entry, _ in loaded)))
        _check_gene_overlap(store, catalogue, loaded)
        inputs = Inputs(workspace, catalogue, values, min_score)
        if check:
            check(inputs)
        if loaded:
            log.info("Storing %s in the graph.", listed(entry for entry, _ in loaded))
            store.load([(entry, partial(_write, entry, read)) for entry, read in loaded], leaving)
            _redraw_runs(store, [entry for entry, _ in loaded])
        if leaving:
            log.info("Removed the earlier %s.", listed(e for e in leaving if e.kind != "contrast"))
    return inputs


def _implied_names(catalogue: Catalogue, requests: Sequence[Request]) -> list[Request]:
    """Where the user gives no gene names, a network that has a table of its own supplies them."""
    names, network = catalogue.find("genes"), catalogue.find("network")
    if names:
        is_open = network is not None and names.files.keys() <= network.files.keys()
    else:
        # New names would replace every input, and so cost the runs on a stored network.
        is_open = not (network and catalogue.of_kind("run"))
    if not is_open or any(request.kind == "genes" for request in requests):
        return []
    sources = (own_gene_names(r.source) for r in requests if isinstance(r.source, NetworkSource))
    return [Request("genes", "genes", source) for source in sources if source]


def _plan(catalogue: Catalogue, requests: Sequence[Request]) -> tuple[Planned, Planned]:
    """What is not stored yet, and what is; gene names first."""
    old_names = catalogue.find("genes")
    names = next((r.entry(None) for r in requests if r.kind == "genes"), old_names)
    wanted = {(request.kind, request.name): request for request in requests}
    if names and (old_names is None or names.key != old_names.key):
        for entry in catalogue.entries:
            if (
                entry.kind in KINDS
                and entry.kind != "genes"
                and (entry.kind, entry.name) not in wanted
            ):
                wanted[entry.kind, entry.name] = _reread(entry)
    planned: Planned = []
    stored: Planned = []
    for request in sorted(wanted.values(), key=lambda request: list(KINDS).index(request.kind)):
        entry = request.entry(None if request.kind == "genes" else names)
        (stored if catalogue.holds(entry.key) else planned).append((entry, request))
    return planned, stored


def _verified(store: Store, stored: Planned, min_score: int) -> dict[int, object]:
    """The content of each stored input, by its key."""
    values: dict[int, object] = {}
    unchanged = []
    readers = READERS | {"network": partial(read_network, min_score=min_score)}
    for entry, request in stored:
        known = next(each for each in store.catalogue.entries if each.key == entry.key)
        try:
            read_table(store.cypher, known, "names")
            values[entry.key] = readers[entry.kind](store.cypher, known)
            unchanged.append(entry)
        except ChangedError as error:
            log.warning("%s Repairing it from its files.", error.change)
            ((entry, read),) = _read(store, [(entry, request)], values)
            before = seal_of(store.cypher, entry.key)
            with store.mending(entry, partial(_write, entry, read)):
                _redraw_runs(store, [known])
            values[entry.key] = read.value
            after = seal_of(store.cypher, entry.key)
            if any(after.get(part) != sealed for part, sealed in before.items()):
                log.warning("The files hold other data than stored runs may have used.")
    if unchanged:
        log.info("Unchanged, and loaded already: %s.", listed(unchanged))
    return values


def _redraw_runs(store: Store, inputs: Sequence[Entry]) -> None:
    """Whatever was deleted from an input took the links of stored runs with it."""
    for run in store.catalogue.depending_on(inputs):
        if run.kind == "run":
            try:
                redraw(store, run)
            except ChangedError as error:
                log.warning(str(error))


def _reread(entry: Entry) -> Request:
    """New gene names apply to every input, so the stored ones are read again from their files."""
    if not entry.files:
        raise InputError(
            f"New gene names must be applied to the stored {entry}, but it came from Python. Drop "
            "it, load the names, and then load it again."
        )
    request = Request(entry.kind, entry.name, KINDS[entry.kind].source.of(**entry.parameters))
    if not all(Path(path).exists() for path in entry.files) or request.files != entry.files:
        raise InputError(
            f"New gene names must be applied to the stored {entry}, but its files have moved or "
            "changed. Load it again first, or drop it."
        )
    return request


def _read(
    store: Store, planned: Planned, values: Mapping[int, Any]
) -> list[tuple[Entry, Loaded[Any]]]:
    names: GeneNames | None = None
    if planned and planned[0][0].kind != "genes" and (stored := store.catalogue.find("genes")):
        names = values.get(stored.key) or read_gene_names(store.cypher, stored)
    loaded = []
    for entry, request in planned:
        handling = KINDS[entry.kind]
        read = request.read(names)
        names = read.value if entry.kind == "genes" else names
        summary = handling.summary(read.value)
        log.info("Read the %s: %s. %s", entry, summary, " ".join(read.notes))
        for warning in read.warnings:
            log.warning(warning)
        loaded.append((replace(entry, summary=summary, notes=read.notes + read.warnings), read))
    return loaded


def _check_gene_overlap(
    store: Store, catalogue: Catalogue, loaded: Sequence[tuple[Entry, Loaded[Any]]]
) -> None:
    """Samples whose genes neither the network nor the ontology has could never be analysed."""
    symbols = {e.key: set(read.names["symbol"].dropna()) - {""} for e, read in loaded}
    references = [*catalogue.of_kind("network"), *catalogue.of_kind("ontology")]
    for entry, _ in loaded:
        genes = symbols[entry.key]
        if entry.kind not in ("cohort", "labels", "differential") or not genes or not references:
            continue
        if not any(
            genes & symbols[other.key]
            if other.key in symbols
            else shared_genes(store.cypher, other, genes)
            for other in references
        ):
            for other in references:
                if other.key not in symbols:
                    READERS[other.kind](store.cypher, other)  # It may have lost them in the graph.
            raise InputError(
                f"No gene of the {entry} ({listed(sorted(genes), 3)}) is in the "
                f"{' or '.join(map(str, references))}. Check the organism; for ids other than "
                "symbols, load gene names with `markergraph load genes`, or give a platform table.",
                next(iter(entry.files), None),
            )


def _write(entry: Entry, read: Loaded[Any], writer: Writer) -> None:
    KINDS[entry.kind].write(writer, read.value)
    write_tables(writer, {"names": read.names})


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
