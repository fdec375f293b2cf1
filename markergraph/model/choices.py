"""Which stored inputs the steps work on. In a study file these keys sit beside the options."""

from dataclasses import dataclass

from markergraph.model.errors import InputError
from markergraph.model.options import Options, option


@dataclass(frozen=True, kw_only=True)
class MarkerInputs(Options):
    cohort: str | None = option("The cohort to find markers in.", None)
    labels: str | None = option("Stored labels of your own, in place of a label rule.", None)
    differential: str | None = option(
        "A stored table of results, such as DESeq2's, to find complexes in without a cohort.", None
    )
    min_score: int = option("The least interaction score to use.", 400, least=0, most=1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.differential and (self.cohort or self.labels):
            raise InputError(
                "differential takes the place of cohort and labels, so leave those out. To test "
                "the table's complexes in a cohort, name it under validate."
            )


@dataclass(frozen=True, kw_only=True)
class ClassifyInputs(Options):
    validate: tuple[str, ...] = option("Cohorts to test the markers on.", ())
    transfer: tuple[str, ...] = option("Cohorts in which to try them on another question.", ())


@dataclass(frozen=True, kw_only=True)
class SubtypeInputs(Options):
    cohort: str | None = option("The cohort to find subtypes in.", None)
    sets: str | None = option("Stored gene sets to take modules from, in place of GO.", None)
    validate: str | None = option("A second cohort, to assign to the subtypes and test.", None)
    use_markers: bool = option("Also cluster on the study's markers, and test them.", False)
