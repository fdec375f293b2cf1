"""Survival by subtype, module, marker and sample-sheet class."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from markergraph.analysis.hazards.cox import fit
from markergraph.analysis.samples.covariates import (
    covariate_column,
    read_covariates,
    settle_covariates,
)
from markergraph.analysis.samples.outcomes import read_outcomes, restates_event
from markergraph.analysis.samples.overlap import shared_by_follow_up, shared_by_profile
from markergraph.analysis.samples.patients import identify
from markergraph.analysis.stats import SIGNIFICANT, Indices
from markergraph.analysis.subtypes import (
    MIN_SAMPLES,
    Method,
    assign_features,
    features_alike,
    gene_features,
    marker_features,
)
from markergraph.analysis.survival import summary
from markergraph.analysis.survival.circularity import groups_follow_outcome
from markergraph.analysis.survival.groups import Grouping, group_tables
from markergraph.analysis.survival.models import (
    MARKERS,
    MIN_EVENTS,
    Modelling,
    Predictors,
    cox_tables,
)
from markergraph.analysis.survival.patients import Adjusted, Patients
from markergraph.analysis.survival.signatures import rank_among_random
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.inputs import NAME_PREFIX, Cohort
from markergraph.model.subtype_options import SurvivalOptions
from markergraph.model.subtypes import (
    AssignmentResult,
    ModuleResult,
    SubtypeResult,
    SurvivalResult,
)

Tables = dict[str, pd.DataFrame]

MAX_CLASSES = 30
MAX_COX_CLASSES = 20
CIRCULAR = "Not tested: the markers were mined on groups that follow these outcomes."


def analyse_survival(
    cohort: Cohort,
    subtypes: SubtypeResult | None,
    modules: ModuleResult | None,
    options: SurvivalOptions,
    markers: pd.DataFrame | None = None,
    second: Cohort | None = None,
    mined_on: pd.DataFrame | None = None,
) -> SurvivalResult:
    """Test every partition, model the modules and markers, and try both on a second cohort.

    Markers (marker, gene, sign) default to those that the subtypes were found with. `mined_on`
    (sample, is_case) holds the groups that they were chosen to separate.
    """
    if markers is None and subtypes is not None and not subtypes.markers.empty:
        markers = subtypes.markers
    if second is not None and second.name == cohort.name:
        raise InputError(f"The second cohort must be another than {cohort.name}.")
    with threadpool_limits(1):
        analysis = _Analysis(subtypes, modules, markers, mined_on, options)
        return analysis.run(cohort.remembering(), second and second.remembering())


def _result(cohort: str, tables: Tables) -> SurvivalResult:
    fields: dict[str, Any] = tables
    return SurvivalResult(cohort=cohort, **fields)


class _Analysis:
    def __init__(
        self,
        subtypes: SubtypeResult | None,
        modules: ModuleResult | None,
        markers: pd.DataFrame | None,
        mined_on: pd.DataFrame | None,
        options: SurvivalOptions,
    ) -> None:
        self.subtypes, self.modules, self.markers = subtypes, modules, markers
        self.mined_on, self.options = mined_on, options
        self.notes: list[str] = []

    def run(self, cohort: Cohort, second: Cohort | None) -> SurvivalResult:
        first = self.patients(cohort, self.options, assign=False)
        adjusted = self.adjusted(first, self.options)
        groupings = self.groupings(first, self.subtypes, self.options)
        tables = group_tables(first, groupings, adjusted, self.options)
        rows = {}
        if first.genes is not None and self.modules is not None:
            rows = first.genes.rows_of_modules(self.modules.members)
        self.add_signatures(tables, first, rows)

        other = None
        if second is not None:
            other, more = self.second_cohort(second, cohort, _result(cohort.name, tables))
            tables = {name: pd.concat([tables.get(name), more.get(name)]) for name in tables | more}
        tables |= self.models(first, adjusted, groupings, rows, other)
        result = replace(
            _result(cohort.name, tables),
            second_cohort="" if second is None else second.name,
            horizon=self.options.horizon,
        )
        findings, named = summary.findings(result, first, other)
        return replace(
            result,
            findings=findings,
            named=named,
            notes=(*self.notes, *summary.notes(result, first, other)),
            methods=summary.methods(result, first, adjusted, self.options),
        )

    def patients(self, cohort: Cohort, options: SurvivalOptions, *, assign: bool) -> Patients:
        """The matrix is prepared only if something will read it."""
        outcomes, notes = read_outcomes(cohort, options.strata)
        self.notes += [*identify(cohort).notes, *notes] if len(outcomes) else []
        if not outcomes.events or not (assign or self.modules or self.markers is not None):
            return Patients(cohort, outcomes)
        earlier = self.subtypes or self.modules
        genes, notes = (
            features_alike(cohort, earlier) if earlier else (gene_features(cohort, "median"), [])
        )
        self.notes += notes
        markers = None if self.markers is None else marker_features(genes, self.markers)
        circular = markers is not None and groups_follow_outcome(self.mined_on, outcomes)
        return Patients(cohort, outcomes, genes, markers, circular)

    def adjusted(self, patients: Patients, options: SurvivalOptions) -> Adjusted:
        name, outcomes = patients.cohort.name, patients.outcomes
        named = read_covariates(patients.cohort.samples, options.covariates)
        covariates = [each.among(outcomes.samples) for each in named]
        for covariate in covariates:
            if covariate.name in ("time", "event"):
                raise InputError(f"'{covariate.name}' is the outcome, so it cannot be a covariate.")
            if not covariate.is_numeric and (count := covariate.cells.nunique()) > MAX_COX_CLASSES:
                raise InputError(
                    f"The covariate '{covariate.name}' has {count} classes, where "
                    f"{MAX_COX_CLASSES} is the limit. Name it as strata instead, or as "
                    f'"numeric({covariate.name})" if it is a measurement.'
                )
            self.notes.append(f"In {name}, the covariate {covariate.note}")
        if not covariates or not outcomes.events:
            return patients.adjusted([])
        adjusted = patients.adjusted(covariates)
        if not adjusted.outcomes.events or fit(adjusted.values, adjusted.outcomes) is None:
            self.notes.append(
                f"The Cox fit of {listed(options.covariates)} does not converge in {name}, so "
                "nothing there is adjusted. A covariate may be empty or constant, or repeat "
                "another."
            )
            return patients.adjusted([])
        if lacking := len(outcomes) - len(adjusted.outcomes):
            self.notes.append(
                f"Left out of the adjusted analyses in {name}: {counted(lacking, 'patient')} "
                "without every covariate, or in a class of one that has no event."
            )
        return adjusted

    def groupings(
        self,
        patients: Patients,
        subtypes: SubtypeResult | AssignmentResult | None,
        options: SurvivalOptions,
    ) -> list[Grouping]:
        cohort, outcomes, found = patients.cohort, patients.outcomes, []
        if subtypes is not None:
            assigned = dict(iter(subtypes.assignments.set_index("sample").groupby("partition")))
            for id, kind, name in subtypes.partitions[["partition", "kind", "name"]].to_numpy():
                if id in assigned and patients.circular and self.rests_on_markers(id):
                    found.append(Grouping(id, kind, name, np.full(len(outcomes), -1), [], CIRCULAR))
                elif id in assigned:
                    found.append(Grouping.of(id, kind, name, assigned[id]["subtype"], outcomes))
        implied = options.compare is None
        columns = options.compare or (["group"] if implied and "group" in cohort.samples else [])
        for column in dict.fromkeys(str(cohort.column(name).name) for name in columns):
            classes = cohort.column(column)
            if (count := classes[outcomes.samples].nunique()) > MAX_CLASSES and not implied:
                raise InputError(
                    f"compare needs a column of at most {MAX_CLASSES} classes; '{column}' has "
                    f"{count}. A column of numbers can be a covariate."
                )
            grouping = Grouping.of(f"column:{column}", "column", column, classes, outcomes)
            if implied and not 2 <= count <= MAX_CLASSES:
                continue
            if implied and restates_event(grouping.labels, outcomes):
                self.notes.append(
                    f"'{column}' only restates the event in {cohort.name}, so it is not tested."
                )
            else:
                found.append(grouping)
        return found

    def rests_on_markers(self, partition: str) -> bool:
        """Without modules, the consensus, with its levels, is that of the markers."""
        assert self.subtypes is not None
        own = {MARKERS, *["consensus"] * self.subtypes.modules.empty}
        return partition.split("_")[0] in own

    def add_signatures(self, tables: Tables, first: Patients, rows: dict[str, Indices]) -> None:
        if first.genes is None or self.subtypes is None or not self.options.random_signatures:
            return
        tests, ks = tables["tests"], self.subtypes.partitions.set_index("partition")["k"]
        tested = tests["partition"][tests["p"].notna() & (tests["kind"] == "module")]
        modules = [(module, rows[module], int(ks[module])) for module in tested if module in rows]
        method = Method(self.subtypes.distance, self.subtypes.linkage)
        p, tables["signatures"] = rank_among_random(
            first.genes, modules, method, first.outcomes, self.options
        )
        tests["p_random"] = tests["partition"].map(p)

    def models(
        self,
        first: Patients,
        adjusted: Adjusted,
        groupings: list[Grouping],
        rows: dict[str, Indices],
        second: Patients | None,
    ) -> Tables:
        modules, markers = [], []
        if first.genes is not None and self.modules is not None and self.options.cox_modules:
            labels = {found.id: found.labels[adjusted.complete] for found in groupings}
            for id, name in self.modules.modules[["module", "name"]].to_numpy():
                if id in rows:
                    modules.append(Predictors(id, name, first.genes, rows[id], labels.get(id)))
        testable = not first.circular or (second is not None and not second.circular)
        if first.markers is not None and testable and len(names := first.markers.names):
            every = first.markers.rows(names)
            markers.append(Predictors(MARKERS, counted(len(names), "marker"), first.markers, every))
        if not modules and not markers:
            return {}
        if adjusted.outcomes.events < MIN_EVENTS:
            self.notes.append(
                f"A Cox model needs at least {MIN_EVENTS} events, and {first.cohort.name} has "
                f"{adjusted.outcomes.events}."
            )
            return {}
        return cox_tables(Modelling(first, adjusted, modules, markers, self.options), second)

    def second_cohort(
        self, cohort: Cohort, first: Cohort, found: SurvivalResult
    ) -> tuple[Patients, Tables]:
        options = self.options_for(cohort, first)
        if len(cohort.samples) < MIN_SAMPLES:
            raise InputError(
                f"A second cohort needs at least {MIN_SAMPLES} samples, because genes are "
                f"centred within it; {cohort.name} has {len(cohort.samples)}."
            )
        patients = self.patients(cohort, options, assign=self.subtypes is not None)
        shared = shared_by_follow_up(first, cohort) | shared_by_profile(first, cohort)
        names = identify(cohort).patients
        seen = names.isin(names[shared])[patients.outcomes.samples].to_numpy()
        if seen.any():
            patients = replace(patients, outcomes=patients.outcomes.where(~seen))
            self.notes.append(
                f"Left out of survival in {cohort.name}: {counted(int(seen.sum()), 'patient')} "
                f"with the same name and follow-up, barcode or expression in {first.name}."
            )
        assigned = None
        if self.subtypes is not None and patients.genes is not None:
            assigned = assign_features(patients.genes, cohort.name, self.subtypes)
            self.notes += assigned.notes
        significant = set(found.tests["partition"][found.tests["p_corrected"] <= SIGNIFICANT])
        references = found.groups.groupby("partition")["reference"].max()
        groupings = [
            replace(each, confirming=each.id in significant, reference=references.get(each.id, ""))
            for each in self.groupings(patients, assigned, options)
        ]
        return patients, group_tables(
            patients, groupings, self.adjusted(patients, options), options
        )

    def options_for(self, cohort: Cohort, first: Cohort) -> SurvivalOptions:
        """The same options, without the columns that this cohort's sheet lacks."""
        options = self.options
        has = {str(name).casefold() for name in (*cohort.samples, NAME_PREFIX)}
        named = [*(options.compare or ()), *options.covariates, *filter(None, [options.strata])]
        if lacking := [n for n in named if covariate_column(n).casefold() not in has]:
            self.notes.append(
                f"{cohort.name} is analysed without {listed(lacking)}, which it lacks."
            )
        return replace(
            options,
            compare=options.compare and tuple(c for c in options.compare if c not in lacking),
            covariates=settle_covariates(
                first.samples, [name for name in options.covariates if name not in lacking]
            ),
            strata=None if options.strata in lacking else options.strata,
        )
