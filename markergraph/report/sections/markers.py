"""The markers: their table, their figures and their evidence."""

from collections.abc import Sequence

import pandas as pd

from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.p_values import format_p
from markergraph.model.run import Run, marker_table
from markergraph.report.blocks import Cell, Column, Gallery, Section, TableBlock, numbers, texts
from markergraph.report.drawing.network import Member
from markergraph.report.figures.markers import MarkerFigures, marker_figure, nulls_figure
from markergraph.report.text import decimal, percent, whole

LEADING = 2
MAX_GENES = 10
RANKINGS = {
    "shift": "by how well they separate cases from controls",
    "subgroup": "by how clearly they mark out some of the cases",
    "dao2010": "by the P-value of Dao et al. (2010)",
    "support": "by how many cases carry them",
}


def markers_section(run: Run, expression: pd.DataFrame | None) -> Section | None:
    if run.markers is None:
        return None
    result, chosen = run.markers, run.parameters.get("markers", {})
    table = marker_table(result, run.enrichment)
    groups = chosen.get("case") or "cases", chosen.get("control") or "controls"
    figures = MarkerFigures(result, table, expression, groups)
    cases = int(result.samples["is_case"].sum())
    scope = f"{cases:,} {groups[0]}"
    if controls := len(result.samples) - cases:
        scope += f" against {controls:,} {groups[1]}"
    if chosen.get("cohort"):
        scope += f" in {chosen['cohort']}"
    told = [result, run.enrichment] if run.enrichment else [result]
    introduction = (
        "A marker is a densely interacting set of genes that are up or down together in the same "
        "cases."
    ) + "".join(
        f" The {name} ranking orders markers {RANKINGS[name]}."
        for name in table["ranking"].unique()
    )
    return Section(
        "markers",
        "Subnetwork markers",
        scope,
        introduction,
        [finding for part in told for finding in part.findings],
        [note for part in told for note in part.notes],
        [
            figures.overview(),
            _table(table, figures),
            _gallery(table, figures),
            nulls_figure(result),
            _pooled_terms(run.enrichment) if run.enrichment else None,
        ],
    )


def _table(table: pd.DataFrame, figures: MarkerFigures) -> TableBlock:
    names = [
        Cell(name, place, figure=marker_figure(name)) for place, name in enumerate(table["name"])
    ]
    genes = [_genes(figures.networks[name].members) for name in table["name"]]
    specific = "the same search's chance of doing as well on a rewired network"
    return TableBlock(
        "marker-table",
        "All markers",
        "Choose a row to see its figure, or a heading to sort. The search also looks in the "
        "extended sets.",
        [
            Column("Marker", names, numeric=False),
            Column("Genes", genes, numeric=False),
            texts("Best GO term", table["title"]),
            numbers("Support", table["support"], whole, "the cases that carry every sign"),
            numbers("Density", table["density"], decimal, "mean confidence over all gene pairs"),
            numbers(
                "Score", table["score"], lambda s: decimal(s, 1), "what its ranking is ordered by"
            ),
            numbers("P", table["p_value"], format_p, "against random connected subnetworks"),
            numbers("q", table["q"], format_p, "false discovery rate, from shuffled groups"),
            numbers("P\N{NO-BREAK SPACE}specific", table["p_specific"], format_p, specific),
            numbers("Stability", table["stability"], percent, "how often resampling finds it"),
        ],
        search="Search genes, GO terms or markers",
        most_rows=len(table),
    )


def _genes(members: Sequence[Member]) -> Cell:
    core = [member for member in members if member.core]
    shown = core if len(core) <= MAX_GENES + 2 else core[:MAX_GENES]
    rest = f"and {len(core) - len(shown)} more" if shown != core else ""
    unseen = map(str, members[len(shown) :])
    return Cell(rest, genes=shown, keywords=" ".join(unseen))


def _gallery(table: pd.DataFrame, figures: MarkerFigures) -> Gallery | None:
    if table.empty:
        return None
    caption = (
        "On the left of each figure is the marker's network: colour and sign give a gene's "
        "direction, and a line's width the confidence in the interaction. Hollow genes belong only "
        "to the extended set, which is refined on the continuous values."
    )
    if figures.values is not None:
        caption += (
            " On the right is each gene's expression, with the samples sorted by the marker's "
            "activity. Dark marks show its support, the cases that have every one of its signs, "
            "and the subgroup in which it is active. Where samples are many, a column is the "
            "mean of neighbours."
        )
        if (table["label_rule"] == "residual").any():
            caption += (
                " Subgroups are found after the cohort's broad trends are taken out, while the "
                "heatmap shows expression with them, so a subgroup can look fainter than it is."
            )
    leading = table.groupby("ranking").head(LEADING)["name"].map(marker_figure).tolist()
    return Gallery(caption, list(figures.each()), leading)


def _pooled_terms(result: EnrichmentResult) -> TableBlock:
    terms = result.pooled
    return TableBlock(
        "pooled-terms",
        "GO terms of each ranking's genes, pooled",
        "P is corrected for the number of terms.",
        [
            texts("Ranking", terms["ranking"]),
            texts("Term", terms["name"]),
            texts("Id", terms["term"]),
            numbers("Marker genes", terms["hits"], whole),
            numbers("Genes in the term", terms["size"], whole),
            numbers("P", terms["p_corrected"], format_p),
        ],
        folded=True,
    )
