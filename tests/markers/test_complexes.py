from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from markergraph.analysis.markers import find_markers
from markergraph.analysis.markers.complexes import find_complexes, normal_scores
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.model.inputs import Cohort
from markergraph.model.run import marker_table
from tests.markers import support

GENES = pd.Index([f"G{number:04}" for number in range(2000)])
EDGES = support.network()


def complexes(cohort, edges=EDGES, **values):
    return find_markers(cohort, edges, support.options(rankings=["complex"], **values))


@pytest.fixture(scope="module")
def planted():
    """Complexes of 80, 30 and 10 genes among others of 10, all touched by stray interactions."""
    random = np.random.default_rng(0)
    scores = {tuple(sorted(pair)): 700 for pair in random.choice(2000, (4000, 2), replace=True)}
    for genes in np.split(np.arange(1000), [80, *range(110, 1000, 10)]):
        scores |= {pair: 800 for pair in combinations(genes, 2) if random.random() < 0.85}
    edges = [(GENES[a], GENES[b], score) for (a, b), score in scores.items() if a != b]
    values = random.normal(size=(2000, 80))
    values[:120, :40] += np.repeat([1, -1, 1], [80, 30, 10])[:, None]
    sheet = support.cohort().samples
    cohort = Cohort("toy", pd.DataFrame(values + 8, GENES, sheet.index, np.float32), sheet)
    return complexes(cohort, pd.DataFrame(edges, columns=EDGES.columns), permutations=19)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("genes", "direction"), [(GENES[:80], "up"), (GENES[80:110], "down"), (GENES[110:120], "up")]
)
def test_a_complex_moved_by_one_standard_deviation_is_found_once_and_whole(
    planted, genes, direction
):
    members = planted.activity_genes
    inside = members["gene"].isin(genes).groupby(members["marker"]).agg(["sum", "size"])
    (found,) = inside[2 * inside["sum"] > inside["size"]].itertuples()
    assert found.sum / (len(genes) + found.size - found.sum) >= 0.8
    marker = planted.markers.set_index("name").loc[found.Index]
    assert (marker.direction, marker.q) == (direction, 0.05)
    assert marker.altered_share > 0.8
    assert set(marker.genes.split()) <= set(marker.extended.split())


@given(st.integers(0, 10_000), st.sampled_from([0.5, 0.7]), st.integers(2, 5))
def test_complexes_are_connected_dense_of_one_sign_and_overlap_little(seed, density, min_size):
    random = np.random.default_rng(seed)
    graph = nx.relaxed_caveman_graph(4, 9, 0.3, seed=seed)
    rows = [(*sorted(edge), random.integers(400, 1001)) for edge in graph.edges if len({*edge}) > 1]
    graph = nx.Graph((a, b, {"weight": score}) for a, b, score in rows)
    network = Adjacency.of(pd.DataFrame(rows, columns=EDGES.columns), pd.RangeIndex(36))
    scores = random.normal(np.repeat([2, -2, 1, 0], 9), 1.5)
    strong = [(a, b) for a, b, score in rows if score >= 1000 * density]
    pairs = SignedSets.of([2 * a + down, 2 * b + down] for a, b in strong for down in (0, 1))
    options = support.options(density=density, min_size=min_size)
    found, used = find_complexes(network, scores, pairs, options), set()
    for number, seed_place in enumerate(found.seeds):
        members = found.sets[number]
        genes, size = members >> 1, len(members)
        assert size >= min_size
        assert set(pairs[seed_place]) <= set(members)
        assert (scores[genes] * (1 - 2 * (members[0] & 1)) >= 1).all()
        assert nx.is_connected(graph.subgraph(genes))
        assert graph.subgraph(genes).size("weight") >= 500 * density * size * (size - 1)
        assert 4 * len(used & set(genes)) <= size
        used |= set(genes)
    assert (np.diff(found.scores) <= 0).all()


def test_normal_scores_are_half_normal_quantiles_of_the_ranks():
    scores = np.array([3.0, -1, 1, -7, 0.2])
    expected = np.sign(scores) * stats.halfnorm.ppf(stats.rankdata(np.abs(scores)) / 6)
    assert normal_scores(scores) == pytest.approx(expected)


def test_complexes_come_first_and_are_named_by_their_hubs_without_an_ontology():
    options = support.options(rankings=["shift", "complex"])
    result = find_markers(support.cohort(), EDGES, options)
    first = marker_table(result, None).iloc[0]
    assert (first["name"], first.direction) == ("complex-1", "up")
    assert first.extended == "G000+ G001+ G002+ G004+ G006+ G007+"
    graph = nx.from_pandas_edgelist(EDGES, "gene1", "gene2", "score")
    weights = dict(graph.subgraph(first.extended.replace("+", "").split()).degree(weight="score"))
    assert first.title == "/".join(sorted(weights, key=weights.get)[:-4:-1]) + " complex"
    assert first.title in result.findings[0]
    assert support.first(result, "shift").direction == "mixed"


def test_the_effect_and_the_altered_cases_are_those_of_the_whole_complex():
    cohort = support.cohort(50, 20, effect=0.8)
    result = complexes(cohort)
    for marker in result.markers.head(3).itertuples():
        activity = support.activity(cohort, marker.extended)
        cases, controls = activity[:50], activity[50:]
        cohens_d = stats.ttest_ind(cases, controls).statistic * np.sqrt(1 / 50 + 1 / 20)
        assert marker.effect == pytest.approx(cohens_d * (1 - 3 / (4 * 68 - 1)), rel=1e-4)
        reach = 1.96 * np.sqrt(1 / 50 + 1 / 20 + cohens_d**2 / 140)
        assert marker.effect_high - marker.effect_low == pytest.approx(2 * reach, rel=0.2)
        beyond = cases[cases > stats.norm.ppf(0.95, controls.mean(), controls.std())]
        assert list(result.altered.query("marker == @marker.name")["sample"]) == list(beyond.index)
        assert marker.altered_share == len(beyond) / 50


def test_measuring_each_patient_twice_does_not_narrow_the_interval():
    once = support.cohort(patient=[f"P{number}" for number in range(80)])
    twice = replace(
        once,
        expression=pd.concat([once.expression, once.expression.add_suffix("b")], axis=1),
        samples=pd.concat([once.samples, once.samples.rename("{}b".format)]),
    )
    first, second = (complexes(cohort).markers.iloc[0] for cohort in (once, twice))
    assert first.extended == second.extended
    assert first.effect_low == pytest.approx(second.effect_low, rel=1e-4)


def test_links_count_the_interactions_between_two_complexes():
    result = complexes(support.cohort(), min_size=2)
    genes = result.activity_genes.groupby("marker", sort=False)["gene"].agg(set)
    graph = nx.from_pandas_edgelist(EDGES, "gene1", "gene2")
    expected = [
        [
            a,
            b,
            nx.cut_size(graph, genes[a] - genes[b], genes[b] - genes[a]),
            len(genes[a] & genes[b]),
        ]
        for a, b in combinations(genes.index, 2)
    ]
    assert len(result.links)
    assert result.links.to_numpy().tolist() == [row for row in expected if row[2] or row[3]]


@pytest.mark.slow
def test_a_ranking_that_chance_explains_gets_one_sentence_and_no_claim_for_the_network():
    """Each complex is co-expressed, whatever the group, and so beats rewired networks."""
    together = np.random.default_rng(0).normal(size=(50, 80)).repeat(8, axis=0)
    cohort = support.plus(support.cohort(effect=0), 2 * together)
    result = complexes(cohort, permutations=19, rewirings=19)
    assert result.rankings["p_network"].item() == 0.05
    assert result.reported.empty
    assert result.network_matters is False
    (finding,) = result.findings
    assert "no marker at q ≤ 0.05" in finding


def test_too_few_permutations_hide_no_ranking():
    result = complexes(support.cohort(), permutations=3)
    assert len(result.reported) == len(result.markers) > 0


def test_a_module_is_the_extended_set_of_one_marker_and_keeps_half_of_its_core():
    options = support.options(rankings=["shift"], min_size=2)
    markers = find_markers(support.cohort(effect=1.2), EDGES, options).markers
    in_module = markers["genes"].str.count("G00[0-7]") >= 2
    assert in_module.sum() > 1
    assert markers["extended"].is_unique
    for core, wider in zip(markers["genes"].str.split(), markers["extended"], strict=True):
        assert 2 * len(set(core) & set(wider.split())) >= len(core)
