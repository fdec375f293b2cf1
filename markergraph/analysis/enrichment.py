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
PROTEIN_COMPLEX = "GO:0032991"
COMPLEX_TERM_WEIGHT = 2
MIN_COVERED = 0.25
# A broader term, such as nucleoplasm, says less than the names of the hub genes.
MAX_NAMING_SIZE = 500


def enrich_markers(result: MarkerResult, ontology: Ontology) -> EnrichmentResult:
    """Test each marker, and each ranking's genes pooled as Dao et al. (2010) do.

    There are no findings: a dense set is enriched for some term whatever the groups are.
    """
    background = pd.Index(result.background["gene"])
    annotated = propagate(ontology, background[background.isin(ontology.annotations["gene"])])
    members, ranking = result.activity_genes, result.markers.set_index("name")["ranking"]
    rankings = members["marker"].map(ranking).rename("ranking")
    terms = enriched_terms(members["marker"], members["gene"], annotated)
    pooled = enriched_terms(rankings, members["gene"], annotated)
    return EnrichmentResult(
        terms=terms.groupby("marker").head(TERMS_FOR_MARKER),
        pooled=pooled.groupby("ranking").head(TERMS_FOR_RANKING),
        names=_names(terms, members["marker"][rankings == "complex"].value_counts(), annotated),
        methods=(
            "Each marker, and the pooled genes of each ranking, was tested for enrichment of "
            f"propagated GO terms (hypergeometric test, Bonferroni-corrected P <= {SIGNIFICANT}) "
            f"against the {len(annotated.genes):,} measured and annotated genes of the network. "
            "Interacting genes share terms in any case, so a term describes a marker and is no "
            "evidence for it."
        ),
    )


def _names(terms: pd.DataFrame, sizes: pd.Series, annotated: Annotated) -> pd.DataFrame:
    """For each complex in `sizes`, the term that covers most of it and least else."""
    ids = annotated.terms["id"]
    complexes = ids[annotated.ancestors @ (ids == PROTEIN_COMPLEX).to_numpy()]
    covered = terms["hits"] / terms["marker"].map(sizes).astype(float)
    fit = covered * terms["hits"] / terms["size"]
    fit *= np.where(terms["term"].isin(complexes), COMPLEX_TERM_WEIGHT, 1)
    fitting = terms.assign(fit=fit)[(covered >= MIN_COVERED) & (terms["size"] <= MAX_NAMING_SIZE)]
    return fitting.sort_values("fit", ascending=False, kind="stable").drop_duplicates("marker")


def enriched_terms(sets: pd.Series, genes: pd.Series, annotated: Annotated) -> pd.DataFrame:
    """The terms that pass Bonferroni's correction for each set; `sets` names each gene's set."""
    numbers, names = pd.factorize(sets)
    places = annotated.genes.get_indexer(genes)
    cells = np.ones((places >= 0).sum(), bool), (numbers[places >= 0], places[places >= 0])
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
    columns = [sets.name, "term", "name", "namespace", "hits", "size", "p", "p_corrected"]
    return found[columns].reset_index(drop=True)
