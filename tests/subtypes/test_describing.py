import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_planting import GENES, cohort_of, discovered
from markergraph.model.subtypes import SurvivalResult

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def described():
    """Each of three subtypes turns on one module. The first is older, and mostly smokes."""
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [50, 40, 30])
    cohort = cohort_of(
        [2.5 * (kind == each) for each in range(3)],
        rng,
        smoker=np.where(rng.random(120) < np.where(kind == 0, 0.9, 0.2), "yes", "no"),
        age=(rng.normal(55, 8, 120) + 12 * (kind == 0)).round(1).astype(str),
        sex=rng.choice(["f", "m"], 120),
    )
    return cohort, *discovered(cohort)


def test_a_subtype_is_high_in_its_own_module_and_low_in_its_rivals(described):
    table = described[2].profile_table().query("partition == 'consensus'")
    assert list(table["size"]) == [50, 40, 30]
    for own, row in enumerate(table.itertuples()):
        assert set(row.high.split(", ")) <= set(GENES[30 * own : 30 * own + 30])
        assert row.modules_high.startswith(f"process {own}")
        assert row.modules_low.startswith(f"process {int(row.rival[1]) - 1}")


def test_clinical_columns_are_tested_as_by_scipy(described):
    cohort, _, result = described
    found = result.profiles.query("partition == 'consensus' and subtype == 'S1'")
    found = found.query("kind == 'column'").set_index("feature")
    assert set(found.index) == {"smoker", "age"}
    first, sheet, tests = np.arange(120) < 50, cohort.samples, 3 * (2 + 2 + 1)
    fisher = stats.fisher_exact(pd.crosstab(first, sheet["smoker"]), alternative="greater")
    age = sheet["age"].astype(float)
    ranks = stats.mannwhitneyu(age[first], age[~first], use_continuity=False)
    expected = [tests * fisher.pvalue, tests * ranks.pvalue]
    np.testing.assert_allclose(found["p"][["smoker", "age"]], expected, rtol=1e-6)
    assert "smoker = yes" in " ".join(result.findings)


def test_a_modules_score_is_the_mean_z_score_of_its_feature_genes(described):
    cohort, modules, result = described
    genes = modules.members.query("module == 'M2' and feature")["gene"]
    values = (cohort.expression - cohort.expression.median()).loc[genes]
    expected = stats.zscore(values.to_numpy(), axis=1, ddof=1).mean(axis=0)
    assert list(result.score_table()) == ["sample", "M1", "M2", "M3"]
    np.testing.assert_allclose(result.score_table()["M2"], expected, atol=1e-3)


def test_a_module_that_a_survival_finding_names_has_its_clusters_in_the_table(described):
    result = described[2]
    assert "M2" not in result.table()
    table = result.table(SurvivalResult(cohort="simulated", named=("M2", "column:sex")))
    assert set(table["M2"]) == {"C1", "C2", "C3"}


def test_subtypes_of_noise_are_not_divided_further(described):
    assert "level" not in set(described[2].partitions["kind"])


def test_an_axis_is_named_for_the_genes_that_drive_it():
    rng = np.random.default_rng(0)
    loadings = np.where(np.arange(30) < 3, 4, 1.5)[:, None]
    result = discovered(cohort_of([loadings * rng.normal(size=80)], rng))[1]
    module, genes = result.partitions.set_index("partition")["name"]["view1"].split(": ")
    assert module.startswith("process 0")
    assert set(genes.split(", ")) == set(GENES[:3])


@pytest.mark.parametrize("k", [None, 3])
def test_two_distinct_groups_and_the_continuum_within_one_are_two_levels(k):
    rng = np.random.default_rng(0)
    tumour = np.arange(160) < 100
    within = tumour * rng.normal(size=160)
    result = discovered(cohort_of([3.0 * tumour] * 6 + [1.5 * within] * 2, rng), k=k)[1]
    coarse, fine = ("consensus_coarse", "consensus") if k else ("consensus", "consensus_fine")
    table, grades = result.table(), result.partitions.set_index("partition")["grade"]
    assert adjusted_rand_score(table[coarse], tumour) == 1
    assert list(grades[[coarse, fine]]) == ["distinct", "overlapping"]
    assert table[fine][~tumour].nunique() == 1
    parents = result.subtypes.query("partition == @fine").set_index("subtype")["parent"]
    assert list(table[fine].map(parents)) == list(table[coarse])
