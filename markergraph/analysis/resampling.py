"""Repeats of an analysis, on threads or on whichever joblib backend is active."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from zlib import crc32

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from markergraph.analysis.stats import Indices
from markergraph.model.errors import InputError
from markergraph.model.progress import track

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def thread_count() -> int:
    """MARKERGRAPH_THREADS, or else every core that this process may use."""
    setting = os.environ.get("MARKERGRAPH_THREADS") or str(joblib.cpu_count())
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"MARKERGRAPH_THREADS must be a whole number from 1, not '{setting}'.")
    return int(setting)


def generator(seed: int, purpose: str, repeat: int = 0) -> np.random.Generator:
    """A stream of its own for each purpose and repeat, so that scheduling changes no result."""
    return np.random.default_rng([seed, crc32(purpose.encode()), repeat])


def run_each(
    task: Callable[[Item], Outcome], items: Sequence[Item], description: str
) -> list[Outcome]:
    """Apply the task to every item in parallel, and return the outcomes in the items' order."""
    with threadpool_limits(1):
        parallel = joblib.Parallel(thread_count(), prefer="threads", return_as="generator")
        shared = _Shared(task)
        outcomes = parallel(joblib.delayed(_Shared.apply)(shared, item) for item in items)
        return list(track(outcomes, description, len(items)))


class _Shared:
    """A task holds a whole cohort. joblib sends an argument that looks large to Dask only once."""

    def __init__(self, task: Callable[[Any], Any]) -> None:
        self._task = task

    def __sizeof__(self) -> int:
        return 1 << 20

    def apply(self, item: object) -> Any:
        return self._task(item)


def at_most(most: int, count: int, rng: np.random.Generator) -> Indices:
    """All of `count` positions, or a random `most` of them, in order."""
    return np.sort(rng.permutation(count)[:most]).astype(np.intp)
