"""How well the markers classify, beside every baseline."""

import math

import pandas as pd

from markergraph.model.classification import METHOD_NAMES, ClassificationResult
from markergraph.model.errors import listed
from markergraph.report.blocks import Cell, Column, Figure, Section, TableBlock, numbers, texts
from markergraph.report.figures.classification import describe_test
from markergraph.report.text import MISSING, capitalised, decimal, interval, whole

MEASURES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "mean_precision_recall": "Mean of precision and recall",
}


def classification_section(result: ClassificationResult | None) -> Section | None:
    if result is None:
        return None
    tests = result.performance.groupby("cohort", sort=False)
    return Section(
        "classification",
        "Classification",
        f"trained on {result.training}",
        f"Can the markers tell {result.case} from {result.control} in samples that played no part "
        "in choosing them, and better than simpler methods (the baselines)?",
        result.findings,
        result.notes,
        [
            Figure(
                "auc-by-k",
                "Each method's top K features were used to classify the test samples. Note where "
                "the AUC axis starts. The band is the 95% interval of the markers' AUC."
                + " Ridge uses all genes at every K."
                * ("ridge" in set(result.performance["method"])),
            ),
            _differences(result.comparisons),
            Figure(
                "roc",
                "The share of cases that are found, against the share of controls that are "
                "mistaken for cases, as the threshold moves. Nearer the top left corner is better, "
                "and the diagonal is chance.",
            ),
            *(_method_by_k(number, rows) for number, (_, rows) in enumerate(tests, 1)),
            _measures(result.performance),
            _overlap(result.overlap),
        ],
    )


def _differences(table: pd.DataFrame) -> Figure | None:
    ks = table.loc[table["primary"], "ks"]
    if ks.empty:
        return None
    return Figure(
        "auc-differences",
        f"The difference in mean AUC over K = {ks.iloc[0]}, on the same test samples. To the right "
        "of the upright line the markers are ahead; an interval that crosses it is a tie.",
    )


def _method_by_k(number: int, rows: pd.DataFrame) -> TableBlock:
    methods = [method for method in METHOD_NAMES if method in set(rows["method"])]
    columns = [texts("Method", [capitalised(METHOD_NAMES[method]) for method in methods])]
    for k, of_k in rows.groupby("k"):
        best = decimal(of_k["auc"].max())
        cells = {
            row.method: Cell(
                decimal(row.auc) + ("*" if 0 < row.features < k else ""),
                row.auc,
                interval(row.auc_low, row.auc_high),
                strong=decimal(row.auc) == best,
            )
            for row in of_k.itertuples()
        }
        columns.append(Column(f"K = {k}", [cells.get(m, Cell(MISSING, math.nan)) for m in methods]))
    caption = f"{describe_test(rows)}. Beneath each AUC is its 95% interval; the best is bold."
    if rows["features"].between(0, rows["k"], inclusive="neither").any():
        caption += " * The method had fewer than K features there, and used them all."
    title = f"AUC by method and K in {rows['cohort'].iloc[0]}"
    return TableBlock(f"auc-{number}", title, caption, columns, folded=number > 1)


def _measures(table: pd.DataFrame) -> TableBlock:
    tests = table["cohort"].unique()
    table = table.dropna(subset=list(MEASURES), how="all")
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
            *(numbers(heading, table[measure], decimal) for measure, heading in MEASURES.items()),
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
