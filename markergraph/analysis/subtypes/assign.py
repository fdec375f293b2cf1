"""Giving new samples the subtypes that were found in another cohort."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.stats import Matrix
from markergraph.analysis.subtypes.clustering import Method, squared_distances
from markergraph.analysis.subtypes.features import (
    Features,
    adjustment_notes,
    gene_features,
    marker_features,
)
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import NAME_PREFIX, Cohort
from markergraph.model.subtypes import (
    LEADING_KINDS,
    NONE,
    AssignmentResult,
    ModuleResult,
    SubtypeResult,
)

MIN_SAMPLES = 10
MIN_FEATURES = 5


def assign_subtypes(cohort: Cohort, subtypes: SubtypeResult) -> AssignmentResult:
    """Give each sample the subtype with the nearest mean, after standardising within the cohort."""
    if len(cohort.samples) < MIN_SAMPLES:
        raise InputError(
            f"Subtypes are assigned to {MIN_SAMPLES} or more samples at once, because genes are "
            f"centred within the cohort; {cohort.name} has {len(cohort.samples)}."
        )
    genes, notes = features_alike(cohort, subtypes)
    result = assign_features(genes, cohort.name, subtypes)
    return replace(result, notes=(*notes, *result.notes))


def features_alike(
    cohort: Cohort, earlier: ModuleResult | SubtypeResult
) -> tuple[Features, list[str]]:
    """A cohort's genes, prepared as for an earlier result, with notes on the adjustment."""
    has = {str(name).casefold() for name in (*cohort.samples, NAME_PREFIX)}
    columns = {name: covariate_column(name) for name in earlier.adjust_for}
    shared = [name for name, column in columns.items() if column.casefold() in has]
    notes = adjustment_notes(cohort, shared) if cohort.name != earlier.cohort else []
    if lacking := [column for name, column in columns.items() if name not in shared]:
        notes.append(f"{cohort.name} is not adjusted for {listed(lacking)}, which it lacks.")
    return gene_features(cohort, earlier.missing_values, shared), notes


def assign_features(genes: Features, cohort: str, subtypes: SubtypeResult) -> AssignmentResult:
    markers = marker_features(genes, subtypes.markers)
    method = Method(subtypes.distance, subtypes.linkage)
    centroids = dict(iter(subtypes.centroids.groupby("partition")))
    partitions, assignments, unmeasured, thin = [], [pd.DataFrame()], [], []
    for partition in subtypes.partitions.to_dict("records"):
        id = partition["partition"]
        if id in centroids:
            means = centroids[id].pivot(index="feature", columns="subtype", values="value")
            source = markers if centroids[id]["marker"].iloc[0] else genes
            shared = means.index[source.names.get_indexer(means.index) >= 0]
            if len(shared) < min(MIN_FEATURES, len(means)):
                unmeasured.append(id)
                continue
            if len(shared) < len(means) / 2:
                thin.append(id)
            spread = centroids[id].groupby("feature")["spread"].first()[shared].to_numpy(np.float32)
            values = source.standardised(source.rows(shared)) * spread[:, None]
            found = _nearest(method, values, means.loc[shared])
            partition |= {"features": len(means), "measured": len(shared)}
        elif partition["k"] == 1:
            found = pd.DataFrame({"subtype": [NONE] * len(genes.samples)})
        else:
            continue
        partitions.append(partition)
        assignments.append(found.assign(partition=id, sample=genes.samples))

    notes = [
        f"Genes were centred within {cohort}, which assumes that it holds about the same mix of "
        f"subtypes as {subtypes.cohort}."
    ]
    if thin:
        notes.append(f"{cohort} measures under half of the features of {listed(thin)}.")
    if unmeasured:
        notes.append(f"{cohort} measures too few of the genes to assign {listed(unmeasured)}.")
    return AssignmentResult(
        cohort=cohort,
        reference=subtypes.cohort,
        partitions=pd.DataFrame(partitions),
        assignments=pd.concat(assignments),
        findings=_findings(cohort, subtypes.cohort, partitions, assignments[1:]),
        notes=tuple(notes),
        methods=(
            f"Each gene of {cohort} was centred and given its standard deviation in "
            f"{subtypes.cohort}, and each sample joined the subtype with the nearest mean."
        ),
    )


def _nearest(method: Method, values: Matrix, means: pd.DataFrame) -> pd.DataFrame:
    centres = method.profiles(means.to_numpy(np.float32))
    distances = squared_distances(method.profiles(values), centres)
    first, second = np.argsort(distances, axis=1, kind="stable")[:, :2].T
    sample = np.arange(len(distances))
    between = np.maximum(np.square(centres[:, first] - centres[:, second]).sum(axis=0), 1e-12)
    margin = (distances[sample, second] - distances[sample, first]) / between
    return pd.DataFrame({"subtype": means.columns[first], "margin": margin.astype(float).round(3)})


def _findings(
    cohort: str,
    reference: str,
    partitions: list[dict[str, object]],
    assignments: list[pd.DataFrame],
) -> tuple[str, ...]:
    findings = []
    for partition, found in zip(partitions, assignments, strict=True):
        if partition["kind"] in LEADING_KINDS and partition["k"] != 1:
            counts = found["subtype"].value_counts().sort_index()
            sizes = ", ".join(f"{count:,} in {subtype}" for subtype, count in counts.items())
            findings.append(
                f"By {partition['partition']} of {reference}, the samples of {cohort} are {sizes} "
                f"({partition['measured']} of {partition['features']} features measured)."
            )
    return tuple(findings) or (f"No subtypes of {reference} could be assigned in {cohort}.",)
