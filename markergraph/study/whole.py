"""A whole study, from its file to its report."""

from functools import partial
from pathlib import Path

import pandas as pd

from markergraph.analysis.samples.covariates import read_covariates
from markergraph.model.errors import InputError
from markergraph.model.progress import log
from markergraph.model.run import Run
from markergraph.model.subtypes import NONE
from markergraph.study.inputs import Inputs
from markergraph.study.load import load_all
from markergraph.study.markers import Classifying, Mining
from markergraph.study.outputs import check_folder, write_outputs
from markergraph.study.plan import Plan, SubtypePlan, read_plan
from markergraph.study.runs import Draft
from markergraph.study.subtype_columns import NoSubtypesError, subtype_columns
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
    waiting = plan.marker_steps if _markers_need_subtypes(plan, inputs) else []
    for step in plan.marker_steps[len(waiting) :]:
        step.add_to(draft)
    if plan.subtyping:
        _add_subtypes(draft, plan.subtyping)
    try:
        for step in waiting:
            step.add_to(draft)
    except NoSubtypesError as error:
        log.warning("%s So [markers] was left out.", error)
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
    if not _markers_need_subtypes(plan, inputs):
        for step in plan.marker_steps:
            step.check(inputs)
    else:
        inputs.catalogue.get("network")
    if wanted := plan.subtyping:
        options = wanted.modules.values(), wanted.subtypes.values()
        cohort = inputs.cohort(wanted.chosen.cohort, wanted.where, *options)
        # The survival step may name the subtypes that are yet to be found.
        for column in subtype_columns(wanted.survival.values(), sheet=cohort.samples):
            cohort = cohort.with_subtypes(column, pd.Series(NONE, cohort.samples.index))
        if wanted.chosen.validate:
            inputs.cohort(wanted.chosen.validate, wanted.second_where)
        inputs.catalogue.get("sets" if wanted.chosen.sets else "ontology", wanted.chosen.sets)
        named = (wanted.subtypes.known_groups, wanted.survival.strata)
        for column in filter(None, (*named, *(wanted.survival.compare or ()))):
            cohort.column(column)
        read_covariates(cohort.samples, (*wanted.modules.adjust_for, *wanted.survival.covariates))


def _markers_need_subtypes(plan: Plan, inputs: Inputs) -> bool:
    """Whether [markers] names as a column the subtypes that [subtypes] is to find."""
    mining = next((step for step in plan.marker_steps if isinstance(step, Mining)), None)
    if not (plan.subtyping and mining and mining.chosen.cohort):
        return False
    sheet = inputs.cohort(mining.chosen.cohort).samples
    names = subtype_columns({"where": mining.where}, mining.options.values(), sheet=sheet)
    own = [name for name in names if "/" not in name]
    if own and plan.subtyping.chosen.use_markers:
        raise InputError(
            f"[markers] needs the subtypes '{own[0]}', and use_markers makes [subtypes] need the "
            f"markers. Leave out use_markers, or name a stored run's subtypes: RUN/{own[0]}."
        )
    return bool(own)


def _add_subtypes(draft: Draft, plan: SubtypePlan) -> None:
    chosen = plan.chosen
    assert chosen.cohort
    steps = Subtyping(draft, chosen.cohort, plan.where, chosen.use_markers)
    steps.add_modules(chosen.sets, plan.modules)
    steps.add_subtypes(plan.subtypes)
    read_second = partial(draft.inputs.cohort, chosen.validate, plan.second_where)
    if chosen.validate:
        steps.add_assignment(read_second(), plan.second_where)
    if {"time", "event"} & set(draft.inputs.cohort(chosen.cohort).samples):
        second = read_second(plan.survival.values()) if chosen.validate else None
        steps.add_survival(plan.survival, second)
