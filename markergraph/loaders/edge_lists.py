"""Tables with a row for each pair of genes, STRING's among them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.layout import NUMERIC, Row
from markergraph.loaders.links import FULL, Links, read_scores, scaled_scores
from markergraph.loaders.numbers import Numbers, mostly_text
from markergraph.loaders.tables import Block, Table
from markergraph.loaders.words import NO_VALUE, TOTALS, is_none, key, named
from markergraph.model.errors import InputError, listed
from markergraph.model.sources import NetworkSource

MARKS = (("1", "2"), ("a", "b"))
MAX_COLUMNS = 200
# Names that mark the row of a header among titles and comments.
HEADER = {
    *(stem + mark for stem in ("gene", "node", "protein", "interactor") for mark in "12ab"),
    *(end for pair in called.NAMED_ENDS for end in pair),
    *(title for titles in called.BIOGRID.values() for title in titles),
    *(called.COMBINED_SCORE, *called.SCORES),
}


def named_ends(header: Sequence[str]) -> list[int]:
    """The places of two columns that are called like an edge's genes. Symbols are best."""
    keys = [key(name) for name in header]
    pairs = [
        [keys.index(one), keys.index(other)]
        for one in keys
        for at, letter in enumerate(one[:60])
        for first, second in MARKS
        if letter == first
        and (other := one[:at] + second + one[at + 1 :]) in keys
        and re.fullmatch(called.END, one[:at] + one[at + 1 :])
    ]
    pairs += [[keys.index(a), keys.index(b)] for a, b in called.NAMED_ENDS if {a, b} <= set(keys)]
    readable = [pair for pair in pairs if re.fullmatch(called.READABLE_END, keys[pair[0]])]
    return (readable or pairs or [[]])[0]


def _has_header(table: Table) -> bool:
    header, columns = table.header, list(zip(*table.top_rows(), strict=True))
    numeric = [all(map(NUMERIC.fullmatch, cells)) for cells in columns]
    if len(columns) > 2 and all(numeric[1:]) and set(columns[0]) <= set(header[1:]):
        raise InputError(
            "This is an adjacency matrix. Give an edge list, with a row for each pair of genes.",
            table.path,
            table.header_line,
        )
    if any(map(NUMERIC.fullmatch, header)):
        # pandas numbers the columns of a table that has no names for them.
        return header[:2] == ["0", "1"] and not any(numeric[:2])
    genes = {cell for cells in columns[:2] for cell in cells}
    if not header[0] or any(numeric):
        return True
    return genes.isdisjoint(header[:2]) and (
        sum(key(cell) in HEADER for cell in header) >= 2
        or bool(named_ends(header))
        or all(re.fullmatch(called.END, key(cell)) for cell in header[:2])
        or (all(map(str.isupper, genes)) and not any(map(str.isupper, header[:2])))
    )


def read_edge_list(table: Table, source: NetworkSource) -> Links:
    if len(table.header) < 2:
        raise InputError("An edge list needs two columns of genes.", table.path, table.header_line)
    by_name = not all(map(str.isdecimal, source.gene_columns))
    if not (by_name or _has_header(table)):
        table = table.without_header()
    limits.check(len(table.header), MAX_COLUMNS, "columns for an edge list", table.path)
    if not (rows := table.top_rows()):
        raise InputError("The table has no rows below its header.", table.path, table.header_line)
    columns = [_place(table, name) for name in source.gene_columns] or _gene_columns(table, rows)
    if columns[0] == columns[1]:
        raise InputError("`gene_columns` names one column twice.", table.path)
    columns += _score_column(table, rows, columns, source.score_column)
    first, second, *score = (table.header[at] for at in columns)
    notes = [f"Read genes from the columns {first} and {second}"] * (len(table.header) > 2)
    notes = [note + "".join(f", and scores from {name}" for name in score) + "." for note in notes]
    numbers = Numbers(source.decimal, table.separator)
    nodes, ends, scores, lines = pd.Index([], dtype="str"), [], [], []
    for block in table.blocks(columns, limits.INTERACTIONS, "interactions", whole=True):
        coded = block.columns(0, 2).dictionary_encode()
        written = pd.Index(pd.array(coded.dictionary, dtype="str")).str.strip()
        pairs = coded.indices.to_numpy().reshape(2, -1)
        keep = _rows_of_edges(written, pairs, block, table.path)
        used = np.zeros(len(written), bool)
        used[pairs[:, keep]] = True
        nodes = nodes.append(written[used]).unique()
        ends.append(nodes.get_indexer(written).astype(np.int32)[pairs[:, keep]])
        if len(columns) == 3:
            lines.append(block.lines[keep].astype(np.int32))
            scores.append(read_scores(block.column(2).filter(keep), lines[-1], numbers, table.path))
    if not (scores and len(nodes)):
        return Links(nodes, np.hstack(ends), None, tuple(notes))
    top = source.top_score or (FULL if nodes.str.match(r"\d+\.").all() else None)
    scaled = scaled_scores(np.concatenate(scores), np.concatenate(lines), top, table.path)
    return Links(nodes, np.hstack(ends), scaled, tuple(notes))


def _place(table: Table, name: str) -> int:
    if name.isdecimal() and len(name) < 5 and 1 <= int(name) <= len(table.header):
        return int(name) - 1
    return table.header.index(named(table.header, name, "column", table.path))


def _gene_columns(table: Table, rows: list[Row]) -> list[int]:
    header, text = table.header, mostly_text(rows)
    cells = {at: [row[at] for row in rows if row[at]] for at, name in enumerate(header) if name}
    used = [at for at in cells if cells[at]]
    # Entrez ids are numbers too, but whole, and more than the numbers of the rows.
    ids = [at for at in used if all(re.fullmatch(r"\d+(\.0)?", cell) for cell in cells[at])]
    ids = [at for at in ids if at > 0 or not _counts_rows(cells[at], text)]
    worded = [at for at in used if text[at]]
    if ends := named_ends(header):
        fit = ends if {*ends} <= {*worded} or {*ends} <= {*ids} else []
    elif ids[:2] == used[:2]:
        fit = ids[:2]
    else:
        # A kind of interaction is a word in small letters or a phrase, and a symbol is neither.
        symbols = [at for at in worded if not all(c.islower() or " " in c for c in cells[at])]
        fit = symbols if len(symbols) > 1 else ids if len(ids) > 1 else worded
        if len(fit) > 2 and fit[:2] == used[:2]:
            second, third = (len(set(cells[at])) for at in fit[1:3])
            fit = fit if second < third and second * 3 <= len(rows) else fit[:2]
    if len(fit) > 2:
        raise InputError(
            f"The columns {listed(header[at] for at in fit)} could each hold genes. Name two of "
            "them with `gene_columns`.",
            table.path,
            table.header_line,
        )
    if len(fit) < 2:
        raise InputError(
            "An edge list needs two columns of genes. If it has them, set `gene_columns`.",
            table.path,
            table.header_line,
        )
    return fit


def _counts_rows(cells: list[str], text: NDArray[np.bool_]) -> bool:
    start = cells[0] in ("0", "1") and (len(cells) > 2 or text[1:3].all())
    return bool(start and (np.diff(np.array(cells, float)) == 1).all() and len(text) > 2)


def _score_column(table: Table, rows: list[Row], ends: list[int], asked: str | None) -> list[int]:
    if asked is not None:
        return [] if is_none(asked) else [_place(table, asked)]
    keys, text = [key(name) for name in table.header], mostly_text(rows)
    others = [at for at, name in enumerate(keys) if name and at not in ends]
    numeric = [at for at in others if not text[at] and any(NUMERIC.match(r[at]) for r in rows)]
    # Before the genes, a column without a name numbers the rows.
    numeric = [at for at in numeric if at > min(ends) or not keys[at].isdigit()]
    likely = (
        [at for at in others if keys[at] == called.COMBINED_SCORE]
        or [at for at in others if keys[at] in called.SCORES]
        or [at for at in numeric if re.fullmatch(called.SCORE_LIKE, keys[at])]
    )
    if len(likely) > 1 or (numeric and not likely):
        raise InputError(
            f"It is not clear which column holds confidence scores. Set `score_column` to one of "
            f'{listed(table.header[at] for at in likely or numeric)}, or to "none".',
            table.path,
            table.header_line,
        )
    return likely


def _rows_of_edges(
    written: pd.Index, pairs: NDArray[np.int32], block: Block, path: Path
) -> NDArray[np.bool_]:
    lower = written.str.lower()
    blank = (written == "")[pairs]
    nameless = lower.isin(NO_VALUE | TOTALS)[pairs].all(axis=0)
    keep: NDArray[np.bool_] = ~nameless & ~written.str.startswith("#")[pairs[0]]
    if (lone := keep & blank.any(axis=0)).any():
        raise InputError(
            "This row names only one gene. Add its partner, or remove the row.",
            path,
            block.lines[lone.argmax()],
        )
    return keep
