"""A depth-first walk from parents to children, which keeps the valid sets that no gene extends."""

import numpy as np

from markergraph.analysis.network import SignedSets
from markergraph.analysis.search.bits import (
    BLOCK,
    Ints,
    Longs,
    Unsigned,
    block_at_least,
    loop,
    lowest_bit,
    shared_count,
    signed,
    step,
    unsigned,
)
from markergraph.analysis.search.graph import FULL_SCORE, Graph
from markergraph.analysis.search.leaves import is_dead_end
from markergraph.analysis.search.mined import Mined
from markergraph.analysis.search.path import (
    GONE,
    LAST,
    SLOTS,
    SUPPORT,
    SURPLUS,
    WAITING,
    Path,
    is_child,
    push,
)
from markergraph.analysis.search.pivots import Bounds, is_safe

UNLIMITED = 2**62
SLICE = 100_000
"""Work between two returns to Python, where Ctrl-C and budgets are seen."""

# Cells of a walk's position: the size of the set in hand, the seeds begun, the sets in the buffers,
# the work done, and what the last two were when the latest seed began.
SIZE, SEED, FOUND, WORK, FOUND_BEFORE, WORK_BEFORE = range(6)


class Walk:
    """A search below some seeds, which can be paused. Its memory holds only what it found."""

    def __init__(self, graph: Graph, seeds: Ints, min_size: int) -> None:
        self.graph, self.seeds, self.min_size = graph, np.ascontiguousarray(seeds), min_size
        self.path, self.bounds = Path.empty(graph), Bounds.empty(graph)
        self.position = np.zeros(6, np.int64)
        self.members = np.empty(1 << 16, np.int32)
        # Row i + 1 has the end of set i in `members`, its support and its summed score.
        self.found = np.zeros((1 << 12, 3), np.int64)

    @property
    def work(self) -> int:
        """About one unit for each set met; more where sets are large or cases many."""
        return int(self.position[WORK])

    @property
    def finished(self) -> bool:
        return bool(self.position[SIZE] < 2 and self.position[SEED] == len(self.seeds))

    @property
    def seed_work(self) -> int:
        """The work below the latest seed, if that is unfinished."""
        return self.work - int(self.position[WORK_BEFORE]) if self.position[SIZE] >= 2 else 0

    def rewind(self) -> Unsigned:
        """Forget the latest seed's search, so that it starts again. Returns the nodes in hand."""
        position, path = self.position, self.path
        nodes = path.joined[: position[SIZE]].copy()
        position[SIZE], position[SEED], position[FOUND] = (
            0,
            position[SEED] - 1,
            position[FOUND_BEFORE],
        )
        return nodes

    def advance(self, most_work: int = SLICE, most_seed_work: int = UNLIMITED) -> None:
        """Walk on until the seeds end, the buffers fill or either amount of work is reached."""
        count = self.position[FOUND]
        if count + 1 == len(self.found):
            self.found = np.concatenate([self.found, self.found])
        while self.found[count, 0] + len(self.path.members) > len(self.members):
            self.members = np.concatenate([self.members, self.members])
        state = self.path, self.bounds, self.position, self.members, self.found
        _advance(self.graph, self.seeds, *state, self.min_size, most_work, most_seed_work)

    def result(self) -> Mined:
        ends, support, score = self.found[: self.position[FOUND] + 1].T
        sets = SignedSets(ends.copy(), self.members[: ends[-1]])
        return Mined.at_level(sets, support[1:], score[1:], self.graph.min_support)


@loop
def _advance(
    graph: Graph,
    seeds: Ints,
    path: Path,
    bounds: Bounds,
    position: Longs,
    members: Ints,
    found: Longs,
    min_size: int,
    most_work: int,
    most_seed_work: int,
) -> None:
    facts = path.facts
    size, seed, count, work = position[SIZE], position[SEED], position[FOUND], position[WORK]
    most_work += work
    room = len(members) - len(path.members)
    while work < most_work and count + 1 < len(found) and found[count, 0] <= room:
        if size >= 2:
            if facts[size, WAITING] == 0:
                size -= 1
                continue
            if work - position[WORK_BEFORE] >= most_seed_work:
                break
            facts[size, WAITING] -= 1
            slot = signed(path.children[size, facts[size, WAITING]])
            if is_dead_end(graph, path, size, slot):
                work += 1
                continue
        elif seed == len(seeds):
            break
        elif not _is_alive(graph, seeds, seed):
            seed += 1
            continue
        elif size == 1 and path.nodes[0] == seeds[seed, 0]:
            slot = signed(path.slots[seeds[seed, 1]])
            seed += 1
            position[FOUND_BEFORE], position[WORK_BEFORE] = count, work
        else:
            size = slot = 0
            path.nodes[0], path.slots[seeds[seed, 0]] = seeds[seed, 0], 0
        push(graph, path, size, slot)
        size += 1
        work += 1 + (facts[size, SLOTS] * graph.cases.shape[1] + size * size) // 1024
        if size > 1 and _expand(graph, path, bounds, size) and size >= min_size:
            _keep(graph, path, size, members, found, count)
            count += 1
    position[SIZE], position[SEED], position[FOUND] = size, seed, count
    position[WORK] = work


@step
def _is_alive(graph: Graph, seeds: Ints, seed: int) -> bool:
    """A gene is set aside by clearing its cases, which may happen between two seeds."""
    return (
        shared_count(graph.cases, unsigned(seeds[seed, 0]), graph.cases, unsigned(seeds[seed, 1]))
        > 0
    )


@step
def _expand(graph: Graph, path: Path, bounds: Bounds, size: int) -> bool:
    """List the children of the path's set that may lead to a marker. True if no gene extends it."""
    row = unsigned(size)
    facts, pulls = path.facts, path.pulls
    count, strong = facts[row, SLOTS], graph.threshold * size
    needed = max(1, strong - facts[row, SURPLUS])
    waiting, extended = 0, False
    for column in range(0, count, BLOCK):
        dense = block_at_least(pulls, size, column, needed)
        dense &= (1 << min(BLOCK, count - column)) - 1
        while dense:
            slot = unsigned(column + lowest_bit(dense))
            dense &= dense - 1
            node, pull = signed(path.nodes[slot]), signed(pulls[row, slot])
            support = shared_count(path.cases, row, graph.cases, unsigned(node))
            if support < graph.min_support:
                pulls[row, slot] = GONE
                continue
            extended = True
            # A gene before the last member is never added as a child while it has its margin. If
            # it must keep the margin, it extends every descendant, and so none is a marker.
            if (
                (support == facts[row, SUPPORT])
                & (node < facts[row, LAST])
                & (pull >= strong + FULL_SCORE - graph.threshold)
            ) and is_safe(graph, bounds, path.cases, size, node, pull):
                facts[row, WAITING] = 0
                return False
            if is_child(graph, path, size, signed(slot)):
                path.children[row, waiting] = slot
                waiting += 1
    facts[row, WAITING] = waiting
    return not extended


@step
def _keep(graph: Graph, path: Path, size: int, members: Ints, found: Longs, count: int) -> None:
    start = found[count, 0]
    for end in range(start, start + size):
        member = graph.signed_genes[path.joined[end - start]]
        place = end
        while place > start and members[place - 1] > member:
            members[place] = members[place - 1]
            place -= 1
        members[place] = member
    found[count + 1, 0], found[count + 1, 1] = start + size, path.facts[size, SUPPORT]
    found[count + 1, 2] = path.facts[size, SURPLUS] + graph.threshold * size * (size - 1) // 2
