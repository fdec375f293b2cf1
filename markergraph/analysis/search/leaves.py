"""Nine sets in ten have no child and are no marker. Most show that without being visited."""

from markergraph.analysis.search.bits import (
    BLOCK,
    block_at_least,
    lowest_bit,
    popcount,
    signed,
    step,
    unsigned,
)
from markergraph.analysis.search.graph import Graph, score_ceiling
from markergraph.analysis.search.path import SLOTS, SURPLUS, Path


@step
def is_dead_end(graph: Graph, path: Path, size: int, slot: int) -> bool:
    """True only if the path's set with the gene in a slot has no child, and some gene extends it.

    The test gives up unless the gene stays weak, and any gene that could join next touches the
    path's set already. The first then holds nothing together, so only a weaker one makes a child.
    """
    row, slot = unsigned(size), unsigned(slot)
    facts, pulls = path.facts, path.pulls
    node, pull = signed(path.nodes[slot]), signed(pulls[row, slot])
    strong, best = graph.threshold * (size + 1), graph.scores[graph.starts[unsigned(node)]]
    needed = strong + graph.threshold * size - facts[row, SURPLUS] - pull
    if needed <= best or pull + best >= strong:
        return False
    count, extended = facts[row, SLOTS], False
    for column in range(0, count, BLOCK):
        others = (1 << min(BLOCK, count - column)) - 1
        others &= ~((signed(slot) // BLOCK == column // BLOCK) << (signed(slot) % BLOCK))
        rivals = block_at_least(pulls, size, column, needed - best) & others
        rivals &= ~block_at_least(pulls, size, column, pull + 1)
        while rivals:
            at = unsigned(column + lowest_bit(rivals))
            rivals &= rivals - 1
            other, own = signed(path.nodes[at]), signed(pulls[row, at])
            if (
                (own < pull + (other > node)) & (own + score_ceiling(graph, node, other) >= needed)
            ) and _supported(graph, path, row, node, other):
                return False
        sure = 0 if extended else block_at_least(pulls, size, column, needed) & others
        while sure and not extended:
            at = unsigned(column + lowest_bit(sure))
            sure &= sure - 1
            extended = _supported(graph, path, row, node, signed(path.nodes[at]))
    return extended or _extended_by_neighbour(graph, path, row, node, needed)


@step
def _extended_by_neighbour(graph: Graph, path: Path, row: int, node: int, needed: int) -> bool:
    for link in range(graph.starts[unsigned(node)], graph.starts[unsigned(node + 1)]):
        other = graph.neighbours[unsigned(link)]
        at = path.slots[other]
        if (
            (at < path.facts[row, SLOTS])
            & (path.nodes[at] == other)
            & (path.pulls[row, at] + graph.scores[unsigned(link)] >= needed)
        ) and _supported(graph, path, row, node, signed(other)):
            return True
    return False


@step
def _supported(graph: Graph, path: Path, row: int, first: int, second: int) -> bool:
    """Whether enough of a set's cases carry two more genes."""
    count, one, other = 0, unsigned(first), unsigned(second)
    for word in range(path.cases.shape[1]):
        count += popcount(path.cases[row, word] & graph.cases[one, word] & graph.cases[other, word])
    return count >= graph.min_support
