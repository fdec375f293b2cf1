"""The public cohorts and the Gene Ontology on which subtyping is measured."""

from functools import cache

from benchmarks.reference import DATA
from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.genes import load_gene_names
from markergraph.loaders.ontology import load_ontology
from markergraph.model.inputs import Cohort, GeneNames, Ontology
from markergraph.model.sources import CohortSource, GenesSource, OntologySource

OBO = DATA / "go" / "go_2019-01-27.obo.gz"
SIX_TISSUES = {"group": ["CNS", "Colon", "Leukemia", "Melanoma", "Ovarian", "Renal"]}


@cache
def gene_names() -> GeneNames:
    return load_gene_names(GenesSource(names=DATA / "genes" / "hgnc_complete_set.txt.gz")).value


@cache
def gene_ontology() -> Ontology:
    source = OntologySource(terms=OBO, annotations=DATA / "go" / "goa_human_2019-01-14.gaf.gz")
    return load_ontology(source, gene_names()).value


@cache
def real(name: str, sheet: str = "samples.tsv") -> Cohort:
    folder = DATA / "cohorts" / name
    with (folder / sheet).open() as lines:
        unit = "years" if "time" in lines.readline().split() else None
    source = CohortSource(
        expression=folder / "expression.tsv.gz", samples=folder / sheet, time_unit=unit
    )
    return load_cohort(name, source, gene_names()).value
