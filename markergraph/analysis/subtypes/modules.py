"""Modules: categories of genes that hold more than their share of the most variable genes."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from markergraph.analysis.expression import prepare
from markergraph.analysis.samples.covariates import covariate_column, settle_covariates
from markergraph.analysis.stats import Indices
from markergraph.analysis.subtypes.categories import Categories
from markergraph.analysis.subtypes.features import Features, adjustment_notes, gene_features
from markergraph.model.inputs import Cohort, GeneSets, Ontology
from markergraph.model.subtype_options import ModuleOptions
from markergraph.model.subtypes import ModuleResult

PAPER_FLOOR = 30
COHERENCE_SAMPLES = 1000


def find_modules(
    cohort: Cohort, source: Ontology | GeneSets, options: ModuleOptions
) -> ModuleResult:
    """Find the modules of Xu et al. (2006) in the Gene Ontology, or among flat gene sets."""
    cohort = cohort.remembering()
    genes = gene_features(cohort, options.missing_values, options.adjust_for)
    floor = options.min_feature_genes or _scaled_floor(len(genes.names), options.feature_percent)
    categories = Categories.of(source, genes.names, least_size=floor, roots=options.root_terms)

    features, enriched = {}, {}
    for percent in sorted({options.feature_percent, *options.robustness_percents}):
        features[percent] = _feature_genes(genes, percent, categories)
        tested = categories.enrichment(features[percent], floor, options.max_module_size)
        passed = (tested["p"] <= options.max_module_p) & (tested["q"] <= options.max_module_q)
        enriched[percent] = tested[passed]

    chosen = features[options.feature_percent]
    found = categories.most_specific(enriched[options.feature_percent])
    if options.max_module_overlap < 1:
        found = _distinct(found, categories, genes, chosen, options)
    found = found.sort_values("p", kind="stable").iloc[: options.max_modules or None]

    pairs = pd.MultiIndex.from_frame(found[["process", "component"]])
    persists = pd.DataFrame(
        {
            percent: pairs.isin(pd.MultiIndex.from_frame(others[["process", "component"]]))
            for percent, others in enriched.items()
        }
    )
    modules = _described(found, categories).assign(
        expected=found["size"].to_numpy() * len(chosen) / max(len(categories.background), 1),
        persists=[" ".join(f"{at:g}" for at in persists.columns[row]) for row in persists.values],
    )
    module, gene = categories.members(found, np.arange(len(categories.background))).nonzero()
    members = {
        "module": modules["module"].array.take(module),
        "gene": genes.names[categories.background].array.take(gene),
        "feature": np.isin(gene, chosen),
    }
    robustness = {
        "percent": list(enriched),
        "categories": [len(others) for others in enriched.values()],
        "persisting": persists.sum().to_numpy(),
    }
    return ModuleResult(
        cohort=cohort.name,
        missing_values=options.missing_values,
        adjust_for=settle_covariates(cohort.samples, options.adjust_for),
        modules=modules,
        members=pd.DataFrame(members),
        robustness=pd.DataFrame(robustness),
        background=tuple(genes.names[categories.background].tolist()),
        findings=(_finding(cohort.name, modules, persists, floor, options),),
        notes=(
            *_notes(genes, categories, source),
            prepare(cohort).preparation.note(cohort.name),
            *adjustment_notes(cohort, options.adjust_for),
        ),
        methods=_methods(genes, categories, source, floor, options),
    )


def _scaled_floor(genes: int, percent: float) -> int:
    """The paper's 30 on a whole array, falling with the root of the number of feature genes."""
    return int(np.clip(round(0.8 * np.sqrt(genes * percent / 100)), 5, PAPER_FLOOR))


def _feature_genes(genes: Features, percent: float, categories: Categories) -> Indices:
    top = genes.by_variance()[: round(len(genes.names) * percent / 100)]
    return np.flatnonzero(np.isin(categories.background, top))


def _distinct(
    found: pd.DataFrame,
    categories: Categories,
    genes: Features,
    features: Indices,
    options: ModuleOptions,
) -> pd.DataFrame:
    """Take the most informative category, set its feature genes aside, and repeat.

    Ranking by P favours broad terms that blend unrelated processes. Ranking by fold enrichment
    favours chance intersections whose names mean nothing. So the excess of feature genes is
    weighted by their co-expression, and by how fully and narrowly the two terms describe them.
    """
    holds = categories.members(found, features)
    size, held = found["size"].to_numpy(), found["features"].to_numpy()
    process = categories.processes.table["size"].to_numpy()[found["process"]]
    component = categories.components.table["size"].to_numpy()[found["component"]]
    excess = (held - size * len(features) / max(len(categories.background), 1)) / np.sqrt(size)
    fit = np.sqrt(size / process) * (size / component / process) ** 0.25
    merit = excess * fit * _coherence(holds, genes, categories.background[features])

    uncovered = np.ones(len(features), dtype=np.int32)
    taken: list[int] = []
    while len(taken) < (options.max_modules or len(found)):
        fresh = (holds @ uncovered) / held
        allowed = (fresh > 0) & (fresh >= 1 - options.max_module_overlap)
        if not allowed.any():
            break
        taken.append(int(np.argmax(np.where(allowed, merit * fresh, -np.inf))))
        uncovered[holds[taken[-1:]].indices] = 0
    return found.iloc[sorted(taken)]


def _coherence(holds: sparse.csr_array, genes: Features, rows: Indices) -> NDArray[np.float64]:
    """The mean squared correlation between the feature genes of each category."""
    scores = genes.standardised(rows)[:, :: 1 + len(genes.samples) // COHERENCE_SAMPLES]
    squared = np.square(scores @ scores.T / scores.shape[1])
    np.fill_diagonal(squared, 0)
    held = np.diff(holds.indptr)
    sums = holds.multiply(holds.astype(np.float32) @ squared).sum(axis=1)
    coherence: NDArray[np.float64] = sums / (held * (held - 1))
    return coherence


def _described(found: pd.DataFrame, categories: Categories) -> pd.DataFrame:
    process = categories.processes.table.iloc[found["process"]].reset_index(drop=True)
    component = categories.components.table.iloc[found["component"]].reset_index(drop=True)
    # A component that holds most genes, such as "cell part", adds nothing to a name.
    telling = component["size"] <= len(categories.background) / 2
    full = process["name"] + " in " + component["name"]
    name = full.where(telling, process["name"])
    return found.reset_index(drop=True).assign(
        module=pd.Series([f"M{rank + 1}" for rank in range(len(found))], dtype="str"),
        name=name.where(~name.duplicated(keep=False), full),
        process_id=process["id"],
        process=process["name"],
        component_id=component["id"],
        component=component["name"],
    )


def _finding(
    cohort: str, modules: pd.DataFrame, persists: pd.DataFrame, floor: int, options: ModuleOptions
) -> str:
    if modules.empty:
        return (
            f"No module is enriched in the most variable genes of {cohort}: no category holds at "
            f"least {floor} of them at P ≤ {options.max_module_p:g}"
            + (f" and q ≤ {options.max_module_q:g}." if options.max_module_q < 1 else ".")
            + " Raise feature_percent or max_module_q to look further."
        )
    count = "1 module is" if len(modules) == 1 else f"{len(modules):,} modules are"
    finding = (
        f"{count} enriched in the most variable genes of {cohort}, led by "
        f"{modules['name'].iloc[0]} ({modules['size'].iloc[0]:,} genes)."
    )
    if others := [f"{at:g}%" for at in persists if at != options.feature_percent]:
        finding += (
            f" With {' or '.join(others)} of the genes taken as variable, in place of "
            f"{options.feature_percent:g}%, {persists.all(axis=1).sum():,} would still be."
        )
    return finding


def _notes(genes: Features, categories: Categories, source: Ontology | GeneSets) -> tuple[str, ...]:
    notes = []
    if categories.processes.table.empty:
        notes.append(
            "Hardly any measured gene is annotated. Check that the cohort and the annotations are "
            "of one organism, and load gene names if they use different identifiers."
        )
    elif len(categories.background) < len(genes.names) / 2:
        notes.append(
            f"Only {len(categories.background):,} of the {len(genes.names):,} usable genes are in "
            "some category; the others cannot be in a module."
        )
    if isinstance(source, Ontology) and (categories.components.table["id"] == "").any():
        notes.append("No gene has a cellular component, so modules are processes alone.")
    return tuple(notes)


def _methods(
    genes: Features,
    categories: Categories,
    source: Ontology | GeneSets,
    floor: int,
    options: ModuleOptions,
) -> str:
    go = isinstance(source, Ontology)
    kind = "Each pair of a GO biological process and a cellular component" if go else "Each set"
    limits = [f"at least {floor} feature genes", f"P ≤ {options.max_module_p:g}"]
    if options.max_module_q < 1:
        limits.append(f"Benjamini-Hochberg q ≤ {options.max_module_q:g}")
    if options.max_module_size:
        limits.append(f"at most {options.max_module_size} genes")
    if go and not options.root_terms:
        limits.append("no root term")
    adjusted = ", ".join(map(covariate_column, options.adjust_for))
    text = f"Each gene was replaced by its residuals on {adjusted}. " if adjusted else ""
    text += (
        f"The top {options.feature_percent:g}% of {len(genes.names):,} genes by variance were "
        f"taken as feature genes (Xu et al. 2006). {kind} was tested for enrichment in them by the "
        f"hypergeometric test, against {len(categories.background):,} background genes. A module "
        f"needed {', '.join(limits)}."
    )
    if go:
        text += " Of two modules with one process, that in the more specific component was kept."
    if options.max_module_overlap < 1:
        text += (
            " Modules were taken in order of enrichment, co-expression and the fit of their names, "
            f"leaving out those with over {options.max_module_overlap:.0%} of their feature genes "
            "already covered."
        )
    return text + (f" At most {options.max_modules} were kept." if options.max_modules else "")
