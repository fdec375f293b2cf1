"""Columns of the sample sheet as terms of a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orth

from markergraph.analysis.samples.sheet import as_categories, sheet_column
from markergraph.analysis.stats import Floats, Labelling, Mask
from markergraph.model.errors import InputError, listed

# A numeric column with no more values than this names categories, such as batches 1 to 4.
MAX_NUMBERED_CATEGORIES = 6
MAX_CATEGORIES = 1000


@dataclass(frozen=True)
class Covariate:
    name: str
    cells: pd.Series
    """By sample: floats for a measurement, and text for categories. NaN where it is missing."""

    @property
    def is_numeric(self) -> bool:
        return bool(self.cells.dtype.kind == "f")

    @property
    def categories(self) -> Labelling:
        """Numbered from 0. The samples without a value form a category of their own."""
        return np.asarray(pd.factorize(self.cells, use_na_sentinel=False)[0], np.int64)

    def terms(self) -> pd.DataFrame:
        """Samples by terms: the number, or each category against the largest. NaN if missing."""
        if self.is_numeric:
            return self.cells.to_frame(self.name)
        sizes = self.cells.value_counts().sort_index()
        largest = sizes.idxmax() if len(sizes) else None
        terms = {
            f"{self.name}: {level} against {largest}": self.cells == level
            for level in sizes.index.drop(largest, errors="ignore")
        }
        return pd.DataFrame(terms, self.cells.index, dtype=float).where(self.cells.notna(), axis=0)


def read_covariates(sheet: pd.DataFrame, names: Sequence[str]) -> list[Covariate]:
    """Each named column once, as a measurement or as categories."""
    columns = {str(cells.name): cells for cells in (sheet_column(sheet, name) for name in names)}
    return [Covariate(name, _read(name, cells)) for name, cells in columns.items()]


def design_matrix(covariates: Sequence[Covariate], samples: int) -> Floats:
    """Samples by centred columns that span the covariates. A missing number is the mean."""
    columns: list[Floats | Mask] = [np.empty((samples, 0))]
    for covariate in covariates:
        if covariate.is_numeric:
            numbers = covariate.cells
            columns.append(((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy())
        else:
            columns.append(covariate.categories[:, None] == np.unique(covariate.categories))
    matrix = np.column_stack(columns).astype(np.float64)
    return np.asarray(matrix - matrix.mean(axis=0))


def orthonormal(centred: NDArray[np.floating]) -> Floats:
    """Orthonormal columns with the same span, as `residualise` takes them."""
    columns = centred.astype(np.float64)
    if np.abs(columns).max(initial=0) <= 1e-6:
        return columns[:, :0]
    return np.asarray(orth(columns, 1e-6))


def _read(name: str, cells: pd.Series) -> pd.Series:
    present = cells.dropna()
    numbers = pd.to_numeric(present.astype(str).str.replace(",", "."), errors="coerce")
    is_number = np.isfinite(numbers)
    if numbers[is_number].nunique() <= MAX_NUMBERED_CATEGORIES or is_number.mean() < 0.5:
        categories = as_categories(cells)
        if (count := categories.nunique()) > MAX_CATEGORIES:
            raise InputError(
                f"The covariate {name} has {count:,} categories, and the limit is "
                f"{MAX_CATEGORIES}. List it under strata, or set paired if it names patients."
            )
        return categories
    if not is_number.all():
        raise InputError(
            f"The covariate {name} mixes numbers with text ({listed(present[~is_number].unique())})"
            ". Make those cells numbers, or leave them empty."
        )
    return numbers.astype(float).reindex(cells.index)
