import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtypes import plain_null
from markergraph.analysis.stats import empirical_p
from markergraph.analysis.subtypes.agreement import null_ari
from markergraph.analysis.subtypes.clustering import Method, majority_vote
from markergraph.analysis.subtypes.nulls import GeneSetSampler, unrelated_genes
from markergraph.analysis.subtypes.trees import adjusted_rand

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(2, 60), st.booleans())
def test_trees_agree_with_scipy(seed, samples, ward):
    values = np.random.default_rng(seed).standard_normal((12, samples), np.float32)
    if ward:
        tree = Method("cosine", "ward").trees(values)
        expected = linkage((values / np.linalg.norm(values, axis=0)).T, "ward")
        heights = expected[:, 2] ** 2 / 2
    else:
        tree = Method("pearson", "average").trees(values)
        expected = linkage(values.T, "average", "correlation")
        heights = expected[:, 2]
    np.testing.assert_allclose(tree.heights[0], heights, atol=1e-4)
    for k in range(1, min(samples, 6)):
        assert adjusted_rand_score(tree.cut(k)[0], fcluster(expected, k, "maxclust")) == 1


@given(seeds, st.sampled_from(["ward", "average"]))
def test_identical_and_empty_samples_still_give_k_clusters(seed, method):
    values = np.random.default_rng(seed).integers(-1, 2, (2, 30)).astype(np.float32)
    assert len(np.unique(Method("cosine", method).cut(values, 12))) == 12


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 3)), min_size=1, max_size=40))
def test_the_adjusted_rand_index_agrees_with_scikit_learn(pairs):
    labels, known = np.array(pairs).T
    expected = adjusted_rand_score(labels[known >= 0], known[known >= 0])
    assert adjusted_rand(labels, known)[0] == pytest.approx(expected)


def test_the_null_agrees_with_a_plain_loop():
    values = np.random.default_rng(0).standard_normal((300, 100), np.float32)
    known, sampler = np.arange(100) % 3, GeneSetSampler.plain(np.arange(300), 20)
    method = Method("pearson", "average")
    found = null_ari(method, values, sampler, 3, known, 60, np.random.default_rng(1))
    sets = sampler.draw(60, np.random.default_rng(1))
    np.testing.assert_allclose(found, plain_null(values, sets, 3, known), atol=1e-12)


def test_matched_sets_hold_distinct_genes_of_the_modules_ranks_and_favour_none():
    by_variance = np.random.default_rng(0).permutation(1010)
    ranks = np.array([0, 1, 2, 3, 25, 700, 1009])
    sets = GeneSetSampler.matched(by_variance, by_variance[ranks]).draw(
        4000, np.random.default_rng(1)
    )
    drawn = np.argsort(by_variance)[sets]
    assert (drawn // 20 == ranks // 20).all()
    assert (np.diff(np.sort(sets)) > 0).all()
    assert np.bincount(drawn[drawn < 20]) / 4000 == pytest.approx(np.full(20, 0.2), abs=0.03)


def test_the_papers_pool_leaves_out_module_genes_and_their_followers():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1000, 60), np.float32)
    values[10:20] += 2 * values[:10]
    pool = unrelated_genes(values, np.arange(500), np.arange(10), rng)
    # Each of 10 module genes takes 0.5% of the others by chance.
    assert 430 < len(pool) < 475
    assert pool.min() >= 20
    assert pool.max() < 500


def test_ties_count_against_the_observation():
    assert empirical_p(0.5, np.array([0.1, 0.5, 0.9, 0.2])) == 3 / 5


def test_the_vote_matches_cluster_numbers_before_counting():
    truth = np.repeat([0, 1, 2], 5)
    votes = np.array([truth, (truth + 1) % 3, (truth + 2) % 3])
    for row, sample in enumerate((0, 6, 12)):
        votes[row, sample] = (votes[row, sample] + 1) % 3
    assert adjusted_rand_score(majority_vote(votes, np.random.default_rng(0)), truth) == 1
