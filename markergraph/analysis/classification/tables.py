"""From each sample's scores to the tables of a result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.classification import metrics
from markergraph.analysis.classification.metrics import Difference
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.trials import Scored
from markergraph.analysis.network import signed_names
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.stats import Floats, Mask, wilson_interval

Row = dict[str, Any]

PRIMARY_K = 10


class Judged(Protocol):
    """A test by any measure."""

    @property
    def name(self) -> str: ...
    @property
    def scheme(self) -> str: ...
    @property
    def scored(self) -> Mapping[str, Scored]: ...
    def has(self, method: str) -> bool: ...
    def against(self, baseline: str, places: Sequence[int]) -> Difference: ...


@dataclass(frozen=True)
class Test:
    """Every method's scores for one set of unseen samples."""

    name: str
    scheme: str
    samples: pd.Index
    is_case: Mask
    patients: NDArray[np.intp]
    scored: Mapping[str, Scored]
    calibrated: bool
    """Whether the calls can be trusted."""
    folds: int

    @classmethod
    def of(
        cls,
        name: str,
        scheme: str,
        groups: Groups,
        scored: Mapping[str, Scored],
        *,
        calibrated: bool = True,
        folds: int = 0,
    ) -> Test:
        samples = groups.cohort.samples.index
        return cls(
            name, scheme, samples, groups.is_case, groups.patients, scored, calibrated, folds
        )

    @property
    def inflation(self) -> float:
        return metrics.fold_inflation(self.folds)

    def has(self, method: str) -> bool:
        return method in self.scored and self.scored[method].features > 0

    def placements(self, method: str, places: Sequence[int]) -> Floats:
        """Averaged over some places in the list of ks."""
        scores = self.scored[method].scores[:, places].reshape(-1, len(self.samples))
        return metrics.placements(scores, self.is_case)

    def auc(self, method: str, places: Sequence[int]) -> float:
        return float(self.placements(method, places)[self.is_case].mean())

    def auc_interval(self, auc: float) -> tuple[float, float]:
        cases, controls = (
            len(np.unique(self.patients[group])) for group in (self.is_case, ~self.is_case)
        )
        return metrics.auc_interval(auc, cases / self.inflation, controls / self.inflation)

    def against(self, baseline: str, places: Sequence[int]) -> Difference:
        gaps = self.placements("markers", places) - self.placements(baseline, places)
        return Difference.of(gaps, self.is_case, self.patients, self.inflation)


@dataclass
class Part:
    """What one piece of work adds to the result."""

    tests: list[Test] = field(default_factory=list)
    groups: list[Row] = field(default_factory=list)
    markers: list[Row] = field(default_factory=list)
    validation: list[Row] = field(default_factory=list)
    overlap: list[Row] = field(default_factory=list)
    classifiers: list[Row] = field(default_factory=list)
    weights: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def primary_places(ks: Sequence[int]) -> list[int]:
    """The ks that a verdict rests on, fixed in advance: those up to 10, or else the least."""
    return [place for place, k in enumerate(ks) if k <= PRIMARY_K] or [0]


def tables(parts: Sequence[Part], ks: Sequence[int]) -> dict[str, Any]:
    tests = [test for part in parts for test in part.tests]
    rows = {
        "performance": [row for test in tests for row in _performance(test, ks)],
        "comparisons": [row for test in tests for row in comparisons(test, ks, "auc", test.auc)],
        "scores": [row for test in tests for row in _scores(test, ks)],
    }
    for name in ("groups", "markers", "validation", "overlap", "classifiers", "weights"):
        rows[name] = [row for part in parts for row in getattr(part, name)]
    return {name: pd.DataFrame(own) for name, own in rows.items()}


def group_rows(groups: Groups) -> list[Row]:
    key = {"cohort": groups.cohort.name, "column": groups.column}
    return [
        {**key, "group": name, "case": case}
        for case in (True, False)
        for name in groups.names(case)
    ]


def marker_rows(cohort: str, markers: RankedSets) -> list[Row]:
    genes = list(markers.names)
    return [
        {
            "name": f"{cohort}-{rank}",
            "cohort": cohort,
            "rank": rank,
            "genes": " ".join(signed_names(markers.sets[rank - 1], genes)),
            "marker": markers.markers[rank - 1] if markers.markers else "",
        }
        for rank in range(1, len(markers.sets) + 1)
    ]


def _performance(test: Test, ks: Sequence[int]) -> Iterator[Row]:
    # A patient's samples of one group are not independent trials.
    units = len(np.unique(2 * test.patients + test.is_case)) / test.inflation
    for method, scored in test.scored.items():
        for place, k in enumerate(ks):
            row: Row = {"method": method, "cohort": test.name, "k": k, "scheme": test.scheme}
            row["features"] = min(k, scored.features)
            row["cases"], row["controls"] = test.is_case.sum(), (~test.is_case).sum()
            if scored.features:
                row["auc"] = test.auc(method, [place])
                row["auc_low"], row["auc_high"] = test.auc_interval(row["auc"])
            if scored.features and test.calibrated:
                row |= metrics.threshold_figures(scored.calls[:, place], test.is_case)
                interval = wilson_interval(row["accuracy"], units)
                row["accuracy_low"], row["accuracy_high"] = interval
            yield row


def comparisons(
    test: Judged, ks: Sequence[int], name: str, measure: Callable[[str, Sequence[int]], float]
) -> Iterator[Row]:
    for baseline in test.scored:
        if baseline == "markers" or not (test.has("markers") and test.has(baseline)):
            continue
        singly = ([place] for place in range(len(ks)))
        for number, places in enumerate([primary_places(ks), *singly]):
            difference = test.against(baseline, places)
            low, high = difference.interval
            yield {
                "cohort": test.name,
                "scheme": test.scheme,
                "baseline": baseline,
                "ks": ", ".join(str(ks[place]) for place in places),
                "primary": number == 0,
                name: measure("markers", places),
                f"baseline_{name}": measure(baseline, places),
                "difference": difference.value,
                "low": low,
                "high": high,
                "p": difference.p,
                "outcome": difference.outcome,
            }


def _scores(test: Test, ks: Sequence[int]) -> Iterator[Row]:
    place = primary_places(ks)[-1]
    for method, scored in test.scored.items():
        if method != "random" and scored.features:
            key = {"method": method, "cohort": test.name, "k": ks[place]}
            each = zip(test.samples, test.is_case, scored.scores[0, place], strict=True)
            for sample, is_case, score in each:
                yield {**key, "sample": sample, "case": is_case, "score": score}
