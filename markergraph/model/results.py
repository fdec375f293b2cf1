"""What every analysis returns."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from markergraph.model.display import as_html, as_text


def columns_of(**columns: type) -> Any:
    """Declare a table by its columns and their types. It is empty unless it is given."""

    def empty() -> pd.DataFrame:
        return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()})

    return field(default_factory=empty, metadata={"columns": columns})


@dataclass(frozen=True, kw_only=True)
class Result:
    """The graph stores a result field by field, and tables and reports are drawn from it alone.

    A field is a table declared by `columns_of`, or a plain value that JSON can hold. A table gets
    a default index and its declared columns, in which an absent cell is NaN, empty text, 0 or
    false. So a run that was stored before a column or a table was added still opens.
    """

    findings: tuple[str, ...] = ()
    """The answer, in plain sentences."""
    notes: tuple[str, ...] = ()
    """What was assumed, left out or could not be done."""
    methods: str = ""
    """A paragraph for a paper's methods section, with the values actually used."""

    def __init_subclass__(cls) -> None:
        # A dataclass writes its own repr, with every table in it, unless the class has one.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return as_text(type(self).__name__, self.findings, self._tables())

    def _repr_html_(self) -> str:
        return as_html(type(self).__name__, self.findings, self._tables())

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {
            name: cells for name, cells in vars(self).items() if isinstance(cells, pd.DataFrame)
        }

    def __post_init__(self) -> None:
        for declared in fields(self):
            if columns := declared.metadata.get("columns"):
                given = getattr(self, declared.name).reindex(columns=list(columns))
                for name, kind in columns.items():
                    cells = given[name]
                    if kind is not float and cells.hasnans:
                        cells = cells.astype(object).where(cells.notna(), kind())
                    given[name] = cells.astype(kind)
                object.__setattr__(self, declared.name, given.reset_index(drop=True))

    @classmethod
    def columns(cls, table: str) -> list[str]:
        return next(list(each.metadata["columns"]) for each in fields(cls) if each.name == table)
