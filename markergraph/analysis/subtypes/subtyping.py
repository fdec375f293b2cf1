"""Subtypes of a cohort, from its modules and markers."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from markergraph.analysis.resampling import at_most, generator
from markergraph.analysis.samples.covariates import settle_covariates
from markergraph.analysis.samples.patients import identify
from markergraph.analysis.samples.sheet import class_columns, codes
from markergraph.analysis.stats import Indices, Labelling, association
from markergraph.analysis.subtypes import agreement, figures, profiles, summary
from markergraph.analysis.subtypes.clustering import union
from markergraph.analysis.subtypes.features import (
    Features,
    adjustment_notes,
    gene_features,
    marker_features,
)
from markergraph.analysis.subtypes.nulls import unrelated_genes
from markergraph.analysis.subtypes.partitions import Clusterings, divide
from markergraph.analysis.subtypes.trees import adjusted_rand
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort
from markergraph.model.subtype_options import SubtypeOptions
from markergraph.model.subtypes import LEADING_KINDS, ModuleResult, SubtypeResult


def find_subtypes(
    cohort: Cohort,
    modules: ModuleResult | None,
    options: SubtypeOptions,
    markers: pd.DataFrame | None = None,
) -> SubtypeResult:
    """Cluster on the variable genes, on each module and view, and on markers (marker, gene, sign).

    Known classes only score the result; they never steer it.
    """
    # The bytes of a matrix product can depend on how many threads shared it.
    with threadpool_limits(1):
        modules = modules or ModuleResult(cohort=cohort.name, missing_values="median")
        return _find(cohort.remembering(), modules, options, markers)


def _find(
    cohort: Cohort, modules: ModuleResult, options: SubtypeOptions, markers: pd.DataFrame | None
) -> SubtypeResult:
    adjust_for = settle_covariates(cohort.samples, options.adjust_for) or modules.adjust_for
    if modules.methods and set(adjust_for) != set(modules.adjust_for):
        raise InputError(
            "adjust_for differs from that with which the modules were found. Find the modules "
            "with it, and the subtypes will follow."
        )
    genes = gene_features(cohort, modules.missing_values, adjust_for)
    # Copies would make any cluster look tight and stable, so they only join one afterwards.
    # A stray pair does no such harm.
    identity = identify(cohort)
    kept = identity.originals | (identity.originals.mean() > 0.9)
    originals = np.flatnonzero(genes.samples.isin(cohort.samples.index[kept]))
    random = generator(options.seed, "clustered samples")
    clustered = originals[at_most(options.max_clustered, len(originals), random)]
    if options.k and options.k >= len(clustered):
        raise InputError(
            f"k = {options.k} needs more samples than the {len(clustered)} of {cohort.name} that "
            "are clustered. Lower k, or leave it out."
        )
    column, known = _known_classes(cohort, genes.samples, options.known_groups)
    activities = None if markers is None else marker_features(genes, markers)
    if activities is not None and activities.names.empty:
        activities = None
    rows = genes.rows_of_modules(modules.members)
    names = dict(zip(modules.modules["module"], modules.modules["name"], strict=True))
    clusterings = divide(genes, rows, names, activities, clustered, options)
    sheet, scores = cohort.samples.loc[genes.samples], profiles.module_scores(genes, modules)
    described = profiles.describe(clusterings, scores, names, sheet, identity.patients[sheet.index])
    cells, brackets = figures.heatmaps(clusterings)
    result = SubtypeResult(
        cohort=cohort.name,
        missing_values=modules.missing_values,
        distance=options.distance,
        linkage=options.linkage,
        adjust_for=adjust_for,
        known_groups=column,
        partitions=_partitions(clusterings, known),
        assignments=pd.concat([_assignments(clusterings), _classes(cohort, column)]),
        subtypes=described["subtypes"],
        profiles=described["profiles"],
        centroids=described["centroids"],
        scores=scores.stack().rename("score").reset_index(),
        modules=clusterings.modules,
        choice=_choice(clusterings),
        consensus=figures.consensus_matrix(clusterings),
        heatmaps=cells,
        dendrograms=brackets,
        associations=_associations(clusterings, sheet),
        markers=pd.DataFrame() if markers is None else markers,
    )
    unrelated = None
    if known is not None:
        result, unrelated = _with_nulls(result, clusterings, genes, modules, rows, known, options)
    return replace(
        result,
        findings=summary.findings(result, clusterings, options),
        notes=(
            *identity.notes,
            *adjustment_notes(cohort, () if modules.methods else adjust_for),
            *summary.notes(result, clusterings, activities, unrelated),
        ),
        methods=summary.methods(result, clusterings, options),
    )


def _known_classes(
    cohort: Cohort, samples: pd.Index, name: str | None
) -> tuple[str, Labelling | None]:
    if name is None and "group" not in cohort.samples:
        return "", None
    column = cohort.column(name or "group")
    known = codes(column[samples])
    if 1 <= known.max() < (known >= 0).sum() - 1:
        return str(column.name), known
    if name is not None:
        raise InputError(
            f"known_groups needs a column with two or more classes that samples share; '{name}' "
            f"has {known.max() + 1} for {(known >= 0).sum()} samples."
        )
    return "", None


def _partitions(clusterings: Clusterings, known: Labelling | None) -> pd.DataFrame:
    rows = []
    for partition in clusterings.partitions:
        row = {"partition": partition.id, "kind": partition.kind, "name": partition.name}
        numbers: dict[str, float] = {"features": len(clusterings.rows(partition)), "k": partition.k}
        if partition.choice and (evidence := partition.choice.evidence.get(max(partition.k, 2))):
            numbers |= {"separation": evidence.separation, "p_clusters": evidence.p}
        if known is not None and partition.k > 1:
            numbers["ari"] = adjusted_rand(partition.labels, known)[0]
        rows.append(
            row | numbers | {"grade": partition.grade, "replication": partition.replication}
        )
    return pd.DataFrame(rows).join(agreement.resample(clusterings, known))


def _assignments(clusterings: Clusterings) -> pd.DataFrame:
    samples = clusterings.features.samples
    return pd.concat(
        pd.DataFrame(
            {
                "partition": found.id,
                "sample": samples,
                "subtype": pd.Index(found.subtypes)[found.labels],
            }
        )
        for found in clusterings.partitions
    )


def _classes(cohort: Cohort, column: str) -> pd.DataFrame:
    if not column:
        return pd.DataFrame()
    classes = cohort.samples[column].dropna().sort_index()
    cells = {"sample": classes.index, "subtype": classes.astype("str").array}
    return pd.DataFrame(cells).assign(partition=f"column:{column}")


def _choice(clusterings: Clusterings) -> pd.DataFrame:
    return pd.DataFrame(
        {"partition": partition.id, "k": k, "chosen": k == partition.k}
        | asdict(evidence)
        | {"score": partition.choice.modularity(k)}
        for partition in clusterings.partitions
        if partition.choice
        for k, evidence in partition.choice.evidence.items()
    )


def _associations(clusterings: Clusterings, samples: pd.DataFrame) -> pd.DataFrame:
    columns = class_columns(samples)
    rows = [
        (partition.id, name, *association(partition.labels, classes))
        for partition in clusterings.partitions
        if partition.kind in LEADING_KINDS and partition.k > 1
        for name, classes in columns.items()
    ]
    return pd.DataFrame(rows, columns=["partition", "column", "cramers_v", "p"])


def _with_nulls(
    result: SubtypeResult,
    clusterings: Clusterings,
    genes: Features,
    modules: ModuleResult,
    rows: dict[str, Indices],
    known: Labelling,
    options: SubtypeOptions,
) -> tuple[SubtypeResult, int | None]:
    """Add each module's ARI and nulls and the random baseline; also count the unrelated genes."""
    table, partitions, nulls, unrelated = clusterings.modules.copy(), result.partitions, [], None
    for k, places in table.groupby("k").indices.items():
        labels = clusterings.clusterer.trees.take(places.tolist()).cut(int(str(k)))
        table.loc[places, "ari"] = adjusted_rand(labels, known[clusterings.clustered])
    if rows and options.null_sets and options.null_modules:
        pool = unrelated_genes(
            genes.take(clusterings.clustered).values,
            genes.rows(modules.background),
            union(list(rows.values())),
            generator(options.seed, "gene pairs"),
        )
        tested = list(zip(rows, rows.values(), table["k"], strict=True))[: options.null_modules]
        method = clusterings.clusterer.method
        p_values, draws = agreement.module_nulls(genes, tested, pool, method, known, options)
        table, unrelated = table.merge(p_values, on="module", how="left"), len(pool)
        nulls.append(draws)
    if (consensus := clusterings.partitions[0]).k > 1 and consensus.group != clusterings.markers:
        scores = agreement.random_consensus(genes, clusterings, known, options)
        low, median, high = np.quantile(scores, [0.025, 0.5, 0.975])
        row = {
            "partition": "random",
            "kind": "random",
            "name": "random gene sets",
            "k": consensus.k,
        }
        random = pd.DataFrame([row | {"ari": median, "ari_low": low, "ari_high": high}])
        partitions = pd.concat([partitions, random])
        nulls.append(pd.DataFrame({"partition": "consensus", "null": "random", "ari": scores}))
    draws = pd.concat(nulls) if nulls else pd.DataFrame()
    return replace(result, modules=table, partitions=partitions, nulls=draws), unrelated
