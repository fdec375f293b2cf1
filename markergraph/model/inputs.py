"""Inputs as loaders give them and the graph stores them.

Every table is sorted, so that nothing downstream depends on the order of a file.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar, cast

import pandas as pd

from markergraph.model.errors import InputError, listed, suggestion

T = TypeVar("T")
Scale = Literal["counts", "linear", "log", "log_counts"]
Conditions = Mapping[str, object]
"""For each column, the value or the values that a sample may have."""

NAME_PREFIX = "name_prefix"
SUBTYPE_COLUMN = re.compile(r"(.+/)?(consensus(_coarse|_fine)?|view\d+|M\d+|markers)", re.I)
"""The partitions that can stand for a column, each perhaps after the name of its run."""
# A gene of a table of results is labelled once it has moved by a standard error.
MIN_LABELLED_SCORE = 1.0
CONTRAST = "contrast"


@dataclass(frozen=True)
class GeneNames:
    table: pd.DataFrame
    """name, symbol, kind: each way to name a gene. An ambiguous name has several rows."""


@dataclass(frozen=True)
class Network:
    edges: pd.DataFrame
    """gene1, gene2, score: each pair once, gene1 < gene2, whole scores from 1 to 1000."""


@dataclass(frozen=True)
class Ontology:
    terms: pd.DataFrame
    """id, name, namespace (biological_process, cellular_component, ...): current terms only."""
    links: pd.DataFrame
    """child, parent, relation (is_a or part_of): within a namespace, without cycles."""
    annotations: pd.DataFrame
    """gene, term, evidence: each pair once, not propagated, evidence codes joined by commas."""


@dataclass(frozen=True)
class GeneSets:
    members: pd.DataFrame
    """name, gene: one row for each gene of each set."""


@dataclass(frozen=True)
class Cohort:
    name: str
    expression: pd.DataFrame
    """Float32 values as read, missing ones NaN. Rows by gene symbol, columns by sample.

    A gene with several probes has several rows.
    """
    samples: pd.DataFrame
    """Indexed by sample, in the order of the matrix's columns.

    `time` (years) and `event` (0 or 1) are floats; `group`, `patient` and every other column are
    text. Any column may be absent and any cell missing.
    """
    probes: tuple[str, ...] = ()
    """The file's own name for each row of the matrix; empty for a matrix made in Python."""
    scale: Scale | None = None
    """What the user said that the values are; None leaves it to be inferred."""
    derived: tuple[str, ...] = ()
    """The columns of `samples` that are subtypes, made from these samples' own expression."""
    _memory: dict[object, Any] | None = field(default=None, init=False, repr=False, compare=False)

    def __repr__(self) -> str:
        size = "{:,} rows of genes, {:,} samples".format(*self.expression.shape)
        return f"<Cohort {self.name}: {size}; columns: {listed(self.samples.columns) or 'none'}>"

    def remembering(self) -> Cohort:
        """The same cohort, for a study that will not change it: `remembered` computes once."""
        return self if self._memory is not None else replace(self)._with_memory({})

    def remembered(self, what: str, compute: Callable[[], T]) -> T:
        """Something that depends only on the cohort and on which of its samples are taken."""
        if self._memory is None:
            return compute()
        key = what, tuple(self.samples.index)
        if key not in self._memory:
            self._memory[key] = compute()
        return cast(T, self._memory[key])

    def with_patients(self, patients: pd.Series) -> Cohort:
        sheet = self.samples.assign(patient=patients)
        return replace(self, samples=sheet)._with_memory(self._memory)

    def with_subtypes(self, column: str, subtypes: pd.Series) -> Cohort:
        sheet = self.samples.assign(**{column: subtypes})
        added = replace(self, samples=sheet, derived=(*self.derived, column))
        return added._with_memory(self._memory)

    def _with_memory(self, memory: dict[object, Any] | None) -> Cohort:
        object.__setattr__(self, "_memory", memory)
        return self

    def column(self, name: str) -> pd.Series:
        """A column of the sample sheet, named in any letter case.

        Every sheet also has `name_prefix`: the letters that start each sample's name.
        """
        for known in (name, *self.samples.columns):
            if known in self.samples and known.casefold() == name.casefold():
                return self.samples[known]
        if name.casefold() == NAME_PREFIX:
            # Often the only trace of two collections in one cohort.
            names = self.samples.index.to_series().astype("str")
            return names.str.extract(r"^([A-Za-z]*)", expand=False).rename(NAME_PREFIX)
        advice = suggestion(name, self.samples.columns)
        if SUBTYPE_COLUMN.fullmatch(name):
            advice = f"For subtypes, first run `markergraph subtypes` or `assign`. {advice}"
        raise InputError(f"The sample sheet of {self.name} has no column '{name}'. {advice}")

    def having(self, column: str, values: Iterable[object]) -> pd.Series:
        """Whether each sample has one of the values. A value that no sample has is an error."""
        cells = self.column(column)
        numeric = pd.api.types.is_float_dtype(cells)
        texts = cells.map("{:g}".format if numeric else str, na_action="ignore").astype("str")
        folded = texts.str.casefold()
        wanted = [str(value) for value in values]
        for value in wanted:
            if not (folded == value.casefold()).any():
                advice = suggestion(value, texts.dropna().unique())
                raise InputError(f"No sample of {self.name} has {column} '{value}'. {advice}")
        return folded.isin([value.casefold() for value in wanted])

    def where(self, where: Conditions | None) -> Cohort:
        """Keep the samples whose columns each have one of the listed values."""
        keep = pd.Series(True, index=self.samples.index)
        for column, values in conditions(where).items():
            keep &= self.having(column, values)
        if not keep.any():
            raise InputError(f"No sample of {self.name} meets every condition of `where`.")
        return self if keep.all() else self.take(self.samples.index[keep])

    def take(self, samples: Iterable[str], *, remember: bool = True) -> Cohort:
        """Some of the samples. What is computed from a fold is not worth its memory."""
        names = list(samples)
        sheet = self.samples.loc[names]
        # Unlike pandas, this keeps each gene's values side by side in memory.
        values = self.expression.to_numpy().take(self.samples.index.get_indexer(names), axis=1)
        expression = pd.DataFrame(values, self.expression.index, sheet.index, copy=False)
        taken = replace(self, expression=expression, samples=sheet)
        return taken._with_memory(self._memory if remember else None)


@dataclass(frozen=True)
class Labels:
    signs: pd.DataFrame
    """Int8 -1, 0 or 1. Rows by gene symbol, each once; columns by case sample."""


@dataclass(frozen=True)
class Differential:
    """The results of a test of differential expression that was run elsewhere."""

    table: pd.DataFrame
    """gene, score, effect, p, q: each gene once, sorted.

    `score` is signed, finite and on the scale of a z. `effect` is the log fold change, and `q` the
    adjusted P; they and `p` are NaN where the file has none.
    """

    @property
    def warnings(self) -> tuple[str, ...]:
        """A whole table has scores and effects close to 0, and a filtered one a gap there."""
        score, effect = self.table["score"].abs(), self.table["effect"].abs().dropna()
        gaps = (len(s) >= 20 and s.quantile(0.01) > s.median() / 5 for s in (score, effect))
        if not (score.quantile(0.01) > MIN_LABELLED_SCORE or any(gaps)):
            return ()
        return (
            f"The table seems to hold only the significant or top genes ({len(score):,}). "
            "Complexes will lack their weaker members, and are compared with the listed genes "
            "alone. Export every gene that was tested.",
        )

    def labels(self) -> Labels:
        """Each gene's sign, as the labels of a single case."""
        scores = self.table.set_index("gene")["score"]
        signs = scores.ge(MIN_LABELLED_SCORE).astype("int8") - scores.le(-MIN_LABELLED_SCORE)
        return Labels(signs.astype("int8").to_frame(CONTRAST))


@dataclass(frozen=True)
class Loaded(Generic[T]):
    """An input, with an account of what reading did to it."""

    value: T
    names: pd.DataFrame
    """name, symbol, outcome (matched, renamed, merged, kept or dropped), reason: each gene name."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def conditions(where: Conditions | None) -> dict[str, list[str]]:
    """`where` in the one form that is stored: a sorted list of text for each column."""

    def texts(values: Any) -> list[str]:
        several = (
            values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        )
        return sorted({str(value) for value in several})

    return {column: texts(values) for column, values in sorted((where or {}).items())}
