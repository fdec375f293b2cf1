"""Modules of variable genes, and the subtypes of samples that they define (Xu et al. 2006)."""

from markergraph.analysis.subtypes.assign import (
    MIN_SAMPLES,
    assign_features,
    assign_subtypes,
    features_alike,
)
from markergraph.analysis.subtypes.clustering import Method
from markergraph.analysis.subtypes.features import Features, gene_features, marker_features
from markergraph.analysis.subtypes.modules import find_modules
from markergraph.analysis.subtypes.nulls import GeneSetSampler
from markergraph.analysis.subtypes.subtyping import find_subtypes

__all__ = [
    "MIN_SAMPLES",
    "Features",
    "GeneSetSampler",
    "Method",
    "assign_features",
    "assign_subtypes",
    "features_alike",
    "find_modules",
    "find_subtypes",
    "gene_features",
    "marker_features",
]
