"""Whether subtypes, modules and markers go with survival."""

import pandas as pd

from markergraph.model.p_values import format_p
from markergraph.model.subtypes import SurvivalResult
from markergraph.report.blocks import Cell, Column, Section, TableBlock, numbers, texts
from markergraph.report.figures.partitions import partition_titles
from markergraph.report.figures.survival import cox_figure, curve_figures, signatures_figure
from markergraph.report.text import decimal, interval, percent, whole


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
            *curve_figures(result),
            _tests(result),
            _rates(result),
            _confounders(result),
            signatures_figure(result),
            cox_figure(result),
            _models(result.models),
        ],
    )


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
            numbers("P corrected", table["p_corrected"], format_p, "for all that were tried"),
            numbers("P adjusted", table["p_adjusted"], format_p, "for the covariates"),
            numbers("P random", table["p_random"], format_p, "rank among random gene sets"),
            texts("Remark", table["remark"]),
        ],
        folded=True,
        search="Search partitions",
    )


def _rates(result: SurvivalResult) -> TableBlock:
    table = result.groups
    rates = [
        Cell(percent(row.rate), row.rate, interval(row.rate_low, row.rate_high, percent))
        for row in table.itertuples()
    ]
    return TableBlock(
        "survival-rates",
        f"Median survival, and survival at {result.horizon:g} years",
        "Beneath each rate is its 95% interval. A dash means that follow-up does not reach so far.",
        [
            *_naming(result, table),
            texts("Group", table["subtype"]),
            numbers("Patients", table["patients"], whole),
            numbers("Events", table["events"], whole),
            numbers("Median, years", table["median"], lambda years: decimal(years, 1)),
            Column(f"At {result.horizon:g} years", rates),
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
        "Concordance is the share of pairs of patients that a model puts in the right order.",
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
