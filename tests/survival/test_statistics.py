"""The fast statistics, against lifelines."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test

from markergraph.analysis.hazards.cox import fit, fit_each
from markergraph.analysis.hazards.curves import Curve
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.survival.logrank import corrected_tests, log_rank
from markergraph.analysis.survival.stepwise import select
from markergraph.model.subtype_options import SurvivalOptions

# lifelines calls pandas in a way that pandas has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:::lifelines")

PRECISE = {"precision": 1e-12, "r_precision": 1e-15}


def study(seed, n=80, strata=1, terms=4, digits=0):
    """Tied times and times of zero; the first two terms matter."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(terms, n))
    time = rng.exponential(4 * np.exp(0.7 * values[0] - 0.7 * values[1])).round(digits)
    outcomes = Outcomes.of(
        pd.RangeIndex(n), time, rng.random(n) < 0.7, rng.integers(strata, size=n)
    )
    return outcomes, values[:, outcomes.samples]


def by_lifelines(terms, outcomes):
    frame = pd.DataFrame(terms.T).add_prefix("x")
    frame = frame.assign(time=outcomes.time, event=outcomes.event, stratum=outcomes.stratum)
    return CoxPHFitter().fit(frame, "time", "event", strata="stratum", fit_options=PRECISE).summary


@pytest.mark.parametrize("k", [2, 3, 6])
@pytest.mark.parametrize("seed", range(2))
def test_the_log_rank_test_agrees_with_lifelines(seed, k):
    outcomes, _ = study(seed)
    labels = np.random.default_rng(seed).integers(-1, k, len(outcomes))
    known = labels >= 0
    expected = multivariate_logrank_test(outcomes.time[known], labels[known], outcomes.event[known])
    chi_square, p = log_rank(labels, outcomes)
    assert (chi_square[0], p[0]) == pytest.approx((expected.test_statistic, expected.p_value))


@pytest.mark.parametrize("seed", range(2))
def test_the_stratified_log_rank_test_agrees_with_statsmodels(seed):
    from statsmodels.duration.survfunc import survdiff

    outcomes, values = study(seed, strata=3)
    labels = np.digitize(values[0], [-0.5, 0.5])
    expected = survdiff(outcomes.time, outcomes.event.astype(int), labels, strata=outcomes.stratum)
    assert np.ravel(log_rank(labels, outcomes)) == pytest.approx(expected)


def test_a_small_group_gets_the_exact_permutation_p():
    outcomes, _ = study(0, n=14, digits=3)
    trios = [(a, b, c) for a in range(14) for b in range(a) for c in range(b)]
    every = np.array([np.isin(np.arange(14), trio) for trio in trios], dtype=np.int64)
    chi_square, asymptotic = log_rank(every, outcomes)
    rare = np.argsort(-chi_square)[7]
    test = corrected_tests(every[[rare]], outcomes, 20_000, 0).iloc[0]
    assert test["test"] == "permutation"
    assert test["p"] == pytest.approx(np.mean(chi_square >= chi_square[rare]), rel=0.15)
    assert test["p"] > 2 * asymptotic[rare]


@pytest.mark.slow
def test_shuffled_outcomes_are_significant_after_correction_in_one_run_of_twenty():
    outcomes, _ = study(0, n=60, digits=1)
    least = []
    for seed in range(400):
        rng = np.random.default_rng(seed)
        shared = rng.normal(size=60)
        labels = shared + rng.normal(size=(12, 60)) > np.linspace(0, 1.8, 12)[:, None]
        tests = corrected_tests(labels.astype(np.int64), outcomes, 100, seed)
        least.append(np.nanmin(tests[["p", "p_corrected"]].to_numpy(), axis=0))
    raw, corrected = (np.array(least) < 0.05).mean(axis=0)
    assert raw > 0.3
    assert 0.025 < corrected < 0.075


@pytest.mark.parametrize("seed", range(3))
def test_kaplan_meier_agrees_with_lifelines(seed):
    outcomes, _ = study(seed)
    curve = Curve.of(outcomes.time, outcomes.event)
    expected = KaplanMeierFitter().fit(outcomes.time, outcomes.event)
    np.testing.assert_allclose(
        curve.survival[1:], expected.survival_function_.iloc[:, 0], atol=1e-12
    )
    bounds = expected.confidence_interval_
    np.testing.assert_allclose(np.c_[curve.low, curve.high][1:], bounds, atol=1e-12)
    summary = curve.summary(5)
    assert summary["median"] == expected.median_survival_time_
    assert summary["rate"] == pytest.approx(expected.predict(5))
    assert list(curve.at_risk_at(np.array([0, 5, 999]))) == [80, (outcomes.time >= 5).sum(), 0]


def test_there_is_no_rate_beyond_the_end_of_follow_up():
    assert "rate" not in Curve.of(np.array([1.0, 2, 3]), np.array([True, True, False])).summary(5)


@pytest.mark.parametrize("strata", [1, 3])
def test_cox_regression_agrees_with_lifelines(strata):
    outcomes, values = study(strata, strata=strata)
    model, expected = fit(values, outcomes), by_lifelines(values, outcomes)
    np.testing.assert_allclose(model.coefficients, expected["coef"], atol=1e-5)
    np.testing.assert_allclose(model.p, expected["p"], rtol=1e-3)
    alone = pd.concat(by_lifelines(row[None], outcomes) for row in values)
    found = np.transpose(fit_each(values, outcomes))
    np.testing.assert_allclose(found, alone[["coef", "se(coef)", "p"]], rtol=1e-3)


def test_without_ties_the_score_test_is_the_log_rank_test():
    outcomes, values = study(0, digits=9)
    labels = np.digitize(values[0], [-0.5, 0.5])
    empty, classes = fit(values[:0], outcomes), np.eye(3)[labels].T
    three = multivariate_logrank_test(outcomes.time, labels, outcomes.event).p_value
    two = multivariate_logrank_test(outcomes.time, labels == 0, outcomes.event).p_value
    assert empty.p_of_adding(classes) == pytest.approx(three)
    assert empty.p_to_enter(classes)[0] == pytest.approx(two)


def test_a_term_adds_only_what_the_model_does_not_hold():
    outcomes, values = study(0, n=2000)
    model, echo = fit(values[:2], outcomes), values[0] + 0.3 * values[2]
    wald = by_lifelines(np.vstack([values[:2], echo]), outcomes)["p"].iloc[2]
    assert model.p_to_enter(np.array([echo, values[0]])) == pytest.approx([wald, 1], rel=0.02)
    assert model.p_of_adding(echo[None]) == pytest.approx(wald, rel=0.02)


def test_a_term_that_orders_the_events_perfectly_has_no_estimate():
    outcomes, values = study(0, digits=9)
    values[2] = outcomes.time < np.median(outcomes.time)
    assert fit(values, outcomes) is None
    assert list(np.isnan(fit_each(values, outcomes)[2])) == [False, False, True, False]
    found = select(values, values[:0], outcomes, SurvivalOptions())
    assert found.diverged == [2]
    assert sorted(found.chosen) == [0, 1]


def test_stepwise_selection_drops_a_proxy_once_the_causes_have_entered():
    outcomes, values = study(0, n=3000)
    values[2] = (values[0] - values[1] + values[2]) / 3**0.5
    found = select(values, values[:0], outcomes, SurvivalOptions(cox_p=0.01))
    assert found.alone[2].argmin() == 2
    assert sorted(found.chosen) == [0, 1]
