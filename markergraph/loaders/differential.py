"""The results of a test of differential expression, as one signed score for each gene."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.arrange import GENE_COLUMNS, resolved_rows
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.layout import NUMERIC
from markergraph.loaders.matrix import NAME_COLUMNS, UNNAMED, RawMatrix
from markergraph.loaders.not_expression import check_scope
from markergraph.loaders.numbers import Numbers, mostly_text
from markergraph.loaders.tables import Table, open_table
from markergraph.loaders.words import find, key, named
from markergraph.model.errors import InputError, counted, listed, suggestion
from markergraph.model.inputs import Differential, GeneNames, Loaded
from markergraph.model.sources import DifferentialSource

HEADER_KEYS = {*NAME_COLUMNS, *(name for names in called.RESULTS.values() for name in names)}
MEDIAN_OF_NOISE = float(ndtri(0.75))
# No test gives half of all genes a larger z, so such scores are in other units.
MAX_MEDIAN_Z = 20
MAX_COMPARISONS = 200


def load_differential(
    source: DifferentialSource, names: GeneNames | None = None
) -> Loaded[Differential]:
    table, decisions = _opened(source), Decisions()
    roles = _roles(table, source)
    rows, values = _read(table, roles, source)
    rows = _one_comparison(rows, source)
    values = _with_plain_scales(values.loc[rows.index], roles, table)
    values["score"] = _scores(values, roles, source, decisions)
    values[["score", "effect"]] *= -1 if source.reverse else 1
    tested = values["score"].notna()
    if not tested.all():
        decisions.note(f"Left out {counted((~tested).sum(), 'row')} without a result.")
    rows, values = rows[tested], values[tested]
    if "names" in rows and not find(rows, GENE_COLUMNS):
        rows = rows.rename(columns={"names": "gene"})
    matrix = RawMatrix(
        table.path, values[["score"]].to_numpy(np.float32), pd.Index([""]), rows, table.header_line
    )
    found = resolved_rows(matrix, names, decisions, source.gene_column, source.platform)
    by_gene = _one_row_each(values.iloc[found.places].assign(gene=found.symbols), decisions)
    results = Differential(by_gene[["gene", "score", "effect", "p", "q"]])
    notes = (*found.resolved.notes, *decisions.notes)
    return Loaded(results, found.resolved.account, notes, results.warnings)


def holds_results(path: Path, worksheet: str | None = None) -> bool:
    """Whether a file that could also be a matrix is a table of results."""
    if ".rnk" in map(str.lower, path.suffixes):
        return True
    try:
        header = open_table(path, HEADER_KEYS, worksheet=worksheet).header if path.is_file() else []
    except InputError:
        return False
    roles = {role for role, keys in called.RESULTS.items() if find(header, keys)}
    directed = roles & {"effect", "ratio"} or find(header, ["stat", "scores"])
    return bool(directed) and (len(roles) > 1 or len(header) <= 3)


def _opened(source: DifferentialSource) -> Table:
    table = open_table(source.table, HEADER_KEYS, worksheet=source.worksheet)
    check_scope(table.header, table.path, table.header_line)
    # GSEA's ranked list needs no header, and may start with an infinite score.
    if len(table.header) == 2 and (
        NUMERIC.fullmatch(table.header[1]) or key(table.header[1]) in ("inf", "na", "")
    ):
        table = table.without_header()
        table.header[:] = [UNNAMED, "score"]
    table.header[0] = table.header[0] or UNNAMED
    if not table.top_rows():
        raise InputError("The table has no rows below its header.", table.path, table.header_line)
    return table


def _roles(table: Table, source: DifferentialSource) -> dict[str, str]:
    """The column that has each role of `columns.RESULTS`."""
    header = table.header
    roles = {role: found for role, keys in called.RESULTS.items() if (found := find(header, keys))}
    asked = {"effect": source.effect_column, "p": source.p_column, "score": source.score_column}
    chosen = {role: named(header, n, "column", table.path) for role, n in asked.items() if n}
    if "score" in chosen:
        return {role: roles[role] for role in ("effect", "mean") if role in roles} | chosen
    # A statistic that was found by its name may belong to another comparison.
    roles = chosen if {"effect", "p"} <= chosen.keys() else roles | chosen
    if len(header) == 2 and not roles:
        roles = {"score": header[1]}
    if not roles.keys() & {"effect", "ratio", "statistic", "score"}:
        raise InputError(
            f"No column gives each gene's direction, among {listed(header, 12)}. Give the results "
            "of one comparison of two groups, with its log fold change or signed statistic. Name "
            "other columns with `effect_column` and `p_column`, or `score_column`. A matrix of "
            "samples is loaded as a cohort.",
            table.path,
            table.header_line,
        )
    if twice := [column for column in roles.values() if header.count(column) > 1]:
        raise InputError(
            f"Several columns are called {listed(twice)}. Keep those of one comparison.",
            table.path,
            table.header_line,
        )
    return roles


def _read(
    table: Table, roles: dict[str, str], source: DifferentialSource
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns that name or describe genes, and a column of numbers for every role."""
    header, worded = table.header, mostly_text(table.top_rows())
    wanted = {*NAME_COLUMNS, *called.COMPARISON, key(UNNAMED), key(source.gene_column or UNNAMED)}
    text = {
        name: at
        for at, name in enumerate(header)
        if name and name not in roles.values() and (at == 0 or worded[at] or key(name) in wanted)
    }
    if all(key(name) in called.COMPARISON for name in text):
        raise InputError(
            "No column names the genes. Keep the row names when you save the table.",
            table.path,
            table.header_line,
        )

    def fault(lines: np.ndarray, at: int, why: str) -> InputError:
        column, row = divmod(at, len(lines))
        return InputError(f"In column {[*roles.values()][column]}, {why}", table.path, lines[row])

    places = [*text.values(), *map(header.index, roles.values())]
    numbers, rows, values = Numbers(source.decimal, table.separator), [], []
    for block in table.blocks(places, limits.ROWS, whole=True):
        read = numbers(block.columns(len(text), len(places)), partial(fault, block.lines))
        values.append(pd.DataFrame(read.reshape(len(roles), -1).T, block.lines, list(roles)))
        rows.append(block.frame(list(text)))
    return pd.concat(rows).sort_index(), pd.concat(values).reindex(columns=list(called.RESULTS))


def _one_comparison(rows: pd.DataFrame, source: DifferentialSource) -> pd.DataFrame:
    """scanpy and Seurat write the results of every group one below another."""
    column = _comparison_column(rows)
    if column is None:
        if source.group:
            raise InputError("The table has no column of groups. Remove `group`.", source.table)
        return rows
    groups = sorted(rows[column].unique())
    chosen = [group for group in groups if group == source.group] or [
        group for group in groups if group.casefold() == (source.group or group).casefold()
    ]
    if len(chosen) != 1:
        raise InputError(
            f"The column '{column}' divides the table into {counted(len(groups), 'comparison')}. "
            f"Set `group` to one of them. {suggestion(source.group or '', groups)}",
            source.table,
        )
    return rows[rows[column] == chosen[0]].drop(columns=column)


def _comparison_column(rows: pd.DataFrame) -> str | None:
    sizes = rows.nunique()
    usual = find(rows, called.COMPARISON)
    if usual and not rows[usual].str.fullmatch(called.VERDICT, case=False).all():
        return usual
    # Under any other name, it is the column that tells the repeats of each gene apart.
    genes = find(rows, ("names", *GENE_COLUMNS)) or sizes.idxmax()
    if sizes[genes] > 0.6 * len(rows):
        return None
    few = sizes.index[sizes.between(2, min(MAX_COMPARISONS, sizes[genes] - 1))]
    return next((name for name in few if not rows.duplicated([genes, name]).any()), None)


def _with_plain_scales(values: pd.DataFrame, roles: dict[str, str], table: Table) -> pd.DataFrame:
    """With `effect` as a logarithm and `p` as a probability, however the file gives them."""
    if "effect" not in roles:
        # Some programs write a halving as 0.5, and others as -2.
        ratio = values["ratio"].replace(0, np.finfo(float).tiny)
        plain = (ratio >= 0).eq(ratio.notna()).all() or not (ratio.abs() < 1).any()
        values["effect"] = np.sign(ratio) * np.log2(ratio.abs()) if plain else ratio
    if "p" not in roles:
        values["p"] = 10 ** -values["log_p"].abs()
    for role in ("p", "q"):
        if (wrong := (values[role] < 0) | (values[role] > 1)).any():
            raise InputError(
                f"In column {roles[role]}, {values[role][wrong].iloc[0]:g} is not a P value, "
                "which lies between 0 and 1.",
                table.path,
                values.index[wrong][0],
            )
    return values


def _scores(
    values: pd.DataFrame, roles: dict[str, str], source: DifferentialSource, decisions: Decisions
) -> pd.Series:
    """P makes every test comparable: t, Wald, F and likelihood ratio alike."""
    offered = ["score"] if source.score_column else ["effect", "statistic", "score"]
    present = [role for role in offered if values[role].notna().any()]
    # A likelihood ratio has no sign, though DESeq2 calls it `stat` and a few dip below 0.
    fallen = values[values["effect"] < 0] if "effect" in present else values[:0]
    signed = [
        role
        for role in ("statistic", "score", "effect")
        if role in present and (values[role] < 0).any() and not (fallen[role] > 0).mean() > 0.5
    ]
    if not present:
        raise InputError("No row has a result: every value is missing.", source.table)
    role = (signed or present)[0]
    direction, column = values[role], roles.get(role) or roles["ratio"]
    # Adjusted P values tie many genes, so they come after any statistic.
    tests = ["p", "q"] if role == "effect" and values["se"].isna().all() else ["p"]
    test = next((each for each in tests if values[each].notna().any()), None)
    # A table of nothing but significant rises is possible. One of any genes that never fall is not.
    if not signed and not (test and (values[test].dropna() <= 0.1).all()):
        raise InputError(
            f"No value of '{column}' is negative, so it does not tell up from down. Give a log "
            "fold change or a signed statistic, for all the genes that were tested.",
            source.table,
        )
    if test:
        decisions.note(
            f"Genes are scored by '{roles.get(test) or roles['log_p']}', with the sign of "
            f"'{column}'."
        )
        sizes = [values[each].abs() for each in ("statistic", "unsigned", "score", "effect")]
        size = next(each for each in sizes if each.notna().any())
        return np.sign(direction) * _finite(pd.Series(-ndtri(values[test] / 2), values.index), size)
    if role == "effect" and values["se"].notna().any():
        decisions.note(f"Genes are scored by '{column}' over '{roles['se']}'.")
        direction, role = direction / values["se"], "statistic"
    else:
        decisions.note(f"Genes are scored by '{column}'.")
    size = _finite(direction.abs(), values["effect"].abs())
    median = size[size > 0].median()
    if role != "statistic" and not MEDIAN_OF_NOISE <= median <= MAX_MEDIAN_Z:
        decisions.note("It is not on the scale of a z, so its median size is set to that of noise.")
        size *= MEDIAN_OF_NOISE / median
    return np.sign(direction) * size


def _finite(z: pd.Series, size: pd.Series) -> pd.Series:
    """A P of 0 was too small to write. Such genes go just above the others, in order of size."""
    endless = np.isinf(z)
    top = np.nanmax([z[~endless].max(), -ndtri(0.0005)])
    return z.mask(endless, top + size[endless].fillna(0).rank(pct=True))


def _one_row_each(values: pd.DataFrame, decisions: Decisions) -> pd.DataFrame:
    ordered = values.assign(size=values["score"].abs()).sort_values(
        ["gene", "mean", "size", "score", "effect"], ascending=[True, False, False, False, False]
    )
    if several := ordered["gene"][ordered["gene"].duplicated()].nunique():
        which = "most expressed" if values["mean"].notna().any() else "strongest"
        decisions.note(f"For {counted(several, 'gene')} with several rows, the {which} is kept.")
    return ordered.drop_duplicates("gene", ignore_index=True)
