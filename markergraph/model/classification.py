"""What classification and prediction return.

`method` is `markers` or a baseline: another key of METHOD_NAMES.
`scheme` is `across`, `within`, `optimistic` or `transfer`. `cohort` names one test: the cohort
that was scored, followed by " (optimistic)" or " (transfer)" under those two schemes.
Intervals are 95%.
"""

from dataclasses import dataclass

import pandas as pd

from markergraph.model.results import Result, columns_of

METHOD_NAMES = {
    "markers": "markers",
    "signature": "a signature of as many genes",
    "ridge": "ridge on all genes",
    "genes": "single genes",
    "probes": "single probes",
    "random": "random gene sets",
    "greedy_mi": "greedy mutual information",
    "netcover": "NetCover",
    "covariates": "the covariates alone",
}


@dataclass(frozen=True, kw_only=True)
class ClassificationResult(Result):
    """The first of the `findings` is the verdict on markers against the signature."""

    training: str
    case: str
    control: str
    """The training cohort, and the two groups of its question."""
    question: str = "groups"
    """As in the markers' result. Survival and a trait are judged by concordance in place of AUC,
    and their two groups are the scores above and below 0. The rest have `validation` alone."""
    groups: pd.DataFrame = columns_of(cohort=str, column=str, group=str, case=bool)
    """How it and each validation cohort name those groups."""
    verdict: str
    """Markers against the signature over all honest tests: better, worse, tie or untested."""
    performance: pd.DataFrame = columns_of(
        method=str, cohort=str, k=int, auc=float, accuracy=float, sensitivity=float,
        specificity=float, balanced_accuracy=float, mean_precision_recall=float, auc_low=float,
        auc_high=float, accuracy_low=float, accuracy_high=float, scheme=str, features=int,
        cases=int, controls=int, concordance=float, concordance_low=float, concordance_high=float,
        patients=int, events=int,
    )  # fmt: skip
    """Each (method, cohort, k) once.

    `features` is below k when the method found fewer. The figures that need a threshold are NaN
    when a test has another share of cases than training, and too few patients to correct for it.
    """
    validation: pd.DataFrame = columns_of(
        marker=str, cohort=str, genes_measured=int, effect=float, auc=float, p=float, holds=bool,
        found_again=bool, ranking=str, genes=int, effect_low=float, effect_high=float, case=str,
        concordance=float, hazard_ratio=float, hazard_low=float, hazard_high=float,
    )  # fmt: skip
    """Each reported marker, frozen, in each validation cohort.

    `genes_measured` of its `genes` are measured there; with too few, the figures are NaN. It
    `holds` when its activity is higher in the cases, with a two-sided `p` of at most 0.05. It is
    `found_again` when one marker mined in that cohort has over half of those signed genes.
    """
    comparisons: pd.DataFrame = columns_of(
        cohort=str, scheme=str, baseline=str, ks=str, primary=bool, auc=float, baseline_auc=float,
        difference=float, low=float, high=float, p=float, outcome=str, concordance=float,
        baseline_concordance=float,
    )  # fmt: skip
    """The paired test of markers against a baseline, on the mean AUC over `ks` (text: "1, 5, 10").
    Each test and baseline has a row for each k and one `primary` row, over the ks up to 10.
    `outcome` is better, worse or tie.
    """
    scores: pd.DataFrame = columns_of(
        method=str, cohort=str, k=int, sample=str, case=bool, score=float, value=float, event=float
    )
    """For ROC curves. Cases score higher.

    Holds one k, the largest up to 10, and every method but `random`, which has many draws.
    """
    markers: pd.DataFrame = columns_of(name=str, cohort=str, rank=int, genes=str, marker=str)
    """The markers that classified each `cohort`, cut down to the genes that it measures.

    `marker` is the name in markers.tsv; empty under `mine_again`. Those of folds are not kept.
    """
    overlap: pd.DataFrame = columns_of(
        cohort=str, method=str, size=int, other_size=int, shared=int, jaccard=float,
        expected_jaccard=float, recurring=int, features=int,
    )  # fmt: skip
    """Whether two cohorts point at the same genes.

    The signed genes of the top markers in the training cohort (`size`) against those mined in
    `cohort` (`other_size`), and the same for as many top single genes. `recurring` of the training
    cohort's `features` have over half of their signed genes in the other cohort's.
    """
    classifiers: pd.DataFrame = columns_of(classifier=str, k=int, intercept=float, case_share=float)
    """Fitted on all training samples.

    A classifier is named after the cohort whose genes it keeps to.
    """
    weights: pd.DataFrame = columns_of(classifier=str, k=int, gene=str, weight=float)
    """score = intercept + sum of weight x standardised value."""
    hazards: pd.DataFrame = columns_of(
        cohort=str, term=str, adjusted=bool, hazard_ratio=float, low=float, high=float, p=float
    )
    """Of the markers' risk score at the k of `scores`, alone and `adjusted` for the covariates."""
    curves: pd.DataFrame = columns_of(
        cohort=str, group=str, time=float, survival=float, low=float, high=float, censored=int
    )
    """Kaplan-Meier steps of the patients whom that score calls high risk, and low risk."""
    at_risk: pd.DataFrame = columns_of(cohort=str, group=str, time=float, at_risk=int)

    def table(self) -> pd.DataFrame:
        """`performance`, without the counts and figures that belong to other questions."""
        others = {
            "groups": self.performance.loc[:, "concordance":].columns.tolist(),
            "trait": ["cases", "controls", "events"],
        }
        return self.performance.drop(columns=others.get(self.question, ["cases", "controls"]))


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    predictions: pd.DataFrame = columns_of(sample=str, score=float, predicted=str, problem=str)
    """A sample with a problem has no score and no group."""
