"""Results, on standard output: drawn for a terminal, tab-separated for a pipe, or JSON."""

from __future__ import annotations

import json
import math
import shutil
import sys
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TextIO

from markergraph.cli.terminal import inert

if TYPE_CHECKING:
    import pandas as pd

# Drawing takes about a millisecond a row, and nobody reads this many on a screen.
MAX_DRAWN_ROWS = 500


def print_json(value: Any) -> None:
    is_narrow = not (sys.stdout.encoding or "utf").lower().startswith("utf")
    print(inert(json.dumps(_for_json(value), indent=2, default=str, ensure_ascii=is_narrow)))


def print_table(table: pd.DataFrame, as_json: bool = False, title: str | None = None) -> None:
    from markergraph.report.tables import table_text

    if as_json:
        print_json(table)
        return
    if title:
        print(inert(f"\n{title}"))
    if sys.stdout.isatty() and 0 < len(table) <= MAX_DRAWN_ROWS:
        _draw(table)
    elif len(table.columns):
        sys.stdout.write(inert(table_text(table.map(_joined) if len(table) else table)))


def print_record(record: Mapping[str, Any], as_json: bool = False, indent: str = "") -> None:
    if as_json:
        print_json(record)
        return
    shown = {key: value for key, value in record.items() if _text(value) not in ("", "{}")}
    width = max(map(len, shown), default=0)
    for key, value in shown.items():
        if isinstance(value, Mapping):
            print(inert(f"{indent}{key}"))
            print_record(value, indent=indent + "  ")
        else:
            print_wrapped(_text(value), f"{indent}{key:{width}}  ")


def print_wrapped(text: str, lead: str = "") -> None:
    print(fitted(text, sys.stdout, lead))


def fitted(text: str, stream: TextIO, lead: str = "") -> str:
    """Broken between words for a terminal, and whole for a pipe."""
    text, lead = inert(text), inert(lead)
    if not stream.isatty() or "\n" in text:
        return lead + text
    return textwrap.fill(
        text,
        min(shutil.get_terminal_size().columns, 110),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _draw(table: pd.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, dtype in table.dtypes.items():
        numeric = dtype.kind in "iuf"
        drawn.add_column(
            Text(inert(str(name))),
            justify="right" if numeric else "left",
            overflow="fold",
            no_wrap=numeric,
        )
    for row in table.itertuples(index=False):
        drawn.add_row(*(Text(inert(_text(cell))) for cell in row))
    Console().print(drawn)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return (
            "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        )
    return "" if value is None else str(_joined(value))


def _joined(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


def _for_json(value: Any) -> Any:
    """JSON has no NaN."""
    if hasattr(value, "to_dict"):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
