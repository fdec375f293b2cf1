"""Organisms by name, and the choice of one from a file that holds several."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from markergraph.model.errors import InputError, listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Organism:
    name: str
    species: str
    taxon: str
    gaf: str
    """The name of its annotation file at the GO Consortium."""
    ncbi_folder: str
    ids: str
    """A pattern for the start of its genes' ids."""
    string_taxon: str = ""
    """Where STRING files it under another taxon than NCBI Gene does."""


ORGANISMS = (
    Organism("human", "Homo sapiens", "9606", "HUMAN-uniprot", "Mammalia", r"ENSG\d"),
    Organism("mouse", "Mus musculus", "10090", "MOUSE-mod", "Mammalia", "ENSMUSG"),
    Organism("rat", "Rattus norvegicus", "10116", "RAT-mod", "Mammalia", "ENSRNOG"),
    Organism(
        "zebrafish", "Danio rerio", "7955", "DANRE-mod", "Non-mammalian_vertebrates", "ENSDARG"
    ),
    Organism(
        "fly", "Drosophila melanogaster", "7227", "DROME-mod", "Invertebrates", r"FBgn|CG\d{4}"
    ),
    Organism("worm", "Caenorhabditis elegans", "6239", "CAEEL-mod", "Invertebrates", "WBGene"),
    Organism(
        "yeast",
        "Saccharomyces cerevisiae",
        "559292",
        "YEAST-mod",
        "Fungi",
        r"Y[A-Z][LR]\d{3}[WC]",
        "4932",
    ),
)


def organism_called(name: str) -> Organism | None:
    wanted = name.strip().casefold().replace("_", " ")
    for known in ORGANISMS:
        if wanted in (
            known.name,
            known.species.casefold(),
            known.taxon,
            known.string_taxon or None,
        ):
            return known
    return None


def known_organism(name: str) -> Organism:
    if known := organism_called(name):
        return known
    raise InputError(
        f"There is no download for '{name}'. Choose from {listed(o.name for o in ORGANISMS)}, "
        "or download the file yourself and give its path."
    )


def organisms_of(genes: pd.Index) -> list[str]:
    """The organisms whose genes are named like most of these, the likeliest first."""
    for known in ORGANISMS:
        if genes.str.match(known.ids).mean() > 0.5:
            return [known.name]
    if genes.str.fullmatch(r"[a-z]{3,4}-\d+").mean() > 0.2:
        return ["worm"]
    if genes.str.match("[A-Z][a-z]").mean() > 0.5:
        return ["mouse", "rat", "fly"]
    if genes.str.match("[a-z]").mean() > 0.5:
        return ["zebrafish", "fly"]
    others = [known.name for known in ORGANISMS[1:]]
    return ["human", *(others if genes.str.isdigit().mean() > 0.5 else ["yeast"])]


def taxon_of(name: str) -> str:
    if known := organism_called(name):
        return known.taxon
    if not (name.isascii() and name.isdigit()):
        choices = listed(known.name for known in ORGANISMS)
        raise InputError(f"Unknown organism '{name}'. Give an NCBI taxon id, or one of: {choices}.")
    return name


def described(taxon: str) -> str:
    known = organism_called(taxon)
    return f"{known.name} ({taxon})" if known else f"taxon {taxon}"


def of_one_organism(
    rows: pd.DataFrame, organism: str | None, path: Path
) -> tuple[pd.DataFrame, list[str]]:
    """Keep the rows whose `taxon` is the one asked for, or else that of a clear majority."""
    counts = rows["taxon"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    present = listed(map(described, counts.index))
    if organism is None and len(rows) and counts.iloc[0] < len(rows) * 2 / 3:
        raise InputError(f"The file mixes organisms: {present}. Choose one with `organism`.", path)
    taxon = taxon_of(organism) if organism else counts.index[0] if len(rows) else ""
    kept = rows[rows["taxon"] == taxon]
    if kept.empty:
        wanted = described(taxon) if taxon else "the organism of the gene names"
        found = f" It is about {present}." if present else ""
        raise InputError(f"The file has nothing usable for {wanted}.{found}", path)
    others = len(rows) - len(kept)
    note = f"Kept {described(taxon)}, and left out {others:,} rows about other organisms."
    return kept, [note] if others else []
