"""The exact search on plain DataFrames."""

from numbers import Integral

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.resampling import thread_count
from markergraph.analysis.search.bits import Longs, Signs
from markergraph.analysis.search.exact import mine_exactly
from markergraph.analysis.search.graph import FULL_SCORE
from markergraph.analysis.search.threads import map_on_threads
from markergraph.model.edges import each_pair_once
from markergraph.model.errors import InputError, listed


def enumerate_markers(
    edges: pd.DataFrame,
    labels: pd.DataFrame,
    *,
    density: float = 0.5,
    min_support: int,
    min_size: int = 4,
    budget: int | None = None,
) -> list[tuple[str, ...]]:
    """Every subnetwork marker, as defined by Dao et al. (2010).

    A set of signed genes is valid when it is connected, its scores sum to at least `density` x 1000
    for each of its pairs, and at least `min_support` cases carry every one of its signs. A marker
    is a valid set of `min_size` or more genes that lies inside no other.

    `edges` has the columns gene1, gene2 and score. Scores run from 0 to 1000, or from 0 to 1 if
    none is above 1. A repeated pair counts once, with its highest score. Self loops, scores of 0
    and genes without labels are ignored. `labels` is genes by cases, each -1, 0 or 1.

    Returns sorted tuples such as ("MCM2+", "MCM4+"), largest first and then in order of names. With
    a `budget` (about one unit a set visited), a search that needs more raises SearchTooLargeError.
    """
    min_support = _whole("min_support", min_support, 1)
    min_size = _whole("min_size", min_size, 2)
    budget = None if budget is None else _whole("budget", budget, 1)
    threads = thread_count()
    genes, signs = _read_labels(labels)
    mined = mine_exactly(
        _read_edges(edges, genes, threads),
        signs,
        min_support=min_support,
        density=density,
        min_size=min_size,
        threads=threads,
        budget=budget,
    )
    return _named(mined.sets, genes)


def checked_edges(edges: pd.DataFrame) -> pd.DataFrame:
    """Edges read as `enumerate_markers` reads them: sorted, each pair once, gene1 < gene2."""
    _check_columns(edges)
    names = pd.concat([edges["gene1"].astype("str"), edges["gene2"].astype("str")])
    genes = pd.Index(names.dropna().unique()).sort_values()
    network = _read_edges(edges, genes, threads=1)
    first, second = genes.repeat(np.diff(network.starts)), genes[network.neighbours]
    table = pd.DataFrame({"gene1": first, "gene2": second, "score": network.scores})
    return table[table["score"] > 0].reset_index(drop=True)


def _whole(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
    return min(int(value), 2**62 if name == "budget" else 2**31 - 1)


def _read_labels(labels: pd.DataFrame) -> tuple[pd.Index, Signs]:
    if not isinstance(labels, pd.DataFrame) or labels.index.nlevels > 1:
        raise InputError("labels must be a DataFrame with gene names as its index.")
    genes = labels.index.astype("str")
    if genes.hasnans:
        raise InputError("labels has a row without a gene name. Name it or drop it.")
    values = labels.to_numpy()
    if values.dtype.kind not in "iub" or (
        values.size and not -1 <= values.min() <= values.max() <= 1
    ):
        allowed = labels.isin([-1, 0, 1]).to_numpy(bool)
        if not allowed.all():
            row, column = np.argwhere(~allowed)[0]
            raise InputError(
                f"labels must hold only -1, 0 and 1, with gene names as its index, but "
                f"{genes[row]} has '{values[row, column]}' under {labels.columns[column]}."
            )
    signs = values.astype(np.int8, copy=False)
    if not (genes[:-1] < genes[1:]).all():
        if genes.has_duplicates:
            repeated = listed(genes[genes.duplicated()].unique())
            raise InputError(f"labels has several rows for {repeated}. Keep one for each gene.")
        order = genes.argsort()
        genes, signs = genes[order], signs[order]
    return genes, signs


def _read_edges(edges: pd.DataFrame, genes: pd.Index, threads: int) -> Adjacency:
    """The edges among the genes, each stored under its earlier gene, which is all that is read."""
    _check_columns(edges)
    scores, known = _read_scores(edges["score"]), pa.array(genes)

    def numbers(column: str) -> NDArray[np.int32]:
        names = pa.array(edges[column].astype("str"))
        if names.null_count:
            raise InputError(f"edges has a row without a name under {column}. Name it or drop it.")
        return np.asarray(pc.index_in(names, value_set=known).fill_null(-1))

    first, second = map_on_threads(numbers, ["gene1", "gene2"], threads)
    if len(edges) and len(genes) and max(first.max(), second.max()) < 0:
        raise InputError(
            f"No gene in edges ({listed(edges['gene1'].unique(), 3)}) is in the index of labels "
            f"({listed(genes, 3)}). labels must be genes by cases, named as in edges."
        )
    early, late, best = each_pair_once(first, second, scores)
    starts = np.concatenate([[0], np.cumsum(np.bincount(early, minlength=len(genes)))])
    return Adjacency(genes, starts, late.astype(np.int32), best.astype(np.int32))


def _check_columns(edges: pd.DataFrame) -> None:
    columns = list(edges.columns) if isinstance(edges, pd.DataFrame) else []
    if any(columns.count(name) != 1 for name in ("gene1", "gene2", "score")):
        found = f"; it has {listed(columns)}" if columns else ""
        raise InputError(f"edges must be a DataFrame with columns gene1, gene2 and score{found}.")


def _read_scores(column: pd.Series) -> Longs:
    scores = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    allowed = (scores >= 0) & (scores <= FULL_SCORE)
    if not allowed.all():
        row = allowed.argmin()
        raise InputError(
            f"Scores must be numbers from 0 to 1000, or from 0 to 1, but row {column.index[row]} "
            f"of edges has '{column.iloc[row]}'."
        )
    scale = FULL_SCORE if scores.max(initial=0) <= 1 else 1
    return np.asarray(np.rint(scores * scale), np.int64)


def _named(sets: SignedSets, genes: pd.Index) -> list[tuple[str, ...]]:
    used = np.flatnonzero(np.bincount(sets.members))
    texts = [
        gene + "+-"[member & 1]
        for gene, member in zip(genes[used >> 1].tolist(), used.tolist(), strict=True)
    ]
    names = np.empty(2 * len(genes), object)
    names[used] = texts
    markers: list[tuple[str, ...]] = []
    start = 0
    for size, count in reversed(list(enumerate(np.bincount(sets.sizes).tolist()))):
        members = sets.members[start : start + size * count].reshape(count, size)
        markers.extend(zip(*names[members.T].tolist(), strict=True) if count else ())
        start += size * count
    # Signs can upset the order of genes where one name begins another, as with "A" and "A (1)".
    if texts != sorted(texts):
        markers = sorted((tuple(sorted(marker)) for marker in markers), key=lambda m: (-len(m), m))
    return markers
