"""One training and one test: the units of work that run in parallel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from markergraph.analysis.activity import Scaler
from markergraph.analysis.classification.features import Learned, Learner
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.svm import fit_svm, held_out_scores
from markergraph.analysis.classification.values import Standardised, Values, on_its_own
from markergraph.analysis.expression import Prepared
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.stats import Floats, Mask
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.inputs import Labels
from markergraph.model.marker_options import MarkerOptions

Standardiser = Callable[[Prepared], Standardised]

# With more samples, leave-one-out holds out a few at a time.
MAX_OPTIMISTIC_FOLDS = 300


@dataclass(frozen=True)
class Scored:
    """What one method made of some test samples."""

    scores: Floats
    """Draws by ks by samples."""
    calls: Mask
    """Likewise, whether the sample is called a case."""
    features: int
    """How many features the method found."""


@dataclass(frozen=True)
class Trainer:
    edges: pd.DataFrame
    marker_options: MarkerOptions
    options: ClassifyOptions

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(("markers", *self.options.baselines)))

    def prepare(self, training: Groups, *others: Groups) -> list[Values]:
        cohorts = (groups.cohort for groups in others)
        return Values.learned(training.cohort, *cohorts, probes="probes" in self.options.baselines)

    def learner(
        self,
        groups: Groups,
        values: Values,
        labels: Labels | None = None,
        markers: RankedSets | None = None,
    ) -> Learner:
        options, most = self.marker_options, max(self.options.ks)
        return Learner(groups, values, self.edges, options, most, labels, markers=markers)

    def fold(self, groups: Groups, held: Mask, learned: Learned | None = None) -> dict[str, Scored]:
        """Score the held-out samples. Unless features are given, the others yield those too."""
        training = groups.take(~held, remember=False)
        seen, unseen = self.prepare(training, groups.take(held))
        if learned is None:
            learned = self.learner(training, seen).learn(self.methods)
        return self.score(learned, training.is_case, seen, unseen)

    def score(
        self,
        learned: Learned,
        is_case: Mask,
        seen: Values,
        unseen: Values,
        standardisers: Sequence[Standardiser] = (),
    ) -> dict[str, Scored]:
        """Fit an SVM for each method, draw and k, and score the unseen samples.

        They are standardised as in training, unless `standardisers` say otherwise: the first for
        the scores, the last for the calls.
        """
        scored = {}
        for method, draws in learned.items():
            training, test = (used_rows(draws, each.level(method)) for each in (seen, unseen))
            as_training = partial(Standardised.by, Scaler.fit(training.values))
            known = as_training(training)
            new = [standardise(test) for standardise in standardisers or [as_training]]
            scores = np.empty((len(new), len(draws), len(self.options.ks), len(test.samples)))
            for draw, features in enumerate(draws):
                activities = features.activities(known)
                new_activities = np.array([features.activities(each) for each in new])
                for place, k in enumerate(self.options.ks):
                    top = features.top(k)
                    slopes, intercept = fit_svm(activities[top], is_case, self.options.cost)
                    scores[:, draw, place] = slopes @ new_activities[:, top] + intercept
            scored[method] = Scored(scores[0], scores[-1] > 0, draws[0].count)
        return scored

    def leave_one_out(self, learned: Learned, is_case: Mask, values: Values) -> dict[str, Scored]:
        """The paper's scheme, which leaks: every sample helped to choose the features."""
        folds = np.argsort(np.argsort(is_case, kind="stable")) % MAX_OPTIMISTIC_FOLDS
        scored = {}
        for method, (features, *_) in learned.items():
            rows = used_rows([features], values.level(method))
            activities = features.activities(on_its_own(rows))
            scores = [
                held_out_scores(activities[features.top(k)], is_case, folds, self.options.cost)
                for k in self.options.ks
            ]
            scored[method] = Scored(np.array([scores]), np.array([scores]) > 0, features.count)
        return scored

    def linear_models(
        self, name: str, markers: RankedSets, is_case: Mask, values: Values
    ) -> tuple[list[dict[str, object]], list[dict[str, object]]]:
        """Each k's SVM as an intercept and a weight for each gene."""
        rows = used_rows([markers], values.genes)
        activities = markers.activities(on_its_own(rows))
        classifiers, weights = [], []
        for k in self.options.ks if len(markers.sets) else ():
            slopes, intercept = fit_svm(activities[:k], is_case, self.options.cost)
            key = {"classifier": name, "k": k}
            classifiers.append({**key, "intercept": intercept, "case_share": is_case.mean()})
            by_gene = slopes @ markers.weights(rows.genes)[: len(slopes)]
            for gene, weight in zip(rows.genes, by_gene, strict=True):
                if weight:
                    weights.append({**key, "gene": gene, "weight": weight})
        return classifiers, weights


def used_rows(draws: Sequence[RankedSets], prepared: Prepared) -> Prepared:
    """Only the rows that the features read, and the first, so that there is always one."""
    names = [features.names[features.sets.members >> 1] for features in draws]
    return prepared.keeping(prepared.genes[:1].append(names))


def pooled(folds: Sequence[Mask], by_fold: Sequence[dict[str, Scored]]) -> dict[str, Scored]:
    """Join the folds into one score for each sample."""
    order = np.argsort(np.concatenate([np.flatnonzero(held) for held in folds]))
    return {
        method: Scored(
            np.concatenate([fold[method].scores for fold in by_fold], axis=2)[:, :, order],
            np.concatenate([fold[method].calls for fold in by_fold], axis=2)[:, :, order],
            max(fold[method].features for fold in by_fold),
        )
        for method in by_fold[0]
        if all(method in fold for fold in by_fold)
    }
