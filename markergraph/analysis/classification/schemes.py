"""The schemes of classification: across cohorts, within one, and transfer to another question."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from markergraph.analysis.classification import tables, wording
from markergraph.analysis.classification.features import Learner, seed_count
from markergraph.analysis.classification.overlap import overlap
from markergraph.analysis.classification.questions import Questions, check_shared_genes
from markergraph.analysis.classification.tables import Part, Test
from markergraph.analysis.classification.trials import (
    MAX_OPTIMISTIC_FOLDS,
    Scored,
    Standardiser,
    Trainer,
)
from markergraph.analysis.classification.values import Values, by_other_folds, on_its_own
from markergraph.analysis.resampling import run_each
from markergraph.analysis.samples.covariates import settle_covariates
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.samples.overlap import shared_by_profile, without_patients
from markergraph.analysis.samples.patients import identify
from markergraph.analysis.stats import Mask
from markergraph.model.classification import ClassificationResult
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort, Labels
from markergraph.model.marker_options import MarkerOptions

MIN_TO_CROSS_VALIDATE = 3
TOO_FEW = f"is not cross-validated: that takes {MIN_TO_CROSS_VALIDATE} patients in each group."
OWN_LABELS = "is not cross-validated: your own labels cannot be made again inside each fold."
# A cohort standardised on its own moves the threshold by about its gap in the share of cases.
MAX_BALANCE_GAP = 0.1
MIN_TO_CALIBRATE = 5
RECALIBRATED = (
    "measure each sample against the cohort's other patients, weighted to the training mix. AUC "
    "needs no threshold."
)
WITHHELD = f"are withheld: resetting it takes {MIN_TO_CALIBRATE} patients in each group."
# Each piece of work holds several copies of the training matrix, so few large ones run together.
MAX_VALUES_AT_ONCE = 400_000_000


def check_cohorts(
    training: Cohort,
    tests: Sequence[Cohort],
    transfers: Sequence[Cohort],
    marker_options: MarkerOptions,
    options: ClassifyOptions,
) -> None:
    """Raise the errors of `classify` that take no work to find."""
    Questions.of(training, tests, transfers, marker_options, options)


def classify(
    training: Cohort,
    tests: Sequence[Cohort],
    edges: pd.DataFrame,
    marker_options: MarkerOptions,
    options: ClassifyOptions,
    *,
    transfers: Sequence[Cohort] = (),
    labels: Labels | None = None,
) -> ClassificationResult:
    """Measure how well markers, and each baseline, classify samples that they have not seen.

    Each of `tests` is classified by what `training` alone shows. Without any, or on request,
    `training` is cross-validated. Each of `transfers` is cross-validated on the transfer question,
    with the features of `training`. `labels` of the training cases replace the label rule.
    """
    training = training.remembering()
    settled = settle_covariates(training.samples, marker_options.covariates)
    marker_options = replace(marker_options, covariates=settled)
    questions = Questions.of(training, tests, transfers, marker_options, options, labels)
    groups, trainer = questions.training, Trainer(edges, marker_options, options)
    schemes = Schemes(groups, trainer, labels)
    within = options.cross_validate or not tests
    folds = schemes.folds(groups) if within and labels is None else []

    work: list[Callable[[], Any]] = [partial(schemes.across, test) for test in questions.tests]
    work += [partial(schemes.transfer, test) for test in questions.transfers]
    work += [partial(schemes.whole, optimistic=options.optimistic and bool(folds))]
    work += [partial(trainer.fold, groups, held) for held in folds]
    at_once, outcomes = max(1, MAX_VALUES_AT_ONCE // groups.cohort.expression.size), []
    for start in range(0, len(work), at_once):
        outcomes += run_each(call, work[start : start + at_once], "Classifying")
    parts = outcomes[: len(work) - len(folds)]
    if folds:
        by_fold = outcomes[len(parts) :]
        parts.insert(-1, _pooled(training.name, "within", groups, folds, by_fold))
    elif within:
        parts.append(Part(notes=[f"{training.name} {TOO_FEW if labels is None else OWN_LABELS}"]))

    done = [test for part in parts for test in part.tests]
    verdict, findings = wording.findings(done, options.ks)
    return ClassificationResult(
        training=training.name,
        case=" or ".join(groups.names(case=True))
        if not marker_options.case
        else marker_options.case,
        control=str(marker_options.control),
        verdict=verdict,
        findings=findings,
        notes=tuple(dict.fromkeys(questions.notes + [n for part in parts for n in part.notes])),
        methods=wording.methods(done, marker_options, options),
        **tables.tables(parts, options.ks),
    )


@dataclass(frozen=True)
class Schemes:
    training: Groups
    trainer: Trainer
    labels: Labels | None

    def folds(self, groups: Groups) -> list[Mask]:
        """Each fold's held-out samples. Training always keeps 2 patients of either group."""
        if (fewest := groups.fewest_patients) < MIN_TO_CROSS_VALIDATE:
            return []
        count = fewest if fewest == 3 else min(self.trainer.options.folds, fewest)
        numbers = groups.folds(count, self.trainer.marker_options.seed)
        return [numbers == fold for fold in range(count)]

    def across(self, groups: Groups) -> Part:
        name, is_case = groups.cohort.name, self.training.is_case
        groups, learner, unseen, notes = self._align_cohorts(groups)
        standardisers: list[Standardiser] = [on_its_own]
        share, own_share, calibrated = is_case.mean(), groups.is_case.mean(), True
        if abs(own_share - share) > MAX_BALANCE_GAP + 1e-9:
            if calibrated := groups.fewest_patients >= MIN_TO_CALIBRATE:
                mix = {"is_case": groups.is_case, "folds": self.folds(groups), "case_share": share}
                standardisers.append(partial(by_other_folds, **mix))
            notes.append(
                f"Cases are {own_share:.0%} of {name} and {share:.0%} of "
                f"{self.training.cohort.name}, which would move the threshold. So accuracy, "
                f"sensitivity and specificity {RECALIBRATED if calibrated else WITHHELD}"
            )
        learned = learner.learn(self.trainer.methods)
        scored = self.trainer.score(learned, is_case, learner.values, unseen, standardisers)
        part = self._fitted(groups, learner)
        part.tests.append(Test.of(name, "across", groups, scored, calibrated=calibrated))
        part.notes[:0] = notes
        if self.labels is None and groups.fewest_patients >= 2:
            try:
                part.overlap += overlap(name, learner, self.trainer.learner(groups, unseen))
            except InputError as cause:
                part.notes.append(f"{name} cannot itself be mined to measure overlap. {cause}")
        return part

    def transfer(self, groups: Groups) -> Part:
        name = f"{groups.cohort.name} (transfer)"
        groups, learner, _, notes = self._align_cohorts(groups)
        if not (folds := self.folds(groups)):
            return Part(notes=[*notes, f"{name} {TOO_FEW}"])
        learned = learner.learn(self.trainer.methods)
        by_fold = [self.trainer.fold(groups, held, learned) for held in folds]
        part = _pooled(name, "transfer", groups, folds, by_fold)
        part.markers += tables.marker_rows(name, learner.markers)
        part.notes += notes
        return part

    def whole(self, optimistic: bool) -> Part:
        """The classifier on every training gene."""
        groups, methods = self.training, self.trainer.methods
        learner = self.trainer.learner(groups, self.trainer.prepare(groups)[0], self.labels)
        part = self._fitted(groups, learner)
        if optimistic:
            learned = learner.learn([method for method in methods if method != "random"])
            scored = self.trainer.leave_one_out(learned, groups.is_case, learner.values)
            name = f"{groups.cohort.name} (optimistic)"
            part.tests.append(Test.of(name, "optimistic", groups, scored))
            if len(groups.is_case) > MAX_OPTIMISTIC_FOLDS:
                part.notes.append(
                    f"With so many samples, leave-one-out is run as {MAX_OPTIMISTIC_FOLDS} folds."
                )
        seeds = seed_count(len(groups.is_case))
        if seeds < len(learner.linked) and {"greedy_mi", "netcover"} & set(methods):
            part.notes.append(
                f"With so many samples the greedy baselines start from about the {seeds:,} "
                "strongest genes, and not from every gene."
            )
        return part

    def _fitted(self, platform: Groups, learner: Learner) -> Part:
        name, markers, is_case = platform.cohort.name, learner.markers, self.training.is_case
        classifiers, weights = self.trainer.linear_models(name, markers, is_case, learner.values)
        part = Part(groups=tables.group_rows(platform), classifiers=classifiers, weights=weights)
        part.markers += tables.marker_rows(name, markers)
        if 0 < (found := len(markers.sets)) < max(self.trainer.options.ks):
            part.notes.append(
                f"On the genes of {name}, a k above {found} has no more markers to use."
            )
        return part

    def _align_cohorts(self, groups: Groups) -> tuple[Groups, Learner, Values, list[str]]:
        """Leave out what training has seen, and keep both cohorts to the genes that they share."""
        training, test = self.training.cohort, groups.cohort
        cause = f"their expression repeats that of a sample of {training.name}."
        groups, notes = without_patients(groups, shared_by_profile(training, test), cause)
        (seen,), (unseen,) = self.trainer.prepare(self.training), self.trainer.prepare(groups)
        notes += [*identify(test).notes, unseen.genes.preparation.note(test.name)]
        seen, unseen = seen.shared_with(unseen), unseen.shared_with(seen)
        check_shared_genes(len(seen.genes.genes), training, test)
        notes.append(
            f"{test.name} shares {len(seen.genes.genes):,} usable genes with {training.name}; "
            "every method is trained again on those."
        )
        return groups, self.trainer.learner(self.training, seen, self.labels), unseen, notes


def _pooled(
    name: str,
    scheme: str,
    groups: Groups,
    folds: Sequence[Mask],
    by_fold: Sequence[dict[str, Scored]],
) -> Part:
    """Join the folds into one score for each sample."""
    order = np.argsort(np.concatenate([np.flatnonzero(held) for held in folds]))
    scored = {
        method: Scored(
            np.concatenate([fold[method].scores for fold in by_fold], axis=2)[:, :, order],
            np.concatenate([fold[method].calls for fold in by_fold], axis=2)[:, :, order],
            max(fold[method].features for fold in by_fold),
        )
        for method in by_fold[0]
        if all(method in fold for fold in by_fold)
    }
    part = Part(tests=[Test.of(name, scheme, groups, scored, folds=len(folds))])
    if 0 < (empty := sum(not fold["markers"].features for fold in by_fold)) < len(folds):
        part.notes.append(
            f"{empty} of the {len(folds)} folds of {name} have no marker; their samples score 0."
        )
    return part
