"""How a result shows itself in a console and in a notebook."""

from collections.abc import Iterable, Mapping
from html import escape

import pandas as pd

from markergraph.model.errors import listed

SHOWN_ROWS = 10


def as_text(title: str, findings: Iterable[str], tables: Mapping[str, pd.DataFrame]) -> str:
    first = [f"  {finding}" for finding in list(findings)[:2]]
    return "\n".join([f"<{title}>", *first, f"  Tables: {_sizes(tables) or 'none'}"])


def as_html(title: str, findings: Iterable[str], tables: Mapping[str, pd.DataFrame]) -> str:
    """The findings, and the top of the first table that has rows."""
    items = "".join(f"<li>{escape(finding)}</li>" for finding in findings)
    first = next((table for table in tables.values() if len(table)), None)
    top = ""
    if first is not None:
        cut = first.head(SHOWN_ROWS).map(_shortened)
        top = cut.to_html(index=False, na_rep="", float_format="{:.3g}".format, max_cols=14)
    return (
        f"<div><strong>{escape(title)}</strong><ul>{items}</ul>{top}"
        f"<p>Tables: {escape(_sizes(tables)) or 'none'}</p></div>"
    )


def _sizes(tables: Mapping[str, pd.DataFrame]) -> str:
    return listed((f"{name} ({len(rows):,})" for name, rows in tables.items() if len(rows)), 20)


def _shortened(cell: object) -> object:
    return f"{cell[:40]}..." if isinstance(cell, str) and len(cell) > 43 else cell
