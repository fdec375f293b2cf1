"""Agreement with known classes, grades of simulated cohorts, and false alarms, all by default."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_data import SIX_TISSUES, gene_ontology, real
from benchmarks.subtype_planting import cohort_of, mixtures, one_cloud, ontology, two_views
from markergraph import frames
from markergraph.analysis.expression import prepare

B_LINEAGE = {"group": ["B"], "subtype": ["NEG", "BCR/ABL", "ALL1/AF4", "E2A/PBX1"]}
# The cohort with its sheet, which of its samples, and the column of known classes.
ESTABLISHED = {
    "Breast, SCAN-B, PAM50": (("breast_scanb",), {}, "group"),
    "Breast, TCGA, PAM50": (("breast_tcga_array", "samples_pam50.tsv"), {}, "group"),
    "Medulloblastoma": (("medulloblastoma_northcott",), {}, "group"),
    "Sarcoma": (("sarcoma_nakayama",), {}, "group"),
    "Glioblastoma": (("glioblastoma_tcga",), {}, "group"),
    "Colorectal, CMS": (("colorectal_tcga_cms",), {}, "group"),
    "ALL, Yeoh": (("all_yeoh",), {}, "group"),
    "NCI60, nine tissues": (("nci60",), {}, "group"),
    "Lymphoma, Rosenwald": (("dlbcl_rosenwald",), {}, "group"),
    "ALL, Chiaretti, B lineage": (("all_chiaretti",), B_LINEAGE, "subtype"),
}
# The first five, like the ten above, were in view when the method was chosen. The rest were not.
OTHERS = {
    "NCI60, six tissues": (("nci60",), SIX_TISSUES, "group"),
    "Liver, tumour and normal": (("liver_tcga",), {}, "group"),
    "ALL, B and T": (("all_chiaretti",), {}, "group"),
    "GSE50760, three tissues": (("colon_gse50760",), {}, "group"),
    "Lymphoma, Lenz, predicted classes": (("dlbcl_lenz",), {}, "coo_predicted"),
    "GSE74602, tumour and normal": (("colon_gse74602",), {}, "group"),
    "Colon, TCGA, tumour and normal": (("colon_tcga",), {}, "group"),
    "Breast, TCGA RNA-seq, ER": (("breast_tcga_rnaseq",), {}, "er"),
    "Breast, GSE3143, ER": (("breast_gse3143",), {}, "group"),
    "Colon, GSE24549, MSI": (("colon_gse24549",), {}, "msi"),
}
KMEANS_GENES = 2000
# The thresholds of the grades were set on the seeds below these.
SEEDS = range(20, 40)
SHUFFLES = 200


def agreement(tasks) -> pd.DataFrame:
    """The ARI of the consensus with k open and given, and of two baselines with k given."""
    rows = []
    for task, (source, where, column) in tasks.items():
        cohort = real(*source).where(where).remembering()
        known = cohort.samples[column].dropna()
        modules = frames.modules(cohort, gene_ontology())
        left_open, given = (
            frames.subtypes(cohort, modules, k=k, known_groups=column, null_sets=0)
            for k in (None, known.nunique())
        )
        found = {
            name: adjusted_rand_score(known, labels[known.index])
            for name, labels in {
                "k_open": left_open.table().set_index("sample")["consensus"],
                "k_given": given.table().set_index("sample")["consensus"],
                "k_means": _k_means(cohort, known.nunique()),
            }.items()
        }
        rows.append(
            {"task": task, "classes": known.nunique()}
            | left_open.partitions.loc[0, ["k", "grade"]].to_dict()
            | found
            | {"random_genes": given.partitions.set_index("partition")["ari"]["random"]}
        )
    table = pd.DataFrame(rows)
    means = table[["k_open", "k_given", "k_means", "random_genes"]].mean().to_dict()
    return pd.concat([table, pd.DataFrame([{"task": "mean"} | means])])


def grades() -> pd.DataFrame:
    """Of 20 cohorts without clusters, those in which the best grade of any partition is each."""
    source = real("glioblastoma_tcga")
    kinds = {
        "normal factors": lambda seed: (one_cloud(seed), ontology()),
        "skewed factors": lambda seed: (one_cloud(seed, draw="exponential"), ontology()),
        "flat factors": lambda seed: (one_cloud(seed, draw="uniform"), ontology()),
        "blends of glioblastomas": lambda seed: (mixtures(source, seed), gene_ontology()),
        "independent genes": lambda seed: (
            cohort_of([np.zeros(120)], np.random.default_rng(seed)),
            ontology(),
        ),
    }
    rows, order = [], ["distinct", "overlapping", "none"]
    for task, make in kinds.items():
        given = [set(_subtypes(*make(seed)).partitions["grade"]) for seed in SEEDS]
        best = [next(grade for grade in order if grade in each) for each in given]
        rows.append({"task": task} | {grade: best.count(grade) for grade in order})
    return pd.DataFrame(rows)


def recovery() -> pd.DataFrame:
    """The share of cohorts in which two planted sets of subtypes are exactly two views."""
    rows = []
    for samples in (60, 120):
        for own_modules in (False, True):
            right = [_recovered(two_views(s, samples, own_modules=own_modules)) for s in SEEDS]
            how = "a module each" if own_modules else "shared modules"
            rows.append((f"two views, {samples} samples, {how}", np.mean(right)))
    return pd.DataFrame(rows, columns=["task", "right"])


def calibration() -> pd.DataFrame:
    """The share of shuffles of the outcomes in which some partition found is called significant."""
    rows = []
    for name in ("dlbcl_rosenwald", "breast_gse3143", "colon_gse24549"):
        cohort = real(name)
        subtypes = _subtypes(cohort, gene_ontology())
        least = []
        for seed in range(SHUFFLES):
            sheet = cohort.samples[["time", "event"]].copy()
            sheet[:] = np.random.default_rng(seed).permutation(sheet.to_numpy())
            shuffled = replace(cohort, samples=sheet, expression=cohort.expression[:0], probes=())
            tests = frames.survival(shuffled, subtypes, permutations=200, seed=seed).tests
            least.append(tests[["p", "p_corrected"]].min())
        rows.append({"task": f"shuffled {name}"} | (pd.DataFrame(least) < 0.05).mean().to_dict())
    return pd.DataFrame(rows)


def lymphoma() -> pd.DataFrame:
    """Survival by the subtypes found in Rosenwald's cohort, and by its published classes."""
    cohort = real("dlbcl_rosenwald")
    tests = frames.survival(cohort, _subtypes(cohort, gene_ontology())).tests
    return tests.query("kind != 'module'")[["partition", "name", "groups", "p", "p_corrected"]]


def _k_means(cohort, k) -> pd.Series:
    prepared = prepare(cohort)
    variable = prepared.values[np.argsort(-prepared.values.var(axis=1))[:KMEANS_GENES]]
    return pd.Series(KMeans(k, n_init=10, random_state=0).fit_predict(variable.T), prepared.samples)


def _subtypes(cohort, categories):
    cohort = cohort.remembering()
    return frames.subtypes(cohort, frames.modules(cohort, categories), null_sets=0)


def _recovered(cohort) -> bool:
    views = _subtypes(cohort, ontology()).table().filter(like="view")
    return views.shape[1] == 2 and all(
        any(
            views[view].nunique() == truth.nunique()
            and adjusted_rand_score(views[view], truth) >= 0.9
            for view in views
        )
        for truth in (cohort.samples["switch"], cohort.samples["kind"])
    )


PARTS = {
    "established": lambda: agreement(ESTABLISHED),
    "others": lambda: agreement(OTHERS),
    "grades": grades,
    "recovery": recovery,
    "calibration": calibration,
    "lymphoma": lymphoma,
}
