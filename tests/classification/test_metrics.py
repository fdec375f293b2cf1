import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics as reference

from markergraph.analysis.classification import metrics
from markergraph.analysis.classification.metrics import Difference
from markergraph.analysis.classification.svm import fit_svm
from markergraph.analysis.stats import wilson_interval


def gaps(one, other, is_case):
    return metrics.placements(one[None], is_case) - metrics.placements(other[None], is_case)


@given(st.integers(0, 10_000), st.integers(1, 20), st.integers(1, 20))
def test_figures_agree_with_scikit_learn_even_with_ties(seed, cases, controls):
    is_case = np.arange(cases + controls) < cases
    scores = np.random.default_rng(seed).integers(-2, 4, len(is_case)).astype(float)
    shares = metrics.placements(scores[None], is_case)
    auc = reference.roc_auc_score(is_case, scores)
    assert [shares[is_case].mean(), shares[~is_case].mean()] == pytest.approx([auc, auc])
    called = scores > 0
    recall = reference.recall_score(is_case, called)
    precision = reference.precision_score(is_case, called, zero_division=0)
    assert metrics.threshold_figures(called[None], is_case) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(is_case, called),
            "sensitivity": recall,
            "specificity": reference.recall_score(~is_case, ~called),
            "balanced_accuracy": reference.balanced_accuracy_score(is_case, called),
            "mean_precision_recall": (precision + recall) / 2,
        }
    )


@pytest.mark.parametrize("right", [0, 7, 20])
def test_accuracy_interval_is_wilsons(right):
    expected = stats.binomtest(right, 20).proportion_ci(method="wilson")
    assert wilson_interval(right / 20, 20) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("true", [0.5, 0.8, 0.98])
def test_auc_interval_covers_the_true_auc_95_times_in_100(true):
    random, is_case = np.random.default_rng(0), np.arange(40) < 15
    covered = []
    for scores in random.normal(size=(600, 40)) + 2**0.5 * stats.norm.ppf(true) * is_case:
        auc = metrics.placements(scores[None], is_case)[is_case].mean()
        low, high = metrics.auc_interval(auc, 15, 25)
        covered.append(low <= true <= high)
    assert 0.93 <= np.mean(covered) <= 0.995


def test_perfect_separation_of_few_samples_is_not_certain():
    assert metrics.auc_interval(1.0, 5, 5)[0] < 0.8 < metrics.auc_interval(1.0, 50, 50)[0]


def test_paired_variance_is_delongs():
    random, is_case = np.random.default_rng(1), np.arange(30) < 12
    one, other = random.normal(size=(2, 30)) + is_case
    wins = [(scores[is_case, None] > scores[~is_case]) * 1.0 for scores in (one, other)]
    covariance = sum(np.cov([w.mean(axis=a) for w in wins]) / n for a, n in ((1, 12), (0, 18)))
    difference = Difference.of(gaps(one, other, is_case), is_case, np.arange(30))
    assert difference.value == pytest.approx(wins[0].mean() - wins[1].mean())
    assert difference.variance == pytest.approx([1, -1] @ covariance @ [1, -1])


def test_repeating_each_patients_sample_adds_no_certainty():
    random, is_case = np.random.default_rng(2), np.arange(30) < 12
    between = gaps(*random.normal(size=(2, 30)), is_case)
    once = Difference.of(between, is_case, np.arange(30))
    thrice = Difference.of(*(np.tile(each, 3) for each in (between, is_case, np.arange(30))))
    assert thrice.p == pytest.approx(once.p)


def test_equal_methods_are_told_apart_about_one_time_in_20():
    random, is_case = np.random.default_rng(3), np.arange(50) < 25
    outcomes = []
    for _ in range(600):
        one, other = random.normal(size=(2, 50)) + random.normal(size=50) + 1.5 * is_case
        outcomes.append(Difference.of(gaps(one, other, is_case), is_case, np.arange(50)).outcome)
    assert 0.015 <= np.mean(np.array(outcomes) != "tie") <= 0.07


def test_svm_minimises_the_balanced_squared_hinge_loss():
    random, is_case = np.random.default_rng(4), np.arange(60) < 10
    features = (random.normal(size=(3, 60)) + is_case) * [[1], [10], [100]] + 5
    standard, sign = stats.zscore(features, axis=1), np.where(is_case, 1, -1)

    def loss(point):
        short = np.maximum(1 - sign * (point[:3] @ standard + point[3]), 0)
        return point[:3] @ point[:3] / 2 + 0.05 * (np.where(is_case, 3, 0.6) * short**2).sum()

    best = optimize.minimize(loss, np.zeros(4)).x
    slopes, intercept = fit_svm(features, is_case, 0.05)
    assert slopes @ features + intercept == pytest.approx(best[:3] @ standard + best[3], abs=0.01)
