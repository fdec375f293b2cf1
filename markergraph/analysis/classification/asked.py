"""Judge the complexes of survival, a trait, several groups or a table in unseen samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from markergraph.analysis.classification import tables, wording
from markergraph.analysis.classification.features import Learned, Learner
from markergraph.analysis.classification.questions import (
    Questions,
    align_cohorts,
    answering,
)
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.risk import (
    RiskTest,
    covariate_scores,
    risk_scores,
    set_weights,
)
from markergraph.analysis.classification.risk_tables import risk_findings, risk_methods, risk_tables
from markergraph.analysis.classification.tables import Part
from markergraph.analysis.classification.trials import Scored, Trainer, pooled, used_rows
from markergraph.analysis.classification.validation import options_allowed, validate
from markergraph.analysis.classification.values import Values, on_its_own
from markergraph.analysis.resampling import run_each
from markergraph.analysis.samples.asked import MIN_EVENTS, MIN_PATIENTS
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.samples.patients import identify
from markergraph.analysis.stats import SIGNIFICANT, Mask
from markergraph.model.classification import ClassificationResult
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult

RISK_BASELINES = ("signature", "ridge", "genes", "random")
NO_TRANSFER = "transfer needs a training cohort, and a table of results has none."
HOLDS = (
    "Each complex was frozen, and said to hold where its activity went the same way in the "
    "validation cohort (two-sided P <= 0.05), and to be found again where over half of its "
    "measured genes lay, with their signs, in one complex mined there."
)


def judge(questions: Questions, trainer: Trainer, found: MarkerResult) -> ClassificationResult:
    """Each complex in each test cohort and, for survival or a trait, their score."""
    own, training = trainer.marker_options, questions.training
    baselines = tuple(each for each in trainer.options.baselines if each in RISK_BASELINES)
    trainer = replace(trainer, options=replace(trainer.options, baselines=baselines))
    (values,), name = trainer.prepare(training), training.cohort.name
    if own.each_group:
        parts = []
        for test in questions.tests:
            groups, _, unseen, notes = align_cohorts(training, values, test, trainer)
            parts.append(_validated(found, groups, unseen, trainer, notes))
        return _result(name, found, parts, questions.notes)

    learner = trainer.learner(training, values, markers=RankedSets.reported(found, "complex"))
    scoring, ks = _Scoring(trainer, learner, found), trainer.options.ks
    across = run_each(scoring.across, questions.tests, "Scoring") if questions.tests else []
    tests, parts = [test for test, _ in across], [part for _, part in across]
    parts.append(scoring.fitted(name, values, Part()))
    if trainer.options.cross_validate or not tests:
        if within := scoring.within():
            tests.append(within)
        else:
            parts[-1].notes.append(f"{name} has too few patients or events to cross-validate.")
    result = _result(name, found, parts, questions.notes)
    verdict, findings = risk_findings(tests, ks)
    return replace(
        result,
        control=own.sides[1],
        verdict=verdict,
        findings=(*findings, *result.findings),
        methods=f"{risk_methods(tests, ks)} {result.methods}".strip(),
        **risk_tables(tests, ks),
    )


def table_tests(
    tests: Sequence[Cohort], own: MarkerOptions, options: ClassifyOptions
) -> list[tuple[Groups, list[str]]]:
    """The samples of each cohort that can test the complexes of a table of results."""
    if not tests:
        raise InputError("A table of results has no samples. Name a cohort under validate.")
    named = (own.case or options.validate_case) and (own.control or options.validate_control)
    if own.question == "groups" and not named:
        raise InputError(
            f"To test a table's complexes in {tests[0].name}, name its groups with case and "
            "control. The cases are those in which a positive statistic means higher expression."
        )
    cases = [own.case] if own.case else []
    return [answering(cohort, own, options, cases) for cohort in tests]


def judge_table(
    found: MarkerResult,
    tests: Sequence[Cohort],
    edges: pd.DataFrame,
    own: MarkerOptions,
    options: ClassifyOptions,
) -> ClassificationResult:
    """Test each complex of a table of results in cohorts that have samples."""
    trainer, parts = Trainer(edges, replace(own, rankings=("complex",)), options), []
    for groups, notes in table_tests([each.remembering() for each in tests], own, options):
        cohort = groups.cohort
        (values,) = Values.learned(cohort)
        notes += [*identify(cohort).notes, values.genes.preparation.note(cohort.name)]
        parts.append(_validated(found, groups, values, trainer, notes))
    result = _result(found.differential, found, parts, [])
    said = [
        "A table names no samples, so this is evidence only if it was made from other patients."
    ]
    tested = result.validation.dropna(subset="effect")
    for name, rows in tested.groupby("cohort", sort=False):
        if ((rows["effect"] < 0) & (rows["p"] <= SIGNIFICANT)).mean() > 0.5:
            said.append(
                f"In {name} most complexes go clearly the other way, so the table probably "
                "compares the groups the other way round. If so, swap case and control."
            )
    case, control = own.sides
    return replace(result, case=case, control=control, findings=(*result.findings, *said))


@dataclass(frozen=True)
class _Scoring:
    trainer: Trainer
    learner: Learner
    """Has seen all training samples and genes, and holds the reported markers."""
    found: MarkerResult

    def across(self, groups: Groups) -> tuple[RiskTest, Part]:
        trainer, learner, ks = self.trainer, self.learner, self.trainer.options.ks
        training, name = learner.groups, groups.cohort.name
        groups, seen, unseen, notes = align_cohorts(training, learner.values, groups, trainer)
        notes.append(
            f"{name} shares {len(seen.genes.genes):,} usable genes with {training.cohort.name}."
        )
        if trainer.options.mine_again:
            learned: Learned = trainer.learner(training, seen).learn(trainer.methods)
        else:
            learned = learner.carry(learner.learn(trainer.methods), seen)
        options = options_allowed(groups, trainer.marker_options)[0]
        scored = risk_scores(learned, seen, unseen, ks, same_cohort=False)
        sheets = training.cohort.samples, groups.cohort.samples
        scored |= covariate_scores(*sheets, options, ks)
        part = _validated(self.found, groups, unseen, trainer, notes)
        part = self.fitted(name, seen, part, learned["markers"][0])
        return RiskTest.of(groups, options, scored), part

    def fitted(
        self, name: str, seen: Values, part: Part, markers: RankedSets | None = None
    ) -> Part:
        """Add the score as a weight for each gene, on the genes of one cohort."""
        markers, ks = markers or self.learner.markers, self.trainer.options.ks
        part.markers += tables.marker_rows(name, markers)
        if len(markers.sets):
            known = on_its_own(used_rows([markers], seen.genes))
            by_gene = set_weights(markers, known, ks) @ markers.weights(known.names)
            for k, weights in zip(ks, by_gene, strict=True):
                key = {"classifier": name, "k": k}
                part.classifiers.append(key | {"intercept": 0.0})
                pairs = zip(known.names, weights, strict=True)
                part.weights += [key | {"gene": gene, "weight": w} for gene, w in pairs if w]
        return part

    def within(self) -> RiskTest | None:
        groups, own = self.learner.groups, self.trainer.marker_options
        patients = len(np.unique(groups.patients))
        events = int(groups.cohort.samples["event"].sum()) if own.outcome else patients
        if patients < 2 * MIN_PATIENTS or events < 2 * MIN_EVENTS or groups.fewest_patients < 2:
            return None
        count = min(self.trainer.options.folds, events // 2, patients // 3)
        numbers = groups.folds(count, own.seed)
        folds = [numbers == fold for fold in range(count)]
        by_fold = run_each(partial(_fold, self.trainer, groups), folds, "Cross-validating")
        return RiskTest.of(groups, own, pooled(folds, by_fold), numbers.astype(np.int64))


def _fold(trainer: Trainer, groups: Groups, held: Mask) -> dict[str, Scored]:
    training, test, ks = groups.take(~held, remember=False), groups.take(held), trainer.options.ks
    seen, unseen = trainer.prepare(training, test)
    # A Cox model that the whole cohort allows may have no estimate in a part of it.
    trainer = replace(trainer, marker_options=options_allowed(training, trainer.marker_options)[0])
    learned = trainer.learner(training, seen).learn(trainer.methods)
    sheets = training.cohort.samples, test.cohort.samples
    scored = risk_scores(learned, seen, unseen, ks, same_cohort=True)
    return scored | covariate_scores(*sheets, trainer.marker_options, ks)


def _validated(
    found: MarkerResult, groups: Groups, unseen: Values, trainer: Trainer, notes: list[str]
) -> Part:
    name = groups.cohort.name
    if groups.fewest_patients < 2 and trainer.marker_options.question == "groups":
        return Part(notes=[*notes, f"{name} has too few patients to test each marker."])
    options, said = options_allowed(groups, trainer.marker_options)
    there = Learner(groups, unseen, trainer.edges, options, 0)
    return Part(validation=validate(found, there), notes=[*notes, *said])


def _result(
    training: str, found: MarkerResult, parts: Sequence[Part], notes: Sequence[str]
) -> ClassificationResult:
    result = ClassificationResult(
        training=training,
        case=found.case,
        control="",
        question=found.question,
        verdict="untested",
        notes=tuple(dict.fromkeys([*notes, *(note for part in parts for note in part.notes)])),
        **tables.tables(parts, ()),
    )
    findings = wording.validation_findings(result.validation, found)
    if found.markers.empty:
        findings.append("There is no complex to test.")
    return replace(result, findings=tuple(findings), methods=HOLDS * (len(result.validation) > 0))
