"""Options of the three steps from modules to survival. Few are shared between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markergraph.model.options import Options, option

PRESET_HELP = "Follow a published procedure: xu2006."
SEED_HELP = "Seed of every random choice."
ADJUST_HELP = (
    "Columns of the sample sheet, such as batch, to remove from every gene before modules are "
    "found and samples clustered. A second cohort is adjusted for its own."
)


@dataclass(frozen=True, kw_only=True)
class ModuleOptions(Options):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "xu2006": {
            "missing_values": "zero",
            "max_module_q": 1.0,
            "min_feature_genes": 30,
            "max_module_size": 0,
            "root_terms": True,
            "max_module_overlap": 1.0,
            "max_modules": 0,
        }
    }

    preset: Literal["xu2006"] | None = option(PRESET_HELP, None)
    missing_values: Literal["median", "zero"] = option(
        "median: drop genes missing in over 20% of samples and fill in each gene's median. "
        "zero: drop those missing in over 5% and fill in zero.",
        "median",
    )
    adjust_for: tuple[str, ...] = option(ADJUST_HELP, ())
    feature_percent: float = option(
        "Feature genes are this percentage of the genes, by variance.", 10.0, least=0.1, most=90
    )
    robustness_percents: tuple[float, ...] = option(
        "Percentages of feature genes at which to check that each module persists.",
        (10.0, 15.0, 20.0),
        least=0.1,
        most=90,
    )
    max_module_p: float = option(
        "Largest P-value of a module's enrichment in feature genes.", 0.001, least=0, most=1
    )
    max_module_q: float = option(
        "Largest false discovery rate of that enrichment.", 0.05, least=0, most=1
    )
    min_feature_genes: int | None = option(
        "Fewest feature genes in a module. Left out: 30, or fewer on a small panel.", None, least=2
    )
    max_module_size: int = option("Most genes in a module; 0 for no limit.", 500, least=0)
    root_terms: bool = option("Allow root terms, such as biological_process, in a module.", False)
    max_module_overlap: float = option(
        "Leave out a module when better ones hold over this share of its feature genes.",
        0.5,
        least=0,
        most=1,
    )
    max_modules: int = option("Most modules to keep; 0 for no limit.", 30, least=0)


@dataclass(frozen=True, kw_only=True)
class SubtypeOptions(Options):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "xu2006": {
            "distance": "pearson",
            "linkage": "average",
            "combine": "vote",
            "max_views": 1,
            "null_sets": 1000,
        }
    }

    preset: Literal["xu2006"] | None = option(PRESET_HELP, None)
    adjust_for: tuple[str, ...] = option(ADJUST_HELP, ())
    k: int | None = option(
        "Number of subtypes. Left out, it is chosen from the data, and may be none.",
        None,
        least=2,
        most=100,
    )
    max_k: int = option("Most subtypes to consider when k is left out.", 8, least=2, most=30)
    distance: Literal["cosine", "pearson"] = option(
        "Distance between samples. Pearson cannot see a whole module switch on.", "cosine"
    )
    linkage: Literal["ward", "average"] = option("How clusters are merged.", "ward")
    combine: Literal["coassociation", "vote"] = option(
        "coassociation: pool how alike each two samples are over sets of genes, and cluster that "
        "graph. vote: a majority of the modules' own clusters.",
        "coassociation",
    )
    max_views: int = option(
        "Most views, each a group of modules that split the samples alike.", 6, least=1, most=50
    )
    known_groups: str | None = option(
        "Column of known classes to compare the subtypes with. Left out: group, if there is one.",
        None,
    )
    baseline_genes: int = option(
        "The baseline clusters on this many of the most variable genes.", 150, least=2
    )
    null_sets: int = option(
        "Random gene sets against which each module's agreement with known classes is tested.",
        200,
        least=0,
        most=100_000,
    )
    null_modules: int = option("How many of the leading modules get that test.", 30, least=0)
    max_clustered: int = option(
        "Most samples to cluster. Any others join the nearest subtype.", 1000, least=20, most=20_000
    )
    seed: int = option(SEED_HELP, 0, least=0)


@dataclass(frozen=True, kw_only=True)
class SurvivalOptions(Options):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {"xu2006": {"events_per_gene": 0}}

    preset: Literal["xu2006"] | None = option(PRESET_HELP, None)
    compare: tuple[str, ...] | None = option(
        "Columns of the sample sheet whose classes are tested too. Left out: group, if any.", None
    )
    covariates: tuple[str, ...] = option("Clinical columns to adjust the Cox models for.", ())
    strata: str | None = option(
        "Column, such as batch or treatment, within whose classes patients are compared. "
        "name_prefix stands for the first letters of the sample names.",
        None,
    )
    horizon: float = option("Years at which survival rates are given.", 5.0, least=0.01)
    permutations: int = option(
        "Shuffles of the outcomes behind p_corrected.", 2000, least=100, most=1_000_000
    )
    random_signatures: int = option(
        "Random gene sets among which each module's link to survival is ranked.",
        200,
        least=0,
        most=100_000,
    )
    cox_modules: int = option(
        "How many modules, those most linked to survival, get a Cox model.", 3, least=0, most=200
    )
    cox_p: float = option(
        "P-value at which a gene enters or leaves a Cox model.", 0.05, least=0, most=1
    )
    events_per_gene: int = option(
        "Events needed for each gene of a Cox model; 0 for no limit.", 10, least=0
    )
    survival_folds: int = option("Folds of the cross-validated concordance.", 5, least=2, most=50)
    seed: int = option(SEED_HELP, 0, least=0)
