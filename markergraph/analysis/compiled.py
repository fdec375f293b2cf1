"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba

from markergraph.model.cache import cache_folder
from markergraph.model.progress import log

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F, **options: Any) -> F:
    """Compile on first use, cache between runs, and release the GIL so that threads can share."""
    jit = {"nogil": True, "error_model": "numpy", **options}
    # numba raises if it can write neither beside the package nor under HOME.
    for folder in (numba.config.CACHE_DIR, str(cache_folder() / "numba")):  # type: ignore[attr-defined]
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
        with suppress(RuntimeError):
            return cast(F, numba.njit(cache=True, **jit)(function))
    _warn_of_no_cache()
    return cast(F, numba.njit(**jit)(function))


@cache
def _warn_of_no_cache() -> None:
    log.warning(
        "There is no folder in which to keep compiled code, so every command compiles it again. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
