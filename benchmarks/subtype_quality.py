"""Agreement with known classes, recovery of simulated subtypes, and false alarms.

`python -m benchmarks.subtype_quality [agreement | recovery | calibration]`
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_data import SIX_TISSUES, gene_ontology, real
from benchmarks.subtype_planting import discovered, one_cloud, two_views
from markergraph.analysis.subtypes.modules import find_modules
from markergraph.analysis.subtypes.subtyping import find_subtypes
from markergraph.analysis.survival.prognosis import analyse_survival
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions

B_LINEAGE = {"group": ["B"], "subtype": ["NEG", "BCR/ABL", "ALL1/AF4", "E2A/PBX1"]}
# The cohort, which of its samples, and the column of known classes.
TASKS = {
    "NCI60, six tissues": ("nci60", SIX_TISSUES, "group"),
    "NCI60, nine tissues": ("nci60", {}, "group"),
    "Liver, tumour and normal": ("liver_tcga", {}, "group"),
    "ALL, B and T": ("all_chiaretti", {}, "group"),
    "ALL, four classes of B": ("all_chiaretti", B_LINEAGE, "subtype"),
    "GSE50760, three tissues": ("colon_gse50760", {}, "group"),
    "GSE74602, tumour and normal": ("colon_gse74602", {}, "group"),
    "Breast (TCGA array), ER": ("breast_tcga_array", {}, "er"),
    "Rosenwald, three classes": ("dlbcl_rosenwald", {}, "group"),
}
# The thresholds for choosing k were set on the seeds below these.
SEEDS = range(20, 40)
SHUFFLES = 200


def agreement() -> pd.DataFrame:
    rows = []
    for task, (name, where, column) in TASKS.items():
        cohort = real(name).where(where)
        given = {"k": cohort.samples[column].nunique(), "known_groups": column, "null_sets": 0}
        default, paper = (
            find_subtypes(
                cohort,
                find_modules(cohort, gene_ontology(), ModuleOptions.of(preset=preset)),
                SubtypeOptions.of(preset=preset, **given),
            )
            for preset in (None, "xu2006")
        )
        scores = default.partitions.set_index("partition")
        choice = default.choice[default.choice["partition"] == "consensus"]
        rows.append(
            {"task": task, "modules": len(default.modules)}
            | scores.loc["consensus", ["ari", "ari_low", "ari_high"]].to_dict()
            | scores["ari"][["top_genes", "random"]].to_dict()
            | {"xu2006": paper.partitions["ari"].iloc[0]}
            | {"open_k": max(choice["k"][choice["separation"] > choice["needed"]], default=1)}
        )
    return pd.DataFrame(rows)


def recovery() -> pd.DataFrame:
    """The share of simulated cohorts that get exactly the right answer."""
    rows = []
    for samples in (60, 120):
        for own_modules in (False, True):
            right = [_recovered(two_views(s, samples, own_modules=own_modules)) for s in SEEDS]
            how = "a module each" if own_modules else "shared modules"
            rows.append((f"two views, {samples} samples, {how}", np.mean(right)))
    for draw in ("standard_normal", "exponential", "uniform"):
        tables = [discovered(one_cloud(seed, draw=draw))[1].table() for seed in SEEDS]
        none = [(table.drop(columns="sample") == "none").all(axis=None) for table in tables]
        rows.append((f"no clusters, 120 samples, {draw} factors", np.mean(none)))
    return pd.DataFrame(rows, columns=["task", "right"])


def calibration() -> pd.DataFrame:
    """The share of shuffles of the outcomes in which some partition is called significant."""
    rows = []
    for name in ("dlbcl_rosenwald", "breast_gse3143", "colon_gse24549"):
        cohort = real(name)
        modules = find_modules(cohort, gene_ontology(), ModuleOptions())
        subtypes = find_subtypes(cohort, modules, SubtypeOptions(null_sets=0))
        options = SurvivalOptions(permutations=200, cox_modules=0, random_signatures=0)
        least = []
        for seed in range(SHUFFLES):
            sheet = cohort.samples.copy()
            outcome = sheet[["time", "event"]].to_numpy()
            sheet[["time", "event"]] = np.random.default_rng(seed).permutation(outcome)
            shuffled = replace(cohort, samples=sheet)
            tests = analyse_survival(shuffled, subtypes, None, replace(options, seed=seed)).tests
            least.append(tests[["p", "p_corrected"]].min())
        rows.append({"task": f"shuffled {name}"} | (pd.DataFrame(least) < 0.05).mean().to_dict())
    return pd.DataFrame(rows)


def measure() -> pd.DataFrame:
    return pd.concat([agreement(), recovery(), calibration()], ignore_index=True)


def _recovered(cohort) -> bool:
    views = discovered(cohort)[1].table().filter(like="view")
    return views.shape[1] == 2 and all(
        any(
            views[view].nunique() == truth.nunique()
            and adjusted_rand_score(views[view], truth) >= 0.9
            for view in views
        )
        for truth in (cohort.samples["switch"], cohort.samples["kind"])
    )


if __name__ == "__main__":
    parts = {"agreement": agreement, "recovery": recovery, "calibration": calibration}
    for part in sys.argv[1:] or parts:
        print(parts[part]().round(3).to_string(index=False))
