"""Column names and cells, compared without regard to how they were typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from markergraph.loaders import columns as called
from markergraph.model.errors import InputError, suggestion

# A lone dash is not here: in a sample sheet it can mean "negative".
ABSENT = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "#n/a", "#num!", "#div/0!", "--", "'--", "---"}
    | {f"[{why}]" for why in ("not available", "not applicable", "not evaluated", "unknown")}
    | {"[discrepancy]", "[pending]", "[completed]"}
)
NO_VALUE = ABSENT | {"-", ".", "?", "none", "\N{EN DASH}", "\N{EM DASH}"}
NOT_KNOWN = NO_VALUE - {"none"} | {"unknown", "not reported", "not applicable", "not available"}
TOTALS = frozenset({"total", "totals", "grand total", "sum", "mean", "average"})
NUMBER = r"[-+\x{2212}]?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?"
"""Roughly a number, in the regular expressions of Arrow."""
CONTROL = r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
"""A terminal's escape sequences, and every control character but the tab and the line break."""
_ENTITY = "|".join(called.GDC_ENTITIES)
DECORATION = re.compile(
    rf"^({_ENTITY})\.(?!submitter_id)|(?<!submitter_id)\.({_ENTITY})$|[:.]ch[12]$|\([^()]*\)"
)


def printable(text: str) -> str:
    return text if text.isprintable() else re.sub(CONTROL, "", text)


def key(name: str) -> str:
    """Letters and digits alone, so that 'Sample ID', 'sample_id' and 'Sample.ID' agree."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def folded(cell: str) -> str:
    """A cell in small letters, without a spreadsheet's .0 or a last full stop."""
    return re.sub(r"(?<=\d)\.0$|(?<=\w)\.$", "", unicodedata.normalize("NFKC", cell).casefold())


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def plain_name(column: str) -> str:
    """Without what GDC, Xena and GEOquery add to a name, and without remarks in brackets."""
    return DECORATION.sub("", column)


def is_none(option: str | None) -> bool:
    return option is not None and key(option) == "none"


def fitting(columns: Iterable[str], keys: Sequence[str]) -> list[str]:
    """Every column whose plain name is one of the keys, in the order of the keys."""
    names = {column: key(plain_name(column)) for column in sorted(columns)}
    return sorted((c for c in names if names[c] in keys), key=lambda c: keys.index(names[c]))


def find(columns: Iterable[str], keys: Iterable[str]) -> str | None:
    """The column with the earliest of the keys."""
    by_key = {key(column): column for column in sorted(columns, reverse=True)}
    return next((by_key[wanted] for wanted in keys if wanted in by_key), None)


def named(columns: Sequence[str], name: str, what: str, path: Path | None) -> str:
    """The column that an option names."""
    found = name if name in columns else find(columns, [key(name)])
    if found is None and len(plain := fitting(columns, [key(name)])) == 1:
        found = plain[0]
    if found is None:
        raise InputError(f"There is no {what} '{name}'. {suggestion(name, columns)}", path)
    return found
