"""The chain of valid sets from one gene to the set in hand, and which sets are its children.

A member is *strong* when its scores within the set average at least the threshold. A set's *parent*
drops the last node if every member is strong and the rest stays valid. Otherwise it drops the
member of least summed score (the last, in a tie) among those that do not hold the set together.
docs/search.md shows that the parent of a valid set is valid.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markergraph.analysis.search.bits import (
    BLOCK,
    Bits,
    Ints,
    Longs,
    Unsigned,
    copy_block,
    popcount,
    shared_count,
    signed,
    step,
    unsigned,
)
from markergraph.analysis.search.graph import Graph

GONE = -(2**30)
"""The pull of a member, or of a gene with too few of the set's cases: it never joins."""

# Columns of Path.facts: the set's count of slots, its summed score beyond what density asks, its
# count of cases, its last node, its children not yet tried, and its member of least summed score.
SLOTS, SURPLUS, SUPPORT, LAST, WAITING, WEAKEST = range(6)


class Path(NamedTuple):
    """The sets from one gene to the current set. Row n of a table is for the set of n genes.

    A gene gets a *slot* when a member first touches it, so rows are as short as the frontier.
    """

    facts: Longs
    cases: Bits
    pulls: Ints
    """By slot: the summed scores with the set."""
    links: Ints
    """By slot: the score with the newest member. Row 0 is all zeros."""
    degrees: Ints
    """By member: the summed scores with the set."""
    children: Unsigned
    """The slots still to be tried."""
    members: Unsigned
    """The slot of each member."""
    joined: Unsigned
    """The node of each member."""
    owners: Unsigned
    """By slot: the first member that touches the gene."""
    first_owned: Unsigned
    """By member: the first later member that it owns; stale if it owns none."""
    nodes: Unsigned
    slots: Unsigned
    """By node; right only where `nodes` agrees, so that nothing need be cleared."""
    queue: Ints

    @classmethod
    def empty(cls, graph: Graph) -> Path:
        rows, count = graph.largest_size + 2, len(graph.cases) + 2 * BLOCK
        path = cls(
            np.zeros((rows, 6), np.int64),
            np.full((rows, graph.cases.shape[1]), 2**64 - 1, np.uint64),
            np.empty((rows, count), np.int32),
            np.empty((rows, count), np.int32),
            np.empty((rows, rows), np.int32),
            np.empty((rows, count), np.uint32),
            np.zeros(rows, np.uint32),
            np.zeros(rows, np.uint32),
            np.zeros(count, np.uint32),
            np.zeros(rows, np.uint32),
            np.zeros(count, np.uint32),
            np.zeros(count, np.uint32),
            np.empty(rows, np.int32),
        )
        path.links[0] = path.pulls[0] = 0
        path.facts[0, SLOTS] = 1
        return path


@step
def _link(path: Path, member: int, slot: int) -> int:
    """The score between a member and the gene in a slot."""
    # A slot made after the member joined has no cell in its row, and no score with it.
    return signed(path.links[unsigned(member + 1 if member >= path.owners[slot] else 0), slot])


@step
def _owns_any(path: Path, size: int, member: int) -> bool:
    """Whether the member was the first to touch another member."""
    owned = path.first_owned[unsigned(member)]
    return bool(member < owned < size and path.owners[path.members[owned]] == member)


@step
def push(graph: Graph, path: Path, size: int, slot: int) -> None:
    """Add the gene in a slot to the path's set of `size` genes."""
    facts, pulls, links, degrees = path.facts, path.pulls, path.links, path.degrees
    old, new, slot = unsigned(size), unsigned(size + 1), unsigned(slot)
    node, pull, count = path.nodes[slot], pulls[old, slot], facts[old, SLOTS]
    if not _owns_any(path, size, path.owners[slot]):
        path.first_owned[path.owners[slot]] = size
    path.members[old], path.joined[old] = slot, node
    weakest, least = size, _weakness(pull, node)
    for member in range(size):
        degrees[new, member] = degree = degrees[old, member] + _link(path, member, slot)
        weakness = _weakness(degree, path.joined[member])
        weakest, least = (member if weakness < least else weakest), min(weakness, least)
    degrees[new, old] = pull
    support = 0
    for word in range(path.cases.shape[1]):
        path.cases[new, word] = path.cases[old, word] & graph.cases[node, word]
        support += popcount(path.cases[new, word])
    for column in range(0, count, BLOCK):
        copy_block(pulls, size, column, pulls, size + 1)
        copy_block(links, 0, column, links, size + 1)
    pulls[new, slot] = GONE
    for link in range(graph.starts[node], graph.starts[node + 1]):
        other = graph.neighbours[unsigned(link)]
        at = path.slots[other]
        if at >= count or path.nodes[at] != other:
            if shared_count(path.cases, new, graph.cases, unsigned(other)) < graph.min_support:
                continue
            at = np.uint32(count)
            path.slots[other], path.nodes[at], path.owners[at], pulls[new, at] = at, other, size, 0
            count += 1
        pulls[new, at] += graph.scores[unsigned(link)]
        links[new, at] = graph.scores[unsigned(link)]
    facts[new, SLOTS], facts[new, SUPPORT], facts[new, WEAKEST] = count, support, weakest
    facts[new, SURPLUS] = facts[old, SURPLUS] + pull - graph.threshold * size
    facts[new, LAST] = max(facts[old, LAST], node)


@step
def _holds_together(path: Path, size: int, member: int) -> bool:
    """Whether the first `size` members fall apart without this one."""
    queue = path.queue
    for place in range(size):
        queue[place] = place
    queue[member] = size - 1
    done, reached = 0, 1
    while done < reached < size - 1:
        for place in range(reached, size - 1):
            early, late = min(queue[done], queue[place]), max(queue[done], queue[place])
            if _link(path, signed(early), unsigned(path.members[late])):
                queue[reached], queue[place] = queue[place], queue[reached]
                reached += 1
        done += 1
    return reached < size - 1


@step
def _is_leaf(path: Path, size: int, member: int, slot: int) -> bool:
    """Owners span the set and the slot with a tree, whose leaves hold nothing together."""
    return bool(member != path.owners[slot]) and not _owns_any(path, size, member)


@step
def _weakness(degree: int, node: int) -> int:
    """Orders genes as a parent would drop them: least summed score first, then the last node."""
    return (signed(degree) << 32) - signed(node)


@step
def is_child(graph: Graph, path: Path, size: int, slot: int) -> bool:
    """Whether the path's set is the parent of the valid set that the gene in a slot makes."""
    row, slot, weakest = unsigned(size), unsigned(slot), path.facts[unsigned(size), WEAKEST]
    node, pull, last = path.nodes[slot], path.pulls[row, slot], path.facts[row, LAST]
    strong, own = graph.threshold * size, _weakness(pull, node)
    # The weakest member settles most cases.
    before, weakest_node = path.degrees[row, unsigned(weakest)], path.joined[unsigned(weakest)]
    after = before + _link(path, weakest, slot)
    if min(pull, after) < strong:
        if own < _weakness(before, weakest_node):
            return True
        if _weakness(after, weakest_node) < own and _is_leaf(path, size, weakest, slot):
            return False
    else:
        least, last_degree = signed(pull), 0
        for member in range(size):
            degree = path.degrees[row, member] + _link(path, member, slot)
            least = min(least, degree)
            last_degree = degree if path.joined[member] == last else last_degree
        if least >= strong and (node > last or path.facts[row, SURPLUS] + pull >= last_degree):
            return bool(node > last)
    path.members[row] = slot
    for member in range(size):
        degree = path.degrees[row, member] + _link(path, member, slot)
        if _weakness(degree, path.joined[member]) < own and (
            _is_leaf(path, size, member, slot) or not _holds_together(path, size + 1, member)
        ):
            return False
    return True
