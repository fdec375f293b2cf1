"""The files to read in a folder of samples, or of GDC's sheets. This module is quick to import."""

import re
from pathlib import Path

from markergraph.loaders import columns as called
from markergraph.loaders import limits
from markergraph.loaders.columns import QUANTIFIERS, Quantifier
from markergraph.loaders.text import existing, first_text
from markergraph.loaders.words import key
from markergraph.model.errors import InputError, listed

TEXT = r".*\.(tsv|txt|tab|sf|results|counts?|out|htseq)(\.gz)?"
HEADERS = {*called.SYMBOLS, *called.GENE_IDS, *called.PROBES, *called.SAMPLE}


def quantifier_of(path: Path) -> Quantifier | None:
    """The program that wrote this file for one sample, if any did."""
    lines = [line for line in first_text(path).split("\n")[:20] if not line.startswith("# ")]
    header = [cell.strip('" ') for cell in lines[0].split("\t")] if lines else [""]
    fit = [
        each
        for each in QUANTIFIERS
        if (
            re.fullmatch(each.first_row, lines[0].strip()) and key(header[0]) not in HEADERS
            if each.first_row and lines
            else {*each.genes, each.values[0]} <= set(header)
        )
    ]
    return next((each for each in fit if _is_named(path, each)), fit[-1] if fit else None)


def sample_files(folder: Path) -> list[Path]:
    return quantified(folder)[1]


def patient_files(path: Path) -> list[Path]:
    """The one sheet, or those of GDC's clinical download if this is its folder."""
    if not path.is_dir():
        return [path]
    first, *others = (path / name for name in called.GDC_SHEETS)
    # GDC writes a bare header where a project has no such records.
    filled = (file for file in others if file.is_file() and "\n" in first_text(file).strip())
    return [existing(first), *filled]


def quantified(folder: Path) -> tuple[Quantifier, list[Path]]:
    """The files of one program, at any depth. Logs, manifests and sheets are passed over."""
    found: dict[Quantifier, list[Path]] = {}
    others: list[Path] = []
    for path in sorted(folder.rglob("[!.]*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if hidden or not (re.fullmatch(TEXT, path.name) and path.is_file()):
            continue
        try:
            quantifier = quantifier_of(path)
        except InputError:
            quantifier = None
        (found.setdefault(quantifier, []) if quantifier else others).append(path)
        limits.check(sum(map(len, found.values())), limits.SAMPLES, "samples", folder)
    # Any list of names and whole numbers looks like HTSeq's, such as a program's own statistics.
    programs = {each.name for each in found} - {"HTSeq"} or {each.name for each in found}
    if not programs:
        known = listed(dict.fromkeys(each.name for each in QUANTIFIERS))
        raise InputError(
            f"This folder holds no files of single samples from any of {known}. Unpack the "
            "download here, or name a matrix file.",
            folder,
        )
    if len(programs) > 1:
        raise InputError(
            f"This folder holds files from {listed(sorted(programs))}. Give a folder with those "
            "of one program.",
            folder,
        )
    chosen = next(each for each in QUANTIFIERS if each in found and each.name in programs)
    # A file that is empty or damaged must be reported, and not passed over.
    return chosen, sorted([*found[chosen], *(path for path in others if _is_named(path, chosen))])


def _is_named(path: Path, quantifier: Quantifier) -> bool:
    return bool(re.search(rf"{quantifier.ending}(\.gz)?$", path.name))
