"""Where STRING, GO, HGNC, NCBI Gene and GEO keep their files."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from markergraph.loaders.download import NotFound, cached, download, page
from markergraph.loaders.organisms import Organism, known_organism, organism_called, taxon_of
from markergraph.loaders.soft import preamble
from markergraph.model.errors import InputError, listed
from markergraph.model.sources import (
    CohortSource,
    GenesSource,
    NetworkSource,
    OntologySource,
    Source,
)

STRING = "https://stringdb-downloads.org/download"
STRING_RELEASE = "12.0"
GO = "https://current.geneontology.org"
HGNC = "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
NCBI = "https://ftp.ncbi.nlm.nih.gov"
GEO = "https://www.ncbi.nlm.nih.gov/geo"

Get = Callable[..., Path]


def downloads(source: Source, refresh: bool) -> dict[str, Any]:
    """Fetch the files that a source's `download` stands for. A file given beside it is kept."""
    get = partial(download, refresh=refresh)
    match source:
        case NetworkSource(download=str(organism)):
            addresses = _string(organism, source.kind, source.version or STRING_RELEASE)
        case OntologySource(download=str(organism)):
            gaf = f"{GO}/annotations/gaf/{known_organism(organism).gaf}.gaf.gz"
            addresses = {"terms": f"{GO}/ontology/go-basic.obo", "annotations": gaf}
        case GenesSource(download=str(organism)):
            addresses = {"names": _gene_names(known_organism(organism))}
        case CohortSource(download=str(series)):
            return _series(series, source, get, refresh)
        case _:
            return {}
    return {name: getattr(source, name) or get(address) for name, address in addresses.items()}


def _string(organism: str, kind: str, version: str) -> dict[str, str]:
    if not (release := re.fullmatch(r"v?(\d+)(\.\d+)?", version.strip().lower(), re.ASCII)):
        raise InputError(f"'{version}' is not a version of STRING, such as 11.5 or 12.0.")
    version = f"v{release[1]}{release[2] or '.0'}"
    known = organism_called(organism)
    taxon = (known and known.string_taxon) or taxon_of(organism)
    files = {"links": "physical.links" if kind == "physical" else "links", "info": "info"}
    titles = {name: f"protein.{file}.{version}" for name, file in files.items()}
    return {name: f"{STRING}/{title}/{taxon}.{title}.txt.gz" for name, title in titles.items()}


def _gene_names(organism: Organism) -> str:
    if organism.name == "human":
        return HGNC
    file = organism.species.replace(" ", "_")
    return f"{NCBI}/gene/DATA/GENE_INFO/{organism.ncbi_folder}/{file}.gene_info.gz"


def _series(name: str, source: CohortSource, get: Get, refresh: bool) -> dict[str, Any]:
    name = name.strip().upper()
    if not re.fullmatch(r"GSE\d+(-GPL\d+)?", name, re.ASCII):
        raise InputError(f"'{name}' is not a GEO series, such as GSE74602 or GSE14520-GPL571.")
    series = name.partition("-")[0]
    folder = f"{NCBI}/geo/series/{_shelf(series)}/matrix/"
    try:
        matrix = get(f"{folder}{name}_series_matrix.txt.gz")
    except NotFound:
        parts = sorted(set(re.findall(rf"({series}(?:-GPL\d+)?)_series_matrix", page(folder))))
        advice = f"Choose from {listed(parts)}." if parts else "Check that it is a public series."
        raise InputError(f"GEO has no series matrix for {name}. {advice}") from None
    about = preamble(matrix)
    if source.expression or not about.has_rows:
        counts = source.expression or _counts(series, get)
        # NCBI's counts span every platform of a series, and skip runs that fail its checks.
        sheet = source.samples or matrix
        return {
            "expression": counts,
            "samples": sheet,
            "shared_samples_only": not source.samples or source.shared_samples_only,
        }
    platform = source.platform or _platform(about.first("!Sample_platform_id"), get, refresh)
    return {"expression": matrix, "platform": platform}


def _counts(series: str, get: Get) -> Path:
    file = f"{series}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    try:
        return get(f"{GEO}/download/?type=rnaseq_counts&acc={series}&format=file&file={file}", file)
    except NotFound:
        raise InputError(
            f"The series matrix of {series} holds no values, and NCBI has no counts for it. "
            "Download its supplementary matrix from GEO and give that as `expression`."
        ) from None


def _platform(name: str, get: Get, refresh: bool) -> Path:
    """NCBI's own annotation of an array where there is one, or else the submitter's table."""
    if not re.fullmatch(r"GPL\d+", name, re.ASCII):
        raise InputError("The series matrix names no platform. Give its table as `platform`.")
    if refresh or not cached(f"{name}.txt").exists():
        with suppress(NotFound):
            return get(f"{NCBI}/geo/platforms/{_shelf(name)}/annot/{name}.annot.gz")
    return get(f"{GEO}/query/acc.cgi?acc={name}&targ=self&view=data&form=text", f"{name}.txt")


def _shelf(accession: str) -> str:
    """GEO files GSE74602 under GSE74nnn, and GPL96 under GPLnnn."""
    return f"{accession[:3]}{accession[3:-3]}nnn/{accession}"
