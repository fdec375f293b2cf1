"""The expression behind the markers' heatmaps, which a result does not hold."""

import pandas as pd

from markergraph.analysis.marker_values import standardised_members
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort
from markergraph.model.run import Run
from markergraph.study.inputs import Inputs


def marker_expression(run: Run, source: Inputs | Cohort | None) -> pd.DataFrame | None:
    """Z-scores of the markers' genes, in the samples that they were found in."""
    if run.markers is None or source is None:
        return None
    if isinstance(source, Inputs):
        if not (name := run.parameters.get("markers", {}).get("cohort")):
            return None
        source = source.cohort(name)
    samples = run.markers.samples["sample"]
    if len(absent := samples[~samples.isin(source.samples.index)]):
        raise InputError(
            f"The markers were not found in {source.name}, which lacks the samples "
            f"{listed(absent, 3)}. Give the cohort that they were found in."
        )
    return standardised_members(run.markers, source.take(samples))
