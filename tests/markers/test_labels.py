import numpy as np
import pytest

from markergraph.analysis.activity import standardise
from markergraph.analysis.markers import labels
from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.markers.factors import broad_factors
from tests.markers import support


def signs_of(cohort, **values):
    (signs,) = MarkerData.of(cohort, None, support.options(**values)).signs.values()
    return signs


def centred(cohort):
    return (cohort.expression - cohort.expression.median()).to_numpy(float)


def tails(z):
    return (z > np.quantile(z, 0.95)).astype(int) - (z < np.quantile(z, 0.05))


def test_controls_rule_labels_the_tails_of_z_against_the_controls():
    cohort = support.cohort(controls=400)
    scaled = (cohort.expression - 8) * np.geomspace(0.2, 2, 400)[:, None]
    cohort = support.plus(cohort, scaled - cohort.expression)
    cases, controls = np.split(centred(cohort), [40], axis=1)
    spread = controls.std(axis=1, ddof=1, keepdims=True)
    z = (cases - controls.mean(axis=1, keepdims=True)) / (spread + np.quantile(spread, 0.1))
    # So many controls leave next to nothing for moderation to change.
    assert (signs_of(cohort, label_rule="controls") != tails(z)).mean() < 0.001


def test_tails_rule_standardises_each_gene_and_needs_no_controls():
    cohort = support.plus(support.cohort(controls=0), np.arange(400)[:, None] / 50)
    values = centred(cohort)
    z = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    assert np.array_equal(signs_of(cohort, label_rule="tails", control=None), tails(z))


def test_paired_rule_compares_each_case_with_its_own_control():
    patients = [f"P{n}" for n in [*range(20), *reversed(range(1, 20))]]
    cohort = support.cohort(20, 19, patient=patients)
    values = centred(cohort)
    z = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    high = (z.argsort(axis=0).argsort(axis=0) >= 360).astype(int)
    signs = signs_of(cohort, label_rule="paired")
    assert np.array_equal(signs[:, 1:], high[:, 1:20] - high[:, :19:-1])
    assert not signs[:, 0].any()


@pytest.mark.parametrize("rule", ["controls", "paired", "tails", "residual"])
def test_a_filled_value_never_yields_a_label(rule):
    cohort = support.cohort(60, 20, patient=[f"P{n % 60}" for n in range(80)], effect=6)
    missing = np.zeros((400, 80))
    missing[:8, :10] = np.nan
    assert signs_of(cohort, label_rule=rule)[:8, :10].any() or rule == "tails"
    assert not signs_of(support.plus(cohort, missing), label_rule=rule)[:8, :10].any()


def test_moderation_recovers_the_prior_that_the_variances_came_from():
    random = np.random.default_rng(0)
    true = 0.3 * 6 / random.chisquare(6, 200_000)
    observed = true * random.chisquare(4, len(true)) / 4
    posterior = (6 * 0.3 + 4 * observed) / (6 + 4)
    np.testing.assert_allclose(labels.moderated(observed, 4), posterior, rtol=0.03)


def test_cuts_placed_on_some_genes_still_label_a_twentieth_each_way(monkeypatch):
    monkeypatch.setattr(labels, "MAX_VALUES_FOR_CUTS", 100_000)
    values = np.random.default_rng(0).standard_normal((5000, 200), np.float32)
    signs = labels.in_tails(values, np.ones(200, bool))
    assert [(signs == 1).mean(), (signs == -1).mean()] == pytest.approx([0.05, 0.05], abs=0.002)


def test_a_noisy_sample_does_not_take_the_residual_labels():
    noise = np.zeros((400, 80))
    noise[:, 30] = np.random.default_rng(1).normal(0, 2, 400)
    signs = signs_of(support.plus(support.cohort(), noise), label_rule="residual")
    assert np.abs(signs[:, 30]).mean() < 0.15


def test_factors_that_move_most_genes_are_found_and_a_strong_module_is_not():
    random = np.random.default_rng(0)
    values, broad = random.normal(size=(1000, 100)), random.normal(size=(2, 100))
    values[:60, :30] += 5
    assert broad_factors(standardise(values)).shape == (100, 0)
    factors = broad_factors(standardise(values + random.normal(size=(1000, 2)) @ broad))
    assert factors.shape == (100, 2)
    broad -= broad.mean(axis=1, keepdims=True)
    assert (np.linalg.norm(broad @ factors, axis=1) / np.linalg.norm(broad, axis=1) > 0.95).all()


def test_modules_altered_in_the_same_cases_do_not_bend_the_factors():
    random = np.random.default_rng(0)
    values = random.normal(size=(3000, 80)) + 0.2 * random.normal(size=(3000, 12)) @ random.normal(
        size=(12, 80)
    )
    subgroup = (np.arange(80) < 15) - 15 / 80
    values[:80] += 4 * subgroup
    factors = broad_factors(standardise(values))
    assert factors.shape[1] >= 8
    assert np.square(subgroup @ factors).sum() / (subgroup @ subgroup) < 0.3


@pytest.mark.parametrize(("cases", "tail"), [(20, 0.05), (19, 0.1), (9, 0.2)])
def test_few_cases_get_wider_tails_against_the_controls(cases, tail):
    signs = signs_of(support.cohort(cases), label_rule="controls")
    assert [(signs == 1).mean(), (signs == -1).mean()] == pytest.approx([tail, tail], abs=0.002)
