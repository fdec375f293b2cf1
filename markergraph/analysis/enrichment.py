"""GO enrichment of markers, against the genes that a marker could have held."""

import numpy as np
import pandas as pd
from scipy import sparse

from markergraph.analysis.ontology import Annotated, propagate
from markergraph.analysis.stats import SIGNIFICANT, hypergeometric_tail
from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.inputs import Ontology
from markergraph.model.markers import MarkerResult

TERMS_FOR_MARKER = 5
TERMS_FOR_RANKING = 20


def enrich_markers(result: MarkerResult, ontology: Ontology) -> EnrichmentResult:
    """Test each marker's core, and each ranking's genes pooled as Dao et al. (2010) do."""
    background = pd.Index(result.background["gene"])
    annotated = propagate(ontology, background[background.isin(ontology.annotations["gene"])])
    core = result.members[result.members["core"]]
    ranking = result.markers.set_index("name")["ranking"]
    terms = enriched_terms(core["marker"].rename("marker"), core["gene"], annotated)
    pooled = enriched_terms(core["marker"].map(ranking).rename("ranking"), core["gene"], annotated)
    enriched = ranking.index.to_series().isin(terms["marker"]).groupby(ranking, sort=False)
    best = pooled.drop_duplicates("ranking").set_index("ranking")["name"]
    return EnrichmentResult(
        terms=terms.groupby("marker").head(TERMS_FOR_MARKER).reset_index(drop=True),
        pooled=pooled.groupby("ranking").head(TERMS_FOR_RANKING).reset_index(drop=True),
        findings=tuple(
            f"{found.sum()} of the {len(found)} {name} markers ({found.mean():.0%}) are enriched "
            "for a GO term"
            + (f"; pooled, their genes point to {best[name]}." if name in best else ".")
            for name, found in enriched
        ),
        methods=(
            "Each marker, and the pooled genes of each ranking, was tested for enrichment of "
            f"propagated GO terms (hypergeometric test, Bonferroni-corrected P <= {SIGNIFICANT}) "
            f"against the {len(annotated.genes):,} measured and annotated genes of the network."
        ),
    )


def enriched_terms(sets: pd.Series, genes: pd.Series, annotated: Annotated) -> pd.DataFrame:
    """The terms that pass Bonferroni's correction for each set; `sets` names each gene's set."""
    numbers, names = pd.factorize(sets)
    columns = annotated.genes.get_indexer(genes)
    cells = np.ones((columns >= 0).sum(), bool), (numbers[columns >= 0], columns[columns >= 0])
    members = sparse.csr_array(cells, shape=(len(names), len(annotated.genes))).astype(np.int32)
    testable = (annotated.terms["size"] >= 2) & ~annotated.terms["root"]
    hits = (members @ annotated.matrix[:, np.flatnonzero(testable)]).tocoo()
    found = annotated.terms[testable].iloc[hits.col].rename(columns={"id": "term"})
    drawn = members.sum(axis=1)[hits.row]
    p = hypergeometric_tail(hits.data, found["size"], drawn, len(annotated.genes))
    found = found.assign(set=hits.row, hits=hits.data, p=p, p_corrected=p * testable.sum())
    found = found[(found["p_corrected"] <= SIGNIFICANT) & (found["hits"] >= 2)]
    found = found.sort_values(["set", "p", "size", "term"])
    found.insert(0, sets.name, names[found["set"]])
    return found[[sets.name, "term", "name", "namespace", "hits", "size", "p", "p_corrected"]]
