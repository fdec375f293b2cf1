"""Whether subtypes, modules and markers go with survival."""

import pandas as pd

from markergraph.model.p_values import format_p
from markergraph.model.subtypes import SurvivalResult
from markergraph.report.blocks import (
    Column,
    Figure,
    Section,
    TableBlock,
    estimates,
    numbers,
    texts,
)
from markergraph.report.figures.survival import leading_curves
from markergraph.report.partitions import partition_titles
from markergraph.report.text import decimal, percent, whole


def survival_section(result: SurvivalResult | None) -> Section | None:
    if result is None:
        return None
    return Section(
        "survival",
        "Survival",
        ", ".join(filter(None, [result.cohort, result.second_cohort])),
        "Each way of dividing the patients was tested against their outcomes, which played no part "
        "in finding the subtypes.",
        result.findings,
        result.notes,
        [
            *_curves(result),
            _tests(result),
            _rates(result),
            _confounders(result),
            Figure(
                "random-signatures",
                "Random gene sets often predict survival too. Grey bars are their log-rank "
                "statistics, and each line is a module, the best drawn tall. A module says "
                "something particular only if it lies to the right of most bars.",
            ),
            _cox(result.cox),
            _models(result.models),
        ],
    )


def _curves(result: SurvivalResult) -> list[Figure]:
    caption = (
        "The share of patients without an event over time. Ticks mark patients whose follow-up "
        "ended, bands are 95% intervals, and the numbers beneath count those still at risk. Judge "
        "by the corrected P, where there is one: it allows for all the partitions that were tried."
    )
    if (leading_curves(result)["kind"] == "module").any():
        caption += f" A single module is shown for having done best in {result.cohort}."
    second = f"The same divisions in {result.second_cohort}, which played no part in finding them."
    return [Figure("kaplan-meier", caption), Figure("kaplan-meier-second", second)]


def _cox(terms: pd.DataFrame) -> Figure:
    caption = (
        "A hazard ratio above 1 means that higher expression goes with a worse outcome, for one "
        "standard deviation. The terms were selected on these patients, so intervals and P-values "
        "flatter them: judge a model by its cross-validated concordance."
    )
    if terms["covariate"].any():
        caption += " Covariates are in their own units."
    if (terms["p_proportional"] < 0.05).any():
        caption += " * The hazard ratio seems to change over time (P\xa0<\xa00.05)."
    return Figure("cox", caption)


def _naming(result: SurvivalResult, table: pd.DataFrame) -> list[Column]:
    titles = partition_titles(result.tests)
    partitions = texts("Partition", [titles.get(name, name) for name in table["partition"]])
    return [partitions, texts("Cohort", table["cohort"])] if result.second_cohort else [partitions]


def _tests(result: SurvivalResult) -> TableBlock:
    table = result.tests[result.tests["patients"] > 0]
    return TableBlock(
        "log-rank",
        "All log-rank tests",
        "",
        [
            *_naming(result, table),
            numbers("Groups", table["groups"], whole),
            numbers("Patients", table["patients"], whole),
            numbers("Events", table["events"], whole),
            numbers("P", table["p"], format_p),
            numbers(
                "P corrected",
                table["p_corrected"],
                format_p,
                "for all that were tried, unless planned",
            ),
            numbers("P adjusted", table["p_adjusted"], format_p, "for the covariates"),
            numbers("P random", table["p_random"], format_p, "rank among random gene sets"),
            texts("Remark", table["remark"]),
        ],
        folded=True,
        search="Search partitions",
    )


def _rates(result: SurvivalResult) -> TableBlock:
    table = result.groups
    rates = estimates(table["rate"], table["rate_low"], table["rate_high"], percent)
    ratios = estimates(table["hazard_ratio"], table["hazard_low"], table["hazard_high"])
    return TableBlock(
        "survival-rates",
        "Each group's survival",
        "Beneath a number is its 95% interval. A dash means that follow-up does not reach so far.",
        [
            *_naming(result, table),
            texts("Group", table["subtype"]),
            numbers("Patients", table["patients"], whole),
            numbers("Events", table["events"], whole),
            numbers("Median, years", table["median"], lambda years: decimal(years, 1)),
            Column(f"At {result.horizon:g} years", rates),
            Column("Hazard ratio", ratios),
            texts("Against", table["reference"]),
        ],
        folded=True,
        search="Search partitions",
    )


def _confounders(result: SurvivalResult) -> TableBlock:
    table = result.confounders
    return TableBlock(
        "confounders",
        "Possible confounders",
        "Columns of the sample sheet that go with both a partition and survival.",
        [
            *_naming(result, table),
            texts("Column", table["column"]),
            numbers("Cramér's V", table["cramers_v"], decimal, "its link to the partition"),
            numbers("P of the column", table["p_column"], format_p, "its link to survival"),
            numbers("P within", table["p_within"], format_p, "the partition's, within classes"),
        ],
        folded=True,
    )


def _models(table: pd.DataFrame) -> TableBlock:
    return TableBlock(
        "cox-models",
        "Concordance of the Cox models",
        "",
        [
            texts("Model", table["model"]),
            texts("Name", table["name"]),
            numbers("Terms", table["terms"], whole),
            numbers("Fitted", table["concordance"], decimal, "on the patients it was fitted to"),
            numbers(
                "Cross-validated", table["concordance_cv"], decimal, "selection redone in folds"
            ),
            numbers("Covariates alone", table["concordance_covariates"], decimal),
            numbers("Second cohort", table["concordance_second"], decimal),
            texts("Remark", table["remark"]),
        ],
        folded=not table["terms"].eq(0).all(),
    )
