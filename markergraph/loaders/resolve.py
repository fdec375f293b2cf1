"""Turning the gene names of any input into current symbols, with an account of each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from markergraph.loaders.dates import DATE, SERIAL, symbols_behind
from markergraph.loaders.words import CONTROL, NO_VALUE
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.inputs import GeneNames

# The kind of name with the lowest rank decides; the right letter case only breaks ties.
SYMBOL, ID, PREVIOUS, ALIAS, UNDECIDED, UNKNOWN, BLANK = range(0, 14, 2)
RANKS = {"symbol": SYMBOL, "previous": PREVIOUS, "alias": ALIAS}
REASONS = {
    "symbol": "another spelling of the symbol",
    "previous": "previous symbol",
    "alias": "alias",
    "entrez": "Entrez id",
    "ensembl": "Ensembl id",
    "hgnc": "HGNC id",
    "uniprot": "UniProt accession",
    "refseq": "RefSeq accession",
    "locus": "locus tag",
    "string": "STRING's id",
}
VERSIONED = r"^(ENS[A-Z]*\d{11}|[NX][MR]_\d+)(?:\.\d+)?(?:_PAR_Y)?$"
PROBE = r"_at$|^ILMN_|^A_\d+_P"
TRANSCRIPT = r"ENS[A-Z]*T\d|[NX][MR]_\d|FBtr\d"
NEEDS_GENES = "Give a table of transcripts and their genes (tx2gene) as `platform`."
# A gene given twice: TP53|7157, TP53 (7157), ENSG00000141510.17_TP53.
_ENSEMBL = r"ENS[A-Z]*G\d{11}(?:\.\d+)?(?:_PAR_Y)?"
_SYMBOL = r"(?P<symbol>[A-Za-z?][^|()\s]*?)"
JOINED = (
    rf"(?P<id>{_ENSEMBL})(?:[|_:;,/ -]+|\.| ?\(){_SYMBOL}\)?",
    rf"{_SYMBOL}(?:[|_:;,/. -]+| ?\()(?P<id>{_ENSEMBL})\)?",
    rf"{_SYMBOL}(?:\|| ?\()(?P<id>\d+)\)?",
    rf"(?P<id>\d+)\|{_SYMBOL}",
)
SEVERAL = "names several genes"
A_DATE = "a spreadsheet's date"
OUTCOMES = ("matched", "renamed", "merged", "kept", "dropped")


@dataclass(frozen=True)
class Resolved:
    symbols: pd.Index
    """One for each row given; empty where the row is dropped."""
    account: pd.DataFrame
    notes: tuple[str, ...]


def empty_account() -> pd.DataFrame:
    return pd.DataFrame(columns=["name", "symbol", "outcome", "reason"], dtype="str")


def resolve(
    written: pd.DataFrame | pd.Series | pd.Index,
    names: GeneNames | None,
    path: Path | None,
    *,
    labels: pd.Series | None = None,
    distinct: bool = False,
) -> Resolved:
    """Resolve rows that each give one or more names for a gene, the most readable first.

    `labels` are the rows' own names for the account, such as probe ids. `distinct` says that the
    file names each gene in one way, so that a mere alias of a gene that it also has is not merged.
    """
    columns = pd.DataFrame(written).astype("str").fillna("").reset_index(drop=True)
    found = look_up(columns.iloc[:, 0], names)
    for at in range(1, columns.shape[1]):
        other = look_up(columns.iloc[:, at], names)
        found = found.mask(other["rank"] < found["rank"], other, axis=0)
    if names is not None:
        _check_fit(found, names, path)
    if distinct:
        surer = found.loc[found["rank"] < ALIAS, "symbol"]
        clash = found["rank"].between(ALIAS, ALIAS + 1) & among(found["symbol"], surer)
        reason = "alias of " + found["symbol"] + ", which is also in the file"
        found = found.mask(
            clash, found.assign(symbol=found["name"], rank=UNDECIDED, reason=reason), axis=0
        )
    if (found["symbol"] == "").all():
        raise InputError("No row names a gene. Check the column of gene names.", path)
    account = _account(found, labels, distinct)
    return Resolved(pd.Index(found["symbol"], name="gene"), account, _notes(account, names))


def look_up(written: pd.Series, names: GeneNames | None) -> pd.DataFrame:
    """name, symbol, rank, reason: a row for each name written, in order."""
    codes, unique = pd.factorize(written)
    text = pd.Series(unique, dtype="str").str.normalize("NFKC").astype("str")
    text = text.str.replace(CONTROL, "", regex=True).str.strip()
    joined = _parts(text)
    if names is None and len(joined) * 2 < len(text):
        # With nothing to check it against, a stray bar or bracket is part of a name.
        joined = joined[:0]
    readable = joined["symbol"].mask(joined["symbol"] == "?", joined["id"])
    readable = readable.reindex(text.index).fillna(text)
    found = pd.DataFrame({"name": text, "symbol": readable, "rank": UNKNOWN, "reason": ""})
    upper = text.str.upper()
    dated = upper.str.fullmatch(DATE)
    if text.str.isdigit().mean() < 0.5:
        dated |= text.str.fullmatch(SERIAL)
    if names is None:
        found.loc[dated, "reason"] = A_DATE
    else:
        found["symbol"] = readable.str.replace(VERSIONED, r"\1", regex=True)
        found["reason"] = "not in the table of gene names"
        found.loc[dated, ["symbol", "reason"]] = ["", A_DATE]
        best = _best_matches(_readings(upper, dated, joined), text, names)
        restored = dated[best.index]
        best["reason"] = best["reason"].mask(restored, f"{A_DATE}; " + best["reason"])
        undecided = (best["rank"] == UNDECIDED) & ~restored
        best["symbol"] = best["symbol"].mask(undecided, found["symbol"][best.index])
        found = pd.concat([found.drop(best.index), best.assign(name=text[best.index])]).sort_index()
    several = text.str.contains(r"///|\w; ?\w|^\d+(?:,\d+)+$") & ~text.index.isin(joined.index)
    found.loc[several, ["symbol", "rank", "reason"]] = ["", UNDECIDED, SEVERAL]
    blank = text.str.lower().isin(NO_VALUE) & (found["rank"] != SYMBOL)
    found.loc[blank, ["symbol", "rank", "reason"]] = ["", BLANK, "no gene is named"]
    return found.take(codes).reset_index(drop=True)


def _parts(text: pd.Series) -> pd.DataFrame:
    """id, symbol: for each name that joins the two."""
    rest = text[text.str.contains(r"[|(]|.ENS[A-Z]*G\d|G\d{11}.*[A-Za-z]")]
    rest = rest[~rest.str.fullmatch(_ENSEMBL)]
    parts = pd.concat([rest.str.extract(f"^{form}$").dropna() for form in JOINED])
    return parts[~parts.index.duplicated()]


def _readings(upper: pd.Series, dated: pd.Series, joined: pd.DataFrame) -> pd.Series:
    """The names, in capitals, that each written name may stand for."""
    plain = upper[~dated].str.rstrip(".")
    # R puts an X before a number and dots for hyphens; pandas adds .0 to ids beside a gap.
    numbered = plain[plain.str.fullmatch(r"X?\d+(\.0)?")].str.lstrip("X").str.removesuffix(".0")
    dotted = plain[plain.str.fullmatch(r"[A-Z]\w*(\.\w+)+")].str.replace(".", "-")
    paired = pd.concat([joined["symbol"].str.upper(), joined["id"]])
    dates = upper[dated].astype(object).map(symbols_behind).explode()
    parts = [part.dropna().astype("str") for part in (plain, numbered, dotted, paired, dates)]
    return pd.concat(parts).str.replace(VERSIONED, r"\1", regex=True)


def among(cells: pd.Series, others: pd.Series) -> NDArray[np.bool_]:
    """As `isin`, which pandas makes slow for long lists of text."""
    return np.asarray(pc.is_in(pa.array(cells), pa.array(others.unique())))


def _best_matches(readings: pd.Series, text: pd.Series, names: GeneNames) -> pd.DataFrame:
    table = names.table.assign(key=names.table["name"].str.upper())
    table = table[among(table["key"], readings)]
    matches = readings.rename("key").rename_axis("row").reset_index().merge(table, on="key")
    inexact = matches["name"].array != text[matches["row"]].array
    matches["rank"] = matches["kind"].map(RANKS).fillna(ID).astype(int) + inexact
    matches = matches[matches["rank"] == matches.groupby("row")["rank"].transform("min")]
    matches = matches.sort_values(["symbol", "kind"]).drop_duplicates(["row", "symbol"])
    matches["reason"] = matches["kind"].map(REASONS).astype("str").mask(matches["rank"] == 0, "")
    best = matches.drop_duplicates("row").set_index("row")[["symbol", "rank", "reason"]]
    rivals = matches[matches.duplicated("row", keep=False)]
    if len(rivals):
        choices = (rivals["symbol"] + " or ").groupby(rivals["row"]).sum().str.removesuffix(" or ")
        best.loc[choices.index, ["symbol", "rank"]] = ["", UNDECIDED]
        best.loc[choices.index, "reason"] = "could be " + choices
    return best


def _check_fit(found: pd.DataFrame, names: GeneNames, path: Path | None) -> None:
    """Refuse names that belong to another organism, or are not gene names at all."""
    named = found[(found["rank"] < BLANK) & (found["reason"] != SEVERAL)].drop_duplicates("name")
    # STRING's table has only the proteins of the network, so it shows nothing about the rest.
    if named.empty or (names.table["kind"] == "string").any():
        return
    recased = named[named["rank"] == SYMBOL + 1]
    capitalised = r"[A-Z][^A-Z]*[a-z][^A-Z]*"
    rodent = recased["name"].str.fullmatch(capitalised) & recased["symbol"].str.isupper()
    human = recased["name"].str.isupper() & recased["symbol"].str.fullmatch(capitalised)
    for style, organism in ((rodent, "mouse or rat"), (human, "human")):
        if style.sum() > max((named["rank"] == SYMBOL).sum(), 4):
            raise InputError(
                f"These are written like {organism} genes ({listed(recased['name'][style], 3)}), "
                "but the gene names are of another organism "
                f"({listed(recased['symbol'][style], 3)}). Use files of one organism, or correct "
                "the letter case.",
                path,
            )
    sure, known = (named["rank"] < ALIAS).mean(), (named["rank"] < UNKNOWN).mean()
    if sure < 0.2 and known < 0.5:
        unknown = named.loc[named["rank"] == UNKNOWN, "name"]
        symbols = names.table.loc[names.table["kind"] == "symbol", "name"]
        raise InputError(
            f"Of {len(named):,} names, {len(unknown):,} match no known gene. They "
            f"are like {', '.join(unknown[:3])}, and known ones are like "
            f"{', '.join(symbols.sort_values()[:3])}. {_likely_cause(unknown)}",
            path,
        )


def _likely_cause(unknown: pd.Series) -> str:
    def mostly(pattern: str) -> bool:
        return bool(unknown.str.contains(pattern).mean() > 0.5)

    if mostly(PROBE):
        return "These are probes: give the array's annotation table as `platform`."
    if mostly(TRANSCRIPT):
        return f"These are transcripts. {NEEDS_GENES}"
    if mostly(r"^ENS[A-Z]*P\d"):
        return "These are proteins: give a table of them and their genes as `platform`."
    if mostly(r"^ENS[A-Z]*G\d"):
        return "These Ensembl ids are of another organism: use files of one organism."
    return "They may be of another organism, probes (give `platform`) or samples (set `genes_in`)."


def _account(found: pd.DataFrame, labels: pd.Series | None, distinct: bool) -> pd.DataFrame:
    account = found.copy()
    if labels is not None:
        own = pd.Series(labels.array, dtype="str")
        through = (own != found["name"]) & (found["rank"] < BLANK)
        account["name"] = own
        reason = (found["name"] + ": " + found["reason"]).str.rstrip(": ")
        account["reason"] = found["reason"].mask(through, reason)
    if not distinct:
        account = account.drop_duplicates(["name", "symbol"])
    shared = account["symbol"].duplicated(keep=False)
    cases = {
        "dropped": account["symbol"] == "",
        "merged": shared,
        "kept": account["rank"] >= UNDECIDED,
        "matched": account["name"] == account["symbol"],
    }
    account["outcome"] = np.select(list(cases.values()), list(cases), "renamed")
    columns = list(empty_account())
    return account[columns].astype("str").sort_values(columns).drop_duplicates(ignore_index=True)


def _notes(account: pd.DataFrame, names: GeneNames | None) -> tuple[str, ...]:
    counts = account["outcome"].value_counts().reindex(OUTCOMES, fill_value=0)
    summary = (
        "Gene names: {:,} matched, {:,} renamed, {:,} merged, {:,} kept as written, {:,} dropped."
    ).format(*counts)
    notes = [summary + " No table of gene names is loaded." * (names is None)]
    unsettled = account[account["outcome"] != "renamed"]
    dated = unsettled["reason"].str.contains(A_DATE)
    lost = unsettled.loc[dated & ((unsettled["symbol"] == "") | (names is None)), "name"]
    if len(lost):
        notes.append(
            f"A spreadsheet turned {counted(len(lost), 'gene name')} into dates that could not be "
            f"restored: {listed(lost)}. Export the file again with gene names as text."
        )
    ambiguous = unsettled.loc[~dated & unsettled["reason"].str.contains("could be "), "name"]
    if len(ambiguous):
        notes.append(f"Kept as written, as each fits several genes: {listed(ambiguous)}.")
    return tuple(notes)
