"""How subnetwork markers are looked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markergraph.model.errors import InputError
from markergraph.model.options import Options, option

LabelRule = Literal["controls", "paired", "tails", "residual"]
Ranking = Literal["complex", "shift", "subgroup", "dao2010", "support"]
ASKED_BY = {"survival": "outcome", "trait": "trait", "each_group": "each_group"}
RANKINGS: tuple[Ranking, ...] = ("complex", "shift", "subgroup")


@dataclass(frozen=True, kw_only=True)
class MarkerOptions(Options):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "dao2010": {
            "label_rule": "paired",
            "max_candidates": 1000,
            "rankings": ("dao2010",),
            "activity": "plain",
        }
    }

    preset: str | None = option("dao2010 follows the paper's procedure.", None)
    case: str | None = option(
        "The group to find markers of, such as tumor. Left out, every sample that is not a "
        "control.",
        None,
    )
    control: str | None = option(
        "The group to compare with, such as normal. Left out, only the cases are used.", None
    )
    column: str = option("The column of the sample sheet that holds the groups.", "group")
    outcome: Literal["survival"] | None = option(
        "survival: find complexes that mark risk, from the sheet's time and event.", None
    )
    trait: str | None = option(
        "A column of numbers, such as age: find complexes that rise or fall with it.", None
    )
    each_group: bool = option("Find the complexes of each group against the rest.", False)
    label_rule: LabelRule | None = option(
        "How a gene is called up or down in a case: against the controls, against the patient's "
        "own control (paired), in the cohort's tails, or by its residual after the cohort's broad "
        "factors. Left out, subgroup uses residual and the other rankings use controls.",
        None,
    )
    density: float = option(
        "The least mean interaction confidence over all pairs of a marker's genes.",
        0.5,
        least=0.5,
        most=1,
    )
    min_support: int | None = option(
        "The least number of cases that carry a whole marker. Naming it makes the search exact; "
        "left out, every level is searched within a budget.",
        None,
        least=1,
    )
    max_candidates: int | None = option(
        "Search exactly, at the lowest support that gives at most this many candidates.",
        None,
        least=1,
    )
    min_size: int = option(
        "The least number of genes in a marker. The core of a complex may have fewer.", 4, least=2
    )
    max_markers: int = option("How many markers to select for each ranking.", 50, least=1)
    rankings: tuple[Ranking, ...] = option(
        "complex: whole complexes that are up or down. shift: small sets that separate cases from "
        "controls. subgroup: altered in only some cases. dao2010: the paper's P-value. support: "
        "carried by the most cases.",
        RANKINGS,
    )
    rerank: bool = option(
        "Reorder the markers of the dao2010 ranking by mutual information with the group.", False
    )
    activity: Literal["signed", "plain"] = option(
        "A marker's activity for classifying and reranking: the mean of its genes, each times "
        "its sign, or their plain mean.",
        "signed",
    )
    paired: bool = option(
        "Compare the groups by a paired t-test within each patient. Permutations respect patients "
        "either way.",
        False,
    )
    covariates: tuple[str, ...] = option(
        "Columns of the sample sheet to adjust for, such as ER status, batch or age.", ()
    )
    strata: tuple[str, ...] = option(
        "Columns of the sample sheet within whose values the groups, outcomes or trait are "
        "permuted. For survival, each also has a baseline hazard of its own.",
        (),
    )
    permutations: int = option(
        "How often to shuffle the groups and search again, for q. 0 skips it.", 100, least=0
    )
    rewirings: int = option(
        "How often to rewire the network and search again, for p_specific. 0 skips it.", 20, least=0
    )
    resamples: int | None = option(
        "How often to search again in 80% of the patients, for stability. Left out, 20, or none "
        "above 1,000 samples.",
        None,
        least=0,
    )
    seed: int = option("The seed of every random choice.", 0, least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.rankings:
            raise InputError("rankings must name at least one ranking, such as shift.")
        if self.case and self.control and self.case.casefold() == self.control.casefold():
            raise InputError(f"case and control are both '{self.case}'. Name two different groups.")
        if self.rerank and "dao2010" not in self.rankings:
            raise InputError("rerank reorders the dao2010 ranking: add that to rankings.")
        if self.question != "groups":
            self._settle_question()

    @property
    def question(self) -> str:
        """groups (cases and controls), survival, trait or each_group."""
        return next((name for name, key in ASKED_BY.items() if getattr(self, key)), "groups")

    @property
    def sides(self) -> tuple[str, str]:
        """What to call the samples in which a marker's activity is high, and the others."""
        if measure := "risk" if self.outcome else self.trait:
            return f"high {measure}", f"low {measure}"
        return self.case or "", self.control or ""

    def _settle_question(self) -> None:
        key, *others = (
            name
            for name in (*ASKED_BY.values(), "case", "control", "paired", "preset")
            if getattr(self, name)
        )
        if self.label_rule in ("controls", "paired"):
            others.append(f"label_rule {self.label_rule}")
        if others:
            raise InputError(
                f"{key} does not go with {others[0]}, which belongs to another question. Leave one "
                "out; `where` picks samples."
            )
        if self.rankings not in (RANKINGS, ("complex",)):
            raise InputError(f"Only the complex ranking answers {key}. Leave out rankings.")
        object.__setattr__(self, "rankings", ("complex",))
