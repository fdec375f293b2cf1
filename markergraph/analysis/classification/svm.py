"""The linear SVM that every method's features go through."""

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.svm import LinearSVC

from markergraph.analysis.stats import Floats, Mask


def fit_svm(features: Floats, is_case: Mask, cost: float) -> tuple[Floats, float]:
    """Weights and intercept for features by samples. The two groups count equally."""
    if not len(features):
        return np.empty(0), 0.0
    # The solver shrinks the intercept too, so the origin goes midway between the groups.
    origin = (features[:, is_case].mean(axis=1) + features[:, ~is_case].mean(axis=1)) / 2
    spread = features.std(axis=1)
    spread[spread < 1e-9] = np.inf
    weights = np.where(is_case, 0.5 / is_case.mean(), 0.5 / (~is_case).mean())
    model = LinearSVC(C=cost, dual=False, intercept_scaling=10, random_state=0, max_iter=10_000)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit((features.T - origin) / spread, is_case, sample_weight=weights)
    slopes = model.coef_[0] / spread
    return slopes, float(model.intercept_[0] - slopes @ origin)


def held_out_scores(
    features: Floats, is_case: Mask, folds: NDArray[np.intp], cost: float
) -> Floats:
    """Score each fold by an SVM fitted to the other folds."""
    scores = np.empty(len(is_case))
    for fold in np.unique(folds):
        held = folds == fold
        slopes, intercept = fit_svm(features[:, ~held], is_case[~held], cost)
        scores[held] = slopes @ features[:, held] + intercept
    return scores
