from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from markergraph.analysis.markers import find_markers
from markergraph.model.errors import InputError
from markergraph.model.inputs import Labels
from tests.markers import support

EDGES = support.network()
PAIRED = support.cohort(patient=support.pairs(40))
SETTINGS = [{}, {"preset": "dao2010"}, {"label_rule": "tails", "min_support": 3, "density": 0.7}]


class Seeder:
    """Keeps the labels, and returns the edges whose genes have enough labels of one sign."""

    def __init__(self):
        self.labels = {}

    def __call__(self, rule, labels, least):
        signs = self.labels[rule] = labels.signs
        genes = signs.index[
            ((signs == 1).sum(axis=1) >= least) | ((signs == -1).sum(axis=1) >= least)
        ]
        return EDGES[EDGES["gene1"].isin(genes) & EDGES["gene2"].isin(genes)]


def own_labels():
    signs = pd.DataFrame(0, support.GENES, PAIRED.samples.index[:40], np.int8)
    signs.iloc[:8, :5] = support.SIGNS[:, None].astype(np.int8)
    signs.iloc[16:20, 3:12] = 1
    return Labels(signs)


def test_each_ranking_puts_its_own_kind_of_module_first():
    result = find_markers(support.cohort(), EDGES, support.options())
    assert support.first(result, "shift").extended == support.spelled(support.SHIFTED)
    assert support.first(result, "subgroup").extended == support.spelled(support.IN_SUBGROUP)
    subgroup = result.subgroups.query("marker == 'subgroup-1'")["sample"]
    assert list(subgroup) == list(PAIRED.samples.index[: support.SUBGROUP_SIZE])


def test_a_subgroup_module_is_found_beneath_factors_that_move_every_gene():
    random = np.random.default_rng(2)
    factors = np.vstack([3.0 * (np.arange(80) < 40), random.normal(size=(3, 80))])
    cohort = support.plus(support.cohort(), random.normal(size=(400, 4)) @ factors)
    result = find_markers(cohort, EDGES, support.options(permutations=19))
    marker = support.first(result, "subgroup")
    assert (marker.extended, marker.q) == (support.spelled(support.IN_SUBGROUP), 0.05)


@pytest.mark.parametrize("values", SETTINGS)
def test_every_marker_is_valid_and_its_tables_agree(values):
    options, seeder = support.options(**values), Seeder()
    result = find_markers(PAIRED, EDGES, options, seed_edges=seeder)
    graph = nx.from_pandas_edgelist(EDGES, "gene1", "gene2", "score")
    assert set(result.markers["ranking"]) == set(options.rankings)
    for marker in result.markers.itertuples():
        members = result.members[result.members["marker"] == marker.name]
        for text, column in ((marker.extended, "extended"), (marker.genes, "core")):
            chosen = members[members[column]]
            assert text == " ".join(chosen["gene"] + chosen["sign"].map({1: "+", -1: "-"}))
            inside = graph.subgraph(chosen["gene"])
            density = inside.size("score") / (500 * len(inside) * (len(inside) - 1))
            assert nx.is_connected(inside)
            assert density >= options.density
        assert marker.density == pytest.approx(density)
        signs = seeder.labels[marker.label_rule].loc[chosen["gene"]]
        carriers = signs.columns[(signs == chosen[["sign"]].to_numpy()).all()]
        assert list(result.support[result.support["marker"] == marker.name]["sample"]) == list(
            carriers
        )
        assert marker.support == len(carriers) >= marker.level >= 2
        edges = result.edges[result.edges["marker"] == marker.name]
        assert edges["score"].sum() == graph.subgraph(members["gene"]).size("score")


@pytest.mark.parametrize("values", SETTINGS)
def test_seeded_edges_give_the_same_result_as_all_edges(values):
    options = support.options(**values, permutations=2, rewirings=2, resamples=2)
    seeded = find_markers(PAIRED, EDGES, options, seed_edges=Seeder())
    support.assert_same(seeded, find_markers(PAIRED, EDGES.iloc[::-1], options))


def test_the_search_runs_on_the_seeded_edges():
    result = find_markers(PAIRED, EDGES, support.options(), seed_edges=lambda *_: EDGES.iloc[:0])
    assert result.markers.empty


def test_no_valid_set_gives_typed_empty_tables_and_a_plain_statement():
    full = find_markers(PAIRED, EDGES, support.options())
    result = find_markers(PAIRED, EDGES.assign(score=300), support.options(permutations=5))
    for table in ("markers", "members", "support", "subgroups", "edges"):
        assert getattr(result, table).empty
        assert getattr(result, table).dtypes.equals(getattr(full, table).dtypes)
    assert all("has no marker" in finding for finding in result.findings)
    assert result.network_matters is None


def test_a_network_of_other_genes_is_refused():
    with pytest.raises(InputError, match="same organism"):
        find_markers(PAIRED, EDGES.assign(gene1=EDGES["gene1"].str.lower()), support.options())


def test_under_five_controls_tails_stand_in_and_that_is_said():
    result = find_markers(support.cohort(controls=4), EDGES, support.options())
    assert list(result.rankings["label_rule"]) == ["tails", "tails", "residual"]
    assert any("tails rule" in note for note in result.notes)


def test_without_controls_there_are_subgroups_but_no_shift_and_no_q():
    options = support.options(control=None, permutations=5, resamples=2)
    result = find_markers(PAIRED, EDGES, options)
    assert set(result.markers["ranking"]) == {"subgroup"}
    assert support.first(result, "subgroup").extended == support.spelled(support.IN_SUBGROUP)
    assert result.markers["q"].isna().all()
    assert any("no controls" in note for note in result.notes)
    with pytest.raises(InputError, match="Name a control"):
        find_markers(PAIRED, EDGES, replace(options, rankings=("shift",)))


def test_labels_alone_are_ranked_by_support():
    options = support.options(permutations=5, rewirings=19)
    result = find_markers(None, EDGES, options, labels=own_labels())
    assert result.markers[["name", "genes", "score"]].to_numpy().tolist() == [
        ["support-1", "G016+ G017+ G018+ G019+", 9],
        ["support-2", support.spelled(support.SHIFTED), 5],
    ]
    assert result.markers["q"].isna().all()
    assert result.network_matters


@pytest.mark.parametrize("case", ["tumor", None])
def test_own_labels_with_a_cohort_are_ranked_by_its_values(case):
    result = find_markers(PAIRED, EDGES, support.options(case=case), labels=own_labels())
    marker = support.first(result, "shift")
    assert (marker.genes, marker.support) == (support.spelled(support.SHIFTED), 5)
    assert result.samples["is_case"].sum() == 40


def test_labels_of_unknown_samples_are_refused():
    labels = Labels(own_labels().signs.rename(columns={"S001": "X1"}))
    with pytest.raises(InputError, match="lacks these labelled samples: X1"):
        find_markers(PAIRED, EDGES, support.options(), labels=labels)


@pytest.mark.parametrize(("cases", "controls"), [(2, 2), (3, 0), (2, 30), (5, 5)])
@pytest.mark.parametrize("genes", [6, 400])
def test_tiny_cohorts_give_finite_scores(cases, controls, genes):
    cohort = support.cohort(cases, controls)
    cohort = replace(cohort, expression=cohort.expression.iloc[:genes].round())
    options = support.options(
        control="normal" if controls else None, min_size=2, permutations=3, rewirings=2, resamples=2
    )
    result = find_markers(cohort, EDGES, options)
    assert np.isfinite(result.markers["score"]).all()
    assert len(result.findings) == len(result.rankings)
