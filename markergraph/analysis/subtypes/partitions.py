"""The partitions that a run reports: consensus, views, markers, baselines and modules."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markergraph.analysis.stats import Indices, Labelling
from markergraph.analysis.subtypes.clustering import Ensemble, Method, union
from markergraph.analysis.subtypes.dendrograms import (
    Group,
    KSelection,
    ModuleDendrograms,
    by_falling_size,
)
from markergraph.analysis.subtypes.features import Features
from markergraph.analysis.subtypes.views import find_views
from markergraph.model.errors import counted
from markergraph.model.subtype_options import SubtypeOptions

# The paper's procedure leaves thousands of modules. All of them vote; only these are listed.
LISTED_MODULES = 100


@dataclass(frozen=True)
class Partition:
    id: str
    kind: str
    name: str
    group: Group
    labels: Labelling
    ensemble: Ensemble | None = None
    """None for a module, whose partition is a plain cut of its tree, as in its nulls."""
    choice: KSelection | None = None

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class Clusterings:
    features: Features
    """The genes and markers of any set, for every sample."""
    clustered: Indices
    """The samples that the dendrograms and the partitions' labels cover."""
    dendrograms: ModuleDendrograms
    """Its first sets are the modules."""
    partitions: list[Partition]
    modules: pd.DataFrame
    """module, view, k."""

    def rows(self, partition: Partition) -> Indices:
        return union([self.dendrograms.sets[place] for place in partition.group])


def divide(
    genes: Features,
    modules: dict[str, Indices],
    names: dict[str, str],
    markers: Features | None,
    clustered: Indices,
    options: SubtypeOptions,
) -> Clusterings:
    gene_sets = [*modules.values(), np.sort(genes.by_variance()[: options.baseline_genes])]
    baseline = (len(modules),)
    if modules:
        gene_sets.append(union(list(modules.values())))
    features, sets = _compact(genes, gene_sets, markers)
    method = Method(options.distance, options.linkage, options.combine, options.seed)
    dendrograms = ModuleDendrograms.grow(
        method, features.take(clustered).values, sets, options.max_k, options.k
    )

    def chosen(id: str, kind: str, name: str, group: Group) -> list[Partition]:
        choice = dendrograms.choice(group)
        k = options.k or choice.k
        found = Partition(id, kind, name, group, choice.labels[max(k, 2)], choice.ensemble, choice)
        if k > 1:
            return [found]
        split = replace(found, id=f"{id}_split", kind="split", choice=None)
        return [replace(found, labels=np.zeros_like(found.labels)), split]

    def fixed(id: str, kind: str, name: str, group: Group, k: int) -> Partition:
        ensemble = dendrograms.ensemble(group)
        return Partition(id, kind, name, group, by_falling_size(ensemble.partition(k)), ensemble)

    top = f"the {len(sets[len(modules)]):,} most variable genes"
    on_markers = None if markers is None else counted(len(markers.names), "marker")
    if modules:
        source, group = counted(len(modules), "module"), tuple(range(len(modules)))
    else:
        source, group = (on_markers, (len(sets) - 1,)) if on_markers else (top, baseline)
    partitions = chosen("consensus", "consensus", source, group)
    k = options.k or max(dendrograms.choice(group).k, 2)

    table = pd.DataFrame({"module": list(modules), "view": "none", "k": options.k or 2})
    ids = list(modules)
    for number, view in enumerate(find_views(dendrograms, len(modules), options.max_views), 1):
        name = _view_name([names[ids[place]] for place in view])
        # A view of every module is the consensus again, and needs no split of its own.
        partitions += chosen(f"view{number}", "view", name, view)[: 1 if view == group else 2]
        table.loc[list(view), "view"] = f"view{number}"
        table.loc[list(view), "k"] = options.k or max(dendrograms.choice(view).k, 2)
    if on_markers and modules:
        partitions += chosen("markers", "markers", on_markers, (len(sets) - 1,))
    if modules:
        pooled = f"all {len(sets[len(modules) + 1]):,} genes of the modules"
        partitions.append(fixed("union", "union", pooled, (len(modules) + 1,), k))
    if group != baseline:
        partitions.append(fixed("top_genes", "baseline", top, baseline, k))
    for place, module in enumerate(ids[:LISTED_MODULES]):
        labels = dendrograms.trees.take([place]).cut(int(table["k"].iloc[place]))[0]
        partitions.append(
            Partition(module, "module", names[module], (place,), by_falling_size(labels))
        )
    return Clusterings(features, clustered, dendrograms, partitions, table)


def _compact(
    genes: Features, gene_sets: list[Indices], markers: Features | None
) -> tuple[Features, list[Indices]]:
    """One matrix of only the genes in use, and then the markers as a last set."""
    used = union(gene_sets)
    sets = [np.searchsorted(used, rows) for rows in gene_sets]
    names, values = genes.names[used], genes.values[used]
    if markers is not None:
        sets.append(len(used) + np.arange(len(markers.names)))
        names, values = names.append(markers.names), np.vstack([values, markers.values])
    return Features(names, genes.samples, values), sets


def _view_name(modules: list[str]) -> str:
    rest = f" and {counted(len(modules) - 1, 'more module')}" if len(modules) > 1 else ""
    return modules[0] + rest
