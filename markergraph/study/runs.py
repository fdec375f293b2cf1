"""Putting a run together, storing it, and reading it back."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from markergraph.model.catalogue import Catalogue, Entry, checked_name, digest
from markergraph.model.errors import InputError
from markergraph.model.progress import log
from markergraph.model.results import Result
from markergraph.model.run import Run
from markergraph.model.version import __version__
from markergraph.queries.elements import Writer
from markergraph.queries.findings import Findings
from markergraph.queries.results import read_run, result_checksum, write_results
from markergraph.study.inputs import Inputs
from markergraph.study.workspace import Workspace


class Draft:
    """A run that steps add their results to. Nothing of it is stored before `commit`."""

    def __init__(self, inputs: Inputs, name: str | None = None, *, simulated: bool = False) -> None:
        self.inputs = inputs
        self.run = Run(
            name=checked_name(name, "run") if name else "",
            parameters={},
            inputs=(),
            version=__version__,
            simulated=simulated,
        )
        self._steps: list[str] = []
        self._holders: dict[str, int] = {}

    def build_on(self, entry: Entry, *steps: str) -> None:
        """Take in those of the steps that a stored run holds or builds on."""
        with self.inputs.workspace.store() as store:
            store.require([entry.key])
            holders = store.catalogue.holders(entry)
            holders = {step: holders[step] for step in steps if step in holders}
            earlier = read_run(store.cypher, store.catalogue, holders, entry.name)
        self._holders |= {step: self.inputs.use(holder).key for step, holder in holders.items()}
        self._update(earlier.results, earlier.parameters)
        self.run = replace(self.run, simulated=self.run.simulated or earlier.simulated)

    def add(self, step: str, result: Result, parameters: Mapping[str, Any]) -> None:
        for note in result.notes:
            log.info(note)
        self._steps.append(step)
        self._update({step: result}, {step: parameters})

    def commit(self, default_name: str) -> Run:
        """Store the run under a free name, unless the very same run is stored already."""
        results = {step: self.run.results[step] for step in self._steps}
        parameters = {step: self.run.parameters[step] for step in results}
        uses = tuple(sorted(self.inputs.used))
        checksum = digest(parameters, uses, [result_checksum(each) for each in results.values()])
        wanted = self.run.name or default_name
        with self.inputs.workspace.store() as store:
            name = _free_name(store.catalogue, wanted, checksum)
            entry = Entry(
                kind="run",
                name=name,
                checksum=checksum,
                summary=", ".join(results),
                parameters={
                    **parameters,
                    "simulated": self.run.simulated,
                    "earlier": self._holders,
                },
                steps=tuple(results),
                uses=uses,
            )
            inputs = store.catalogue.inputs_of(self.inputs.used.values())
            run = replace(self.run, name=name, inputs=inputs)

            def write(writer: Writer) -> None:
                write_results(writer, run, entry.steps)
                Findings(writer, run, self._holders | dict.fromkeys(results, entry.key)).write(
                    results
                )

            if store.catalogue.holds(entry.key):
                store.renew(entry, write)
                log.info("The stored run %s has the same results.", name)
            else:
                store.commit(entry, write)
                log.info("Stored the run %s%s.", name, f" beside {wanted}" * (name != wanted))
        return run

    def _update(self, results: Mapping[str, Any], parameters: Mapping[str, Any]) -> None:
        self.run = replace(self.run, parameters={**self.run.parameters, **parameters}, **results)
        self.inputs.subtypes.own = self.run


def get_run(workspace: Workspace, *names: str) -> Run:
    """A stored run, by default the newest, with the results of the runs that it builds on.

    Several runs are joined into one, so long as they hold different steps.
    """
    if not workspace.catalogue().of_kind("run"):
        raise InputError("This workspace has no run yet. Start with `markergraph run`.")
    with workspace.store() as store:
        catalogue = store.catalogue
        chosen = [catalogue.get("run", name) for name in names] or catalogue.of_kind("run")[-1:]
        holders: dict[str, Entry] = {}
        for run in chosen:
            for step, holder in catalogue.holders(run).items():
                if (other := holders.setdefault(step, holder)) != holder:
                    raise InputError(f"{other.name} and {holder.name} both hold {step}. Name one.")
        return read_run(
            store.cypher, store.catalogue, holders, " + ".join(run.name for run in chosen)
        )


def _free_name(catalogue: Catalogue, wanted: str, checksum: str) -> str:
    """A stored run is never overwritten: a different one gets a number after the name."""
    runs = {run.name: run.checksum for run in catalogue.of_kind("run")}
    for name, stored in runs.items():
        if stored == checksum and re.fullmatch(rf"{re.escape(wanted)}(-\d+)?", name):
            return name
    candidates = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in candidates if name not in runs)
