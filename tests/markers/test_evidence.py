import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from markergraph.analysis.markers import find_markers, subnetworks
from markergraph.analysis.markers.evidence import q_values, recurs
from markergraph.analysis.markers.rewiring import rewired
from markergraph.analysis.network import Adjacency, SignedSets
from tests.markers import support


def test_q_is_the_mean_count_over_the_observed_count_made_monotone():
    nulls = [np.array([7.5]), np.array([2.0, 2.0]), np.empty(0)]
    # At 9, 8, 7 and 1 the four runs hold 1, 2, 4 and 7 markers, and the observed one 1, 2, 3 and 4.
    expected = [7 / 16, 1 / 4, 1 / 4, 1 / 3]
    assert q_values(np.array([1.0, 9, 8, 7]), nulls) == pytest.approx(expected)


@pytest.mark.parametrize("shared_share", [0, 0.9])
def test_among_exchangeable_runs_at_most_one_in_twenty_has_a_significant_marker(shared_share):
    random = np.random.default_rng(0)
    bursts = shared_share * random.normal(size=(100, 1))
    runs = list(bursts + (1 - shared_share) * random.normal(size=(100, 50)))
    alarms = sum(
        q_values(run, runs[:i] + runs[i + 1 :]).min() <= 0.05 for i, run in enumerate(runs)
    )
    assert 1 <= alarms <= 5


def test_a_marker_recurs_when_one_set_holds_over_half_of_its_signed_genes():
    markers = SignedSets.of([[0, 2, 4, 6], [10, 12, 14, 16], [20, 22, 24]])
    others = SignedSets.of([[0, 2, 4, 30], [10, 12], [14, 16], [21, 23, 25]])
    assert recurs(markers, others).tolist() == [True, False, False]


def test_rewiring_keeps_degrees_and_complexes_but_not_partners():
    network = Adjacency.of(support.network(), support.GENES)
    other = rewired(network, np.random.default_rng(0))
    real, moved = (
        sparse.csr_array((each.scores, each.neighbours, each.starts), (400, 400))
        for each in (network, other)
    )
    assert moved.has_sorted_indices
    assert (moved != moved.T).nnz == 0
    assert (np.diff(moved.indptr) == np.diff(real.indptr)).mean() > 0.85
    assert np.corrcoef(np.diff(moved.indptr), np.diff(real.indptr))[0, 1] > 0.98
    triangles = (sorted(nx.triangles(nx.Graph(each)).values()) for each in (real, moved))
    assert next(triangles) == next(triangles)
    assert (real * moved).nnz < 0.1 * real.nnz


def test_planted_modules_are_significant_specific_and_stable():
    options = support.options(permutations=39, rewirings=19, resamples=5)
    result = find_markers(support.cohort(), support.network(), options)
    for ranking in ("complex", "shift", "subgroup"):
        marker = support.first(result, ranking)
        assert (marker.q, marker.p_specific, marker.stability) == (1 / 40, 1 / 20, 1)
    assert result.markers["q"].iloc[-1] > 0.2
    assert result.network_matters
    assert result.nulls.groupby("null").size().to_dict() == {"permutation": 117, "rewiring": 57}


def test_the_network_does_not_matter_where_altered_genes_are_scattered():
    change = np.zeros((400, 80))
    change[np.random.default_rng(0).random(400) < 0.3, :40] = 2
    cohort = support.plus(support.cohort(effect=0), change)
    options = support.options(rankings=["shift"], min_size=3, permutations=19, rewirings=19)
    result = find_markers(cohort, support.network(), options)
    assert support.first(result, "shift").q == 0.05
    assert result.network_matters is False
    assert "no clear difference" in result.network_finding


@pytest.mark.parametrize("remedy", ["covariates", "strata"])
def test_a_marker_of_a_confounder_is_significant_only_until_that_is_named(remedy):
    negative = np.isin(np.arange(80), [*range(30), *range(70, 80)])
    change = np.zeros((400, 80))
    change[:8] = 3 * negative
    cohort = support.plus(support.cohort(effect=0, er=np.where(negative, "-", "+")), change)
    naive = support.options(rankings=["shift"], permutations=39)
    assert find_markers(cohort, support.network(), naive).markers["q"].min() <= 0.05
    careful = replace(naive, **{remedy: ("er",)})
    assert not (find_markers(cohort, support.network(), careful).markers["q"] <= 0.05).any()


def test_too_few_samples_for_q_are_said_to_be():
    cohort = support.cohort(4, 4, effect=8, patient=support.pairs(4))
    result = find_markers(
        cohort, support.network(), support.options(permutations=50, label_rule="controls")
    )
    assert result.markers["q"].min() > 0.02
    assert any("only 16 ways" in note for note in result.notes)
    assert not any("chance may explain" in finding for finding in result.findings)


def test_repeats_give_the_same_on_any_threads_and_after_pickling(monkeypatch):
    options = support.options(permutations=4, rewirings=3, resamples=3)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("MARKERGRAPH_THREADS", threads)
        results.append(find_markers(support.cohort(), support.network(), options))

    def elsewhere(task, items, description):
        return [pickle.loads(pickle.dumps(task))(item) for item in items]

    monkeypatch.setattr(subnetworks, "run_each", elsewhere)
    support.assert_same(results[0], results[1])
    support.assert_same(results[0], find_markers(support.cohort(), support.network(), options))
