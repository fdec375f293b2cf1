"""A run's markers as the page and the figures tell them."""

import math
from functools import cached_property
from typing import Any

import pandas as pd

from markergraph.model.classification import ClassificationResult
from markergraph.model.errors import InputError, counted, listed, suggestion
from markergraph.model.markers import MarkerResult
from markergraph.model.run import Run, marker_table
from markergraph.report.subnetworks import Member, members_of
from markergraph.report.text import MISSING

UNNAMED = ("cases", "controls")
SIGNIFICANT = 0.05
LEADING_COMPLEXES = 12
EFFECTS = ["effect", "effect_low", "effect_high"]
HAZARDS = ["hazard_ratio", "hazard_low", "hazard_high"]


class Markers:
    def __init__(self, result: MarkerResult, run: Run) -> None:
        self.result, self.simulated, self.question = result, run.simulated, result.question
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
        if self.question == "differential":
            return f"the table of results {self.result.differential}".strip()
        samples = self.result.samples
        against = f" against {self.controls:,} {self.control}" * bool(self.controls)
        noun = " samples" * ((self.control if self.controls else self.case) not in UNNAMED)
        events = counted(int(samples["event"].sum()), "event")
        return {
            "groups": f"{self.cases:,} {self.case}{against}{noun}",
            "survival": f"{self.cases:,} patients with {events}",
            "trait": f"{self.cases:,} samples with a known {self.result.trait}",
            "each_group": f"{self.cases:,} samples of {samples['group'].nunique()} groups",
        }[self.question] + f" in {self.cohort}" * bool(self.cohort)

    def context(self, group: str = "its group") -> str:
        """What follows "up" or "down"."""
        return {
            "groups": f"in {self.case}",
            "survival": "with risk",
            "trait": f"with {self.result.trait}",
            "each_group": f"in {group}",
            "differential": "in the table",
        }[self.question]

    def effects(self, rows: pd.DataFrame) -> pd.DataFrame:
        """EFFECTS of rows of markers or of validation, as a reader of the question expects them.

        Hazard ratios, correlations and fold changes are of expression, and not of signed activity.
        """
        tested = "marker" in rows
        effects = rows[HAZARDS if self.question == "survival" else EFFECTS].set_axis(
            EFFECTS, axis=1
        )
        if self.question in ("groups", "each_group") or (
            tested and self.question == "differential"
        ):
            return effects
        down = rows["marker" if tested else "name"].map(self.table["direction"]) == "down"
        turned = effects.set_axis(["effect", "effect_high", "effect_low"], axis=1)[EFFECTS]
        return effects.mask(down, 1 / turned if self.question == "survival" else -turned, axis=0)

    @property
    def effect_name(self) -> str:
        names = {"survival": "hazard ratio", "trait": "correlation"}
        return (names | {"differential": "log fold change"}).get(self.question, "effect")

    @cached_property
    def members(self) -> dict[str, list[Member]]:
        return members_of(self.result)

    @cached_property
    def validation(self) -> pd.DataFrame:
        if self._classification is None:
            return pd.DataFrame(columns=ClassificationResult.columns("validation"))
        return self._classification.validation

    def leading(self, count: int) -> pd.DataFrame:
        """The first of each ranking, of those that pass q if any does. Groups share the count."""
        passing = self.told["q"] <= SIGNIFICANT
        kept = passing | ~passing.groupby(self.told["ranking"]).transform("any")
        table = self.told[kept]
        if self.question == "each_group" and count < len(table):
            return table.groupby("case").head(math.ceil(count / table["case"].nunique()))
        return table.groupby("ranking").head(count)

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
