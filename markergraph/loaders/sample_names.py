"""Matching the samples of a matrix to those of a sheet, however R or a spreadsheet spelt them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import median_low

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
NUMBERED = re.compile(r"x?0*(\d+)(?:\.0)?|x([\d.].*)")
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
    short = pd.Index([_stem(name) for name in names.tolist()], dtype="str", name=names.name)
    return short if short.is_unique and not (short == "").any() else names


def _stem(name: str) -> str:
    stem = re.sub(FILE_ENDING, "", name)
    return name if stem == name else re.split(r"[/\\]", stem)[-1]


@lru_cache(1 << 16)
def _unpunctuated(name: str) -> str:
    return re.sub(r"[\W_]", ".", unicodedata.normalize("NFKC", _stem(name)).lower())


def _unnumbered(name: str) -> str:
    """Without R's X before a digit, and without the zeros that a spreadsheet adds or drops."""
    found = NUMBERED.fullmatch(_unpunctuated(name))
    return (found[1] or found[2]) if found else _unpunctuated(name)


def _accession(name: str) -> str:
    """GEO's supplementary files start with the accession of their sample."""
    return re.split(r"[_.]", name)[0] if name.startswith("GSM") else name


def match(samples: pd.Index, written: pd.Index) -> NDArray[np.intp]:
    """For each sample its place among the written names, or -1. Only one-to-one matches count."""
    places = np.full(len(samples), -1)
    ours, theirs = (dict(enumerate(names.tolist())) for names in (samples, written))
    spellings: list[Callable[[str], str]] = [str, _stem, _unpunctuated, _unnumbered, _accession]
    is_barcode = re.compile(BARCODE).match
    lengths = [[*map(len, filter(is_barcode, side.values()))] for side in (ours, theirs)]
    if all(lengths):
        length = min(map(median_low, lengths))
        spellings.append(lambda name: _unpunctuated(name)[:length])
    for spelt in spellings:
        if ours and theirs:
            one, other = _singles(ours, spelt), _singles(theirs, spelt)
            for name in one.keys() & other.keys():
                places[one[name]] = other[name]
                del ours[one[name]], theirs[other[name]]
    return places


def _singles(names: dict[int, str], spelt: Callable[[str], str]) -> dict[str, int]:
    """The place of each spelling that only one of the names has."""
    spellings = {at: spelt(name) for at, name in names.items()}
    counts = Counter(spellings.values())
    return {name: at for at, name in spellings.items() if counts[name] == 1}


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
