"""Settle, before any work, which samples answer which question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from markergraph.analysis.samples.covariates import read_covariates
from markergraph.analysis.samples.groups import Groups, choose_samples, matching_groups
from markergraph.analysis.samples.overlap import shared_by_name, without_patients
from markergraph.analysis.samples.patients import identify
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort, Labels
from markergraph.model.marker_options import MarkerOptions

MIN_SHARED_GENES = 10


@dataclass(frozen=True)
class Questions:
    training: Groups
    tests: list[Groups]
    transfers: list[Groups]
    notes: list[str]

    @classmethod
    def of(
        cls,
        training: Cohort,
        tests: Sequence[Cohort],
        transfers: Sequence[Cohort],
        own: MarkerOptions,
        options: ClassifyOptions,
        labels: Labels | None = None,
    ) -> Questions:
        if not own.control:
            raise InputError("Classification tells cases from controls. Name the control group.")
        groups = Groups(*choose_samples(training, own), own.column)
        if labels is not None and not own.case:
            labelled = groups.cohort.samples.index.isin(labels.signs.columns)
            groups = groups.take(labelled | ~groups.is_case)
        names = (
            [*options.validate_column, own.column],
            [*options.validate_case, *groups.names(case=True)],
            [*options.validate_control, own.control],
        )
        notes = list(identify(groups.cohort).notes)
        covariates = read_covariates(training.samples, own.covariates)
        notes += [f"The covariate {each.note}" for each in covariates]

        def apart(other: Groups) -> Groups:
            unseen, said = _apart(training, other, options)
            notes.extend(said)
            return unseen

        return cls(
            groups,
            [apart(matching_groups(cohort, *names)) for cohort in _once(tests)],
            [apart(_transfer_groups(cohort, options)) for cohort in _once(transfers)],
            notes,
        )


def check_shared_genes(count: int, training: Cohort, other: Cohort) -> None:
    if count < min(MIN_SHARED_GENES, len(training.expression) / 2):
        raise InputError(
            f"{other.name} and {training.name} share only {count} usable genes. Check that they "
            "name genes in the same way, or load a table of gene names."
        )


def _apart(training: Cohort, other: Groups, options: ClassifyOptions) -> tuple[Groups, list[str]]:
    """The other cohort without the samples and patients that the training cohort names."""
    cohort = other.cohort
    if cohort.name == training.name:
        raise InputError(
            f"{cohort.name} is the training cohort, so it cannot test the markers. Name another "
            "cohort, or set cross_validate to true."
        )
    shared = training.expression.index.unique().intersection(cohort.expression.index.unique())
    check_shared_genes(len(shared), training, cohort)
    cause = (
        f"{training.name} has the same sample or patient. If the names match only by chance, set "
        "match_names to false."
    )
    return without_patients(other, shared_by_name(training, cohort) & options.match_names, cause)


def _transfer_groups(cohort: Cohort, options: ClassifyOptions) -> Groups:
    if not options.transfer_case or not options.transfer_control:
        raise InputError(
            f"Transfer to {cohort.name} needs its question: name the two groups with "
            "transfer_case and transfer_control."
        )
    return Groups.of(
        cohort, options.transfer_column, options.transfer_case, options.transfer_control
    )


def _once(cohorts: Sequence[Cohort]) -> list[Cohort]:
    return list({cohort.name: cohort for cohort in cohorts}.values())
