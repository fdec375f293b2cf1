"""One large valid set from a complex whose subsets are too many to visit."""

from typing import NamedTuple

from markergraph.analysis.search.bits import Unsigned, loop, shared_count, unsigned
from markergraph.analysis.search.graph import Graph
from markergraph.analysis.search.path import SLOTS, SUPPORT, SURPLUS, Path, push


class Grown(NamedTuple):
    nodes: Unsigned
    """In the order added, so the complex's core comes first."""
    support: int
    score: int


def grow_greedily(graph: Graph, path: Path, node: int) -> Grown:
    """A valid set that holds the node and that no gene extends. It overwrites the path."""
    path.nodes[0], path.slots[node] = node, 0
    size = _grow(graph, path)
    score = path.facts[size, SURPLUS] + graph.threshold * size * (size - 1) // 2
    return Grown(path.joined[:size].copy(), path.facts[size, SUPPORT], score)


@loop
def _grow(graph: Graph, path: Path) -> int:
    """Keep adding the gene of greatest pull, and of most shared cases among equals."""
    size = slot = 0
    while slot >= 0:
        push(graph, path, size, slot)
        size += 1
        slot, best_support = -1, 0
        best_pull = max(1, graph.threshold * size - path.facts[size, SURPLUS])
        for other in range(path.facts[size, SLOTS]):
            pull = path.pulls[size, other]
            if pull >= best_pull:
                support = shared_count(
                    path.cases, unsigned(size), graph.cases, unsigned(path.nodes[other])
                )
                if support >= graph.min_support and (pull > best_pull or support > best_support):
                    slot, best_pull, best_support = other, pull, support
    return size
