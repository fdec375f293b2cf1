"""A whole study, from its file to its report."""

from functools import partial
from pathlib import Path

from markergraph.analysis.samples.covariates import read_covariates
from markergraph.model.progress import log
from markergraph.model.run import Run
from markergraph.study.inputs import Inputs
from markergraph.study.load import load_all
from markergraph.study.markers import Classifying, Mining
from markergraph.study.outputs import check_folder, write_outputs
from markergraph.study.plan import Plan, SubtypePlan, read_plan
from markergraph.study.runs import Draft
from markergraph.study.subtypes import Subtyping
from markergraph.study.workspace import Workspace


def run(
    workspace: Workspace,
    study: str | Path,
    out: str | Path | None = None,
    *,
    name: str | None = None,
    drop_runs: bool = False,
    overwrite: bool = False,
) -> Run | None:
    """Load what a study file names, run its sections, and store them as one run.

    The tables and the report go to the folder `out`, if one is given. Files there that
    markergraph did not write, or that have changed since, are replaced only with `overwrite`.
    A study that only names inputs loads them and returns None.
    """
    study = Path(study)
    plan = read_plan(study)
    if out is not None and (steps := _steps(plan)):
        files = (path for request in plan.requests for path in request.files)
        check_folder(Path(out), steps, files, overwrite=overwrite)
    min_score = next((s.chosen.min_score for s in plan.marker_steps if isinstance(s, Mining)), 0)
    check = partial(_check, plan)
    inputs = load_all(
        workspace, plan.requests, drop_runs=drop_runs, check=check, min_score=min_score
    )
    draft = Draft(inputs, name, simulated=plan.simulated)
    for step in plan.marker_steps:
        step.add_to(draft)
    if plan.subtyping:
        _add_subtypes(draft, plan.subtyping)
    if not draft.run.results:
        log.info("The inputs are loaded. Add a [markers] or [subtypes] section to analyse them.")
        return None
    stored = draft.commit(study.stem)
    if out is not None:
        write_outputs(stored, inputs, Path(out), overwrite=overwrite)
    return stored


def _steps(plan: Plan) -> list[str]:
    """The steps that the study may come to, as far as its file tells."""
    steps = ["markers", "enrichment"] if plan.marker_steps else []
    if any(isinstance(step, Classifying) for step in plan.marker_steps):
        steps.append("classification")
    if plan.subtyping:
        steps += ["modules", "subtypes", "survival"]
        if plan.subtyping.chosen.validate:
            steps.append("assignment")
    return steps


def _check(plan: Plan, inputs: Inputs) -> None:
    for name, where in plan.wheres.items():
        if where:
            inputs.cohort(name, where)
    inputs.used.clear()
    for step in plan.marker_steps:
        step.check(inputs)
    if wanted := plan.subtyping:
        cohort = inputs.cohort(wanted.chosen.cohort, wanted.where)
        if wanted.chosen.validate:
            inputs.cohort(wanted.chosen.validate, wanted.second_where)
        inputs.catalogue.get("sets" if wanted.chosen.sets else "ontology", wanted.chosen.sets)
        named = (wanted.subtypes.known_groups, wanted.survival.strata)
        for column in filter(None, (*named, *(wanted.survival.compare or ()))):
            cohort.column(column)
        read_covariates(cohort.samples, (*wanted.modules.adjust_for, *wanted.survival.covariates))


def _add_subtypes(draft: Draft, plan: SubtypePlan) -> None:
    chosen = plan.chosen
    assert chosen.cohort
    steps = Subtyping(draft, chosen.cohort, plan.where, chosen.use_markers)
    steps.add_modules(chosen.sets, plan.modules)
    steps.add_subtypes(plan.subtypes)
    second = draft.inputs.cohort(chosen.validate, plan.second_where) if chosen.validate else None
    if second:
        steps.add_assignment(second, plan.second_where)
    if {"time", "event"} & set(draft.inputs.cohort(chosen.cohort).samples):
        steps.add_survival(plan.survival, second)
