"""The analyses on DataFrames and AnnData, with no server."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from markergraph.analysis.classification import schemes
from markergraph.analysis.classification.asked import NO_TRANSFER, judge_table
from markergraph.analysis.enrichment import enrich_markers
from markergraph.analysis.markers import find_markers
from markergraph.analysis.network import network_coverage
from markergraph.analysis.search import checked_edges
from markergraph.analysis.subtypes import find_modules, find_subtypes
from markergraph.analysis.survival import analyse_survival
from markergraph.loaders.differential import load_differential
from markergraph.loaders.gene_sets import load_gene_sets
from markergraph.loaders.genes import load_gene_names
from markergraph.loaders.network import load_network
from markergraph.loaders.ontology import load_ontology
from markergraph.model.classification import ClassificationResult
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.errors import InputError
from markergraph.model.in_memory import AnnData, CohortLike, several
from markergraph.model.inputs import Cohort, Differential, GeneNames, GeneSets, Loaded, Ontology
from markergraph.model.keywords import keywords
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult
from markergraph.model.options import divide
from markergraph.model.progress import log
from markergraph.model.sources import (
    CohortSource,
    DifferentialSource,
    GeneSetsSource,
    GenesSource,
    NetworkSource,
    OntologySource,
)
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions
from markergraph.model.subtypes import ModuleResult, SubtypeResult, SurvivalResult
from markergraph.study.cohorts import UNNAMED, as_cohort, read_in_memory
from markergraph.study.report import report as report

T = TypeVar("T")
Names = GeneNames | str | Path | None


def gene_names(names: str | Path, *, organism: str | None = None) -> GeneNames:
    """Read HGNC's complete set or an NCBI gene_info file, once, for the `names` of the others."""
    return _noted(load_gene_names(GenesSource.of(names=names, organism=organism)))


@keywords(CohortSource, skip=CohortSource.paths())
def cohort(
    expression: pd.DataFrame | AnnData,
    samples: pd.DataFrame | None = None,
    name: str = UNNAMED,
    *,
    names: Names = None,
    **keys: Any,
) -> Cohort:
    """Check a matrix and a sample sheet, or an AnnData, as `load cohort` would.

    With `names`, ids and old symbols become today's symbols. Give the same to the network.
    """
    return _noted(read_in_memory(expression, name, _names(names), samples=samples, **keys))


@keywords(NetworkSource)
def network(
    links: str | Path | None = None, *, min_score: int = 400, names: Names = None, **keys: Any
) -> pd.DataFrame:
    """Read a network as `load network` would, and return its edges from `min_score` up."""
    edges = _noted(load_network(NetworkSource.of(links=links, **keys), _names(names))).edges
    return edges[edges["score"] >= min_score].reset_index(drop=True)


def ontology(terms: str | Path, annotations: str | Path, *, names: Names = None) -> Ontology:
    """Read an OBO file and its annotations."""
    source = OntologySource.of(terms=terms, annotations=annotations)
    return _noted(load_ontology(source, _names(names)))


def gene_sets(sets: str | Path, *, names: Names = None) -> GeneSets:
    """Read a GMT file."""
    return _noted(load_gene_sets(GeneSetsSource.of(sets=sets), _names(names)))


@keywords(DifferentialSource)
def differential(table: str | Path, *, names: Names = None, **keys: Any) -> Differential:
    """Read a table of results, such as DESeq2's, for `mine` and `classify` in place of a cohort."""
    return _noted(load_differential(DifferentialSource.of(table=table, **keys), _names(names)))


@keywords(MarkerOptions)
def mine(cohort: CohortLike | Differential, edges: pd.DataFrame, **options: Any) -> MarkerResult:
    """Markers with their evidence. `edges` is as for `enumerate_markers`, and all are used."""
    edges, chosen = checked_edges(edges), MarkerOptions.of(**options)
    if isinstance(cohort, Differential):
        return find_markers(None, edges, chosen, labels=cohort)
    return find_markers(as_cohort(cohort), edges, chosen)


def enrichment(markers: MarkerResult, ontology: Ontology) -> EnrichmentResult:
    """The GO terms of each marker. Given to `report`, they name the complexes."""
    return enrich_markers(markers, ontology)


@keywords(MarkerOptions, ClassifyOptions)
def classify(
    training: CohortLike | Differential,
    edges: pd.DataFrame,
    validate: CohortLike | Sequence[CohortLike] = (),
    transfer: CohortLike | Sequence[CohortLike] = (),
    **options: Any,
) -> ClassificationResult:
    """Markers against the baselines. It takes the options of both `mine` and `classify`."""
    edges, tests = checked_edges(edges), _numbered(validate, "validation")
    marker_options, classify_options = divide(options, MarkerOptions, ClassifyOptions)
    if isinstance(training, Differential):
        if several(transfer):
            raise InputError(NO_TRANSFER)
        found = find_markers(None, edges, replace(marker_options, rewirings=0), labels=training)
        return judge_table(found, tests, edges, marker_options, classify_options)
    training = as_cohort(training)
    network_coverage(training.expression.index, edges)
    return schemes.classify(
        training,
        tests,
        edges,
        marker_options,
        classify_options,
        transfers=_numbered(transfer, "transfer"),
    )


@keywords(ModuleOptions)
def modules(cohort: CohortLike, categories: Ontology | GeneSets, **options: Any) -> ModuleResult:
    """The GO modules, or the gene sets, that are rich in the cohort's variable genes."""
    return find_modules(as_cohort(cohort), categories, ModuleOptions.of(**options))


@keywords(SubtypeOptions)
def subtypes(cohort: CohortLike, modules: ModuleResult | None, **options: Any) -> SubtypeResult:
    """Cluster the samples on the modules."""
    return find_subtypes(as_cohort(cohort), modules, SubtypeOptions.of(**options))


@keywords(SurvivalOptions)
def survival(
    cohort: CohortLike,
    subtypes: SubtypeResult | None = None,
    modules: ModuleResult | None = None,
    validate: CohortLike | None = None,
    **options: Any,
) -> SurvivalResult:
    """Test the subtypes, and the sheet's own groups, against survival."""
    second = None if validate is None else as_cohort(validate, "validation")
    return analyse_survival(
        as_cohort(cohort), subtypes, modules, SurvivalOptions.of(**options), second=second
    )


def _numbered(given: CohortLike | Sequence[CohortLike], role: str) -> list[Cohort]:
    names = (role if number == 1 else f"{role}{number}" for number in count(1))
    return list(map(as_cohort, several(given), names))


def _names(names: Names) -> GeneNames | None:
    return gene_names(names) if isinstance(names, str | Path) else names


def _noted(loaded: Loaded[T]) -> T:
    if loaded.notes:
        log.info(" ".join(loaded.notes))
    return loaded.value
