"""The schemes of classification: across cohorts, within one, and transfer to another question."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from operator import call
from typing import Any

import pandas as pd

from markergraph.analysis.classification import tables, wording
from markergraph.analysis.classification.asked import judge
from markergraph.analysis.classification.features import (
    Learned,
    Learner,
    classifying_ranking,
    seed_count,
)
from markergraph.analysis.classification.overlap import overlap
from markergraph.analysis.classification.questions import Questions, align_cohorts
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.tables import Part, Test
from markergraph.analysis.classification.trials import (
    MAX_OPTIMISTIC_FOLDS,
    Scored,
    Standardiser,
    Trainer,
    pooled,
)
from markergraph.analysis.classification.validation import options_allowed, validate
from markergraph.analysis.classification.values import Values, by_other_folds, on_its_own
from markergraph.analysis.markers import find_markers
from markergraph.analysis.resampling import run_each
from markergraph.analysis.samples.asked import is_derived
from markergraph.analysis.samples.covariates import settle_covariates
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.stats import Mask
from markergraph.model.classification import ClassificationResult
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import listed
from markergraph.model.inputs import Cohort, Labels
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult

MIN_TO_CROSS_VALIDATE = 3
TOO_FEW = f"is not cross-validated: that takes {MIN_TO_CROSS_VALIDATE} patients in each group."
OWN_LABELS = "is not cross-validated: your own labels cannot be made again inside each fold."
DERIVED = "is not cross-validated: its groups are subtypes that were found in all of its samples."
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
    found: MarkerResult | None = None,
) -> ClassificationResult:
    """Measure how well markers, and each baseline, classify samples that they have not seen.

    Each of `tests` is classified by what `training` alone shows. Without any, or on request,
    `training` is cross-validated. Each of `transfers` is cross-validated on the transfer question,
    with the features of `training`. `labels` of the training cases replace the label rule.
    `found` holds the markers of `training` under these options; left out, they are mined.
    """
    training = training.remembering()
    settled = settle_covariates(training.samples, marker_options.covariates)
    marker_options = replace(marker_options, covariates=settled)
    questions = Questions.of(training, tests, transfers, marker_options, options, labels)
    groups, trainer = questions.training, Trainer(edges, marker_options, options)
    if found is None:
        quiet = replace(marker_options, permutations=0, rewirings=0, resamples=0)
        found = find_markers(training, edges, quiet, labels=labels)
    if marker_options.question != "groups":
        return judge(questions, trainer, found)
    carried = bool(tests or transfers) and not options.mine_again
    schemes = Schemes.of(groups, trainer, labels, found, with_baselines=carried)
    within = options.cross_validate or not tests
    barred = OWN_LABELS if labels else DERIVED * is_derived(training, marker_options.column)
    folds = schemes.folds(groups) if within and not barred else []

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
        parts.append(Part(notes=[f"{training.name} {barred or TOO_FEW}"]))

    done = [test for part in parts for test in part.tests]
    verdict, findings = wording.findings(done, options.ks)
    result = ClassificationResult(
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
    on_markers = wording.validation_findings(result.validation, found)
    return replace(result, findings=(*findings, *on_markers))


@dataclass(frozen=True)
class Schemes:
    training: Groups
    trainer: Trainer
    labels: Labels | None
    found: MarkerResult
    learner: Learner
    """Has seen all training samples and genes, and holds the reported markers."""
    learned: Learned

    @classmethod
    def of(
        cls,
        training: Groups,
        trainer: Trainer,
        labels: Labels | None,
        found: MarkerResult,
        *,
        with_baselines: bool,
    ) -> Schemes:
        options = trainer.marker_options
        ranking, signed = classifying_ranking(options), options.activity == "signed"
        markers = RankedSets.reported(found, ranking, signed)
        learner = trainer.learner(training, trainer.prepare(training)[0], markers=markers)
        methods = [[method] for method in trainer.methods if with_baselines]
        parts = run_each(learner.learn, methods, "Learning the baselines") if methods else []
        learned = {method: draws for part in parts for method, draws in part.items()}
        return cls(training, trainer, labels, found, learner, learned)

    def folds(self, groups: Groups) -> list[Mask]:
        """Each fold's held-out samples. Training always keeps 2 patients of either group."""
        if (fewest := groups.fewest_patients) < MIN_TO_CROSS_VALIDATE:
            return []
        count = fewest if fewest == 3 else min(self.trainer.options.folds, fewest)
        numbers = groups.folds(count, self.trainer.marker_options.seed)
        return [numbers == fold for fold in range(count)]

    def across(self, groups: Groups) -> Part:
        name, is_case = groups.cohort.name, self.training.is_case
        groups, seen, unseen, notes = self._align_cohorts(groups)
        learned = self._carried(name, seen, notes)
        (markers,) = learned["markers"]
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
        scored = self.trainer.score(learned, is_case, seen, unseen, standardisers)
        part = self._fitted(groups, markers, seen)
        part.tests.append(Test.of(name, "across", groups, scored, calibrated=calibrated))
        part.notes[:0] = notes
        if groups.fewest_patients < 2:
            part.notes.append(f"{name} has too few patients to test each marker on its own.")
            return part
        options, said = options_allowed(groups, self.trainer.marker_options)
        there = Learner(groups, unseen, self.trainer.edges, options, 0, rankings=options.rankings)
        part.validation += validate(self.found, there)
        part.notes += said
        if self.labels is None:
            part.overlap += overlap(name, markers, self.learner, there)
        return part

    def transfer(self, groups: Groups) -> Part:
        name = f"{groups.cohort.name} (transfer)"
        groups, seen, _, notes = self._align_cohorts(groups)
        if not (folds := self.folds(groups)):
            return Part(notes=[*notes, f"{name} {TOO_FEW}"])
        learned = self._carried(groups.cohort.name, seen, notes)
        by_fold = [self.trainer.fold(groups, held, learned) for held in folds]
        part = _pooled(name, "transfer", groups, folds, by_fold)
        part.markers += tables.marker_rows(name, learned["markers"][0])
        part.notes += notes
        return part

    def whole(self, optimistic: bool) -> Part:
        """The classifier on every training gene."""
        groups, methods, learner = self.training, self.trainer.methods, self.learner
        markers = learner.markers.measured_in(learner.values.genes.genes)
        part = self._fitted(groups, markers, learner.values)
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

    def _fitted(self, platform: Groups, markers: RankedSets, values: Values) -> Part:
        name, is_case = platform.cohort.name, self.training.is_case
        classifiers, weights = self.trainer.linear_models(name, markers, is_case, values)
        part = Part(groups=tables.group_rows(platform), classifiers=classifiers, weights=weights)
        part.markers += tables.marker_rows(name, markers)
        if 0 < (found := len(markers.sets)) < max(self.trainer.options.ks):
            part.notes.append(
                f"On the genes of {name}, a k above {found} has no more markers to use."
            )
        return part

    def _carried(self, name: str, seen: Values, notes: list[str]) -> Learned:
        """Every method's features on the genes that a test cohort shares. Adds to `notes`."""
        genes, markers = seen.genes.genes, self.learner.markers
        shares = f"{name} shares {len(genes):,} usable genes with {self.training.cohort.name}"
        if self.trainer.options.mine_again:
            notes.append(f"{shares}; every method is trained again on those.")
            learner = self.trainer.learner(self.training, seen, self.labels)
            return learner.learn(self.trainer.methods)
        if lacking := list(compress(markers.markers, ~markers.measurable(genes))):
            shares += (
                f", so classification passes over {len(lacking)} of the {len(markers.markers)} "
                f"markers, with too few genes measured: {listed(lacking, 12)}"
            )
        notes.append(f"{shares}.")
        return self.learner.carry(self.learned, seen)

    def _align_cohorts(self, groups: Groups) -> tuple[Groups, Values, Values, list[str]]:
        return align_cohorts(self.training, self.learner.values, groups, self.trainer)


def _pooled(
    name: str,
    scheme: str,
    groups: Groups,
    folds: Sequence[Mask],
    by_fold: Sequence[dict[str, Scored]],
) -> Part:
    part = Part(tests=[Test.of(name, scheme, groups, pooled(folds, by_fold), folds=len(folds))])
    if 0 < (empty := sum(not fold["markers"].features for fold in by_fold)) < len(folds):
        part.notes.append(
            f"{empty} of the {len(folds)} folds of {name} have no marker; their samples score 0."
        )
    return part
