"""The analyses on DataFrames, with no server. Keywords are the options of the stored steps."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from markergraph.analysis.classification import schemes
from markergraph.analysis.markers import find_markers
from markergraph.analysis.network import network_coverage
from markergraph.analysis.search import checked_edges
from markergraph.analysis.subtypes import find_modules, find_subtypes
from markergraph.analysis.survival import analyse_survival
from markergraph.loaders.cohort import cohort_from_frames
from markergraph.loaders.ontology import load_ontology
from markergraph.model.classification import ClassificationResult
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.inputs import Cohort, GeneSets, Ontology
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult
from markergraph.model.options import divide
from markergraph.model.progress import log
from markergraph.model.sources import OntologySource
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions
from markergraph.model.subtypes import ModuleResult, SubtypeResult, SurvivalResult


def cohort(
    expression: pd.DataFrame, samples: pd.DataFrame | None = None, name: str = "cohort", **keys: Any
) -> Cohort:
    """Check a matrix (genes by samples) and a sample sheet as `load cohort` would."""
    loaded = cohort_from_frames(name, expression, samples, **keys)
    log.info(" ".join(loaded.notes))
    return loaded.value


def ontology(terms: str | Path, annotations: str | Path) -> Ontology:
    """Read an OBO file and its annotations. Gene names stay as they are written."""
    return load_ontology(OntologySource.of(terms=terms, annotations=annotations), None).value


def mine(cohort: Cohort, edges: pd.DataFrame, **options: Any) -> MarkerResult:
    """Markers with their evidence. `edges` is as for `enumerate_markers`, and all are used."""
    return find_markers(cohort, checked_edges(edges), MarkerOptions.of(**options))


def classify(
    training: Cohort,
    edges: pd.DataFrame,
    validate: Sequence[Cohort] = (),
    transfer: Sequence[Cohort] = (),
    **options: Any,
) -> ClassificationResult:
    """Markers against the baselines. It takes the options of both `mine` and `classify`."""
    edges = checked_edges(edges)
    network_coverage(training.expression.index, edges)
    marker_options, classify_options = divide(options, MarkerOptions, ClassifyOptions)
    return schemes.classify(
        training,
        validate,
        edges,
        marker_options,
        classify_options,
        transfers=transfer,
    )


def modules(cohort: Cohort, categories: Ontology | GeneSets, **options: Any) -> ModuleResult:
    return find_modules(cohort, categories, ModuleOptions.of(**options))


def subtypes(cohort: Cohort, modules: ModuleResult, **options: Any) -> SubtypeResult:
    return find_subtypes(cohort, modules, SubtypeOptions.of(**options))


def survival(
    cohort: Cohort,
    subtypes: SubtypeResult | None = None,
    modules: ModuleResult | None = None,
    validate: Cohort | None = None,
    **options: Any,
) -> SurvivalResult:
    return analyse_survival(
        cohort, subtypes, modules, SurvivalOptions.of(**options), second=validate
    )
