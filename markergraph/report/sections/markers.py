"""The markers: their table, their figures and their evidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.errors import counted, listed
from markergraph.model.p_values import format_p
from markergraph.report.blocks import (
    Cell,
    Column,
    Figure,
    Gallery,
    Section,
    TableBlock,
    estimates,
    numbers,
    texts,
)
from markergraph.report.figures.markers import MAX_GENES
from markergraph.report.markers import Markers
from markergraph.report.text import (
    MISSING,
    capitalised,
    decimal,
    estimate,
    percent,
    whole,
)

DRAWN_COMPLEXES = 3
MAX_DRAWN = 8
GENES_IN_ROW = 6
MAX_NAMED_SAMPLES = 60
RANKINGS = {
    "complex": "grows such sets into whole protein complexes",
    "shift": "orders small sets by how well they separate cases from controls",
    "subgroup": "orders them by how clearly they mark out some of the cases",
    "dao2010": "orders them by the P-value of Dao et al. (2010)",
    "support": "orders them by how many cases carry them",
}
CHOSEN_HERE = "The complexes were chosen on these samples, which flatters"
# For each question, what the effect of a complex is.
EFFECTS = {
    "groups": "The effect is the difference in a complex's activity between the groups, in "
    "standard deviations, whether it goes up or down. A case counts as altered when it lies beyond "
    f"95% of the controls. {CHOSEN_HERE} both.",
    "each_group": "The effect is the difference in a complex's activity between its group and the "
    "rest, in standard deviations, whether it goes up or down. A sample of the group counts as "
    f"altered when it lies beyond 95% of the rest. {CHOSEN_HERE} both.",
    "survival": "The hazard ratio is for one standard deviation more of a complex's expression. "
    f"Above 1, more of it goes with earlier events. {CHOSEN_HERE} it.",
    "trait": f"The correlation is between a complex's expression and the trait. {CHOSEN_HERE} it.",
    "differential": "The log fold change is the mean over a complex's genes, as the table gives "
    "it. The complexes were chosen from that table, which flatters it.",
}
SHUFFLED = {"survival": "outcomes", "trait": "trait"}
STRIPS = {
    "survival": "Dark marks above it show the patients who had the event.",
    "trait": "The strip above it is darker where the trait is higher.",
}


def markers_section(
    markers: Markers, enrichment: EnrichmentResult | None, *, heatmaps: bool
) -> Section:
    told = [markers.result, enrichment] if enrichment else [markers.result]
    rankings = markers.told["ranking"].unique()
    introduction = (
        "A marker is a densely interacting set of genes that are up or down together in the same "
        "cases."
    ) + "".join(f" The {name} ranking {RANKINGS[name]}." for name in rankings)
    if markers.question != "groups":
        introduction = (
            "A complex is a densely interacting set of genes that are all up, or all down, "
            f"{markers.context('one group against the rest')}."
        )
    effects = EFFECTS[markers.question]
    if len(markers.validation):
        effects += " The last column counts the other cohorts in which the change is significant."
    links = (
        "Each triangle is a complex, and is larger for more genes. A line counts the known "
        "interactions between the genes of two complexes."
    )
    overview = (
        "A row is a marker and a column a sample. Orange is high activity: the sample shows the "
        "marker's pattern, whether its genes go up or down. The markers were chosen on these "
        "samples, so this describes them and does not test them."
    )
    repeats = {
        "permutation": f"with the {SHUFFLED.get(markers.question, 'groups')} shuffled",
        "rewiring": "on rewired networks",
    }
    made = [
        words for null, words in repeats.items() if (markers.result.nulls["null"] == null).any()
    ]
    nulls = (
        f"The whole search was repeated {', and '.join(made)}. Grey bars count the repeats by the "
        "strength of their best markers, and the line is the search itself. The verdict stands "
        "above each panel."
    )
    return Section(
        "markers",
        "Complexes and markers" if "complex" in rankings else "Markers",
        markers.scope,
        introduction,
        [finding for part in told for finding in part.findings],
        [note for part in told for note in part.notes],
        [
            Figure("complex-effects", effects),
            Figure("complex-map", links),
            _table(markers),
            _gallery(markers, heatmaps=heatmaps),
            _validation(markers),
            Figure("markers-overview", overview),
            Figure("markers-nulls", nulls),
            _pooled_terms(enrichment, markers) if enrichment else None,
        ],
    )


def _table(markers: Markers) -> TableBlock:
    table = markers.told
    names = [Cell(name, place, figure=f"marker-{name}") for place, name in enumerate(table.index)]
    hubs = markers.result.hubs().dropna()
    genes = [_genes(markers, name, hubs.get(name, "").split("/")) for name in table.index]
    specific = "the same search's chance of doing as well on a rewired network"
    caption = "Choose a row to see its marker, or a heading to sort."
    if len(hubs):
        caption += " A complex shows its best connected genes, and a search looks in all."
    if markers.by_chance:
        caption += f" The sets of the {listed(markers.by_chance)} ranking are only in markers.tsv."
    meaning = {
        "survival": "for one standard deviation more expression, with its 95% interval",
        "trait": "of its expression with the trait, with its 95% interval",
        "differential": "the mean over its genes",
    }.get(markers.question, "the change in activity, in standard deviations, with its 95% interval")
    measures = [
        texts("Direction", table["direction"]),
        _effects(markers, table, markers.effect_name, meaning),
        numbers("Altered", table["altered_share"], percent, "the share of the cases"),
    ]
    if table["effect"].isna().all() and markers.question == "groups":
        measures = [
            numbers("Support", table["support"], whole, "the cases that carry every sign"),
            numbers("Density", table["density"], decimal, "mean confidence over all gene pairs"),
            numbers("Score", table["score"], lambda s: decimal(s, 1), "what it is ranked by"),
        ]
    holds = markers.holds[table.index] if len(markers.validation) else [""] * len(table)
    return TableBlock(
        "marker-table",
        "The markers",
        caption,
        [
            Column("Marker", names, numeric=False),
            *[texts("Group", table["case"])] * (markers.question == "each_group"),
            texts("Name", table["title"]),
            Column("Genes", genes, numeric=False),
            *measures,
            numbers("P", table["p_value"], format_p, "against random connected subnetworks"),
            numbers("q", table["q"], format_p),
            Column("Holds", [Cell(text) for text in holds], "in so many of the other cohorts"),
            numbers("P specific", table["p_specific"], format_p, specific),
            numbers("Stability", table["stability"], percent, "how often resampling finds it"),
        ],
        search="Search genes, names or markers",
        most_rows=len(table),
    )


def _effects(markers: Markers, table: pd.DataFrame, name: str, meaning: str) -> Column:
    found = markers.effects(table)
    cells = estimates(found["effect"], found["effect_low"], found["effect_high"])
    return Column(capitalised(name), cells, meaning)


def _validation(markers: Markers) -> TableBlock:
    table = markers.validation[markers.validation["marker"].isin(markers.told.index)]

    def answers(column: str) -> list[str]:
        pairs = zip(table[column], table["p"].notna(), strict=True)
        return [("yes" if found else "no") if tested else MISSING for found, tested in pairs]

    effect = "effect", "positive if the change has the same direction there"
    if markers.question in ("survival", "trait"):
        effect = markers.effect_name, "of its expression, as in the table of markers"
    return TableBlock(
        "validation",
        "Each marker in the other cohorts",
        "Each marker keeps its genes and their signs. One with too few of them measured is not "
        "tested. The rows are in validation.tsv.",
        [
            texts("Marker", table["marker"]),
            texts("Name", [markers.title(name) for name in table["marker"]]),
            texts("Cohort", table["cohort"]),
            texts(
                "Genes measured", [f"{r.genes_measured} of {r.genes}" for r in table.itertuples()]
            ),
            _effects(markers, table, *effect),
            numbers("AUC", table["auc"], decimal),
            numbers("Concordance", table["concordance"], decimal),
            numbers("P", table["p"], format_p),
            texts("Holds", answers("holds"), "the same direction, at P ≤ 0.05"),
            texts("Found again", answers("found_again"), "by a new search in that cohort"),
        ],
        folded=True,
        search="Search markers or cohorts",
        most_rows=len(table),
    )


def _genes(markers: Markers, name: str, hubs: Sequence[str]) -> Cell:
    own = markers.genes(name)
    shown = own
    if len(own) > GENES_IN_ROW + 2:
        shown = [member for member in own if member.gene in hubs] or own[:GENES_IN_ROW]
    rest = f"and {len(own) - len(shown)} more" if shown != own else ""
    unseen = [member for member in markers.members[name] if member not in shown]
    return Cell(rest, genes=shown, more_genes=unseen)


def _gallery(markers: Markers, *, heatmaps: bool) -> Gallery | None:
    if markers.told.empty:
        return None
    caption = (
        "In a marker's network, colour and shape give a gene's direction, and a line's width the "
        "confidence in the interaction. Hollow genes belong only to the extended set, which is "
        "refined on the continuous values."
    )
    if heatmaps:
        altered = "Any dark marks above it show the cases in which the marker is altered."
        caption += (
            " The heatmap has each gene's expression, with the samples sorted by the marker's "
            f"activity. {STRIPS.get(markers.question, altered)} "
            "Where samples are many, a column is the mean of neighbours."
        )
        if markers.question == "groups" and (markers.told["label_rule"] == "residual").any():
            caption += (
                " Subgroups are found after the cohort's broad trends are taken out, while the "
                "heatmap shows expression with them, so a subgroup can look fainter than it is."
            )
    first = markers.leading(DRAWN_COMPLEXES)
    leads = first["ranking"] == first["ranking"].iloc[0]
    drawn = first.index[leads | ~first["ranking"].duplicated()][:MAX_DRAWN]
    cases = {
        heading: table.groupby("marker")["sample"].agg(lambda s: listed(s, MAX_NAMED_SAMPLES))
        for heading, table in (
            ("Altered cases", markers.result.altered),
            ("Subgroup", markers.result.subgroups),
            ("Cases with every sign", markers.result.support),
        )
        if markers.question == "groups" or heading == "Altered cases"
    }
    figures = []
    effects = markers.effects(markers.told).to_numpy()
    for marker, effect in zip(markers.told.itertuples(), effects, strict=True):
        name, members = marker.name, markers.members[marker.name]
        grown = marker.ranking == "complex"
        other = [member for member in members if (member.core if grown else member.extended)]
        lists = [
            ("Genes", " ".join(map(str, markers.genes(name)))),
            ("Grown from" if grown else "Extended set", " ".join(map(str, other))),
            *[(heading, of[name]) for heading, of in cases.items() if name in of.index][:1],
        ]
        title = "" if name in drawn else f"{name}: {markers.title(name)}"
        figures.append(Figure(f"marker-{name}", _caption(markers, marker, effect), lists, title))
    return Gallery(caption, figures)


def _carriers(markers: Markers, marker: Any) -> str:
    if np.isfinite(marker.altered_share):
        return f"altered in {round(marker.altered_share * markers.cases):,}"
    if marker.subgroup_size:
        return f"active in {marker.subgroup_size:,}"
    return f"all are among the most extreme in {marker.support:,}"


def _caption(markers: Markers, marker: Any, effect: Sequence[float]) -> str:
    members = markers.members[marker.name]
    caption = counted(len(markers.genes(marker.name)), "gene")
    if marker.direction in ("up", "down"):
        caption += f", {marker.direction} {markers.context(marker.case)}"
    if np.isfinite(marker.effect) and marker.ranking != "subgroup":
        caption += f"; {markers.effect_name} {estimate(*effect)}"
    if markers.question == "groups":
        caption += f"; {_carriers(markers, marker)} of {counted(markers.cases, 'case')}"
    elif np.isfinite(marker.altered_share):
        caption += f"; altered in {percent(marker.altered_share)} of that group"
    caption += f"; q = {format_p(marker.q)}." if np.isfinite(marker.q) else "."
    if dropped := [member.gene for member in members if member.active and not member.extended]:
        caption += f" The extended set leaves out {listed(dropped)}."
    if marker.greedy and marker.ranking != "complex":
        caption += " It was grown greedily, in a complex too large for the exact search."
    if len(members) > MAX_GENES:
        caption += f" A figure shows {MAX_GENES} of its {len(members)} genes."
    return caption


def _pooled_terms(result: EnrichmentResult, markers: Markers) -> TableBlock:
    terms = result.pooled[~result.pooled["ranking"].isin(markers.by_chance)]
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
