"""The one form of a list of interactions."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer]


def each_pair_once(
    first: Integers, second: Integers, scores: Integers
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Sorted pairs of gene numbers, the lower first, each with its best score (0 to 1000).

    A pair that joins a gene to itself, or to the unknown gene -1, is left out.
    """
    low, high = np.minimum(first, second), np.maximum(first, second)
    usable = np.flatnonzero((low >= 0) & (low < high))
    # One sort puts the pairs in order, and the highest score of each pair last.
    keys = low[usable].astype(np.int64) << 36 | high[usable].astype(np.int64) << 10
    keys |= scores[usable]
    keys.sort()
    keys = keys[np.diff(keys >> 10, append=-1) != 0]
    return keys >> 36, keys >> 10 & 2**26 - 1, keys & 1023
