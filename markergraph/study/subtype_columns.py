"""Subtypes as columns of a sample sheet. Only the columns that a step names are added."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from markergraph.analysis.samples.covariates import covariate_column
from markergraph.model.catalogue import Entry
from markergraph.model.errors import InputError, suggestion
from markergraph.model.inputs import SUBTYPE_COLUMN, Cohort, Conditions
from markergraph.model.progress import log
from markergraph.model.results import Result
from markergraph.model.run import Run
from markergraph.model.subtypes import LEADING_KINDS, NONE, AssignmentResult, SubtypeResult
from markergraph.queries.results import read_result

if TYPE_CHECKING:
    from markergraph.study.inputs import Inputs

NAMING_COLUMNS = (
    *("where", "column", "validate_column", "transfer_column", "covariates", "strata", "compare"),
    *("adjust_for", "known_groups"),
)


class NoSubtypesError(InputError):
    """The samples were clustered, and did not divide."""


def subtype_columns(*settings: Mapping[str, Any], sheet: pd.DataFrame | None = None) -> list[str]:
    """The columns that options name, that could be subtypes, and that the sheet lacks."""
    taken = {name.casefold() for name in (() if sheet is None else sheet.columns)}
    values = (each.get(key) or () for each in settings for key in NAMING_COLUMNS)
    names = (covariate_column(n) for v in values for n in ([v] if isinstance(v, str) else v))
    wanted = {name.casefold(): name for name in names if SUBTYPE_COLUMN.fullmatch(name)}
    return [name for folded, name in wanted.items() if folded not in taken]


@dataclass
class SubtypeColumns:
    inputs: Inputs
    own: Run | None = None
    """The run that is being made. Its subtypes come before any stored ones."""
    _read: dict[tuple[int, str], Result] = field(default_factory=dict)
    _told: set[str] = field(default_factory=set)

    def added_to(self, cohort: Cohort, where: Conditions, *settings: Mapping[str, Any]) -> Cohort:
        names = subtype_columns({"where": where}, *settings, sheet=cohort.samples)
        plain = {column: values for column, values in where.items() if column not in names}
        for name in names:
            if (cells := self._column(cohort, plain, name)) is not None:
                cohort = cohort.with_subtypes(name, cells)
        return cohort

    def _column(self, cohort: Cohort, where: Conditions, name: str) -> pd.Series | None:
        run, _, partition = name.rpartition("/")
        assigned: Result | None
        if not run and self.own and self.own.subtypes and _is_free_of(self.own.parameters, name):
            origin, found, assigned = "this run", self.own.subtypes, self.own.assignment
        elif holder := self._holder(cohort.name, run, name):
            origin = f"the run {holder.name}"
            found = cast(SubtypeResult, self._result(holder, "subtypes"))
            assigned = self._assignment(holder, cohort.name)
        else:
            return None
        partition = _partition(found, partition, origin)
        table = found.assignments
        if found.cohort != cohort.name:
            if not (isinstance(assigned, AssignmentResult) and assigned.cohort == cohort.name):
                from markergraph.analysis.subtypes import assign_subtypes

                assigned = assign_subtypes(cohort.where(where), found)
            table, origin = assigned.assignments, f"{origin}, assigned from {found.cohort}"
        cells = table[table["partition"] == partition].set_index("sample")["subtype"]
        if cells.empty:
            raise InputError(f"{cohort.name} measures too few genes to be given the {partition}.")
        if (
            told := f"In {cohort.name}, '{name}' holds the subtypes of {origin}."
        ) not in self._told:
            self._told.add(told)
            log.info(told)
        return cells.mask(cells == NONE)

    def _holder(self, cohort: str, run: str, name: str) -> Entry | None:
        """Subtypes that are in use already come first, so that S1 means one thing throughout."""
        catalogue = self.inputs.catalogue
        if run:
            return catalogue.run_with("subtypes", run) if catalogue.find("run", run) else None
        in_use = [entry for entry in self._runs_in_use() if "subtypes" in entry.steps]
        of_cohort = [
            catalogue.holders(entry)["subtypes"]
            for entry in catalogue.of_kind("run")
            if cohort in (_cohort_of(entry, "subtypes"), _cohort_of(entry, "assignment"))
        ]
        free = [entry for entry in (*of_cohort, *in_use) if _is_free_of(entry.parameters, name)]
        return free[-1] if free else None

    def _assignment(self, holder: Entry, cohort: str) -> Result | None:
        catalogue = self.inputs.catalogue
        fitting = [
            entry
            for entry in (*catalogue.of_kind("run"), *self._runs_in_use())
            if _cohort_of(entry, "assignment") == cohort
            and catalogue.holders(entry)["subtypes"] == holder
        ]
        return self._result(fitting[-1], "assignment") if fitting else None

    def _runs_in_use(self) -> list[Entry]:
        used = self.inputs.catalogue.used_by(self.inputs.used.values())
        return [entry for entry in used if entry.kind == "run"]

    def _result(self, run: Entry, step: str) -> Result:
        if (self.inputs.use(run).key, step) not in self._read:
            with self.inputs.workspace.store() as store:
                store.require([run.key])
                self._read[run.key, step] = read_result(store.cypher, run, step)
        return self._read[run.key, step]


def _cohort_of(run: Entry, step: str) -> str | None:
    return run.parameters[step]["cohort"] if step in run.steps else None


def _is_free_of(parameters: Mapping[str, Any], name: str) -> bool:
    """Subtypes that were found within `consensus` S1 are not what `consensus` means."""
    named = subtype_columns(*(parameters.get(step, {}) for step in ("modules", "subtypes")))
    return name.casefold() not in map(str.casefold, named)


def _partition(found: SubtypeResult, name: str, origin: str) -> str:
    table = found.partitions
    divided = table["partition"][(table["k"] > 1) & table["kind"].isin(LEADING_KINDS)]
    chosen = table[table["partition"].str.casefold() == name.casefold()]
    if divided.empty or (chosen["k"] < 2).any():
        others = f" {suggestion('', divided)}" if len(divided) else ""
        raise NoSubtypesError(f"There are no subtypes in '{name}' of {origin}.{others}")
    if chosen.empty:
        raise InputError(f"There is no '{name}' in {origin}. {suggestion(name, divided)}")
    return str(chosen["partition"].iloc[0])
