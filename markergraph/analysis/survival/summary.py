"""Survival in plain sentences."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.samples.sheet import TECHNICAL, described
from markergraph.analysis.stats import SIGNIFICANT, Z_95
from markergraph.analysis.survival.groups import prognostic_columns
from markergraph.analysis.survival.logrank import MIN_ASYMPTOTIC
from markergraph.analysis.survival.patients import Adjusted, Patients
from markergraph.model.errors import counted, listed
from markergraph.model.p_values import format_p
from markergraph.model.subtype_options import SurvivalOptions
from markergraph.model.subtypes import LEADING_KINDS, SurvivalResult

MAX_TOLD = 2
BATCH_P = 0.01
Row = dict[Any, Any]


def findings(
    result: SurvivalResult, first: Patients, second: Patients | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sentences, and the partitions that they name."""
    sentences, named = _partitions(result)
    sentences = _obstacle(first) or sentences + _batches(first)
    if second is not None:
        sentences += _obstacle(second)
    sentences += [
        f"The markers get no P-value or concordance in {patients.cohort.name}: they were mined on "
        "its outcomes, or on what follows them. Only other patients can test them."
        for patients in (first, second)
        if patients is not None and patients.circular
    ]
    sentences += [_model(result, row) for row in _models(result) if _predicts(row, first, second)]
    return tuple(sentences), tuple(named)


def notes(result: SurvivalResult, first: Patients, second: Patients | None) -> list[str]:
    said = [
        f"{_model(result, row)} That is not shown to beat chance in other patients."
        for row in _models(result)
        if not _predicts(row, first, second)
    ]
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
        f"by the least P of {options.permutations:,} shuffles, for the number of partitions found; "
        "comparisons fixed in advance were corrected only for each other. Hazard ratios came from "
        "Cox models of the groups alone, with Efron's ties and Wald intervals."
    )
    if result.second_cohort:
        text += (
            f" In {result.second_cohort}, the partitions that were significant in {result.cohort} "
            "counted as fixed in advance."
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
        return [
            f"Survival cannot be tested in {name}: no patient has both a time and an event. If the "
            "sheet has follow-up times, give their unit as time_unit (days, weeks, months or "
            "years) in the cohort's section."
        ]
    if not outcomes.events:
        return [
            f"Survival cannot be tested in {name}: there are no events among its "
            f"{counted(len(outcomes), 'patient')} with follow-up."
        ]
    return []


def _partitions(result: SurvivalResult) -> tuple[list[str], list[str]]:
    """What holds in the second cohort, then what was found in the first, then the sheet's own."""
    tested = result.tests.dropna(subset="p")
    if tested.empty:
        return [
            f"No partition of {result.cohort} has two groups whose survival can be compared."
        ], []
    found = tested[tested["kind"] != "column"]
    here, there = (found[found["cohort"] == name] for name in (result.cohort, result.second_cohort))
    significant, again = (each[each["p_corrected"] <= SIGNIFICANT] for each in (here, there))
    holding = again.loc[[_same_way(result, id) is not False for id in again["partition"]]]
    confirmed = _worth_telling(holding)
    rest = _worth_telling(significant[~significant["partition"].isin(holding["partition"])])
    if not confirmed and not rest:
        rest = here.nsmallest(1, "p").to_dict("records")
    columns = tested[tested["kind"] == "column"].drop_duplicates("partition").to_dict("records")
    others = rest[: 1 if confirmed else MAX_TOLD] + columns
    sentences = [_partition(result, row) for row in confirmed]
    sentences += [_count(result, here, significant, there, holding)] if len(here) > 1 else []
    sentences += [_partition(result, row) for row in others]
    return sentences, [row["partition"] for row in confirmed + others]


def _worth_telling(tests: pd.DataFrame) -> list[Row]:
    """Subtypes are what was asked about: the consensus first, and a module only for want of any."""
    ranked = tests.assign(later=tests["kind"] != "consensus").sort_values(["later", "p"])
    leading = ranked[ranked["kind"].isin(LEADING_KINDS)].drop_duplicates("chi_square")
    return list((leading.head(MAX_TOLD) if len(leading) else ranked.head(1)).to_dict("records"))


def _count(
    result: SurvivalResult,
    here: pd.DataFrame,
    significant: pd.DataFrame,
    there: pd.DataFrame,
    holding: pd.DataFrame,
) -> str:
    text = (
        f"In {result.cohort}, survival differs in {len(significant) or 'none'} of the {len(here)} "
        "partitions found, after correcting for their number."
    )
    if len(there) and len(significant):
        count = significant["partition"].isin(holding["partition"]).sum()
        text += (
            f" Of those, it differs the same way in {result.second_cohort} for {count or 'none'}."
        )
    doubts = result.confounders[result.confounders["cohort"] == result.cohort]
    for column, lost in doubts[~(doubts["p_within"] <= SIGNIFICANT)].groupby("column"):
        count = significant["partition"].isin(lost["partition"]).sum()
        if count and TECHNICAL.search(str(column)):
            text += f" In {count}, {described(str(column))} can explain it."
    return text


def _batches(patients: Patients) -> list[str]:
    return [
        f"Survival differs with {described(column)} (P = {format_p(p)}), which may mark batches. "
        f'Set strata = "{column}" to compare patients within them, in the tests and the Cox models.'
        for column, (_, p) in prognostic_columns(patients).items()
        if TECHNICAL.search(column) and p <= BATCH_P
    ]


def _partition(result: SurvivalResult, row: Row) -> str:
    """The test in this row, and then the same partition in the other cohort."""
    id, cohort = row["partition"], row["cohort"]
    subject = {
        "column": f"the classes of '{row['name']}'",
        "split": f"the halves {id} ({row['name']})",
        "consensus": "the subtypes of the consensus",
        "level": f"the subtypes of {id}",
        "view": f"the subtypes of {id} ({row['name']})",
    }.get(row["kind"], f"the clusters of {id} ({row['name']})")
    place = f" in {cohort}" if result.second_cohort else ""
    differs = row["p_corrected"] <= SIGNIFICANT
    if differs:
        text = f"{subject[0].upper()}{subject[1:]} differ in survival{place}"
    elif row["planned"] or row["p_corrected"] == row["p"]:
        text = f"Survival{place} does not differ significantly between {subject}"
    else:
        text = f"Closest{place} come {subject}"
    text += f": {_evidence(result, row)}."
    rates = _own(result.groups, cohort, id).set_index("subtype")["rate"].dropna()
    if rates.nunique() > 1:
        text += (
            f" At {result.horizon:g} years, survival runs from {rates.min():.0%} in "
            f"{rates.idxmin()} to {rates.max():.0%} in {rates.idxmax()}."
        )
    if differs:
        if row["p_random"] >= 0:
            text += f" Against random gene sets, P = {format_p(row['p_random'])}."
        ties = _own(result.confounders, cohort, id)
        ties = ties.sort_values("p_within", ascending=False, na_position="first", kind="stable")
        text += "".join(_tie(tie) for tie in ties.head(2).to_dict("records"))
    other = result.second_cohort if cohort == result.cohort else result.cohort
    for again in _own(result.tests, other, id).dropna(subset="p").to_dict("records"):
        text += f" In {other}: {_evidence(result, again)}."
        if again["p"] <= SIGNIFICANT and _same_way(result, id) is False:
            text += " The two cohorts disagree on the direction."
    return text


def _evidence(result: SurvivalResult, row: Row) -> str:
    text = f"{row['test']} P = {format_p(row['p'])}"
    asides = [f"corrected {format_p(row['p_corrected'])}"] if row["p_corrected"] > row["p"] else []
    if row["p_adjusted"] >= 0:
        asides.append(f"with covariates {format_p(row['p_adjusted'])}")
    text += f" ({'; '.join(asides)})" if asides else ""
    ratio = _contrasts(result, row["partition"]).get(row["cohort"])
    if ratio is None:
        return text
    return (
        f"hazard ratio {ratio['hazard_ratio']:.2f} (95% CI {ratio['hazard_low']:.2f} to "
        f"{ratio['hazard_high']:.2f}) for {ratio['subtype']} against {ratio['reference']}, {text}"
    )


def _contrasts(result: SurvivalResult, partition: str) -> dict[str, Row]:
    """By cohort, one hazard ratio: that which is clearest where the partition is first tested."""
    groups = result.groups[result.groups["partition"] == partition].dropna(subset="hazard_low")
    strength = np.log(groups["hazard_ratio"]) / np.log(groups["hazard_high"] / groups["hazard_low"])
    ranked = groups.assign(later=groups["cohort"] != result.cohort, weak=-np.abs(strength))
    rows = ranked.sort_values(["later", "weak"]).to_dict("records")
    return {
        row["cohort"]: row
        for row in rows
        if (row["subtype"], row["reference"]) == (rows[0]["subtype"], rows[0]["reference"])
    }


def _same_way(result: SurvivalResult, partition: str) -> bool | None:
    """Whether that ratio is on one side of 1 in both cohorts; None unless both have it."""
    sides = [row["hazard_ratio"] > 1 for row in _contrasts(result, partition).values()]
    return bool(sides[0] == sides[1]) if len(sides) == 2 else None


def _tie(tie: Row) -> str:
    column, p = described(tie["column"]), tie["p_within"]
    if pd.isna(p):
        return f" It cannot be told apart from {column}."
    return (
        f" It is tied to {column}, and so is survival; allowing for that, the difference "
        f"{'holds' if p <= SIGNIFICANT else 'is lost'} (P = {format_p(p)})."
    )


def _models(result: SurvivalResult) -> list[Row]:
    models = result.models[result.models["terms"] > 0]
    # The first module is the one that was singled out; the best-scoring one would flatter.
    return list(models[(models.index == 0) | (models["model"] == "markers")].to_dict("records"))


def _predicts(model: Row, first: Patients, second: Patients | None) -> bool:
    """Whether it beats chance, or its covariates, in patients to whom it was not fitted."""
    judge, value, chance = second, model["concordance_second"], 0.5
    if judge is None or np.isnan(value):
        judge, value = first, model["concordance_cv"]
        chance = np.fmax(model["concordance_covariates"], 0.5)
    # By chance, each event's rank among those at risk is uniform, with a variance of 1/12.
    return bool(value > chance + Z_95 / np.sqrt(12 * max(judge.outcomes.events, 1)))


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
