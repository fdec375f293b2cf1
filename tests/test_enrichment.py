from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from markergraph.analysis.enrichment import PROTEIN_COMPLEX, enrich_markers, enriched_terms
from markergraph.analysis.markers import find_markers
from markergraph.analysis.ontology import propagate
from markergraph.analysis.simulate import GENES, simulate
from markergraph.model.inputs import Ontology
from markergraph.model.markers import MarkerResult
from markergraph.model.run import marker_titles
from tests.classification.helpers import TUMOUR, shuffled


def test_enrichment_is_scipys_hypergeometric_test_with_bonferronis_correction():
    ontology = simulate().ontology
    genes = pd.Series([*GENES[100:105], GENES[900], "UNMEASURED", *GENES[::300]])
    sets = pd.Series(["focused"] * 7 + ["scattered"] * 6, name="marker")
    found = enriched_terms(sets, genes, propagate(ontology, GENES))
    best = found.iloc[0]
    p = stats.hypergeom.sf(4, 1800, 50, 6)
    assert (best["name"], best.hits, best["size"]) == ("simulated cell division", 5, 50)
    assert (best.p, best.p_corrected) == pytest.approx((p, p * (36 + 6)))
    assert set(found["marker"]) == {"focused"}


def two_complexes(terms):
    """Two complexes of four genes and one small set, in an ontology of `terms` and their genes."""
    names = ["complex-1", "complex-2", "shift-1"]
    members = pd.DataFrame({"marker": np.repeat(names, 4), "gene": GENES[:12], "sign": 1})
    result = MarkerResult(
        markers=pd.DataFrame({"name": names, "ranking": ["complex", "complex", "shift"]}),
        members=members.assign(core=members["marker"] == "shift-1", extended=True),
        edges=pd.DataFrame(
            {"marker": names[:2], "gene1": GENES[[0, 4]], "gene2": GENES[[1, 5]], "score": 900}
        ),
        background=pd.DataFrame({"gene": GENES}),
    )
    terms = {PROTEIN_COMPLEX: GENES, **terms}
    ontology = Ontology(
        pd.DataFrame({"id": list(terms), "name": list(terms), "namespace": "any"}),
        pd.DataFrame({"child": ["a complex"], "parent": PROTEIN_COMPLEX, "relation": "is_a"}),
        pd.DataFrame([(g, t, "IDA") for t in terms for g in terms[t]]).set_axis(
            ["gene", "term", "evidence"], axis=1
        ),
    )
    return result, enrich_markers(result, ontology)


@pytest.mark.parametrize(
    ("terms", "second"),
    [
        ({"a process": GENES[:4], "a complex": GENES[[0, 1, 2, 3, 20]]}, "SIM0004/SIM0005 complex"),
        ({"a complex": GENES[:8]}, "a complex (SIM0004/SIM0005)"),
    ],
)
def test_a_complex_is_named_by_a_complex_term_and_told_apart_by_its_hubs(terms, second):
    assert marker_titles(*two_complexes(terms)).tolist() == ["a complex", second, ""]


@pytest.mark.slow
def test_enrichment_is_no_finding_as_dense_sets_have_it_in_pure_noise():
    simulated = simulate(cases=40, controls=24)
    noise = shuffled(simulated.cohorts[0], 0)
    options = replace(TUMOUR, permutations=0, rewirings=0, resamples=0)
    result = find_markers(noise, simulated.network.edges, options)
    enrichment = enrich_markers(result, simulated.ontology)
    assert result.markers["name"].isin(enrichment.terms["marker"]).mean() > 0.5
    assert enrichment.findings == ()
