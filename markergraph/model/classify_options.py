"""How markers are judged as classifiers. These keys share a study's [markers] section."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markergraph.model.errors import InputError
from markergraph.model.options import Options, option

Baseline = Literal["signature", "ridge", "genes", "probes", "random", "greedy_mi", "netcover"]


@dataclass(frozen=True, kw_only=True)
class ClassifyOptions(Options):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "dao2010": {"cost": 1.0, "optimistic": True, "mine_again": True}
    }

    preset: Literal["dao2010"] | None = option("Follow a paper's procedure.", None)
    ks: tuple[int, ...] = option(
        "How many of the top markers to classify with; each number is tried.",
        (1, 5, 10, 20, 30, 40, 50),
        least=1,
        most=1000,
    )
    baselines: tuple[Baseline, ...] = option(
        "The methods that markers are compared with.",
        ("signature", "ridge", "genes", "probes", "random", "greedy_mi", "netcover"),
    )
    cost: float = option(
        "The SVM's penalty C for a misclassified training sample.", 0.01, least=1e-6, most=1e4
    )
    cross_validate: bool = option(
        "Cross-validate within the training cohort even when another cohort tests the markers.",
        False,
    )
    folds: int = option("The number of cross-validation folds.", 5, least=2, most=100)
    optimistic: bool = option(
        "Beside cross-validation, give leave-one-out on markers mined from all samples, "
        "which overstates performance.",
        False,
    )
    mine_again: bool = option(
        "For each test cohort, mine the training cohort again on the genes that both measure, "
        "in place of testing the reported markers.",
        False,
    )
    match_names: bool = option(
        "Take a sample or patient name that two cohorts share for the same person, and leave "
        "it out of the test.",
        True,
    )
    validate_column: tuple[str, ...] = option(
        "The column that holds the groups in a validation cohort, if it has another name there.", ()
    )
    validate_case: tuple[str, ...] = option("What validation cohorts call the cases.", ())
    validate_control: tuple[str, ...] = option("What validation cohorts call the controls.", ())
    transfer_column: str = option("The column that holds the transfer question's groups.", "group")
    transfer_case: tuple[str, ...] = option("The cases of the transfer question.", ())
    transfer_control: tuple[str, ...] = option("The controls of the transfer question.", ())

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.ks:
            raise InputError("ks must name at least one number of markers, as in ks = [1, 5, 10].")
        object.__setattr__(self, "ks", tuple(sorted(set(self.ks))))
