"""What a workspace holds."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

from markergraph.model.errors import InputError, listed, suggestion
from markergraph.model.version import __version__

Kind = Literal[
    "genes", "network", "ontology", "sets", "cohort", "labels", "differential", "contrast", "run"
]

# A workspace has at most one of each of these, and it is named after its kind.
SINGLE_KINDS: tuple[Kind, ...] = ("genes", "network", "ontology")
LOADED_KINDS: tuple[Kind, ...] = (*SINGLE_KINDS, "sets", "cohort", "labels", "differential")


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def checked_name(name: str, kind: Kind) -> str:
    if not name.strip() or not name.isprintable() or len(name) > 200:
        raise InputError(f"A {kind} needs a name of 1 to 200 printable characters, not {name!r}.")
    return name


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A stored input or run."""

    kind: Kind
    name: str
    checksum: str
    """Equal for two entries only if their content is."""
    summary: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that was read, by its path."""
    notes: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    """The results that a run holds."""
    uses: tuple[int, ...] = ()
    """Keys of the entries that this one cannot outlive."""
    version: str = __version__
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    @cached_property
    def key(self) -> int:
        """Names the entry in the graph, in the 52 bits that Neo4j Browser can show exactly."""
        return int(digest(self.kind, self.name, self.checksum)[:13], 16)

    def __str__(self) -> str:
        if self.kind in SINGLE_KINDS:
            return "gene names" if self.kind == "genes" else self.kind
        return f"{self.kind} {self.name}"


@dataclass(frozen=True)
class Catalogue:
    entries: tuple[Entry, ...]
    """Oldest first."""

    def of_kind(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == kind]

    def find(self, kind: Kind, name: str | None = None) -> Entry | None:
        return next((entry for entry in self.of_kind(kind) if name in (None, entry.name)), None)

    def holds(self, key: int) -> bool:
        return any(entry.key == key for entry in self.entries)

    def named(self, name: str, kind: Kind | None = None) -> Entry:
        """The entry of any kind with this name, if that is unambiguous."""
        if kind:
            return self.get(kind, name)
        found = [entry for entry in self.entries if entry.name == name]
        if len(found) > 1:
            raise InputError(f"'{name}' could be {listed(found)}. Say which with --kind.")
        if not found:
            advice = suggestion(name, [e.name for e in self.entries if e.kind != "contrast"])
            raise InputError(f"Nothing is stored under the name '{name}'. {advice}")
        return found[0]

    def get(self, kind: Kind, name: str | None = None) -> Entry:
        """The named entry; with no name, the only one of its kind."""
        names = [entry.name for entry in self.of_kind(kind)]
        if not names:
            remedy = "" if kind == "run" else f" Load it with `markergraph load {kind}`."
            raise InputError(f"This workspace has no {kind}.{remedy}")
        if name is None and len(names) > 1:
            raise InputError(f"Say which {kind} to use. {suggestion('', names)}")
        if entry := self.find(kind, name):
            return entry
        raise InputError(f"No {kind} is called '{name}'. {suggestion(str(name), names)}")

    def holders(self, run: Entry) -> dict[str, Entry]:
        """For each step of a run, or that it builds on, the run that holds the result."""
        by_key = {entry.key: entry for entry in self.entries}
        earlier = {step: by_key[key] for step, key in run.parameters["earlier"].items()}
        return earlier | dict.fromkeys(run.steps, run)

    def run_with(self, step: str, name: str | None = None) -> Entry:
        """The newest run with a result of the step; given a name, that run or one it builds on."""
        for run in [self.get("run", name)] if name else reversed(self.of_kind("run")):
            if holder := self.holders(run).get(step):
                return holder
        subject = f"The run {name} holds no" if name else "This workspace has no run with"
        raise InputError(f"{subject} {step}. `markergraph list` shows what each run holds.")

    def used_by(self, users: Iterable[Entry]) -> list[Entry]:
        """The entries and everything that they stand on."""
        return self._closure(users, lambda found, other: other.key in found.uses)

    def inputs_of(self, users: Iterable[Entry]) -> tuple[Entry, ...]:
        """What was loaded from files, among the entries and all that they stand on."""
        return tuple(sorted((e for e in self.used_by(users) if e.kind in LOADED_KINDS), key=str))

    def depending_on(self, needed: Iterable[Entry]) -> list[Entry]:
        """The entries and everything that stands on them."""
        return self._closure(needed, lambda found, other: found.key in other.uses)

    def _closure(
        self, start: Iterable[Entry], linked: Callable[[Entry, Entry], bool]
    ) -> list[Entry]:
        found = list(start)
        for entry in found:
            found += [o for o in self.entries if linked(entry, o) and o not in found]
        return [entry for entry in self.entries if entry in found]
