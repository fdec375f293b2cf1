"""Sets of cases as rows of bits, and the processor instructions that make them quick."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from markergraph.analysis.compiled import F, kernel

Signs = NDArray[np.int8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Unsigned = NDArray[np.uint32]
Bits = NDArray[np.uint64]

BLOCK = 32

# An unsigned index spares numba its test for a negative one.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)
instruction = cast(Callable[[Any], Callable[..., int]], intrinsic)


# Counting references to the arrays that the innermost loops pass on would take ten times as long
# as their work, so these two kinds of kernel run without numba's memory management.
UNMANAGED: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def loop(function: F) -> F:
    """A kernel that allocates nothing."""
    return kernel(function, **UNMANAGED)


def step(function: F) -> F:
    """A part of a kernel. It gets no entry from Python, which spares compile time."""
    return register_jitable(forceinline=True, **UNMANAGED)(function)


@instruction
def popcount(typing: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@instruction
def lowest_bit(typing: Any, word: Any) -> Any:
    """The place of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit


def _block_at(context: Any, builder: Any, table_type: Any, table: Any, *place: Any) -> Any:
    """A pointer to BLOCK cells of a C-ordered int32 table, as one vector."""
    array = context.make_array(table_type)(context, builder, table)
    row_start = builder.mul(place[0], builder.extract_value(array.shape, 1))
    cell = builder.gep(array.data, [builder.add(row_start, place[1])])
    return builder.bitcast(cell, ir.VectorType(ir.IntType(32), BLOCK).as_pointer())


# numba's own loops spend more on starting and ending than on the few dozen cells that these cover.
@instruction
def copy_block(typing: Any, table: Any, row: Any, column: Any, target: Any, target_row: Any) -> Any:
    """Copy BLOCK cells from table[row, column] on to the same columns of target[target_row]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source = _block_at(context, builder, table, *values[:3])
        destination = _block_at(context, builder, target, *values[3:], values[2])
        builder.store(builder.load(source, align=4), destination, align=4)

    return types.void(table, types.int64, types.int64, target, types.int64), emit


@instruction
def block_at_least(typing: Any, table: Any, row: Any, column: Any, least: Any) -> Any:
    """A bit for each of BLOCK cells from table[row, column] on, set where it is `least` or more."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = builder.load(_block_at(context, builder, table, *values[:3]), align=4)
        first = builder.insert_element(cells, values[3], ir.IntType(32)(0))
        bound = builder.shuffle_vector(first, first, cells.type([0] * BLOCK))
        flags = builder.bitcast(builder.icmp_signed(">=", cells, bound), ir.IntType(BLOCK))
        return builder.zext(flags, ir.IntType(64))

    return types.int64(table, types.int64, types.int64, types.int32), emit


@step
def shared_count(first: Bits, first_row: int, second: Bits, second_row: int) -> int:
    """How many cases two rows have in common."""
    if first.shape[1] == 1:
        return popcount(first[first_row, 0] & second[second_row, 0])
    count = 0
    for word in range(first.shape[1]):
        count += popcount(first[first_row, word] & second[second_row, word])
    return count


@kernel
def case_bits(labels: Signs) -> Bits:
    """A row for each signed gene, numbered as the members of SignedSets are."""
    genes, cases = labels.shape
    rows = np.zeros((2 * genes, cases // 64 + (cases % 64 > 0 or cases == 0)), np.uint64)
    for gene in range(genes):
        for word in range(rows.shape[1]):
            up = down = 0
            for bit in range(min(64, cases - 64 * word)):
                label = labels[gene, unsigned(64 * word + bit)]
                up |= (1 if label == 1 else 0) << bit
                down |= (1 if label == -1 else 0) << bit
            rows[2 * gene, word], rows[2 * gene + 1, word] = up, down
    return rows
