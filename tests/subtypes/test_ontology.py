import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import subtype_data
from markergraph.analysis.ontology import propagate
from markergraph.analysis.stats import false_discovery_rates, hypergeometric_tail


@given(st.data(), st.sampled_from([1, 7, 60, 20_000]))
def test_the_hypergeometric_tail_agrees_with_scipy(data, population):
    size, drawn = (data.draw(st.integers(0, population)) for _ in range(2))
    hits = np.unique(np.linspace(0, min(size, drawn) + 1, 40).astype(int))
    expected = stats.hypergeom.sf(hits - 1, population, size, drawn)
    found = hypergeometric_tail(hits, size, drawn, population)
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-300)


def test_false_discovery_rates_count_the_untested_as_one():
    p = np.random.default_rng(0).random(50) ** 6
    expected = stats.false_discovery_control(np.append(p, np.ones(150)))[:50]
    np.testing.assert_allclose(false_discovery_rates(p, 200), expected)


@pytest.mark.usefixtures("shared")
def test_propagation_agrees_with_goatools(tmp_path):
    from goatools.godag.go_tasks import get_go2ancestors
    from goatools.obo_parser import GODag

    obo = tmp_path / "go.obo"
    obo.write_bytes(gzip.decompress(subtype_data.OBO.read_bytes()))
    dag = GODag(str(obo), optional_attrs={"relationship"}, prt=None)
    for term in set(dag.values()):
        wholes = term.relationship.get("part_of", ())
        term.relationship["part_of"] = {w for w in wholes if w.namespace == term.namespace}
    above = get_go2ancestors(set(dag.values()), {"part_of"})

    ontology = subtype_data.gene_ontology()
    genes = pd.Index(ontology.annotations["gene"].unique()[::40])
    annotated = propagate(ontology, genes)
    ids, matrix = annotated.terms["id"].to_numpy(), annotated.matrix.tocsr()
    direct = ontology.annotations.groupby("gene")["term"]
    assert len(genes) > 400
    for row, gene in enumerate(genes):
        terms = set(direct.get_group(gene))
        assert set(ids[matrix[[row]].indices]) == terms.union(*(above.get(t, ()) for t in terms))
