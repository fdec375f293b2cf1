import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from markergraph.analysis.subtypes.clustering import Method
from markergraph.analysis.subtypes.graph import SampleGraph, fit_mixture
from markergraph.analysis.subtypes.replication import comes_back, replication
from markergraph.analysis.subtypes.separation import has_valleys

METHOD = Method("cosine", "ward")


def test_modularity_agrees_with_networkx():
    values = np.random.default_rng(0).standard_normal((50, 40), np.float32)
    graph = SampleGraph.of(METHOD, values, [np.arange(25), np.arange(25, 50)])
    groups = [set(np.flatnonzero(graph.communities(3) == each)) for each in range(3)]
    expected = nx.community.modularity(nx.from_numpy_array(graph.weights), groups)
    assert graph.modularity(3) == pytest.approx(expected, abs=1e-5)


def test_the_mixture_discounts_an_axis_that_varies_within_every_cluster():
    rng = np.random.default_rng(0)
    truth, purity = np.arange(300) % 2, rng.normal(size=300)
    points = rng.normal(size=(300, 10)) / 2
    points[:, 0] += 3 * purity
    points[:, 1] += 4 * truth
    slanted = (points[:, 1] + purity * 1.5 > 2).astype(np.int64)
    assert adjusted_rand_score(slanted, truth) < 0.7
    assert adjusted_rand_score(fit_mixture(points - points.mean(axis=0), slanted), truth) > 0.97


@pytest.mark.parametrize("draw", ["uniform", "exponential", "lognormal", "standard_normal"])
def test_no_cut_of_a_cloud_with_one_mode_is_a_valley(draw):
    points = getattr(np.random.default_rng(0), draw)(size=(400, 1))
    cuts = [(points[:, 0] > cut).astype(np.int64) for cut in np.quantile(points, [0.5, 0.7, 0.9])]
    assert not any(has_valleys(points, cut) for cut in cuts)
    assert has_valleys(points + 8 * points.std() * cuts[0][:, None], cuts[0])


@pytest.mark.slow
def test_only_what_genes_share_comes_back():
    rng = np.random.default_rng(0)
    values = rng.standard_t(3, (400, 80)).astype(np.float32)
    assert not comes_back(replication(METHOD, values, 2), 80)
    values[:60] += 2 * rng.normal(size=80)
    assert replication(METHOD, values, 2) > 0.5
