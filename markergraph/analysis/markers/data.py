"""Settle what a run works on: which samples, genes, labels and rankings."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markergraph.analysis.expression import prepare
from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.markers.design import Design
from markergraph.analysis.markers.discovery import Procedure, label_rules
from markergraph.analysis.markers.labels import MIN_CONTROLS, Signs
from markergraph.analysis.markers.questions import TestedElsewhere, ask
from markergraph.analysis.samples.asked import (
    answers,
    check_covariates,
    group_names,
    is_derived,
    samples_for,
)
from markergraph.analysis.samples.covariates import covariate_column, settle_covariates
from markergraph.analysis.samples.groups import choose_samples
from markergraph.analysis.samples.patients import identify
from markergraph.analysis.samples.sheet import batch_warnings, codes
from markergraph.analysis.stats import Mask
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort, Differential, Labels
from markergraph.model.marker_options import ASKED_BY, RANKINGS, MarkerOptions, Ranking

OWN = "own"


@dataclass(frozen=True)
class MarkerData:
    procedure: Procedure
    genes: pd.Index
    sheet: pd.DataFrame
    is_case: Mask
    signs: dict[str, Signs]
    """Genes by cases, for each label rule in use."""
    notes: tuple[str, ...]
    question: str = "groups"
    circular: bool = False
    """Whether the groups are subtypes that were found in these very samples."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, cohort: Cohort | None, labels: Labels | Differential | None, options: MarkerOptions
    ) -> MarkerData:
        if isinstance(labels, Differential):
            return _table_alone(labels, options)
        if options.question != "groups":
            if cohort is None or labels is not None:
                key = ASKED_BY[options.question]
                raise InputError(f"{key} needs a cohort, and takes no labels of your own.")
            return _with_question(cohort, options)
        if cohort is not None:
            return _with_expression(cohort, labels, options)
        if labels is None:
            raise InputError("Markers need a cohort or a matrix of labels.")
        return _labels_alone(labels, options)

    @property
    def batch_warnings(self) -> list[str]:
        options = self.procedure.options
        named = [*map(covariate_column, options.covariates), *options.strata, options.column]
        groups = self.is_case.astype(np.int64)
        if self.question == "each_group":
            groups = codes(group_names(self.sheet, options.column))
        elif self.question == "trait":
            values = answers(self.sheet, options)["value"]
            groups, named = codes(values > values.mean()), [*named, str(options.trait)]
        elif self.question == "survival":
            groups = codes(self.sheet["event"])
        subject = {"trait": f"High and low {options.trait}", "survival": "The events"}
        return [
            each.replace("The groups", subject.get(self.question, "The groups"), 1)
            for each in batch_warnings(self.sheet, groups, named)
        ]

    @property
    def own_labels(self) -> bool:
        return OWN in self.signs


def _with_expression(cohort: Cohort, labels: Labels | None, options: MarkerOptions) -> MarkerData:
    if labels is not None:
        if strangers := sorted(set(labels.signs.columns) - set(cohort.samples.index)):
            raise InputError(f"{cohort.name} lacks these labelled samples: {listed(strangers)}.")
        if not options.case:
            cohort, options = _labelled_as_cases(cohort, labels, options)
    options = replace(options, covariates=settle_covariates(cohort.samples, options.covariates))
    cohort, is_case = choose_samples(cohort, options)
    prepared = prepare(cohort)
    cache = ExpressionCache(prepared, Design.of(cohort.samples, is_case, options))
    genes, controls = prepared.genes, int((~is_case).sum())
    notes = [prepared.preparation.note(cohort.name), *identify(cohort).notes, *cache.design.notes]

    rules = label_rules(options.rankings, options, controls)
    if left_out := [ranking for ranking in options.rankings if ranking not in rules]:
        notes.append(f"No control group was named, so there is no {' or '.join(left_out)} ranking.")
    if labels is None:
        few = f"{controls} controls are too few to place each gene reliably"
        if "tails" in rules.values() and options.label_rule is None and controls:
            notes.append(
                f"{few}, so the tails rule labels the cases instead. It misses changes that all "
                "cases share; set label_rule to controls to look for those anyway."
            )
        elif options.label_rule == "controls" and controls < MIN_CONTROLS:
            notes.append(f"{few}, so some genes will be labelled in many cases by chance.")
        procedure = Procedure(options, rules, cache)
        signs = procedure.label(is_case)
    else:
        cases = cohort.samples.index[is_case]
        if not labels.signs.columns.isin(cases).any():
            raise InputError(f"None of the labelled samples is a case of {cohort.name}.")
        for count, what in (
            ((~labels.signs.columns.isin(cases)).sum(), "labelled samples are not cases"),
            ((~labels.signs.index.isin(genes)).sum(), "labelled genes have no usable values"),
        ):
            if count:
                notes.append(f"{count:,} {what}, and were left out.")
        procedure = Procedure(options, dict.fromkeys(rules, OWN), cache)
        signs = {OWN: _signs(labels, genes, cases)}
    circular = bool(options.case or options.control) and is_derived(cohort, options.column)
    sheet = cohort.samples
    return MarkerData(procedure, genes, sheet, is_case, signs, tuple(notes), circular=circular)


def _with_question(cohort: Cohort, options: MarkerOptions) -> MarkerData:
    options = replace(options, covariates=settle_covariates(cohort.samples, options.covariates))
    cohort, left_out = samples_for(cohort.remembering(), options)
    sheet, prepared = cohort.samples, prepare(cohort)
    check_covariates(sheet, options)
    everyone = np.ones(len(sheet), bool)
    cache = ExpressionCache(prepared, Design.of(sheet, everyone, options))
    rules = label_rules(options.rankings, options, 0)
    procedure = Procedure(options, rules, cache, ask(cache, sheet, options))
    notes = (prepared.preparation.note(cohort.name), *left_out, *identify(cohort).notes)
    return MarkerData(
        procedure,
        prepared.genes,
        sheet,
        everyone,
        procedure.label(everyone),
        (*notes, *cache.design.notes),
        options.question,
        not options.outcome and is_derived(cohort, options.trait or options.column),
    )


def _table_alone(differential: Differential, options: MarkerOptions) -> MarkerData:
    """The table's signs are the labels of a single case."""
    if options.each_group or options.rankings not in (RANKINGS, ("complex",)):
        raise InputError(
            "A table of results holds one comparison, which only the complex ranking can use. "
            "Leave out each_group, rankings and preset."
        )
    table, signs = differential.table.set_index("gene"), differential.labels().signs
    options = replace(options, min_support=1)
    return MarkerData(
        Procedure(options, {"complex": OWN}, None, {"": TestedElsewhere(table)}),
        signs.index,
        pd.DataFrame(index=signs.columns),
        np.ones(1, bool),
        {OWN: np.ascontiguousarray(signs.to_numpy(np.int8))},
        (),
        "differential",
        warnings=differential.warnings,
    )


def _labelled_as_cases(
    cohort: Cohort, labels: Labels, options: MarkerOptions
) -> tuple[Cohort, MarkerOptions]:
    """Keep the labelled samples and the controls, and give the first a group of their own."""
    keep = pd.Series(cohort.samples.index.isin(labels.signs.columns), cohort.samples.index)
    groups = pd.Series("labelled", keep.index).where(keep)
    if options.control:
        groups[cohort.having(options.column, [options.control])] = options.control
    sheet = cohort.samples.assign(**{options.column: groups})
    return replace(cohort, samples=sheet), replace(options, case="labelled")


def _labels_alone(labels: Labels, options: MarkerOptions) -> MarkerData:
    genes, cases = labels.signs.index.sort_values(), labels.signs.columns.sort_values()
    rankings: list[Ranking] = [r if r == "dao2010" else "support" for r in options.rankings]
    note = (
        "There are labels but no expression values, so markers are ranked by the labels alone. "
        "The complex, shift and subgroup rankings and extended sets need a cohort."
    )
    return MarkerData(
        Procedure(options, dict.fromkeys(rankings, OWN), None),
        genes,
        pd.DataFrame(index=cases),
        np.ones(len(cases), bool),
        {OWN: _signs(labels, genes, cases)},
        (note,),
    )


def _signs(labels: Labels, genes: pd.Index, cases: pd.Index) -> Signs:
    aligned = labels.signs.reindex(index=genes, columns=cases, fill_value=0)
    return np.ascontiguousarray(aligned.to_numpy(np.int8))
