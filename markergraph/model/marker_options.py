"""How subnetwork markers are looked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markergraph.model.errors import InputError
from markergraph.model.options import Options, option

LabelRule = Literal["controls", "paired", "tails", "residual"]
Ranking = Literal["complex", "shift", "subgroup", "dao2010", "support"]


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
        ("complex", "shift", "subgroup"),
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
        "Columns of the sample sheet within whose values the groups are permuted.", ()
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
