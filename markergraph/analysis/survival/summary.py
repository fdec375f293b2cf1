"""Survival in plain sentences."""

from __future__ import annotations

from typing import Any

import pandas as pd

from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.samples.sheet import TECHNICAL, described
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.analysis.survival.groups import prognostic_columns
from markergraph.analysis.survival.logrank import MIN_ASYMPTOTIC
from markergraph.analysis.survival.patients import Adjusted, Patients
from markergraph.model.errors import counted, listed
from markergraph.model.p_values import format_p
from markergraph.model.subtype_options import SurvivalOptions
from markergraph.model.subtypes import SurvivalResult

MAX_TOLD = 2
TOLD_ORDER = {"view": 0, "consensus": 1, "markers": 2, "split": 2, "module": 2}
BATCH_P = 0.01
Row = dict[Any, Any]


def findings(result: SurvivalResult, first: Patients, second: Patients | None) -> tuple[str, ...]:
    sentences = _obstacle(first) or _partitions(result) + _batches(first)
    if second is not None:
        sentences += _obstacle(second)
    sentences += [
        f"The markers get no P-value or concordance in {patients.cohort.name}: they were mined on "
        "groups that follow its outcomes. Only other patients can test them."
        for patients in (first, second)
        if patients is not None and patients.circular
    ]
    models = result.models[result.models["terms"] > 0]
    # The first module is the one that was singled out; the best-scoring one would flatter.
    for row in models[(models.index == 0) | (models["model"] == "markers")].to_dict("records"):
        sentences.append(_model(result, row))
    return tuple(sentences)


def notes(result: SurvivalResult) -> list[str]:
    said = []
    lone = result.tests["partition"][result.tests["remark"].str.contains("one patient only")]
    if len(lone):
        said.append(f"A cluster of one patient is left out of the test of {listed(lone.unique())}.")
    if (result.groups["rate"].isna()).any():
        said.append(f"A group whose follow-up ends before {result.horizon:g} years has no rate.")
    for remark, alike in result.models[result.models["remark"] != ""].groupby("remark", sort=False):
        said.append(f"Cox model of {listed(alike['model'])}: {remark!s}")
    drifting = result.cox[result.cox["p_proportional"] <= SIGNIFICANT / max(len(result.cox), 1)]
    if len(drifting):
        said.append(
            f"The hazard ratio of {listed(drifting['term'].unique())} changes over time, so the "
            "one given is an average."
        )
    return said


def methods(
    result: SurvivalResult, first: Patients, adjusted: Adjusted, options: SurvivalOptions
) -> str:
    if not first.outcomes.events:
        return ""
    text = (
        f"Survival of {counted(len(first.outcomes), 'patient')} "
        f"({counted(first.outcomes.events, 'event')}) was estimated by the Kaplan-Meier method and "
        "compared by the log-rank test"
        + (f", stratified by {options.strata}" if options.strata else "")
        + f", with a permutation P for groups of under {MIN_ASYMPTOTIC}. P-values were corrected "
        f"for the number of partitions by the least P of {options.permutations:,} shuffles."
    )
    if not result.signatures.empty:
        text += (
            f" Each module was ranked among up to {options.random_signatures:,} random gene sets "
            "of equal size and variance."
        )
    if not result.models.empty:
        text += (
            f" Features with P ≤ {options.cox_p:g} in a univariate Cox model entered stepwise "
            "selection at the same level. Concordance was cross-validated in "
            f"{options.survival_folds} folds, with the modules and genes chosen anew in each."
        )
    if adjusted.terms:
        names = listed(map(covariate_column, options.covariates))
        text += f" Adjusted tests and models allowed for {names}."
    return text + f" The seed was {options.seed}."


def _obstacle(patients: Patients) -> list[str]:
    name, outcomes = patients.cohort.name, patients.outcomes
    if not len(outcomes):
        return [f"Survival cannot be tested in {name}: no patient has both a time and an event."]
    if not outcomes.events:
        return [
            f"Survival cannot be tested in {name}: there are no events among its "
            f"{counted(len(outcomes), 'patient')} with follow-up."
        ]
    return []


def _partitions(result: SurvivalResult) -> list[str]:
    tests = result.tests[result.tests["cohort"] == result.cohort].dropna(subset="p")
    if tests.empty:
        return [f"No partition of {result.cohort} has two groups whose survival can be compared."]
    ranked = tests.sort_values("p", kind="stable")
    found, columns = ranked[ranked["kind"] != "column"], ranked[ranked["kind"] == "column"]
    significant = found[found["p_corrected"] <= SIGNIFICANT]
    sentences = []
    if len(found) > 1:
        sentences.append(
            f"Survival differs in {len(significant) or 'none'} of the {len(found)} partitions "
            "found, after correcting for their number."
        )
        doubts = result.confounders[result.confounders["cohort"] == result.cohort]
        doubts = doubts[~(doubts["p_within"] <= SIGNIFICANT)]
        for column, lost in doubts.groupby("column"):
            count = significant["partition"].isin(lost["partition"]).sum()
            if count and TECHNICAL.search(str(column)):
                sentences[0] += f" In {count}, {described(str(column))} can explain it."
    # Subtypes are what was asked about, so they are told before the modules that repeat them.
    told = significant.sort_values("kind", key=lambda kind: kind.map(TOLD_ORDER), kind="stable")
    views = told[told["kind"] == "view"].head(MAX_TOLD)
    told = views if len(views) else pd.concat([told, found]).head(1)
    rows = pd.concat([told, columns]).to_dict("records")
    return sentences + [_partition(result, row, len(found) > 1) for row in rows]


def _batches(patients: Patients) -> list[str]:
    return [
        f"Survival differs with {described(column)} (P = {format_p(p)}), which may mark batches. "
        f'Set strata = "{column}" to compare patients within them, in the tests and the Cox models.'
        for column, (_, p) in prognostic_columns(patients).items()
        if TECHNICAL.search(column) and p <= BATCH_P
    ]


def _partition(result: SurvivalResult, row: Row, among_several: bool) -> str:
    id = row["partition"]
    subject = {
        "column": f"the classes of '{row['name']}'",
        "split": f"the halves of {id.removesuffix('_split')} ({row['name']})",
        "consensus": f"the subtypes of the consensus ({row['name']})",
        "view": f"the subtypes of {id} ({row['name']})",
        "module": f"the clusters of {id} ({row['name']})",
    }.get(row["kind"], f"the clusters on {row['name']}")
    if row["p_corrected"] <= SIGNIFICANT:
        text = f"{subject[0].upper()}{subject[1:]} differ in survival"
    elif row["kind"] == "column" or not among_several:
        text = f"Survival does not differ significantly between {subject}"
    else:
        text = f"Closest come {subject}"
    text += f": {row['test']} P = {format_p(row['p'])}"
    corrected = (result.tests["p"].notna() & (result.tests["cohort"] == result.cohort)).sum() > 1
    asides = [f"corrected {format_p(row['p_corrected'])}"] if corrected else []
    if row["p_adjusted"] >= 0:
        asides.append(f"with covariates {format_p(row['p_adjusted'])}")
    text += f" ({'; '.join(asides)})" if asides else ""
    rates = _rates(result, result.cohort, id)
    if rates.nunique() > 1:
        text += (
            f", and {result.horizon:g}-year survival runs from {rates.min():.0%} in "
            f"{rates.idxmin()} to {rates.max():.0%} in {rates.idxmax()}"
        )
    text += "."
    if row["p_corrected"] <= SIGNIFICANT:
        if row["p_random"] >= 0:
            text += f" Against random gene sets, P = {format_p(row['p_random'])}."
        ties = _own(result.confounders, result.cohort, id)
        ties = ties.sort_values("p_within", ascending=False, na_position="first", kind="stable")
        text += "".join(_tie(tie) for tie in ties.head(2).to_dict("records"))
    again = _own(result.tests, result.second_cohort, id)["p"].dropna()
    if len(again):
        text += f" In {result.second_cohort}, P = {format_p(again.iloc[0])}"
        there = _rates(result, result.second_cohort, id)
        if min(rates.nunique(), there.nunique()) > 1 and again.iloc[0] <= SIGNIFICANT:
            same = there.idxmin() == rates.idxmin()
            text += f", {'and again' if same else 'but there'} {there.idxmin()} fares worst"
        text += "."
    return text


def _tie(tie: Row) -> str:
    column, p = described(tie["column"]), tie["p_within"]
    if pd.isna(p):
        return f" It cannot be told apart from {column}."
    return (
        f" It is tied to {column}, and so is survival; allowing for that, the difference "
        f"{'holds' if p <= SIGNIFICANT else 'is lost'} (P = {format_p(p)})."
    )


def _model(result: SurvivalResult, row: Row) -> str:
    terms = result.cox[(result.cox["model"] == row["model"]) & ~result.cox["covariate"]]["term"]
    source = row["name"] if row["model"] == "markers" else f"{row['model']} ({row['name']})"
    scores = {
        "on the patients it was fitted to": row["concordance"],
        "cross-validated": row["concordance_cv"],
        "for the covariates alone": row["concordance_covariates"],
        f"for its features in {result.second_cohort}": row["concordance_second"],
    }
    told = ", ".join(f"{value:.2f} {where}" for where, value in scores.items() if value >= 0)
    return (
        f"The Cox model of {source} keeps {listed(terms)}. "
        f"Its concordance is {told}; chance is 0.5."
    )


def _own(table: pd.DataFrame, cohort: str, partition: str) -> pd.DataFrame:
    return table[(table["cohort"] == cohort) & (table["partition"] == partition)]


def _rates(result: SurvivalResult, cohort: str, partition: str) -> pd.Series:
    return _own(result.groups, cohort, partition).set_index("subtype")["rate"].dropna()
