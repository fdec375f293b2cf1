"""The compiled searches against the published procedures, written out plainly."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mutual_info_score

from markergraph.analysis.classification import greedy_mi
from markergraph.analysis.classification.features import Learner
from markergraph.analysis.classification.netcover import grow_covers
from markergraph.analysis.classification.values import Values
from markergraph.analysis.information import information
from markergraph.analysis.network import Adjacency
from markergraph.analysis.samples.groups import Groups
from tests.classification.helpers import TUMOUR, with_columns


def adjacency(graph):
    edges = pd.DataFrame(list(graph.edges), columns=["gene1", "gene2"]).assign(score=900)
    return Adjacency.of(edges, pd.RangeIndex(len(graph)))


def within_two(graph, gene):
    return set(nx.single_source_shortest_path_length(graph, gene, 2))


def plain_information(activity, is_case):
    count = len(activity)
    bins, margin = int(np.log2(count)) + 1, np.ptp(activity) / (count - 1) / 2
    cuts = np.linspace(activity.min() - margin, activity.max() + margin, bins + 1)
    table = [np.histogram(activity[is_case == side], cuts)[0] for side in (True, False)]
    information = mutual_info_score(None, None, contingency=np.array(table))
    return round(max(information - (bins - 1) / (2 * count), 0), 10)


def plain_greedy(graph, values, is_case, seed):
    def score(genes):
        return plain_information(values[genes].sum(axis=0) / np.sqrt(len(genes)), is_case)

    genes = [seed]
    while candidates := sorted(nx.node_boundary(graph, genes) & within_two(graph, seed)):
        best = max(candidates, key=lambda gene: score([*genes, gene]))
        if score([*genes, best]) <= 1.05 * score(genes):
            break
        genes.append(best)
    return sorted(genes)


def plain_cover(graph, labels, sign, seed):
    covers = [set(np.flatnonzero(row == sign)) for row in labels]
    genes, left = [seed], set(range(labels.shape[1])) - covers[seed]
    while True:
        near = sorted(set().union(*(within_two(graph, gene) for gene in genes)))
        best = max(
            near, key=lambda g: (len(covers[g] & left), -(labels[g] == -sign).sum(), len(covers[g]))
        )
        if not covers[best] & left:
            return sorted(2 * gene + (sign < 0) for gene in genes)
        genes.append(best)
        left -= covers[best]


@pytest.mark.parametrize("seed", range(3))
def test_greedy_search_follows_chuang(seed):
    random, graph = np.random.default_rng(seed), nx.gnm_random_graph(30, 55, seed=seed)
    is_case = random.random(70) < 0.4
    values = np.float32(random.normal(size=(30, 70)) + random.normal(0.3, 0.5, (30, 1)) * is_case)
    expected = [plain_information(row, is_case) for row in values]
    assert information(values, is_case) == pytest.approx(expected, abs=1e-9)
    sets = greedy_mi.grow_by_information(values, is_case, adjacency(graph), np.arange(30))
    found = [(sets[gene] >> 1).tolist() for gene in graph]
    assert found == [plain_greedy(graph, values, is_case, gene) for gene in graph]
    assert sets.sizes.max() >= 4


@pytest.mark.parametrize(("leaves", "size"), [(300, 2), (301, 1)])
def test_greedy_search_never_adds_a_hub(leaves, size):
    is_case = np.arange(40) < 20
    values = np.zeros((leaves + 1, 40), np.float32)
    values[0] = is_case
    sets = greedy_mi.grow_by_information(
        values, is_case, adjacency(nx.star_graph(leaves)), np.arange(1, 2)
    )
    assert sets.sizes.tolist() == [size]


@given(st.integers(0, 10_000), st.sampled_from([1, 9, 64, 70]), st.sampled_from([5, 20, 80]))
def test_netcover_is_the_greedy_cover_within_two_steps(seed, pairs, genes):
    graph = nx.gnm_random_graph(genes, genes, seed=seed)
    random = np.random.default_rng(seed)
    labels = random.choice(np.int8([-1, 0, 1]), (genes, pairs), p=[0.1, 0.75, 0.15])
    seeds = random.permutation(genes)[:4]
    sets = grow_covers(labels, adjacency(graph), seeds)
    assert [sets[number].tolist() for number in range(len(sets))] == [
        plain_cover(graph, labels, sign, gene)
        for sign in (1, -1)
        for gene in seeds
        if (labels[gene] == sign).any()
    ]


def learner(cohort, edges):
    groups = Groups.of(cohort, "group", ["tumor"], ["normal"])
    return Learner(groups, Values.learned(cohort)[0], edges, TUMOUR, 10)


def test_single_genes_are_the_best_by_welchs_t(first, edges):
    trained = learner(first, edges)
    values, is_case = trained.values.genes.values, trained.groups.is_case
    t = stats.ttest_ind(values[:, is_case], values[:, ~is_case], axis=1, equal_var=False).statistic
    best = np.argsort(-np.abs(t))[:10]
    top = trained.top_genes(10, trained.values.genes.genes)
    assert top.sets.members.tolist() == (2 * best + (t[best] < 0)).tolist()


def test_random_sets_have_the_markers_sizes_and_differ_between_draws(first, edges):
    trained = learner(first, edges)
    draws = trained.random(trained.values.genes.genes)
    assert all(np.array_equal(draw.sets.sizes, trained.markers.sets.sizes) for draw in draws)
    assert len({draw.sets.members.tobytes() for draw in draws}) == 10


def test_netcover_compares_a_case_with_its_own_patients_control(first, edges, monkeypatch):
    cases, controls = (
        first.samples.index[first.samples["group"] == g] for g in ("tumor", "normal")
    )
    cohort = first.take([*cases[:24], *controls])
    trained = learner(
        with_columns(cohort, patient=[*map(str, [*range(24), *range(24)[::-1]])]), edges
    )
    given_labels = []

    def record(labels, *rest):
        given_labels.append(labels)
        return grow_covers(labels, *rest)

    monkeypatch.setattr("markergraph.analysis.classification.features.grow_covers", record)
    assert len(trained.netcover().sets) == 10
    standard = stats.zscore(trained.values.genes.values, axis=1)
    high = (standard > np.quantile(standard, 0.9, axis=0)).astype(int)
    assert np.array_equal(given_labels[0], high[:, :24] - high[:, :23:-1])
