"""A run's markers as the page and the figures tell them."""

from functools import cached_property
from typing import Any

import pandas as pd

from markergraph.model.classification import ClassificationResult
from markergraph.model.errors import InputError, listed, suggestion
from markergraph.model.markers import MarkerResult
from markergraph.model.run import Run, marker_table
from markergraph.report.subnetworks import Member, members_of
from markergraph.report.text import MISSING

UNNAMED = ("cases", "controls")
SIGNIFICANT = 0.05
LEADING_COMPLEXES = 12


class Markers:
    def __init__(self, result: MarkerResult, run: Run) -> None:
        self.result, self.simulated = result, run.simulated
        table = marker_table(result, run.enrichment).fillna({"title": ""})
        self.table = table.set_index("name", drop=False)
        self.told = self.table.loc[result.reported["name"]]
        self.by_chance = list(self.table.drop(self.told.index)["ranking"].unique())
        self._classification = run.classification
        # A run of release 0.1 has these names only among its parameters.
        chosen = run.parameters.get("markers", {})
        self.cohort = result.cohort or chosen.get("cohort") or ""
        self.case = result.case or chosen.get("case") or "cases"
        self.control = result.control or chosen.get("control") or "controls"
        self.cases = int(result.samples["is_case"].sum())
        self.controls = len(result.samples) - self.cases

    @property
    def scope(self) -> str:
        against = f" against {self.controls:,} {self.control}" * bool(self.controls)
        noun = " samples" * ((self.control if self.controls else self.case) not in UNNAMED)
        return f"{self.cases:,} {self.case}{against}{noun}" + f" in {self.cohort}" * bool(
            self.cohort
        )

    @cached_property
    def members(self) -> dict[str, list[Member]]:
        return members_of(self.result)

    @cached_property
    def validation(self) -> pd.DataFrame:
        if self._classification is None:
            return pd.DataFrame(columns=ClassificationResult.columns("validation"))
        return self._classification.validation

    def leading(self, count: int) -> pd.DataFrame:
        """The first of each ranking, of those that pass q if any does."""
        passing = self.told["q"] <= SIGNIFICANT
        kept = passing | ~passing.groupby(self.told["ranking"]).transform("any")
        return self.told[kept].groupby("ranking").head(count)

    def row(self, name: str) -> Any:
        if name not in self.table.index:
            raise InputError(f"There is no marker '{name}'. {suggestion(name, self.table.index)}")
        return next(self.table.loc[[name]].itertuples())

    def genes(self, name: str) -> list[Member]:
        """Those that make its activity."""
        return [member for member in self.members[name] if member.active]

    def title(self, name: str) -> str:
        return str(self.table["title"][name] or listed(self.genes(name), 5))

    @cached_property
    def holds(self) -> pd.Series:
        """By marker: in how many of the cohorts that could test it, as in "1 of 2"."""
        # A subgroup's marker claims no difference between the groups.
        claims = self.validation[self.validation["ranking"] != "subgroup"]
        tested = claims.dropna(subset="p").groupby("marker")["holds"]
        counts = tested.agg(lambda holds: f"{holds.sum()} of {len(holds)}").astype("str")
        return counts.reindex(self.table.index, fill_value=MISSING)
