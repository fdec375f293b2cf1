"""What the findings and methods say of each question."""

from typing import Any

import pandas as pd

from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.errors import counted, listed
from markergraph.model.markers import MarkerResult
from markergraph.model.run import marker_titles

SHUFFLED = {"survival": "outcomes", "trait": "trait's values"}
MODERATED = "moderated as by Tusher et al. 2001"
# For each question: a gene's score, and what an effect is.
SCORES = {
    "groups": (f"t, {MODERATED}", "Hedges' g"),
    "each_group": (f"t for each group against the rest, {MODERATED}", "Hedges' g"),
    "survival": (
        "Cox score (its t against the martingale residuals of the model without genes), "
        f"{MODERATED}",
        "log hazard ratios for one standard deviation of activity (Efron's ties)",
    ),
    "trait": (f"t against the trait's normal scores, {MODERATED}", "correlations with those"),
}
WEIGHTS = (
    ", the weights being the cube root of the activity's residual variance and the fourth root of "
    "the complex's score"
)
LEADING = 5
LEADING_IN_A_GROUP = 3


def searched(result: MarkerResult) -> str:
    samples = result.samples
    count, cases = len(samples), int(samples["is_case"].sum())
    return {
        "groups": f"{counted(cases, 'case')} and {counted(count - cases, 'control')}",
        "each_group": f"{count:,} samples of {samples['group'].nunique()} groups",
        "survival": f"{count:,} patients with {samples['event'].sum():,.0f} events",
        "trait": f"{count:,} samples",
        "differential": "a table of results",
    }[result.question]


def described_scores(result: MarkerResult, statistic: str) -> dict[str, str]:
    if result.question == "differential":
        test = "Without samples they were not tested. Effects are their genes' means in the table."
        return {"score": "statistic in the table", "test": test}
    score, effects = SCORES[result.question]
    test = (
        f"Their activity (the signed mean of standardised values) was tested by its {statistic}"
        f"{WEIGHTS * (result.question != 'groups')}. Effects are {effects}, measured in the "
        "samples that selected the marker."
    )
    return {"score": score, "test": test}


def answer(result: MarkerResult, enrichment: EnrichmentResult | None) -> str:
    markers = result.markers.assign(title=marker_titles(result, enrichment).array)
    subject = {
        "survival": "Survival",
        "trait": f"The trait {result.trait}",
        "each_group": f"Each group in the column '{result.trait}' was set against the rest",
        "differential": "The table of results",
    }[result.question]
    if result.question != "each_group":
        where = f" ({searched(result)})" * (result.question != "differential")
        return f"{subject}{where} {_has(markers, result, LEADING)}"
    by_case = {str(case): own for case, own in markers.groupby("case", sort=False)}
    empty = [case for case, own in by_case.items() if _may_be_chance(own, result)]
    groups = [
        f"{case} {_has(own, result, LEADING_IN_A_GROUP)}"
        for case, own in by_case.items()
        if case not in empty
    ]
    if empty:
        groups.append(f"No complex passes q ≤ {SIGNIFICANT} in {listed(empty, len(empty))}.")
    pooled = ", with one false discovery rate over all" * bool(markers["q"].notna().any())
    return " ".join([f"{subject}{pooled}.", *groups])


def caveats(data: MarkerData) -> list[str]:
    if data.circular:
        return [
            "There is no q, and the effects overstate: these groups are subtypes that were found "
            "in the same samples, so they differ in expression even if they are noise. Only a "
            "second cohort, named under validate, can give evidence for these markers."
        ]
    if data.question != "differential":
        return []
    said = [
        "A table has no samples to shuffle, so there is no q. The rewiring test shows whether the "
        "table's top genes interact more than others of their degree. It does not show that the "
        "groups differ, as a complex's genes rise and fall together by chance too; a cohort under "
        "validate can."
    ]
    return [*said, *data.warnings]


def _may_be_chance(markers: pd.DataFrame, result: MarkerResult) -> bool:
    return bool(result.q_has_power and (markers["q"] > SIGNIFICANT).all())


def _has(markers: pd.DataFrame, result: MarkerResult, most: int) -> str:
    sentence = f"has {len(markers):,} complex{'es' * (len(markers) != 1)}"
    if (passing := markers["q"] <= SIGNIFICANT).any():
        sentence += f", {passing.sum()} of them at q ≤ {SIGNIFICANT}"
        markers = markers[passing]
    elif _may_be_chance(markers, result):
        return f"has no complex at q ≤ {SIGNIFICANT}: chance may explain all that was found."
    leading = "; ".join(_told(row, result) for row in markers.head(most).itertuples())
    return f"{sentence}. Leading: {leading}."


def _told(marker: Any, result: MarkerResult) -> str:
    way, sign = marker.direction, 1 if marker.direction == "up" else -1
    if result.question == "survival":
        way += " with risk"
        if pd.notna(marker.hazard_ratio):
            way += f", hazard ratio {marker.hazard_ratio**sign:.2f} for one SD more expression"
    elif result.question == "trait":
        way += f" with {result.trait}, r = {sign * marker.effect:.2f}"
    return f"{marker.title} ({len(marker.extended.split())} genes, {way})"
