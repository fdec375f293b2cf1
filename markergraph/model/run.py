"""A run: the results of one command, with those of the runs that it builds on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from markergraph.model.catalogue import Entry
from markergraph.model.classification import ClassificationResult
from markergraph.model.display import as_html, as_text
from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.markers import MarkerResult
from markergraph.model.results import Result
from markergraph.model.subtypes import AssignmentResult, ModuleResult, SubtypeResult, SurvivalResult

STEPS: Mapping[str, type[Result]] = {
    "markers": MarkerResult,
    "classification": ClassificationResult,
    "enrichment": EnrichmentResult,
    "modules": ModuleResult,
    "subtypes": SubtypeResult,
    "assignment": AssignmentResult,
    "survival": SurvivalResult,
}
SURVIVAL_ONLY = ("hazard_ratios", "risk_curves")
MARKER_COLUMNS = ["ranking", "rank", "genes", "extended", "support", "density", "score", "q"]


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    parameters: Mapping[str, Mapping[str, Any]]
    """By step: its options, and its `cohort`, `where` and other choices of input."""
    inputs: tuple[Entry, ...]
    version: str
    simulated: bool = False

    markers: MarkerResult | None = None
    classification: ClassificationResult | None = None
    enrichment: EnrichmentResult | None = None
    modules: ModuleResult | None = None
    subtypes: SubtypeResult | None = None
    assignment: AssignmentResult | None = None
    survival: SurvivalResult | None = None

    def __repr__(self) -> str:
        return as_text(self._title, self._findings, self.tables)

    def _repr_html_(self) -> str:
        return as_html(self._title, self._findings, self.tables)

    @property
    def _title(self) -> str:
        return f"Run {self.name}: {', '.join(self.results)}" + " (simulated data)" * self.simulated

    @property
    def _findings(self) -> list[str]:
        return [finding for result in self.results.values() for finding in result.findings]

    @property
    def results(self) -> dict[str, Result]:
        """By step, in the order in which to tell them."""
        return {step: result for step in STEPS if (result := getattr(self, step)) is not None}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The main tables, as terminal, files and page show them."""
        return {
            name: build(result, self)
            for name, (step, build) in TABLES.items()
            if (result := getattr(self, step)) is not None
            and (name not in SURVIVAL_ONLY or result.question == "survival")
        }


def marker_titles(result: MarkerResult, enrichment: EnrichmentResult | None) -> pd.Series:
    """What to call each marker, by its name; empty where GO says nothing of a small set.

    A complex that GO does not name, or names as it does a better one, is told by its hub genes.
    """
    titles = enrichment.titles() if enrichment else pd.Series(dtype="str")
    titles, hubs = titles.reindex(result.markers["name"]).fillna(""), result.hubs()
    given = titles[hubs.index]
    told_apart = given.mask(given.duplicated(), given + " (" + hubs.astype("str") + ")")
    titles[hubs.index] = told_apart.mask(given == "", hubs.astype("str") + " complex")
    return titles


def marker_table(result: MarkerResult, enrichment: EnrichmentResult | None) -> pd.DataFrame:
    """The markers, each with its `title`."""
    markers, titles = result.markers, marker_titles(result, enrichment).array
    first = [*MARKER_COLUMNS, "name", "title"]
    markers = markers.assign(title=titles)
    return markers[[*first, *markers.columns.drop(first)]]


# Each table's step, and how to build it from that step's result and the run.
TABLES: dict[str, tuple[str, Callable[[Any, Run], pd.DataFrame]]] = {
    "markers": ("markers", lambda result, run: marker_table(result, run.enrichment)),
    "classification": ("classification", lambda result, _: result.table()),
    "validation": ("classification", lambda result, _: result.validation),
    "comparisons": ("classification", lambda result, _: result.comparisons),
    "hazard_ratios": ("classification", lambda result, _: result.hazards),
    "risk_curves": ("classification", lambda result, _: result.curves),
    "enrichment": ("enrichment", lambda result, _: result.terms),
    "enrichment_pooled": ("enrichment", lambda result, _: result.pooled),
    "modules": ("modules", lambda result, run: result.table(run.subtypes)),
    "subtypes": ("subtypes", lambda result, run: result.table(run.survival)),
    "subtype_profiles": ("subtypes", lambda result, _: result.profile_table()),
    "module_scores": ("subtypes", lambda result, _: result.score_table()),
    "partitions": ("subtypes", lambda result, _: result.partitions),
    "assignment": ("assignment", lambda result, run: result.table(run.survival)),
    "survival": ("survival", lambda result, _: result.table()),
    "survival_rates": ("survival", lambda result, _: result.groups),
    "cox": ("survival", lambda result, _: result.cox),
}
