"""The Cox model of the covariates alone, beside which an activity or a score is tested."""

import numpy as np
import pandas as pd

from markergraph.analysis.hazards.cox import Fit, fit
from markergraph.analysis.samples.asked import outcomes_in
from markergraph.analysis.samples.covariates import design_matrix, orthonormal, read_covariates
from markergraph.analysis.stats import Indices
from markergraph.model.marker_options import MarkerOptions


def null_model(sheet: pd.DataFrame, options: MarkerOptions) -> tuple[Fit | None, Indices]:
    """The model, unless it has no finite estimate, and the sheet's row for each of its outcomes.

    A class that has no events, or that is a stratum too, has no hazard ratio. Then the categorical
    covariates become strata.
    """
    covariates = read_covariates(sheet, options.covariates)
    categorical = tuple(each.name for each in covariates if not each.is_numeric)
    for strata in ((), categorical):
        outcomes, rows = outcomes_in(sheet, options, strata)
        terms = design_matrix([each for each in covariates if each.name not in strata], len(sheet))
        if model := fit(orthonormal(terms)[rows].T * np.sqrt(len(sheet)), outcomes):
            break
    return model, rows
