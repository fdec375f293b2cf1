"""Stored markers, measured in a cohort."""

import numpy as np
import pandas as pd

from markergraph.analysis.activity import activities, standardise
from markergraph.analysis.expression import prepare
from markergraph.analysis.network import SignedSets
from markergraph.model.inputs import Cohort
from markergraph.model.markers import MarkerResult


def standardised_members(result: MarkerResult, cohort: Cohort) -> pd.DataFrame:
    """Genes by samples, for those of the markers' genes that the cohort measures."""
    prepared = prepare(cohort)
    wanted = prepared.genes.isin(result.members["gene"])
    values = standardise(prepared.values[wanted])
    return pd.DataFrame(values, index=prepared.genes[wanted], columns=prepared.samples)


def marker_activities(result: MarkerResult, cohort: Cohort, *, signed: bool) -> pd.DataFrame:
    """Samples by markers, over each marker's measured genes; NaN where none is measured."""
    values, names = standardised_members(result, cohort), pd.Index(result.markers["name"])
    sets = SignedSets.of_table(result.activity_genes, names, values.index)
    means = activities(sets, values.to_numpy(), signed)
    means[sets.sizes == 0] = np.nan
    return pd.DataFrame(means.T, values.columns, names).rename_axis(index="sample", columns=None)
