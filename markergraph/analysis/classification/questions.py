"""Settle, before any work, which samples answer which question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markergraph.analysis.classification.trials import Trainer
from markergraph.analysis.classification.values import Values
from markergraph.analysis.samples.asked import answers, samples_for
from markergraph.analysis.samples.covariates import read_covariates
from markergraph.analysis.samples.groups import Groups, choose_samples, matching_groups
from markergraph.analysis.samples.overlap import shared_by_name, shared_by_profile, without_patients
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
        notes: list[str] = []
        if own.question != "groups":
            if transfers or options.optimistic:
                raise InputError("transfer and optimistic need a case and a control.")
            if own.each_group and not tests:
                raise InputError("each_group makes no classifier. Name a cohort under validate.")
            groups, cases = _answering(training, own)[0], []
        elif not own.control:
            raise InputError("Classification tells cases from controls. Name the control group.")
        else:
            groups = Groups(*choose_samples(training, own), own.column)
            if labels is not None and not own.case:
                labelled = groups.cohort.samples.index.isin(labels.signs.columns)
                groups = groups.take(labelled | ~groups.is_case)
            cases = groups.names(case=True)
        notes += identify(groups.cohort).notes
        covariates = read_covariates(training.samples, own.covariates)
        notes += [f"The covariate {each.note}" for each in covariates]

        def apart(other: Groups, left_out: Sequence[str] = ()) -> Groups:
            unseen, said = _apart(training, other, options)
            notes.extend([*left_out, *said])
            return unseen

        return cls(
            groups,
            [apart(*answering(cohort, own, options, cases)) for cohort in _once(tests)],
            [apart(_transfer_groups(cohort, options)) for cohort in _once(transfers)],
            notes,
        )


def answering(
    cohort: Cohort, own: MarkerOptions, options: ClassifyOptions, cases: Sequence[str]
) -> tuple[Groups, list[str]]:
    """The samples of a validation cohort that answer the question, with notes on the rest."""
    if own.question == "groups":
        columns = [*options.validate_column, own.column]
        controls = [*options.validate_control, *filter(None, [own.control])]
        return matching_groups(cohort, columns, [*options.validate_case, *cases], controls), []
    asked = own.trait or own.column
    known = {name.casefold(): name for name in cohort.samples}
    for column in options.validate_column:
        if column.casefold() in known:
            sheet = cohort.samples.assign(
                **{known.get(asked.casefold(), asked): cohort.column(column)}
            )
            return _answering(replace(cohort, samples=sheet), own)
    return _answering(cohort, own)


def _answering(cohort: Cohort, options: MarkerOptions) -> tuple[Groups, list[str]]:
    """As cases count the events, the high values or one group: folds share these out."""
    cohort, notes = samples_for(cohort, options)
    table = answers(cohort.samples, options)
    if options.each_group:
        side = table["group"] == table["group"].iloc[0]
    elif options.trait:
        side = table["value"] > table["value"].mean()
    else:
        side = table["event"] == 1
        side &= ~side.all() | (table["value"] < table["value"].mean())
    return Groups(cohort, side.to_numpy(bool)), notes


def align_cohorts(
    training: Groups, seen: Values, groups: Groups, trainer: Trainer
) -> tuple[Groups, Values, Values, list[str]]:
    """Leave out what training has seen, and keep both cohorts to the genes that they share."""
    first, test = training.cohort, groups.cohort
    cause = f"their expression repeats that of a sample of {first.name}."
    groups, notes = without_patients(groups, shared_by_profile(first, test), cause)
    if trainer.marker_options.question != "groups":
        # Enough samples must be left.
        groups = _answering(groups.cohort, trainer.marker_options)[0]
    (unseen,) = trainer.prepare(groups)
    notes += [*identify(test).notes, unseen.genes.preparation.note(test.name)]
    seen, unseen = seen.shared_with(unseen), unseen.shared_with(seen)
    check_shared_genes(len(seen.genes.genes), first, test)
    return groups, seen, unseen, notes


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
