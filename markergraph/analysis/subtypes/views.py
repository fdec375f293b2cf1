"""Views: groups of modules that split the samples alike."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from markergraph.analysis.activity import standardise
from markergraph.analysis.resampling import at_most, generator
from markergraph.analysis.stats import Matrix, crossed, hypergeometric_tail
from markergraph.analysis.subtypes.selection import Clusterer, Group, KSelection
from markergraph.analysis.subtypes.separation import leading_components
from markergraph.analysis.subtypes.trees import Linkages

MIN_LIKENESS = 0.5
COMPARED_SAMPLES = 200
COMPARED_COMPONENTS = 5
MAX_GROUPS = 30
EXCLUSION_P = 0.01


def find_views(clusterer: Clusterer, modules: int, most: int) -> list[Group]:
    """Group the first sets of the clusterer. Distinct views come first, then the larger."""
    if most == 1 or modules < 2:
        return [tuple(range(modules))] if modules else []
    rng = generator(clusterer.method.seed, "views")
    values = clusterer.values.take(
        at_most(COMPARED_SAMPLES, clusterer.values.shape[1], rng), axis=1
    )
    groups = _alike(
        np.array([_pattern(clusterer, values[rows]) for rows in clusterer.sets[:modules]])
    )
    groups = _joined(clusterer, sorted(groups, key=len, reverse=True)[:MAX_GROUPS])
    has_subtypes = {group: clusterer.choice(group).apart_k > 1 for group in groups}
    views = [
        group
        for group in groups
        if has_subtypes[group] or len(group) > 1 or _has_axis(values[clusterer.sets[group[0]]])
    ]
    return sorted(views, key=lambda view: (not has_subtypes[view], -len(view), view))[:most]


def _pattern(clusterer: Clusterer, values: Matrix) -> Matrix:
    """How alike each two samples are on a module's leading components, which leave out noise."""
    points = leading_components(clusterer.method.profiles(values), COMPARED_COMPONENTS)
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    cosines = (points @ points.T)[np.triu_indices(len(points), 1)]
    pattern: Matrix = (cosines - cosines.mean()).astype(np.float32)
    return pattern


def _alike(patterns: Matrix) -> list[Group]:
    tree = Linkages.grow(patterns @ patterns.T, ward=False)
    labels = tree.cut(1 + int((tree.heights > 1 - MIN_LIKENESS).sum()))[0]
    return [tuple(np.flatnonzero(labels == label).tolist()) for label in range(labels.max() + 1)]


def _joined(clusterer: Clusterer, groups: list[Group]) -> list[Group]:
    """Join groups whose subtypes exclude each other, as when each subtype has its own module."""
    choices = dict(zip(groups, clusterer.choices(groups), strict=True))
    divided = [group for group in groups if choices[group].apart_k > 1]
    pairs = {(a, b): _exclusion(choices[a], choices[b]) for a, b in combinations(divided, 2)}
    for a, b in sorted(pairs, key=pairs.__getitem__):
        if pairs[a, b] > EXCLUSION_P:
            break
        both, ks = tuple(sorted(a + b)), (choices[a].apart_k, choices[b].apart_k)
        if max(ks) <= clusterer.choice(both).apart_k < ks[0] * ks[1]:
            return _joined(clusterer, [both, *(group for group in groups if group not in (a, b))])
    return groups


def _exclusion(first: KSelection, second: KSelection) -> float:
    """The least P of a combination of two subtypes that hardly any sample has."""
    cells = crossed(first.labels[first.apart_k], second.labels[second.apart_k])
    rows, columns, total = cells.sum(axis=1, keepdims=True), cells.sum(axis=0), int(cells.sum())
    p = hypergeometric_tail(rows - cells, rows, total - columns, total)
    return float(np.min(p, where=cells <= 0.2 * rows * columns / total, initial=1))


def _has_axis(values: Matrix) -> bool:
    """Whether the genes vary together: their first component is twice what noise would give."""
    scores = standardise(values)
    genes, samples = scores.shape
    variance = np.square(leading_components(scores, 1)).mean()
    return bool(variance > 2 * (1 + np.sqrt(genes / samples)) ** 2)
