"""Matching the samples of a matrix to those of a sheet, however R or a spreadsheet spelt them."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.loaders import columns as called
from markergraph.loaders.words import fitting
from markergraph.model.errors import InputError

_ENDINGS = "|".join(quantifier.ending for quantifier in called.QUANTIFIERS)
FILE_ENDING = (
    r"(?i)([._]?Aligned[\w.]*|[._]sorted)?\.[bs]am$|\.cel(\.gz)?$"
    rf"|([._]quant)?[._/-]?({_ENDINGS})(\.gz)?$|([._]counts?)?\.(counts?|txt|tsv|tab|sf)(\.gz)?$"
)
BARCODE = r"(?i)TCGA[-._]\w\w[-._]\w{4}"
PATIENT_BARCODE = 12


def check_distinct(names: pd.Index, lines: Sequence[int | None], path: Path | None) -> None:
    if (names == "").any():
        line = lines[(names == "").argmax()]
        raise InputError("A sample has no name. Name it, or remove it.", path, line)
    if names.has_duplicates:
        at = names.duplicated().argmax()
        earlier = lines[(names == names[at]).argmax()]
        also = f", here and on line {earlier}" if earlier != lines[at] else ""
        raise InputError(
            f"The sample name '{names[at]}' is repeated{also}. Give each sample its own name.",
            path,
            lines[at],
        )


def short_names(names: pd.Index) -> pd.Index:
    """File names without their folders and endings, as long as they stay distinct."""
    short = _stems(names)
    return short if short.is_unique and not (short == "").any() else names


def _stems(names: pd.Index) -> pd.Index:
    stems = names.str.replace(FILE_ENDING, "", regex=True)
    return stems.str.replace(r".*[/\\]", "", regex=True).where(stems != names, names)


def _unpunctuated(names: pd.Index) -> pd.Index:
    folded = _stems(names).str.normalize("NFKC").str.lower()
    return pd.Index([re.sub(r"[\W_]", ".", name) for name in folded], dtype="str")


def _unnumbered(names: pd.Index) -> pd.Index:
    """Without R's X before a digit, and without the zeros that a spreadsheet adds or drops."""
    plain = _unpunctuated(names).str.replace(r"^x([\d.])", r"\1", regex=True)
    return plain.str.replace(r"^0*(\d+)(?:\.0)?$", r"\1", regex=True)


def match(samples: pd.Index, written: pd.Index) -> NDArray[np.intp]:
    """For each sample its place among the written names, or -1. Only one-to-one matches count."""
    places = np.full(len(samples), -1)
    spellings: list[Callable[[pd.Index], pd.Index]] = [pd.Index, _stems, _unpunctuated, _unnumbered]
    # GEO's supplementary files start with the accession of their sample.
    spellings.append(lambda names: names.str.replace(r"^(GSM\d+)[_.].*", r"\1", regex=True))
    barcodes = [names[names.str.match(BARCODE)] for names in (samples, written)]
    if all(map(len, barcodes)):
        length = min(int(np.median(names.str.len())) for names in barcodes)
        spellings.append(lambda names: _unpunctuated(names).str[:length])
    for spelt in spellings:
        free = np.flatnonzero(places < 0)
        others = np.setdiff1d(np.arange(len(written)), places)
        if not len(free) or not len(others):
            break
        ours, theirs = spelt(samples[free]), spelt(written[others])
        single = ~theirs.duplicated(keep=False)
        found = theirs[single].get_indexer(ours)
        found[ours.duplicated(keep=False)] = -1
        places[free[found >= 0]] = others[single][found[found >= 0]]
    return places


def rows_by_column(sheet: pd.DataFrame, samples: pd.Index) -> dict[str, NDArray[np.intp]]:
    """For each column of a sheet that names some samples, the first row of each sample, or -1."""
    found: dict[str, NDArray[np.intp]] = {}
    most = 0
    for column in [*fitting(sheet, called.SAMPLE), *sheet]:
        first = np.flatnonzero(~sheet[column].duplicated() & (sheet[column] != ""))
        # Most columns hold a few categories, and so cannot rival one that names many samples.
        if column not in found and len(first) > most / 2:
            places = match(samples, pd.Index(sheet[column].iloc[first]))
            if (places >= 0).any():
                found[column] = np.where(places >= 0, first[places], -1)
                most = max(most, int((places >= 0).sum()))
    return found


def better_spelt(in_matrix: pd.Index, in_sheet: pd.Index) -> pd.Index:
    """The sheet's names, but for those that it has mangled or cut short."""
    in_sheet = short_names(in_sheet)
    as_in_r = in_matrix.str.replace(r"[^\w.]", ".", regex=True)
    mangled = (in_sheet == as_in_r) | (in_sheet == "X" + as_in_r) | (in_sheet == in_matrix + ".0")
    numbers = in_sheet.str.isdigit() & in_matrix.str.isdigit()
    cut = (numbers | in_matrix.str.match(BARCODE)) & (in_sheet.str.len() < in_matrix.str.len())
    return in_sheet.where(~(mangled | cut), in_matrix)
