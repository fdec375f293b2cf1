"""From modules to subtypes to survival."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from markergraph.model.errors import InputError
from markergraph.model.in_memory import CohortLike
from markergraph.model.inputs import Cohort, Conditions, conditions
from markergraph.model.keywords import keywords
from markergraph.model.options import Options, divide
from markergraph.model.progress import log
from markergraph.model.run import Run
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions
from markergraph.study.inputs import Inputs
from markergraph.study.load import stored_name
from markergraph.study.runs import Draft
from markergraph.study.workspace import Workspace

MARKER_STEPS = ("markers", "enrichment")


@keywords(ModuleOptions)
def modules(
    workspace: Workspace,
    cohort: str | CohortLike | None = None,
    *,
    sets: str | None = None,
    where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Find the GO modules, or stored gene `sets`, that are rich in the variable genes."""
    module_options = ModuleOptions.of(**options)
    cohort = None if cohort is None else stored_name(workspace, cohort)
    draft = Draft(Inputs(workspace), name)
    steps = Subtyping(draft, draft.inputs.catalogue.get("cohort", cohort).name, conditions(where))
    steps.add_modules(sets, module_options)
    return draft.commit(f"{steps.cohort}-modules")


@keywords(SubtypeOptions, ModuleOptions)
def subtypes(
    workspace: Workspace,
    cohort: str | CohortLike | None = None,
    *,
    run: str | None = None,
    markers: str | None = None,
    where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Cluster a cohort on the modules of `run`, and on the markers of the run named `markers`.

    `run` defaults to the newest with modules of the same samples, preset and `adjust_for`. If
    there is none, modules are found first.
    """
    steps, options = _continue(workspace, "modules", cohort, run, markers, where, name, options)
    module_options, subtype_options = divide(options, ModuleOptions, SubtypeOptions)
    if steps.draft.run.modules:
        SubtypeOptions.of(**options)
    elif steps.draft.inputs.catalogue.find("ontology") or not markers:
        steps.add_modules(None, module_options)
    steps.add_subtypes(subtype_options)
    return steps.draft.commit(f"{steps.cohort}-subtypes")


@keywords(SurvivalOptions)
def survival(
    workspace: Workspace,
    cohort: str | CohortLike | None = None,
    *,
    run: str | None = None,
    markers: str | None = None,
    validate: str | CohortLike | None = None,
    where: Conditions | None = None,
    validate_where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Test the subtypes of `run`, by default the cohort's newest, against survival.

    With no subtypes, the sample sheet's classes and any `markers` are tested. The samples of the
    cohort `validate` are assigned to the subtypes and tested too.
    """
    validate = None if validate is None else stored_name(workspace, validate)
    steps, options = _continue(workspace, "subtypes", cohort, run, markers, where, name, options)
    survival_options = SurvivalOptions.of(**options)
    inputs, named = steps.draft.inputs, survival_options.values()
    second = inputs.cohort(validate, validate_where, named) if validate else None
    if second and steps.draft.run.subtypes:
        steps.add_assignment(second, conditions(validate_where))
    steps.add_survival(survival_options, second)
    return steps.draft.commit(f"{steps.cohort}-survival")


def assign(
    workspace: Workspace,
    cohort: str | CohortLike,
    *,
    run: str | None = None,
    where: Conditions | None = None,
    name: str | None = None,
) -> Run:
    """Assign the samples of a second cohort to the subtypes of `run`, by default the newest."""
    cohort = stored_name(workspace, cohort)
    draft = Draft(Inputs(workspace), name)
    draft.build_on(draft.inputs.catalogue.run_with("subtypes", run), "modules", "subtypes")
    second = draft.inputs.cohort(cohort, where)
    Subtyping(draft, cohort, {}).add_assignment(second, conditions(where))
    return draft.commit(f"{cohort}-assignment")


@dataclass(frozen=True)
class Subtyping:
    draft: Draft
    cohort: str
    where: Mapping[str, list[str]]
    use_markers: bool = False

    def add_modules(self, sets: str | None, options: ModuleOptions) -> None:
        from markergraph.analysis.subtypes import find_modules

        inputs = self.draft.inputs
        categories = inputs.gene_sets(sets) if sets else inputs.ontology()
        result = find_modules(self._samples(options), categories, options)
        self.draft.add("modules", result, self._chosen() | {"sets": sets} | options.values())

    def add_subtypes(self, options: SubtypeOptions) -> None:
        from markergraph.analysis.subtypes import find_subtypes

        samples = self._samples(options)
        result = find_subtypes(samples, self.draft.run.modules, options, self._markers())
        self.draft.add("subtypes", result, self._chosen() | options.values())

    def add_assignment(self, second: Cohort, where: Mapping[str, list[str]]) -> None:
        from markergraph.analysis.subtypes import assign_subtypes

        assert self.draft.run.subtypes
        result = assign_subtypes(second, self.draft.run.subtypes)
        self.draft.add("assignment", result, {"cohort": second.name, "where": where})

    def add_survival(self, options: SurvivalOptions, second: Cohort | None) -> None:
        from markergraph.analysis.survival import analyse_survival

        run = self.draft.run
        result = analyse_survival(
            self._samples(options),
            run.subtypes,
            run.modules,
            options,
            self._markers(),
            second,
            run.markers.samples if run.markers else None,
        )
        chosen = self._chosen() | {"validate": second and second.name}
        self.draft.add("survival", result, chosen | options.values())

    def _samples(self, options: Options) -> Cohort:
        earlier = (self.draft.run.parameters.get(step, {}) for step in ("modules", "subtypes"))
        return self.draft.inputs.cohort(self.cohort, self.where, options.values(), *earlier)

    def _markers(self) -> pd.DataFrame | None:
        found = self.draft.run.markers
        if not (self.use_markers and found and len(found.members)):
            return None
        return found.activity_genes

    def _chosen(self) -> dict[str, Any]:
        return {"cohort": self.cohort, "where": self.where, "use_markers": self.use_markers}


def _continue(
    workspace: Workspace,
    step: str,
    cohort: str | CohortLike | None,
    run: str | None,
    markers: str | None,
    where: Conditions | None,
    name: str | None,
    options: Mapping[str, Any],
) -> tuple[Subtyping, dict[str, Any]]:
    """Build on the run that holds the step before, taking its samples and preset as defaults."""
    cohort = None if cohort is None else stored_name(workspace, cohort)
    draft = Draft(Inputs(workspace), name)
    catalogue = draft.inputs.catalogue
    asked: dict[str, Any] = {
        "cohort": cohort,
        "where": conditions(where),
        "preset": options.get("preset"),
        "adjust_for": list(ModuleOptions.of(adjust_for=options.get("adjust_for", ())).adjust_for),
    }
    fitting = [
        entry
        for entry in ([catalogue.run_with(step, run)] if run else catalogue.of_kind("run"))
        if step in entry.steps
        and all(entry.parameters[step].get(key) == value for key, value in asked.items() if value)
    ]
    if run and not fitting:
        raise InputError(
            f"The {step} of {run} come from another cohort, `where`, preset or adjust_for."
        )
    if fitting:
        log.info("Using the %s of the run %s.", step, fitting[-1].name)
        asked = dict(fitting[-1].parameters[step])
        inherited = MARKER_STEPS if asked["use_markers"] and step == "subtypes" else ()
        draft.build_on(fitting[-1], "modules", step, *inherited)
        asked["use_markers"] = bool(inherited)
    if markers:
        draft.build_on(catalogue.run_with("markers", markers), *MARKER_STEPS)
    steps = Subtyping(
        draft,
        catalogue.get("cohort", asked["cohort"]).name,
        asked["where"],
        use_markers=bool(markers or asked.get("use_markers")),
    )
    return steps, {**options, "preset": asked["preset"]}
