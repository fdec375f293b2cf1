from collections import Counter
from itertools import combinations
from math import comb, log

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from markergraph.analysis.activity import activities, standardise
from markergraph.analysis.markers import Comparison, dao2010, find_markers
from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.markers.extend import extended
from markergraph.analysis.markers.factors import Residuals
from markergraph.analysis.markers.rankings import distinct
from markergraph.analysis.markers.subgroup import Splitter
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.search import mine_exactly
from markergraph.model.inputs import Labels
from tests.markers import support


def shift_markers(cohort, **values):
    options = support.options(rankings=["shift"], **values)
    markers = find_markers(cohort, support.network(), options).markers
    assert len(markers)
    return [(support.activity(cohort, row.genes), row.score) for row in markers.itertuples()]


def unexplained(columns, values):
    return np.square(values - columns @ np.linalg.lstsq(columns, values)[0]).sum()


def test_shift_scores_are_welch_t():
    for activity, score in shift_markers(support.cohort(50, 20)):
        expected = stats.ttest_ind(activity[:50], activity[50:], equal_var=False).statistic
        assert score == pytest.approx(expected, rel=1e-4)


def test_paired_shift_scores_are_paired_t():
    for activity, score in shift_markers(support.cohort(patient=support.pairs(40)), paired=True):
        assert score == pytest.approx(
            stats.ttest_rel(activity[:40], activity[40:]).statistic, rel=1e-4
        )


def test_adjusted_shift_scores_are_the_t_of_the_group_in_a_regression():
    random = np.random.default_rng(1)
    age, batch = random.integers(30, 90, 80), random.integers(3, size=80)
    cohort = support.cohort(age=age.astype(str), batch=batch.astype(str))
    covariates = np.column_stack([age, np.eye(3)[batch]])
    values = (cohort.expression - cohort.expression.median()).to_numpy(float).T
    adjusted = values - covariates @ np.linalg.lstsq(covariates, values)[0]
    gene_values = dict(zip(support.GENES, (adjusted / adjusted.std(axis=0)).T, strict=True))
    result = find_markers(cohort, support.network(), support.options(covariates=["age", "batch"]))
    marker = support.first(result, "shift")
    activity = sum(int(gene[-1] + "1") * gene_values[gene[:-1]] for gene in marker.genes.split())
    full = unexplained(np.column_stack([covariates, np.arange(80) < 40]), activity)
    f = (unexplained(covariates, activity) - full) / (full / 75)
    assert marker.score == pytest.approx(np.sqrt(f), rel=1e-4)


def test_plain_activity_lets_opposite_signs_cancel():
    values = np.array([[1, 2], [-1, -2]], np.float32)
    sets = SignedSets.of([[0, 3]])
    assert activities(sets, values).tolist() == [[1, 2]]
    assert activities(sets, values, signed=False).tolist() == [[0, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_subgroup_score_is_the_best_penalised_regression_on_a_split(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(300, 40)) + random.normal(size=(300, 2)) @ random.normal(
        size=(2, 40)
    )
    values[:3, 5:11] += seed
    is_case, values = np.arange(40) < 25, values.astype(np.float32)
    residuals = Residuals.of(
        values, standardise(values), np.zeros(values.shape, bool), np.empty((40, 0))
    )
    activity = residuals.values[:3].mean(axis=0).astype(float)
    known = np.column_stack([residuals.basis, is_case])
    expected = {}
    for size in range(5, 18):
        split = is_case & (activity >= np.sort(activity[:25])[-size])
        left = unexplained(np.column_stack([known, split]), activity) / unexplained(known, activity)
        expected[tuple(np.flatnonzero(split))] = -(40 - 4) / 2 * log(left) - log(comb(25, size))
    score, subgroup = Splitter.of(residuals, is_case).subgroup(np.array([0, 2, 4], np.int32))
    assert residuals.factors == 2
    assert score == pytest.approx(max(expected.values()), abs=1e-3)
    assert tuple(subgroup) == max(expected, key=expected.get)


def test_selection_skips_a_set_only_when_over_half_of_its_genes_are_used():
    sets = SignedSets.of([[0, 2, 4, 6], [1, 3, 5, 8], [0, 2, 10, 12], [20, 22], [24, 26]])
    assert distinct(sets, np.arange(5), 14, most=3).tolist() == [0, 2, 3]


def test_extension_drops_a_passenger_and_adds_the_missed_genes_that_keep_it_dense():
    genes = pd.Index(list("ABCDEFGHI"))
    edges = [(*pair, 600) for pair in combinations("ABCDEF", 2)] + [
        ("A", "G", 200),
        ("H", "I", 999),
    ]
    network = Adjacency.of(pd.DataFrame(edges, columns=["gene1", "gene2", "score"]), genes)
    contrast = np.repeat(np.float32([0.1, -0.1]), 50)
    effects = np.array([1, 1, 1, 0, -1, 1, 1, 1, 1])[:, None] * contrast * 10
    values = standardise(np.random.default_rng(0).normal(size=(9, 100)) + effects)
    core = np.array([0, 2, 4, 6], np.int32)
    wider = extended(core, network, values, contrast, df=98, crowded=False, density=0.5)
    assert wider.tolist() == [0, 2, 4, 9, 10]


def test_extension_does_not_join_two_modules_of_one_subgroup_through_a_hub():
    cliques = [pair for module in ("ABCDEF", "GHIJKL") for pair in combinations(module, 2)]
    edges = pd.DataFrame([*cliques, ("F", "G")], columns=["gene1", "gene2"]).assign(score=900)
    network = Adjacency.of(edges, pd.Index(list("ABCDEFGHIJKL")))
    contrast = np.repeat(np.float32([0.1, -0.1]), 50)
    values = standardise(np.random.default_rng(0).normal(size=(12, 100)) + 10 * contrast)
    core = np.array([6, 8, 10, 12], np.int32)
    wider = extended(core, network, values, contrast, df=98, density=0.5, crowded=False)
    assert wider.tolist() == [0, 2, 4, 6, 8, 10]


def test_monte_carlo_p_values_match_the_exact_chance_of_each_subnetwork():
    random = np.random.default_rng(3)
    graph = nx.connected_watts_strogatz_graph(9, 4, 0.3, seed=1)
    rows = [(*sorted(edge), random.integers(500, 1000)) for edge in graph.edges]
    graph.add_weighted_edges_from(rows)
    network = Adjacency.of(
        pd.DataFrame(rows, columns=["gene1", "gene2", "score"]), pd.RangeIndex(9)
    )
    signs = random.choice(np.int8([-1, 0, 1]), (9, 14), p=[0.25, 0.15, 0.6])
    pool = mine_exactly(network, signs, min_support=2, min_size=2)

    chances = [{}, {frozenset([gene]): 1 / 9 for gene in graph}]
    while len(chances) <= pool.sets.sizes.max():
        grown = Counter()
        for genes, chance in chances[-1].items():
            leaving = list(nx.edge_boundary(graph, genes))
            for _, gene in leaving:
                grown[genes | {gene}] += chance / len(leaving)
        chances.append(grown)

    def matches(genes, score, support):
        patterns = Counter(tuple(case) for case in signs[list(genes)].T if case.all())
        most = max(patterns.values(), default=0)
        return graph.subgraph(genes).size("weight") >= score and most >= support

    exact = [
        sum(chance for genes, chance in chances[size].items() if matches(genes, score, support))
        for size, score, support in zip(pool.sets.sizes, pool.score, pool.support, strict=True)
    ]
    assert len(set(pool.sets.sizes)) > 1
    np.testing.assert_allclose(dao2010.p_values(pool, network, signs, random), exact, atol=0.006)


def test_rerank_puts_the_most_informative_marker_before_the_rarest():
    signs = pd.DataFrame(0, support.GENES, support.cohort().samples.index[:40], np.int8)
    signs.iloc[:3, :2] = signs.iloc[16:24, :20] = 1
    plain, reranked = (
        find_markers(
            support.cohort(),
            support.network(),
            support.options(rankings=["dao2010"], min_size=3, rerank=rerank),
            labels=Labels(signs),
        ).markers
        for rerank in (False, True)
    )
    assert plain["p_value"].is_monotonic_increasing
    assert plain["size"].tolist() == [8, 3]
    assert reranked["genes"].tolist() == plain["genes"].tolist()[::-1]


def test_shift_puts_a_large_change_before_a_sharper_one_in_quiet_genes():
    values = np.random.default_rng(0).normal(size=(400, 80))
    values[:8, :40] += 2
    values[8:16, :40] += 3
    values[8:16] *= 0.5
    cohort = support.cohort()
    cohort = support.plus(cohort, values + 8 - cohort.expression)
    signs = pd.DataFrame(0, support.GENES, cohort.samples.index[:40], np.int8)
    signs.iloc[:8, :5] = signs.iloc[8:16, 5:10] = 1
    options = support.options(rankings=["shift"])
    markers = find_markers(cohort, support.network(), options, labels=Labels(signs)).markers
    assert markers["genes"].str[:4].tolist() == ["G000", "G008"]
    assert markers["score"].is_monotonic_increasing


def test_the_ridge_slopes_that_order_shift_markers_are_scikit_learns():
    data = MarkerData.of(support.cohort(), None, support.options())
    values = data.procedure.cache.adjusted.astype(float)
    expected = Ridge(alpha=values.var(axis=1).sum()).fit(values.T, data.is_case).coef_
    slopes = Comparison(data.procedure.cache, data.is_case).ridge_slopes()
    assert slopes / slopes.max() == pytest.approx(expected / expected.max(), abs=1e-4)
