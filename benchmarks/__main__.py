"""Measures the tables of docs/benchmarks.md and docs/validation.md, and writes them in.

python -m benchmarks [NAME ...], where a name is a page, a module, or a part such as recovery.power.
"""

import re
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

PAGES = [Path(__file__).parents[1] / "docs" / f"{name}.md" for name in ("benchmarks", "validation")]
TABLE = r"(<!-- {} -->\n)(?:\|.*\n)*"


def markdown(table: pd.DataFrame) -> str:
    header = [str(name).replace("_", " ") for name in table.columns]
    rule = ["--:" if pd.api.types.is_numeric_dtype(kind) else "---" for kind in table.dtypes]
    rows = [header, rule, *(map(_cell, row) for row in table.itertuples(index=False))]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, str | bool):
        return str(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def write(page: Path, name: str, table: pd.DataFrame) -> None:
    text = markdown(table)
    print(text, flush=True)
    page.write_text(re.sub(TABLE.format(name), lambda found: found[1] + text, page.read_text()))


if __name__ == "__main__":
    for page in PAGES:
        for name in re.findall(r"<!-- ([\w.]+) -->", page.read_text()):
            module, _, part = name.partition(".")
            if not sys.argv[1:] or {page.stem, module, name} & set(sys.argv[1:]):
                found = import_module(f"benchmarks.{module}")
                write(page, name, found.PARTS[part]() if part else found.measure())
