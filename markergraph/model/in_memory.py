"""The forms in which Python code may hand over a cohort."""

from typing import Any, Protocol, runtime_checkable

import pandas as pd

from markergraph.model.inputs import Cohort


@runtime_checkable
class AnnData(Protocol):
    """anndata's class, known by its shape because that package is optional."""

    @property
    def obs(self) -> Any: ...

    @property
    def var_names(self) -> Any: ...

    def to_df(self) -> pd.DataFrame: ...


CohortLike = Cohort | AnnData | pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]
"""A pair is a matrix and its sample sheet."""


def several(given: Any) -> list[Any]:
    """One cohort, or a sequence of them, as a list. Two DataFrames in a tuple are one cohort."""
    is_pair = isinstance(given, tuple) and [type(each) for each in given] == [pd.DataFrame] * 2
    return list(given) if isinstance(given, list | tuple) and not is_pair else [given]
