"""How well the markers classify, beside every baseline."""

import math

import pandas as pd

from markergraph.model.classification import METHOD_NAMES, ClassificationResult
from markergraph.model.errors import listed
from markergraph.model.p_values import format_p
from markergraph.report.blocks import (
    Cell,
    Column,
    Figure,
    Section,
    TableBlock,
    estimates,
    numbers,
    texts,
)
from markergraph.report.figures.classification import (
    MEASURES,
    describe_test,
    measure_of,
    subject_of,
)
from markergraph.report.text import MISSING, capitalised, decimal, interval, whole

AT_THRESHOLD = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "mean_precision_recall": "Mean of precision and recall",
}


def classification_section(result: ClassificationResult | None) -> Section | None:
    if result is None:
        return None
    if result.question in ("each_group", "differential"):
        return Section(
            "classification",
            "Validation",
            f"in {listed(result.validation['cohort'].unique()) or 'no other cohort'}",
            "Do the complexes, with their genes and directions kept, differ between the same "
            "groups in other samples? Each one's figures are in the table of the section above.",
            result.findings,
            result.notes,
            [],
        )
    tests, measure = result.performance.groupby("cohort", sort=False), measure_of(result)
    name, of_groups = MEASURES[measure], result.question == "groups"
    task = f"tell {result.case} from {result.control}"
    return Section(
        "classification",
        "Classification" if of_groups else "Prediction",
        f"trained on {result.training}",
        f"Can the markers {task if of_groups else f'predict {subject_of(result)}'} in samples that "
        "played no part in choosing them, and better than simpler methods (the baselines)?",
        result.findings,
        result.notes,
        [
            Figure(
                f"{measure}-by-k",
                f"Each method's top K features were used to {'classify' if of_groups else 'score'} "
                f"the test samples. Note where the {name} axis starts. The band is the 95% "
                f"interval of the markers' {name}."
                + " Ridge uses all genes at every K."
                * ("ridge" in set(result.performance["method"])),
            ),
            _differences(result.comparisons, measure),
            Figure(
                "risk-curves",
                "Kaplan-Meier curves of the patients whose risk score is above and below 0, a cut "
                "that was fixed in training. Bands are 95% intervals, and ticks are patients whose "
                "follow-up ended. The hazard ratio is of high against low risk.",
            ),
            _hazards(result.hazards),
            Figure(
                "roc",
                "The share of cases that are found, against the share of controls that are "
                "mistaken for cases, as the threshold moves. Nearer the top left corner is better, "
                "and the diagonal is chance.",
            ),
            *(_method_by_k(number, rows, measure) for number, (_, rows) in enumerate(tests, 1)),
            _measures(result.performance),
            _overlap(result.overlap),
        ],
    )


def _differences(table: pd.DataFrame, measure: str) -> Figure | None:
    ks = table.loc[table["primary"], "ks"]
    if ks.empty:
        return None
    return Figure(
        f"{measure}-differences",
        f"The difference in mean {MEASURES[measure]} over K = {ks.iloc[0]}, on the same test "
        "samples. To the right of the upright line the markers are ahead; an interval that crosses "
        "it is a tie.",
    )


def _hazards(table: pd.DataFrame) -> TableBlock:
    ratios = estimates(table["hazard_ratio"], table["low"], table["high"])
    return TableBlock(
        "hazard-ratios",
        "Hazard ratios of the markers' risk score",
        "From Cox models in the test patients, with 95% intervals.",
        [
            texts("Test", table["cohort"]),
            texts("Term", table["term"]),
            texts("Adjusted for", ["the covariates" * each for each in table["adjusted"]]),
            Column("Hazard ratio", ratios),
            numbers("P", table["p"], format_p),
        ],
    )


def _method_by_k(number: int, rows: pd.DataFrame, measure: str) -> TableBlock:
    name = MEASURES[measure]
    rows = rows.rename(
        columns={measure: "value", f"{measure}_low": "low", f"{measure}_high": "high"}
    )
    rows["short"] = rows["features"].between(1, rows["k"] - 1) & (rows["method"] != "covariates")
    methods = [method for method in METHOD_NAMES if method in set(rows["method"])]
    columns = [texts("Method", [capitalised(METHOD_NAMES[method]) for method in methods])]
    for k, of_k in rows.groupby("k"):
        best = decimal(of_k["value"].max())
        cells = {
            row.method: Cell(
                decimal(row.value) + "*" * row.short,
                row.value,
                interval(row.low, row.high),
                strong=decimal(row.value) == best,
            )
            for row in of_k.itertuples()
        }
        columns.append(Column(f"K = {k}", [cells.get(m, Cell(MISSING, math.nan)) for m in methods]))
    caption = f"{describe_test(rows)}. Beneath each {name} is its 95% interval; the best is bold."
    if rows["short"].any():
        caption += " * The method had fewer than K features there, and used them all."
    title = f"{capitalised(name)} by method and K in {rows['cohort'].iloc[0]}"
    return TableBlock(f"{measure}-{number}", title, caption, columns, folded=number > 1)


def _measures(table: pd.DataFrame) -> TableBlock:
    tests = table["cohort"].unique()
    table = table.dropna(subset=list(AT_THRESHOLD), how="all")
    caption = "Dao et al. (2010) call the mean of precision and recall AUC."
    if absent := [test for test in tests if test not in set(table["cohort"])]:
        caption += (
            f" There is no row for {listed(absent)}: these measures need a threshold, which does "
            "not carry over to a share of cases so far from the training cohort's."
        )
    return TableBlock(
        "measures",
        "Accuracy, sensitivity and specificity",
        caption,
        [
            texts("Test", table["cohort"]),
            texts("Method", table["method"].map(METHOD_NAMES)),
            numbers("K", table["k"], whole),
            *(
                numbers(heading, table[measure], decimal)
                for measure, heading in AT_THRESHOLD.items()
            ),
        ],
        folded=True,
        search="Search tests or methods",
        most_rows=len(table),
    )


def _overlap(table: pd.DataFrame) -> TableBlock:
    return TableBlock(
        "overlap",
        "Do the same genes come back in another cohort?",
        "The genes of the top features in the training cohort, against those found afresh in "
        "the other cohort. A gene is shared if its sign is the same too.",
        [
            texts("Cohort", table["cohort"]),
            texts("Method", table["method"].map(METHOD_NAMES)),
            numbers("Genes in training", table["size"], whole),
            numbers("Genes there", table["other_size"], whole),
            numbers("Shared", table["shared"], whole),
            numbers("Jaccard index", table["jaccard"], decimal),
            numbers("By chance", table["expected_jaccard"], decimal),
        ],
        folded=True,
    )
