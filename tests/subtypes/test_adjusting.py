from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import adjusted_rand_score

import markergraph as mg
from benchmarks.subtype_planting import cohort_of, discovered, ontology
from markergraph.analysis.subtypes import assign_subtypes, find_subtypes, gene_features
from markergraph.model.errors import InputError
from markergraph.model.subtype_options import SubtypeOptions


def batched(seed, name="simulated"):
    """Four batches, each with a profile of its own, hide two subtypes."""
    rng = np.random.default_rng(seed)
    batch, kind = rng.integers(4, size=80), rng.integers(2, size=80)
    shifts = [2.5 * rng.normal(size=(30, 4))[:, batch] for _ in range(8)]
    sheet = {"batch": (batch + 1).astype(str), "kind": kind.astype(str)}
    sheet["age"] = rng.normal(60, 9, 80).round(1).astype(str)
    return cohort_of([2.0 * kind + shifts[0], 2.0 * kind, *shifts[1:]], rng, name, **sheet)


@pytest.fixture(scope="module")
def adjusted():
    return discovered(batched(0), adjust_for="Batch")


def test_adjusted_genes_are_the_residuals_of_a_linear_model():
    cohort = batched(0)
    terms = np.column_stack(
        [np.eye(5)[cohort.samples["batch"].astype(int)], cohort.samples["age"].astype(float)]
    )
    plain = gene_features(cohort, "median").values.T
    expected = plain - LinearRegression().fit(terms, plain).predict(terms)
    found = gene_features(cohort, "median", ["batch", "age"]).values.T
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.slow
def test_subtypes_that_are_batches_are_called_technical_with_the_remedy():
    result = discovered(batched(0))[1]
    assert "may be technical: they follow 'batch'" in result.findings[1]
    assert 'adjust_for = ["batch"]' in result.findings[1]


@pytest.mark.slow
def test_adjusting_uncovers_the_subtypes_and_only_their_modules(adjusted):
    modules, result = adjusted
    assert adjusted_rand_score(result.table()["consensus"], batched(0).samples["kind"]) > 0.9
    assert set(modules.modules["process"]) == {"process 0", "process 1"}
    assert "technical" not in " ".join(result.findings)


@pytest.mark.slow
def test_a_second_cohort_is_adjusted_for_its_own_batches(adjusted):
    new = batched(1, "new")
    assigned = assign_subtypes(new, adjusted[1]).table()["consensus"]
    assert adjusted_rand_score(assigned, new.samples["kind"]) == 1
    unbatched = assign_subtypes(replace(new, samples=new.samples[["kind"]]), adjusted[1])
    assert "new is not adjusted for batch, which it lacks." in unbatched.notes


@pytest.mark.slow
def test_modules_and_subtypes_are_never_adjusted_differently(adjusted):
    with pytest.raises(InputError, match="adjust_for differs"):
        find_subtypes(batched(0), adjusted[0], SubtypeOptions(adjust_for=("age",)))


@pytest.mark.parametrize(
    ("column", "message"), [("bacth", "Did you mean 'batch'"), ("factor(age)", "too little")]
)
def test_a_column_that_cannot_be_removed_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        mg.frames.modules(batched(0), ontology(), adjust_for=column)
