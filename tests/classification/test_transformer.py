from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from markergraph.analysis.classification.transformer import MarkerTransformer
from markergraph.model.errors import InputError

PAIRS = list(combinations([f"x{number}" for number in range(10)], 2))
CLIQUE = pd.DataFrame(PAIRS, columns=["gene1", "gene2"]).assign(score=900)


@pytest.fixture
def data(first):
    return first.expression.T, first.samples["group"]


@pytest.mark.filterwarnings("ignore:No marker was found")
@parametrize_with_checks([MarkerTransformer(CLIQUE, min_size=2)])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_features_are_signed_means_of_genes_standardised_in_training(data, edges):
    X, y = data
    transformer = MarkerTransformer(edges, n_markers=3).set_output(transform="pandas")
    features = transformer.fit(X[::2], y[::2]).transform(X[1::2])
    centred = X.sub(X.median(axis=1), axis=0)
    standard = pd.DataFrame(stats.zmap(centred[1::2], centred[::2]), X.index[1::2], X.columns)
    assert features.shape == (32, 3)
    for name, genes in zip(features, transformer.markers_, strict=True):
        expected = sum(standard[gene[:-1]] * int(f"{gene[-1]}1") for gene in genes) / len(genes)
        assert name == " ".join(genes)
        assert features[name].to_numpy() == pytest.approx(expected, abs=1e-4)


def test_it_is_tuned_in_a_pipeline_by_grid_search(data, edges):
    pipeline = make_pipeline(MarkerTransformer(edges, case="tumor"), LinearSVC())
    grid = {"markertransformer__n_markers": [1, 5]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise").fit(*data)
    assert len(search.best_estimator_[0].markers_) == search.best_params_[next(iter(grid))]
    assert search.best_score_ > 0.9


def test_edges_in_both_directions_count_once(data, edges):
    both = pd.concat([edges, edges.rename(columns={"gene1": "gene2", "gene2": "gene1"})])
    once, twice = (MarkerTransformer(each).fit(*data).markers_ for each in (edges, both))
    assert once == twice


def test_no_marker_is_warned_of(data, edges):
    with pytest.warns(UserWarning, match="No marker"):
        assert not MarkerTransformer(edges.assign(score=200)).fit_transform(*data).any()


def test_mistakes_are_named(data, edges):
    X, y = data
    for transformer, values, classes, message in (
        (MarkerTransformer(edges), X.to_numpy(), y, "No gene of the network"),
        (MarkerTransformer(edges), X, np.arange(len(y)) % 3, "Name one as the case"),
        (MarkerTransformer(edges, case="tumour"), X, y, "classes normal, tumor"),
        (MarkerTransformer(edges.assign(score=9000)), X, y, "0 to 1000"),
    ):
        with pytest.raises(InputError, match=message):
            transformer.fit(values, classes)


def test_a_cohort_with_other_genes_is_scored_on_those_that_it_has(data, edges, second):
    X, y = data
    transformer = MarkerTransformer(edges, n_markers=3).fit(X, y)
    whole = transformer.transform(X)
    assert transformer.transform(X[X.columns[::-1]].assign(NEW=9)) == pytest.approx(whole, abs=1e-5)

    lost, *rest = transformer.markers_[0]
    standard = X.sub(X.median(axis=1), axis=0).apply(stats.zscore)
    expected = sum(standard[gene[:-1]] * int(f"{gene[-1]}1") for gene in rest) / len(rest)
    fewer = transformer.transform(X.drop(columns=lost[:-1]))
    assert fewer[:, 0] == pytest.approx(expected.to_numpy(), abs=0.02)

    with pytest.warns(UserWarning, match="linear values.*on its own samples"):
        activity = transformer.transform(second.expression.T)[:, 0]
    is_case = (second.samples["group"] == "tumor").to_numpy()
    assert stats.ttest_ind(activity[is_case], activity[~is_case]).statistic > 3
    with pytest.raises(InputError, match="needs 10 samples"):
        transformer.transform(second.expression.T[:3])
    with pytest.raises(InputError, match="X lacks"):
        transformer.transform(X.rename(columns=str.lower))


@pytest.mark.parametrize("random_state", [7, None, np.random.RandomState(0)])
def test_scores_may_be_shares_and_any_random_state_is_taken(data, edges, random_state):
    shares = MarkerTransformer(edges.assign(score=edges["score"] / 1000), random_state=random_state)
    assert shares.fit(*data).markers_ == MarkerTransformer(edges).fit(*data).markers_
