"""The partitions that a run reports: consensus, levels, views, markers, baselines and modules."""

from __future__ import annotations

from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd

from markergraph.analysis.resampling import generator
from markergraph.analysis.stats import Indices, Labelling
from markergraph.analysis.subtypes.clustering import Method, extended, union
from markergraph.analysis.subtypes.features import Features
from markergraph.analysis.subtypes.graph import SampleGraph, variable_sets
from markergraph.analysis.subtypes.naming import axis_name, view_name
from markergraph.analysis.subtypes.replication import comes_back, replication
from markergraph.analysis.subtypes.selection import (
    Clusterer,
    Ensemble,
    Group,
    KSelection,
    by_falling_size,
    possible_ks,
)
from markergraph.analysis.subtypes.separation import has_valleys, separations, weigh
from markergraph.analysis.subtypes.views import find_views
from markergraph.model.errors import counted
from markergraph.model.subtype_options import SubtypeOptions
from markergraph.model.subtypes import DISTINCT, NONE, OVERLAPPING

# The paper's procedure leaves thousands of modules. All of them vote; only these are listed.
LISTED_MODULES = 100


@dataclass(frozen=True)
class Partition:
    id: str
    kind: str
    name: str
    group: Group
    labels: Labelling
    """For every sample, a place among the `subtypes`."""
    subtypes: tuple[str, ...]
    ensemble: Ensemble | None = None
    """None for a level, and for a module, which is a plain cut of its tree as in its nulls."""
    choice: KSelection | None = None
    grade: str = ""
    replication: float = np.nan

    @property
    def k(self) -> int:
        return len(self.subtypes)


@dataclass(frozen=True)
class Clusterings:
    features: Features
    """The genes and markers of any set, for every sample."""
    clustered: Indices
    """The samples that the clusterer sees."""
    clusterer: Clusterer
    """Its first sets are the modules."""
    markers: Group | None
    partitions: list[Partition]
    modules: pd.DataFrame
    """module, view, k."""

    def rows(self, partition: Partition) -> Indices:
        return self.clusterer.rows(partition.group)


def divide(
    genes: Features,
    modules: dict[str, Indices],
    names: dict[str, str],
    markers: Features | None,
    clustered: Indices,
    options: SubtypeOptions,
) -> Clusterings:
    method = Method(options.distance, options.linkage, options.combine, options.seed)
    gene_sets: list[Indices] = []

    def added(*sets: Indices) -> Group:
        gene_sets.extend(sets)
        return tuple(range(len(gene_sets) - len(sets), len(gene_sets)))

    every_module = added(*modules.values())
    baseline = added(np.sort(genes.by_variance()[: options.baseline_genes]))
    pooled = added(union(list(modules.values()))) if modules else ()
    variable = baseline if method.votes else added(*variable_sets(genes.by_variance()))
    features, sets = _compact(genes, gene_sets, markers)
    on_markers = None if markers is None else (len(sets) - 1,)
    clusterer = Clusterer.grow(
        method, features.take(clustered).values, sets, len(modules), options.max_k, options.k
    )
    maker = _Maker(features, clustered, clusterer)

    def described(group: Group) -> str:
        count = len(clusterer.rows(group))
        if group == every_module:
            return counted(len(modules), "module")
        if group == on_markers:
            return counted(count, "marker")
        if group == pooled:
            return f"all {count:,} genes of the modules"
        return f"the {count:,} most variable genes"

    group = every_module if modules and method.votes else variable
    group = on_markers if on_markers and not modules else group
    partitions = maker.graded("consensus", "consensus", described(group), group)
    partitions += maker.levels(partitions[0], options.max_k)

    table = pd.DataFrame({"module": list(modules), "view": NONE, "k": options.k or 2})
    titles = [names[module] for module in modules]
    genes_only = len(features.names) - (0 if markers is None else len(markers.names))
    for number, view in enumerate(find_views(clusterer, len(modules), options.max_views), 1):
        name = view_name([titles[place] for place in view])
        if not method.votes:
            axis = clusterer.choice(view).ensemble.points[:, 0]
            held = {titles[place]: sets[place] for place in view}
            name = axis_name(features.names, clusterer.values[:genes_only], axis, held)
        # A view of every module is the vote's consensus again, and needs no split of its own.
        partitions += maker.graded(f"view{number}", "view", name, view)[: 1 if view == group else 2]
        table.loc[list(view), ["view", "k"]] = f"view{number}", maker.k(view, "view")
    if on_markers and modules:
        partitions += maker.graded("markers", "markers", described(on_markers), on_markers)
    for id, kind, own in (("union", "union", pooled), ("top_genes", "baseline", baseline)):
        if own and own != group:
            ensemble = clusterer.ensemble(own)
            found = maker.of(
                id, kind, described(own), own, ensemble.partition(maker.k(group, "consensus"))
            )
            partitions.append(replace(found, ensemble=ensemble))
    for place, module in enumerate(table["module"][:LISTED_MODULES]):
        labels = clusterer.trees.take([place]).cut(int(table["k"].iloc[place]))[0]
        partitions.append(maker.of(module, "module", titles[place], (place,), labels))
    return Clusterings(features, clustered, clusterer, on_markers, partitions, table)


@dataclass(frozen=True)
class _Maker:
    features: Features
    clustered: Indices
    clusterer: Clusterer

    def k(self, group: Group, kind: str) -> int:
        """The number of clusters to cut, even where there are no subtypes."""
        choice = self.clusterer.choice(group)
        # On the few genes of one axis, whatever divides groups that are apart is mostly noise.
        k = choice.apart_k if kind != "consensus" and choice.apart_k > 1 else choice.k
        return self.clusterer.given_k or max(k, 2)

    def of(self, id: str, kind: str, name: str, group: Group, labels: Labelling) -> Partition:
        """From the labels of the clustered samples."""
        everyone = np.arange(len(self.features.samples))
        labels = self._extended(group, by_falling_size(labels), everyone)
        letter = "C" if kind == "module" and not self.clusterer.method.votes else "S"
        subtypes = tuple(f"{letter}{label + 1}" for label in range(labels.max() + 1))
        return Partition(id, kind, name, group, labels, subtypes if labels.any() else (NONE,))

    def graded(self, id: str, kind: str, name: str, group: Group) -> list[Partition]:
        """The partition, and after it the halves of a continuum in which a vote finds none."""
        clusterer, k = self.clusterer, self.k(group, kind)
        choice = clusterer.choice(group)
        again = replication(clusterer.method, clusterer.values[clusterer.rows(group)], k)
        found = replace(
            self.of(id, kind, name, group, choice.labels[k]),
            ensemble=choice.ensemble,
            choice=choice,
            grade=_grade(choice.is_distinct(k), again, len(self.clustered)),
            replication=again,
        )
        votes = clusterer.method.votes
        if clusterer.given_k or (choice.k > 1 and (votes or found.grade != NONE)):
            return [found]
        empty = replace(found, labels=np.zeros_like(found.labels), subtypes=(NONE,), grade=NONE)
        return [empty, replace(found, id=f"{id}_split", kind="split", choice=None)][: 1 + votes]

    def levels(self, consensus: Partition, max_k: int) -> list[Partition]:
        """Overlapping subtypes may form distinct groups, and separate ones may hold finer ones."""
        graph, distinct = consensus.ensemble, consensus.grade == DISTINCT
        if not isinstance(graph, SampleGraph) or consensus.grade == NONE:
            return []
        level = replace(consensus, kind="level", ensemble=None, choice=None, replication=np.nan)
        if not distinct and (coarser := self._coarser(level, graph)):
            return coarser
        return self._finer(level, max_k) if distinct or graph.is_clean(level.k) else []

    def _coarser(self, level: Partition, graph: SampleGraph) -> list[Partition]:
        """Merge the two closest subtypes until what is left is distinct."""
        parent = np.arange(level.k)
        rng = generator(graph.method.seed, "coarser level")
        while parent.max() > 1:
            apart = separations(graph.points, parent[level.labels[self.clustered]])
            kept, joined = min(apart, key=apart.__getitem__)
            parent = np.unique(np.where(parent == joined, kept, parent), return_inverse=True)[1]
            labels = parent[level.labels]
            own = labels[self.clustered]
            if weigh(graph.points, own, rng).apart and has_valleys(graph.points, own):
                parts = np.array(level.subtypes)
                names = tuple("+".join(parts[parent == each]) for each in np.unique(parent))
                name = "the consensus, merged into distinct groups"
                level = replace(level, id="consensus_coarse", name=name, grade=DISTINCT)
                return [replace(level, labels=labels, subtypes=names)]
        return []

    def _finer(self, level: Partition, max_k: int) -> list[Partition]:
        """Cluster each subtype on its own, and keep the parts that earn a grade."""
        method, rows = self.clusterer.method, self.clusterer.rows(level.group)
        labels, grades, agreements = np.zeros_like(level.labels), set(), []
        names: list[str] = []
        for place, subtype in enumerate(level.subtypes):
            members, parts = np.flatnonzero(level.labels == place), [subtype]
            labels[members] = len(names)
            inside = self.clusterer.values[rows][:, level.labels[self.clustered] == place]
            if ks := possible_ks(inside.shape[1], min(max_k, len(ascii_lowercase))):
                own = Features.centred(
                    self.features.names[rows], pd.RangeIndex(inside.shape[1]), inside
                )
                graph = SampleGraph.of(method, own.values, variable_sets(own.by_variance()))
                choice = KSelection.of(graph, ks)
                again = replication(method, own.values, choice.k)
                grade = _grade(choice.is_distinct(choice.k), again, inside.shape[1])
                if grade != NONE:
                    labels[members] += self._extended(level.group, choice.labels[choice.k], members)
                    parts = [subtype + letter for letter in ascii_lowercase[: choice.k]]
                    grades.add(grade)
                    agreements.append(again)
            names += parts
        if not grades:
            return []
        level = replace(level, id="consensus_fine", name="the consensus, divided within subtypes")
        level = replace(level, labels=labels, subtypes=tuple(names), replication=min(agreements))
        return [replace(level, grade=OVERLAPPING if OVERLAPPING in grades else level.grade)]

    def _extended(self, group: Group, labels: Labelling, members: Indices) -> Labelling:
        """Labels for all these samples, from those of the ones among them that were clustered."""
        if len(members) == len(labels):
            return labels
        values = self.features.values[self.clusterer.rows(group)].take(members, axis=1)
        clustered = np.flatnonzero(np.isin(members, self.clustered))
        return by_falling_size(extended(self.clusterer.method.profiles(values), clustered, labels))


def _grade(distinct: bool, agreement: float, samples: int) -> str:
    return DISTINCT if distinct else OVERLAPPING if comes_back(agreement, samples) else NONE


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
