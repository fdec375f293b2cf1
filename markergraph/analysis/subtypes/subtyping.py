"""Subtypes of a cohort, from its modules and markers."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from markergraph.analysis.resampling import at_most, generator
from markergraph.analysis.samples.patients import identify
from markergraph.analysis.samples.sheet import class_columns, codes
from markergraph.analysis.stats import Indices, Labelling, association
from markergraph.analysis.subtypes import agreement, figures, summary
from markergraph.analysis.subtypes.clustering import centroids, extended, union
from markergraph.analysis.subtypes.dendrograms import by_falling_size
from markergraph.analysis.subtypes.features import Features, gene_features, marker_features
from markergraph.analysis.subtypes.nulls import unrelated_genes
from markergraph.analysis.subtypes.partitions import Clusterings, Partition, divide
from markergraph.analysis.subtypes.trees import adjusted_rand
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort
from markergraph.model.subtype_options import SubtypeOptions
from markergraph.model.subtypes import NONE, ModuleResult, SubtypeResult

CENTROID_FEATURES = 500
CENTROID_MODULES = 30
NAMED_FEATURES = 5


def find_subtypes(
    cohort: Cohort,
    modules: ModuleResult | None,
    options: SubtypeOptions,
    markers: pd.DataFrame | None = None,
) -> SubtypeResult:
    """Cluster on each module, on their consensus and views, and on markers (marker, gene, sign).

    Known classes only score the result; they never steer it.
    """
    # The bytes of a matrix product can depend on how many threads shared it.
    with threadpool_limits(1):
        modules = modules or ModuleResult(cohort=cohort.name, missing_values="median")
        return _find(cohort.remembering(), modules, options, markers)


def _find(
    cohort: Cohort, modules: ModuleResult, options: SubtypeOptions, markers: pd.DataFrame | None
) -> SubtypeResult:
    genes = gene_features(cohort, modules.missing_values)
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
    labels = [_for_every_sample(clusterings, partition) for partition in clusterings.partitions]

    means = [
        _means(clusterings, partition, own, activities is not None)
        for partition, own in zip(clusterings.partitions, labels, strict=True)
    ]
    cells, brackets = figures.heatmaps(clusterings)
    result = SubtypeResult(
        cohort=cohort.name,
        missing_values=modules.missing_values,
        distance=options.distance,
        linkage=options.linkage,
        known_groups=column,
        partitions=_partitions(clusterings, labels, known),
        assignments=pd.concat([_assignments(clusterings, labels), _classes(cohort, column)]),
        subtypes=pd.DataFrame([row for subtypes, _ in means for row in subtypes]),
        centroids=pd.concat(table for _, table in means),
        modules=clusterings.modules,
        choice=_choice(clusterings),
        consensus=figures.consensus_matrix(clusterings),
        heatmaps=cells,
        dendrograms=brackets,
        associations=_associations(clusterings, labels, cohort.samples.loc[genes.samples]),
        markers=pd.DataFrame() if markers is None else markers,
    )
    unrelated = None
    if known is not None and rows:
        result, unrelated = _with_nulls(result, clusterings, genes, modules, rows, known, options)
    return replace(
        result,
        findings=summary.findings(result, clusterings, options),
        notes=(*identity.notes, *summary.notes(result, clusterings, activities, unrelated)),
        methods=summary.methods(result, options),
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


def _for_every_sample(clusterings: Clusterings, partition: Partition) -> Labelling:
    if len(clusterings.clustered) == len(clusterings.features.samples):
        return partition.labels
    profiles = clusterings.dendrograms.method.profiles(
        clusterings.features.values[clusterings.rows(partition)]
    )
    return by_falling_size(extended(profiles, clusterings.clustered, partition.labels))


def _subtype_names(k: int) -> pd.Index:
    return pd.Index([f"S{number + 1}" for number in range(k)] if k > 1 else [NONE])


def _partitions(
    clusterings: Clusterings, labels: list[Labelling], known: Labelling | None
) -> pd.DataFrame:
    rows = []
    for partition, own in zip(clusterings.partitions, labels, strict=True):
        row = {"partition": partition.id, "kind": partition.kind, "name": partition.name}
        numbers: dict[str, float] = {"features": len(clusterings.rows(partition)), "k": partition.k}
        if partition.choice and (evidence := partition.choice.evidence.get(max(partition.k, 2))):
            numbers |= {"separation": evidence.separation, "p_clusters": evidence.p}
        if known is not None and partition.k > 1:
            numbers["ari"] = adjusted_rand(own, known)[0]
        rows.append(row | numbers)
    return pd.DataFrame(rows).join(agreement.resample(clusterings, known))


def _assignments(clusterings: Clusterings, labels: list[Labelling]) -> pd.DataFrame:
    samples = clusterings.features.samples
    return pd.concat(
        pd.DataFrame(
            {"partition": found.id, "sample": samples, "subtype": _subtype_names(found.k)[own]}
        )
        for found, own in zip(clusterings.partitions, labels, strict=True)
    )


def _classes(cohort: Cohort, column: str) -> pd.DataFrame:
    if not column:
        return pd.DataFrame()
    classes = cohort.samples[column].dropna().sort_index()
    cells = {"sample": classes.index, "subtype": classes.astype("str").array}
    return pd.DataFrame(cells).assign(partition=f"column:{column}")


def _means(
    clusterings: Clusterings, partition: Partition, labels: Labelling, has_markers: bool
) -> tuple[list[dict[str, object]], pd.DataFrame]:
    """The rows of `subtypes` and of `centroids` for one partition."""
    if partition.k == 1:
        return [], pd.DataFrame()
    rows, subtypes, sizes = (
        clusterings.rows(partition),
        _subtype_names(partition.k),
        np.bincount(labels),
    )
    means = centroids(clusterings.features.values[rows], labels)
    described: list[dict[str, object]] = []
    for subtype, size, mean in zip(subtypes, sizes, means.T, strict=True):
        order = np.argsort(mean, kind="stable")
        low, high = order[mean[order] < 0], order[mean[order] > 0][::-1]
        described.append(
            {"partition": partition.id, "subtype": subtype, "size": size}
            | {
                side: ", ".join(clusterings.features.names[rows[places[:NAMED_FEATURES]]])
                for side, places in (("high", high), ("low", low))
            }
        )
    if partition.kind == "module" and partition.group[0] >= CENTROID_MODULES:
        return described, pd.DataFrame()
    telling = np.sort(np.argsort(-np.square(means) @ sizes, kind="stable")[:CENTROID_FEATURES])
    subtype, place = np.indices((partition.k, len(telling))).reshape(2, -1)
    table = {
        "partition": partition.id,
        "subtype": subtypes[subtype],
        "feature": clusterings.features.names[rows[telling[place]]],
        "marker": has_markers and partition.group == (len(clusterings.dendrograms.sets) - 1,),
        "value": means[telling[place], subtype],
        "spread": clusterings.features.spread[rows[telling[place]]],
    }
    return described, pd.DataFrame(table)


def _choice(clusterings: Clusterings) -> pd.DataFrame:
    return pd.DataFrame(
        {"partition": partition.id, "k": k, "chosen": k == partition.k} | asdict(evidence)
        for partition in clusterings.partitions
        if partition.choice
        for k, evidence in partition.choice.evidence.items()
    )


def _associations(
    clusterings: Clusterings, labels: list[Labelling], samples: pd.DataFrame
) -> pd.DataFrame:
    columns = class_columns(samples)
    rows = [
        (partition.id, name, *association(own, classes))
        for partition, own in zip(clusterings.partitions, labels, strict=True)
        if partition.kind in ("consensus", "view", "markers", "split") and partition.k > 1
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
        labels = clusterings.dendrograms.trees.take(places.tolist()).cut(int(str(k)))
        table.loc[places, "ari"] = adjusted_rand(labels, known[clusterings.clustered])
    if options.null_sets and options.null_modules:
        pool = unrelated_genes(
            genes.take(clusterings.clustered).values,
            genes.rows(modules.background),
            union(list(rows.values())),
            generator(options.seed, "gene pairs"),
        )
        tested = list(zip(rows, rows.values(), table["k"], strict=True))[: options.null_modules]
        method = clusterings.dendrograms.method
        p_values, draws = agreement.module_nulls(genes, tested, pool, method, known, options)
        table, unrelated = table.merge(p_values, on="module", how="left"), len(pool)
        nulls.append(draws)
    if (consensus := clusterings.partitions[0]).k > 1:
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
