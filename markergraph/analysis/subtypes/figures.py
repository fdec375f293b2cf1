"""The numbers behind the heatmaps, dendrograms and consensus matrix, small enough to draw."""

from __future__ import annotations

import numpy as np
import pandas as pd

from markergraph.analysis.resampling import at_most, generator
from markergraph.analysis.stats import Indices
from markergraph.analysis.subtypes.clustering import centroids
from markergraph.analysis.subtypes.partitions import Clusterings, Partition
from markergraph.analysis.subtypes.trees import Linkages

CONSENSUS_SAMPLES = 120
HEATMAP_SAMPLES = 250
HEATMAP_FEATURES = 30
HEATMAP_MODULES = 6


def consensus_matrix(clusterings: Clusterings) -> pd.DataFrame:
    consensus = clusterings.partitions[0]
    if consensus.ensemble is None or len(consensus.group) < 2:
        return pd.DataFrame()
    shown = _shown(clusterings, CONSENSUS_SAMPLES)
    together = consensus.ensemble.together(max(consensus.k, 2), shown)
    order = _leaves(Linkages.grow(together, ward=False))
    order = order[np.argsort(consensus.labels[clusterings.clustered[shown[order]]], kind="stable")]
    names = clusterings.features.samples[clusterings.clustered[shown[order]]]
    row, column = np.indices(together.shape).reshape(2, -1)
    cells = {"row": row, "column": column, "sample": names[row], "other": names[column]}
    return pd.DataFrame(cells).assign(together=_rounded(together[order[row], order[column]]))


def heatmaps(clusterings: Clusterings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cells and dendrogram brackets: the consensus, the markers, and the views' first modules."""
    in_view = clusterings.modules.groupby("view").cumcount() + (
        clusterings.modules["view"] == "none"
    )
    leading = set(
        clusterings.modules["module"][in_view.sort_values(kind="stable").index[:HEATMAP_MODULES]]
    )
    drawn = [
        _heatmap(clusterings, partition)
        for partition in clusterings.partitions
        if partition.id in leading or partition.kind == "markers"
    ]
    consensus = clusterings.partitions[0]
    if consensus.k > 1:
        drawn.insert(0, (_by_subtype(clusterings, consensus), pd.DataFrame()))
    elif not leading:
        drawn.insert(0, _heatmap(clusterings, consensus))
    return pd.concat(cells for cells, _ in drawn), pd.concat(brackets for _, brackets in drawn)


def _heatmap(clusterings: Clusterings, partition: Partition) -> tuple[pd.DataFrame, pd.DataFrame]:
    features, rows = clusterings.features, clusterings.rows(partition)
    shown = _shown(clusterings, HEATMAP_SAMPLES)
    tree = clusterings.clusterer.method.trees(clusterings.clusterer.values[rows][:, shown])
    order = _leaves(tree)
    samples = clusterings.clustered[shown[order]]
    rows = rows[np.argsort(-features.spread[rows], kind="stable")[:HEATMAP_FEATURES]]
    scores = features.standardised(rows)[:, samples]
    by_pattern = _leaves(Linkages.grow(scores @ scores.T, ward=False))
    cells = _cells(clusterings, partition, rows[by_pattern], samples)
    return cells, _brackets(tree, order).assign(partition=partition.id)


def _by_subtype(clusterings: Clusterings, partition: Partition) -> pd.DataFrame:
    """The genes that are highest in each subtype, over the samples in the subtypes' order."""
    rows, samples = clusterings.rows(partition), clusterings.clustered
    means = centroids(clusterings.features.values[rows], partition.labels)
    highest = np.argsort(-means.T, axis=1, kind="stable")[:, : 1 + HEATMAP_FEATURES // partition.k]
    samples = samples[_shown(clusterings, HEATMAP_SAMPLES)]
    samples = samples[np.argsort(partition.labels[samples], kind="stable")]
    return _cells(clusterings, partition, rows[pd.unique(highest.ravel())], samples)


def _cells(
    clusterings: Clusterings, partition: Partition, rows: Indices, samples: Indices
) -> pd.DataFrame:
    features = clusterings.features
    row, column = np.indices((len(rows), len(samples))).reshape(2, -1)
    cells = {
        "partition": partition.id,
        "row": row,
        "column": column,
        "feature": features.names[rows][row],
        "sample": features.samples[samples][column],
        "value": _rounded(features.standardised(rows)[:, samples].ravel()),
    }
    return pd.DataFrame(cells)


def _leaves(tree: Linkages) -> Indices:
    leaves = [[leaf] for leaf in range(tree.merges.shape[1] + 1)]
    for kept, joined in tree.merges[0]:
        leaves[kept] += leaves[joined]
    return np.array(leaves[0])


def _brackets(tree: Linkages, order: Indices) -> pd.DataFrame:
    place, level = np.argsort(order).astype(float), np.zeros(len(order))
    brackets = []
    for (kept, joined), height in zip(tree.merges[0], tree.heights[0], strict=True):
        brackets.append((place[kept], place[joined], level[kept], level[joined], height))
        place[kept], level[kept] = (place[kept] + place[joined]) / 2, height
    columns = ["left", "right", "left_height", "right_height", "height"]
    return pd.DataFrame(brackets, columns=columns, dtype=float).round(4)


def _shown(clusterings: Clusterings, most: int) -> Indices:
    rng = generator(clusterings.clusterer.method.seed, "figures")
    return at_most(most, len(clusterings.clustered), rng)


def _rounded(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float64).round(3)
