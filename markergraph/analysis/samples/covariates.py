"""Columns of the sample sheet as terms of a model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orth

from markergraph.analysis.samples.sheet import TECHNICAL, as_categories, sheet_column
from markergraph.analysis.stats import Floats, Labelling, Mask
from markergraph.model.errors import InputError, listed

FORCED = re.compile(r"(factor|numeric)\((.+)\)", re.IGNORECASE)
MEASUREMENT = re.compile(
    r"(?<![a-z])(age|years?|months?|weeks?|days?|size|diameter|weight|height|bmi|dose|score|"
    r"count|nodes|purity|percent(age)?|rin)(?![a-z])",
    re.IGNORECASE,
)
MAX_FRACTIONAL_CATEGORIES = 6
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

    @property
    def note(self) -> str:
        """How it was taken, and how to have it the other way."""
        if self.is_numeric:
            return f'{self.name} is taken as a number; "factor({self.name})" makes it categories.'
        taken = f"{self.name} is taken as {self.cells.nunique():,} categories"
        numbered = numbers_in(self.cells.dropna()).notna().all()
        return taken + (f'; "numeric({self.name})" makes it a number.' if numbered else ".")

    def among(self, samples: pd.Index) -> Covariate:
        return Covariate(self.name, self.cells[samples])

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
    """Each named column once. `factor(name)` and `numeric(name)` force how it is taken."""
    found: dict[str, Covariate] = {}
    for name in names:
        forced = FORCED.fullmatch(name)
        cells = sheet_column(sheet, covariate_column(name))
        numeric = forced[1].casefold() == "numeric" if forced else _is_measurement(cells)
        read = _measurements(cells) if numeric else _categories(cells)
        found.setdefault(str(cells.name), Covariate(str(cells.name), read))
    return list(found.values())


def settle_covariates(sheet: pd.DataFrame, names: Sequence[str]) -> tuple[str, ...]:
    """The names, each forced as this sheet takes it, so that any part of it takes them alike."""
    covariates = read_covariates(sheet, names)
    return tuple(
        f"{'numeric' if each.is_numeric else 'factor'}({each.name})" for each in covariates
    )


def covariate_column(name: str) -> str:
    forced = FORCED.fullmatch(name)
    return forced[2].strip() if forced else name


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


def _is_measurement(cells: pd.Series) -> bool:
    """Numbers that repeat may be codes. Categories fit any slope, but no slope fits batches."""
    numbers, name = numbers_in(cells.dropna()), str(cells.name)
    if not numbers.notna().mean() >= 0.5 or TECHNICAL.search(name):
        return False
    if MEASUREMENT.search(name):
        return True
    numbers = numbers.dropna()
    coded = (numbers % 1 == 0).all() or numbers.nunique() <= MAX_FRACTIONAL_CATEGORIES
    return not (coded and 2 * numbers.nunique() <= len(numbers))


def numbers_in(cells: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(cells.astype("str").str.replace(",", "."), errors="coerce")
    return numbers.astype(float).where(np.isfinite)


def _measurements(cells: pd.Series) -> pd.Series:
    numbers = numbers_in(cells)
    if len(texts := cells[numbers.isna()].dropna()):
        raise InputError(
            f"The covariate {cells.name} mixes numbers with text ({listed(texts.unique())}). Make "
            f'those cells numbers, leave them empty, or write "factor({cells.name})".'
        )
    return numbers


def _categories(cells: pd.Series) -> pd.Series:
    categories = as_categories(cells)
    if (count := categories.nunique()) > MAX_CATEGORIES:
        raise InputError(
            f"The covariate {cells.name} has {count:,} categories, and the limit is "
            f"{MAX_CATEGORIES}. List it under strata, or set paired if it names patients."
        )
    return categories
