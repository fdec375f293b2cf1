"""Where each input comes from: the study file's sections and the flags of `markergraph load`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from markergraph.model.errors import InputError
from markergraph.model.options import Options, option

Decimal = Literal["point", "comma"]
Side = Literal["rows", "columns"]

DECIMAL = "The decimal mark, for a file in which 1,234 or 1.234 could be read in two ways."
WORKSHEET = "The worksheet to read, in a workbook of several."
GENES_IN = "Whether genes are in rows or columns, for a file that does not show it."


@dataclass(frozen=True, kw_only=True)
class Source(Options):
    def _needs(self, *files: str) -> None:
        if not getattr(self, "download", None):
            for name in files:
                if getattr(self, name) is None:
                    raise InputError(f"Give the file `{name}`, or name a `download`.")


@dataclass(frozen=True, kw_only=True)
class NetworkSource(Source):
    links: Path | None = option("STRING, BioGRID, HIPPIE, MITAB, SIF or an edge list.", None)
    info: Path | None = option("STRING's protein.info file, which names its proteins.", None)
    aliases: Path | None = option("STRING's protein.aliases file, in place of info.", None)
    download: str | None = option("Fetch STRING for an organism: human, mouse, a taxon id.", None)
    kind: Literal["physical", "functional"] = option("The STRING network to fetch.", "physical")
    version: str | None = option("The STRING release to fetch, such as 11.5 or 12.0.", None)
    organism: str | None = option("The organism to keep from a file of several.", None)
    gene_columns: tuple[str, ...] = option(
        "An edge list's two columns of genes, by name or by number from 1.", ()
    )
    score_column: str | None = option("The column of confidence scores, or none.", None)
    top_score: float | None = option(
        "The score that means full confidence, if it is neither 1 nor 1000.", None, least=1e-9
    )
    worksheet: str | None = option(WORKSHEET, None)
    decimal: Decimal | None = option(DECIMAL, None)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._needs("links")
        if len(self.gene_columns) not in (0, 2):
            raise InputError('`gene_columns` names two columns, as in ["bait", "prey"] or [1, 3].')


@dataclass(frozen=True, kw_only=True)
class OntologySource(Source):
    terms: Path | None = option("The Gene Ontology as an OBO file.", None)
    annotations: Path | None = option("Its annotations: a GAF file or NCBI's gene2go.", None)
    download: str | None = option("Fetch GO and its annotations for an organism: human.", None)
    organism: str | None = option("The organism to keep from annotations of several.", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._needs("terms", "annotations")


@dataclass(frozen=True, kw_only=True)
class GenesSource(Source):
    names: Path | None = option("HGNC's complete set, or an NCBI gene_info file.", None)
    download: str | None = option("Fetch gene names for an organism: human, mouse.", None)
    organism: str | None = option("The organism to keep from a gene_info file of several.", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._needs("names")


@dataclass(frozen=True, kw_only=True)
class GeneSetsSource(Source):
    sets: Path = option("Gene sets as a GMT file.")


@dataclass(frozen=True, kw_only=True)
class CohortSource(Source):
    expression: Path | None = option(
        "The expression matrix, or a folder with a file for each sample.", None
    )
    samples: Path | None = option("The sample sheet, with a row for each sample.", None)
    patients: Path | None = option(
        "A second sheet, by patient or by sample, or GDC's clinical folder.", None
    )
    platform: Path | None = option("A table that gives the gene of each probe or transcript.", None)
    download: str | None = option("Fetch a GEO series: GSE74602, or GSE14520-GPL571.", None)
    scale: Literal["counts", "linear", "log", "log_counts"] | None = option(
        "What the values are; log_counts is log2(count + 1). Inferred unless given.", None
    )
    genes_in: Side | None = option(GENES_IN, None)
    gene_column: str | None = option("The matrix's column of gene names.", None)
    layer: str | None = option(
        "The h5ad layer, or the column of each sample's file, to read.", None
    )
    worksheet: str | None = option(WORKSHEET, None)
    decimal: Decimal | None = option(DECIMAL, None)
    samples_worksheet: str | None = option("The sample sheet's worksheet.", None)
    patients_worksheet: str | None = option("The second sheet's worksheet.", None)
    shared_samples_only: bool = option(
        "Go on although the matrix and the sheet each have samples that the other lacks.", False
    )
    sample_column: str | None = option("The sheet's column of sample names.", None)
    group_column: str | None = option("The sheet's column of groups, such as tumor, or none.", None)
    patient_column: str | None = option("The sheet's column of patients, or none.", None)
    time_column: str | None = option("The sheet's column of follow-up times, or none.", None)
    time_unit: Literal["days", "weeks", "months", "years"] | None = option(
        "The unit of follow-up times, unless their column's name gives it.", None
    )
    event_column: str | None = option("The sheet's column that says who had the event.", None)
    event_values: tuple[str, ...] = option("The values of that column that mean an event.", ())

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.expression or self.samples or self.patients or self.download):
            raise InputError("Give the file `expression` or `samples`, or name a `download`.")


@dataclass(frozen=True, kw_only=True)
class LabelsSource(Source):
    labels: Path = option("A matrix of genes by cases, each cell -1, 0 or 1, or -, 0 or +.")
    genes_in: Side | None = option(GENES_IN, None)
    worksheet: str | None = option(WORKSHEET, None)


@dataclass(frozen=True, kw_only=True)
class DifferentialSource(Source):
    table: Path = option("Results of DESeq2, edgeR, limma, GEO2R or scanpy, or GSEA's .rnk.")
    group: str | None = option("The group to read, in a table of several.", None)
    reverse: bool = option("Swap up and down, for a table of control against case.", False)
    platform: Path | None = option("A table that gives the gene of each probe or transcript.", None)
    gene_column: str | None = option("The column of gene names.", None)
    effect_column: str | None = option("The column of log fold changes.", None)
    p_column: str | None = option("The column of unadjusted P values.", None)
    score_column: str | None = option("A signed score to rank by, in place of P.", None)
    worksheet: str | None = option(WORKSHEET, None)
    decimal: Decimal | None = option(DECIMAL, None)
