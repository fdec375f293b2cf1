"""Marker activities as features for scikit-learn."""

from __future__ import annotations

import warnings
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_random_state, validate_data

from markergraph.analysis.classification.features import Learner
from markergraph.analysis.classification.reference import Reference
from markergraph.analysis.classification.values import Standardised, Values, on_its_own
from markergraph.analysis.expression import prepare
from markergraph.analysis.network import network_coverage, signed_names
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.search import checked_edges
from markergraph.model.errors import InputError, listed
from markergraph.model.in_memory import AnnData
from markergraph.model.inputs import Cohort, Scale
from markergraph.model.marker_options import MarkerOptions

READING: dict[str, Any] = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}
MIN_OWN_SAMPLES = 10


class MarkerTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn samples by genes into samples by marker activities.

    `fit` learns everything: the scale, the usable genes, the markers and the standardisation. So in
    a Pipeline no step sees a held-out sample, and `transform` treats each sample on its own.

    Parameters
    ----------
    edges : the network, as a DataFrame of gene1, gene2 and score (0 to 1000, or 0 to 1).
        Its genes are the column names of X, or x0, x1 and so on for an array.
    n_markers : the most markers to keep. Fewer may be found.
    case : the class of y to find markers of, against all others. With two classes it may be left
        out, and is then the greater one, as elsewhere in scikit-learn.
    ranking, label_rule, density, min_support, min_size : as for `mine`.
    random_state : the seed of the dao2010 ranking; the others involve no chance.
    scale : "counts", "linear" or "log". Left out, it is inferred.

    Attributes
    ----------
    markers_ : each marker's signed genes, such as ("CDKN1A-", "MCM2+"), best first.
    """

    def __init__(
        self,
        edges: pd.DataFrame,
        *,
        n_markers: int = 10,
        case: object = None,
        ranking: str = "shift",
        label_rule: str | None = None,
        density: float = 0.5,
        min_support: int | None = None,
        min_size: int = 4,
        scale: Scale | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.edges = edges
        self.n_markers = n_markers
        self.case = case
        self.ranking = ranking
        self.label_rule = label_rule
        self.density = density
        self.min_support = min_support
        self.min_size = min_size
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: ArrayLike | AnnData, y: ArrayLike, patients: ArrayLike | None = None) -> Self:
        """`patients` names each sample's patient, which the `paired` label rule needs."""
        options = MarkerOptions.of(
            max_markers=self.n_markers,
            rankings=(self.ranking,),
            label_rule=self.label_rule,
            density=self.density,
            min_support=self.min_support,
            min_size=self.min_size,
            seed=_seed(self.random_state),
        )
        values, classes = validate_data(
            self, _table(X), y, ensure_min_samples=4, ensure_min_features=2, **READING
        )
        cohort = self._cohort(values, self._genes()).remembering()
        if patients is not None:
            cohort.samples["patient"] = np.asarray(patients, str)
        edges = checked_edges(self.edges)
        if not edges["gene1"].isin(cohort.expression.index).any():
            raise InputError(
                f"No gene of the network is a column of X ({listed(cohort.expression.index, 3)}). "
                "X needs a row for each sample and a column for each gene, named as in the network."
            )
        network_coverage(cohort.expression.index, edges)
        groups = Groups(cohort, self._is_case(classes))
        prepared = prepare(cohort)
        self._reference = Reference.fit(cohort)
        found = Learner(groups, Values(prepared), edges, options, self.n_markers).markers
        self._features, genes = found, list(found.names)
        self.markers_ = [signed_names(found.sets[rank], genes) for rank in range(len(found.sets))]
        if not self.markers_:
            warnings.warn("No marker was found, so the one feature is always 0.", stacklevel=2)
        return self

    def transform(self, X: ArrayLike | AnnData) -> NDArray[np.float64]:
        """X may have other genes than in `fit`. A marker then rests on those that X has."""
        check_is_fitted(self)
        table, genes = _table(X), self._genes()
        if named := isinstance(table, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            genes = table.columns.astype("str")
        same = not named or genes.equals(self._genes())
        read = partial(validate_data, self, reset=False) if same else check_array
        cohort = self._cohort(read(table, **READING), genes)
        if not self.markers_:
            return np.zeros((len(cohort.samples), 1))
        if not same:
            return self._features.activities(self._other_genes(cohort)).T
        prepared = self._reference.preparation.apply(cohort)
        return self._features.activities(Standardised.by(self._reference.scaler, prepared)).T

    def _other_genes(self, cohort: Cohort) -> Standardised:
        """By the training samples' means if X is from their platform, and else by its own."""
        features = self._features
        wanted = features.names[np.unique(features.sets.members >> 1)]
        if len(lacking := wanted.difference(cohort.expression.index)) > len(wanted) / 2:
            raise InputError(
                f"X lacks {len(lacking)} of the markers' {len(wanted)} genes "
                f"({listed(lacking, 4)}). Check that its columns are genes, named as in `fit`."
            )
        standardised, missing, problems = self._reference.measure(cohort)
        if 2 * sum(map(bool, problems)) <= len(problems):
            measured = ~missing.all(axis=1)
            return Standardised(standardised.names[measured], standardised.values[measured])
        cause = f"A sample {next(filter(None, problems))}"
        if len(problems) < MIN_OWN_SAMPLES:
            raise InputError(f"{cause}. Another platform needs {MIN_OWN_SAMPLES} samples at once.")
        warnings.warn(f"{cause}, so X is standardised on its own samples.", stacklevel=3)
        return on_its_own(prepare(replace(cohort, scale=None)))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        check_is_fitted(self)
        self._genes(input_features)
        return np.array([" ".join(genes) for genes in self.markers_] or ["no marker"], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _genes(self, input_features: ArrayLike | None = None) -> pd.Index:
        """The columns of X, checked against `input_features` as scikit-learn does."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return pd.Index(names, dtype="str")

    def _cohort(self, values: NDArray[np.float32], genes: pd.Index) -> Cohort:
        samples = pd.RangeIndex(len(values)).astype("str")
        expression = pd.DataFrame(values.T, genes, samples)
        return Cohort("the fitted X", expression, pd.DataFrame(index=samples), scale=self.scale)

    def _is_case(self, y: NDArray[Any]) -> NDArray[np.bool_]:
        check_classification_targets(y)
        classes = np.unique(y)
        if self.case is None and len(classes) > 2:
            raise InputError(f"y has several classes ({listed(classes)}). Name one as the case.")
        is_case: NDArray[np.bool_] = y == (classes[-1] if self.case is None else self.case)
        if min(is_case.sum(), (~is_case).sum()) < 2:
            raise InputError(
                f"Markers need at least 2 cases and 2 controls. y has the classes {listed(classes)}"
                f", with {is_case.sum()} cases among {len(y)} samples."
            )
        return is_case


def _table(X: Any) -> Any:
    return X.to_df() if isinstance(X, AnnData) else X


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
