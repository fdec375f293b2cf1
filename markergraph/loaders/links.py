"""Interactions as a file gives them, before genes are resolved and repeats are merged."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from markergraph.loaders.numbers import Numbers
from markergraph.model.errors import InputError

FULL = 1000


@dataclass(frozen=True)
class Links:
    nodes: pd.Index
    ends: NDArray[np.int32]
    """Two rows of positions in `nodes`."""
    scores: NDArray[np.int16] | None
    notes: tuple[str, ...] = ()
    symbols: pd.Series | None = None
    """By node, where the nodes are ids and the file also gives their symbols."""

    @classmethod
    def of(
        cls, first: pd.Series, second: pd.Series, scores: NDArray[np.int16] | None, *notes: str
    ) -> "Links":
        codes, nodes = pd.factorize(pd.concat([first, second]))
        return cls(nodes, codes.astype(np.int32).reshape(2, -1), scores, notes)


def read_scores(
    cells: pa.Array, lines: NDArray[np.int32], numbers: Numbers, path: Path
) -> NDArray[np.float64]:
    scores = numbers(cells, lambda at, why: InputError(f"The score {why}", path, lines[at]))
    if (bad := ~(np.isfinite(scores) & (scores >= 0))).any():
        raise InputError(
            f"The score is '{cells[int(bad.argmax())].as_py()}', but every edge needs a "
            'confidence of 0 or more. Correct it, or set `score_column` to "none".',
            path,
            lines[bad.argmax()],
        )
    return scores


def scaled_scores(
    scores: NDArray[np.float64], lines: NDArray[np.int32], top: float | None, path: Path
) -> NDArray[np.int16]:
    highest = scores.max()
    if top is None and highest <= 1:
        top = 1
    # Small scores could be percentages or counts, and a lone large one a slip among fractions.
    if top is None and highest > 100 and ((scores > 0) & (scores < 1)).mean() < 0.5:
        top = FULL
    if top is None or highest > top:
        raise InputError(
            f"The score {highest:g} does not fit: scores should run from 0 to 1, or from 0 to "
            "1000. Correct it, or set `top_score` to the score that means full confidence.",
            path,
            lines[scores.argmax()],
        )
    scaled: NDArray[np.int16] = np.rint(scores * (FULL / top)).astype(np.int16)
    scaled[(scaled == 0) & (scores > 0)] = 1
    return scaled
