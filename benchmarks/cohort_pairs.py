"""Markers against each baseline, on every ordered pair of shared cohorts with a common question."""

from dataclasses import replace
from functools import cache

import pandas as pd

import markergraph as mg
from benchmarks.reference import DATA
from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.genes import load_gene_names
from markergraph.loaders.network import load_network
from markergraph.model.inputs import Cohort
from markergraph.model.sources import CohortSource, GenesSource, NetworkSource

MIN_SCORE = 400
GROUPS = {"case": "case", "control": "control"}
TUMOUR = ("group", "tumor", "normal")
ER = ("er", "positive", "negative")
SERIES = ("colon_gse24549", "colon_gse24550")
# For each question and cohort: the column, its cases and its controls.
QUESTIONS = {
    "tumour": {
        "colon_gse74602": TUMOUR,
        "colon_gse50760": TUMOUR,
        "colon_tcga": TUMOUR,
        "colon_gse24550": ("tissue", "tumor", "normal"),
    },
    "recurrence": dict.fromkeys(SERIES, ("group", "recurrence", "no_recurrence")),
    "MSI": dict.fromkeys(SERIES, ("msi", "MSI", "MSS")),
    "stage": dict.fromkeys(SERIES, ("stage", "3", "2")),
    "TP53": dict.fromkeys(
        ("breast_tcga_array", "breast_tcga_rnaseq"), ("group", "mutant", "wild_type")
    ),
    "ER": {
        "breast_tcga_array": ER,
        "breast_tcga_rnaseq": ER,
        "breast_gse3143": ("group", "ER+", "ER-"),
    },
    "ER, Sweden": {"breast_gse3143": ("group", "ER+", "ER-"), "breast_scanb": ("er", "1", "0")},
    "cell of origin": {
        "dlbcl_rosenwald": ("group", "ABC", "GCB"),
        "dlbcl_lenz": ("coo_predicted", "ABC", "GCB"),
    },
}
# Lenz's CHOP patients are reported to overlap with Rosenwald's.
WHERE = {"dlbcl_lenz": {"treatment": ["R-CHOP"]}}


@cache
def load() -> tuple[pd.DataFrame, dict[str, Cohort]]:
    names = load_gene_names(GenesSource(names=DATA / "genes/hgnc_complete_set.txt.gz")).value
    string = NetworkSource(
        links=DATA / "string/9606.protein.physical.links.v12.0.txt.gz",
        info=DATA / "string/9606.protein.info.v12.0.txt.gz",
    )
    edges = load_network(string, names).value.edges
    cohorts = {}
    for name in {name for asked in QUESTIONS.values() for name in asked}:
        folder = DATA / "cohorts" / name
        source = CohortSource(
            expression=folder / "expression.tsv.gz", samples=folder / "samples.tsv"
        )
        cohorts[name] = load_cohort(name, source, names).value
    return edges[edges["score"] >= MIN_SCORE], cohorts


def regrouped(question: str, name: str) -> Cohort:
    """The cohort with the groups case and control."""
    column, case, control = QUESTIONS[question][name]
    cohort = load()[1][name].where(WHERE.get(name, {}))
    group = cohort.column(column).map({case: "case", control: "control"})
    return replace(cohort, samples=cohort.samples.assign(group=group))


def measure() -> pd.DataFrame:
    """Each method's mean AUC at K = 1, 5 and 10, and the paired test against the signature."""
    rows = []
    for question, names in QUESTIONS.items():
        cohorts = [regrouped(question, name) for name in names]
        for training in cohorts:
            tests = [test for test in cohorts if test is not training]
            result = mg.frames.classify(
                training, load()[0], tests, **GROUPS, rankings="shift", ks=(1, 5, 10)
            )
            for name, own in result.performance.groupby("cohort", sort=False):
                aucs = own.groupby("method", sort=False)["auc"]
                against = result.comparisons.query(
                    "primary and baseline == 'signature' and cohort == @name"
                )
                rows.append(
                    {"question": question, "training": training.name, "test": name}
                    | {"markers_at_10": aucs.last()["markers"], **aucs.mean()}
                    | {"against_signature": "".join(against["outcome"])}
                )
    return pd.DataFrame(rows)


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """Means that compare like with like. A method that found nothing has no AUC of its own."""
    aucs = table.set_index("question").select_dtypes("number")
    summary = aucs.groupby("question", sort=False).mean()
    summary.loc["pairs with markers"] = aucs[aucs["markers"].notna()].mean()
    summary.loc["all pairs, none found as 0.5"] = aucs.fillna(0.5).mean()
    outcomes = pd.crosstab(table["question"], table["against_signature"])
    outcomes = outcomes.reindex(columns=["better", "tie", "worse"], fill_value=0)
    return summary.join(outcomes).reset_index()


PARTS = {"questions": lambda: summarise(measure())}
