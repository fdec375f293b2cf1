"""Modules, the subtypes that they define, and those subtypes in a second cohort."""

import pandas as pd

from markergraph.model.p_values import format_p
from markergraph.model.run import Run
from markergraph.model.subtypes import NONE, AssignmentResult, ModuleResult, SubtypeResult
from markergraph.report.blocks import Cell, Column, Gallery, Section, TableBlock, numbers, texts
from markergraph.report.figures.partitions import LEADING_KINDS, PLAIN_NAMES, partition_titles
from markergraph.report.figures.subtypes import MAX_CLASSES, SubtypeFigures, heatmap_figure
from markergraph.report.text import decimal, whole


def modules_section(run: Run) -> Section | None:
    if run.modules is None:
        return None
    figures = SubtypeFigures(run.subtypes) if run.subtypes else None
    return Section(
        "modules",
        "Modules",
        run.modules.cohort,
        "A module is a set of genes with a shared function that holds more of the cohort's most "
        "variable genes than chance would give it.",
        run.modules.findings,
        run.modules.notes,
        [
            _module_table(run.modules, run.subtypes),
            _heatmaps(figures, modules=True) if figures else None,
        ],
    )


def subtypes_section(run: Run) -> Section | None:
    told = [result for result in (run.subtypes, run.assignment) if result]
    if not told:
        return None
    blocks = []
    if result := run.subtypes:
        figures = SubtypeFigures(result)
        blocks += [
            _subtype_table(figures),
            figures.choice_of_k(),
            figures.consensus(),
            _heatmaps(figures, modules=False),
            figures.agreement(),
            _class_table(figures),
            figures.nulls(),
            _partition_table(result),
            _association_table(result),
        ]
    return Section(
        "subtypes",
        "Subtypes",
        ", ".join(part.cohort for part in told),
        "The samples were clustered on each module. The consensus combines all modules, and a view "
        "combines those that divide the samples alike, so a cohort can have several independent "
        "sets of subtypes.",
        [finding for part in told for finding in part.findings],
        [note for part in told for note in part.notes],
        [*blocks, _assignment_table(run.assignment) if run.assignment else None],
    )


def _heatmaps(figures: SubtypeFigures, *, modules: bool) -> Gallery | None:
    result = figures.result
    table = result.partitions[result.partitions["partition"].isin(result.heatmaps["partition"])]
    names = table.loc[(table["kind"] == "module") == modules, "partition"]
    if names.empty:
        return None
    views = names.map(result.modules.set_index("module")["view"])
    leading = names[~views.duplicated() | (views.nunique() == 1)].head(max(views.nunique(), 2))
    caption = (
        "In a heatmap the rows are the most variable features, and the columns are samples in the "
        "order of the dendrogram, whose branches join similar samples first. The strips give each "
        "sample's cluster, and each strip numbers its clusters on its own. One module's clusters "
        "need not be subtypes."
    )
    drawn = [figures.heatmap(name) for name in names]
    return Gallery(caption, drawn, leading.map(heatmap_figure).tolist())


def _module_table(result: ModuleResult, subtypes: SubtypeResult | None) -> TableBlock:
    table = result.table(subtypes)
    drawn = set(subtypes.heatmaps["partition"]) if subtypes else set()
    names = [
        Cell(name, place, figure=heatmap_figure(name) if name in drawn else "")
        for place, name in enumerate(table["module"])
    ]
    tested = table.reindex(columns=["ari", "p_matched"])
    return TableBlock(
        "module-table",
        "All modules",
        "Choose an underlined module to see its heatmap." if drawn else "",
        [
            Column("Module", names, numeric=False),
            texts("Process", table["process"]),
            texts("Component", table["component"]),
            numbers("Genes", table["size"], whole),
            numbers("Variable", table["features"], whole, "its genes among the most variable"),
            numbers("Expected", table["expected"], lambda n: decimal(n, 1), "that count by chance"),
            numbers("q", table["q"], format_p, "false discovery rate of the excess"),
            texts(
                "Persists",
                table["persists"].str.replace(" ", "\N{NO-BREAK SPACE}"),
                "the cut-offs for variable, in %, at which it is enriched",
            ),
            texts("View", table["view"].fillna("")),
            numbers("ARI", tested["ari"], decimal, "agreement with the known classes"),
            numbers("P", tested["p_matched"], format_p, "that ARI among variance-matched sets"),
        ],
        search="Search processes or components",
    )


def _subtype_table(figures: SubtypeFigures) -> TableBlock:
    table = figures.result.subtypes
    table = table[table["partition"].isin(figures.leading) & (table["subtype"] != NONE)]
    views = [name for name in table["partition"].unique() if name not in PLAIN_NAMES]
    return TableBlock(
        "subtype-table",
        "What sets each subtype apart",
        " ".join(f"{figures.titles[view]}." for view in views),
        [
            texts("Partition", table["partition"]),
            texts("Subtype", table["subtype"]),
            numbers("Samples", table["size"], whole),
            texts("High", table["high"]),
            texts("Low", table["low"]),
        ],
    )


def _class_table(figures: SubtypeFigures) -> TableBlock | None:
    assignments = figures.result.assignments
    known = assignments[assignments["partition"] == figures.known]
    found = assignments[assignments["partition"].isin(figures.leading)]
    pairs = found[found["subtype"] != NONE].merge(known, on="sample", suffixes=("", "_known"))
    if pairs.empty or pairs["subtype_known"].nunique() > MAX_CLASSES:
        return None
    counts = pd.crosstab([pairs["partition"], pairs["subtype"]], pairs["subtype_known"])
    most = counts.max(axis=1)
    return TableBlock(
        "class-table",
        "The known classes in each subtype",
        "Numbers of samples. Each subtype's largest class is bold.",
        [
            texts("Partition", counts.index.get_level_values(0)),
            texts("Subtype", counts.index.get_level_values(1)),
            *(
                Column(
                    name,
                    [
                        Cell(whole(n) if n else "", n, strong=n == top)
                        for n, top in zip(counts[name], most, strict=True)
                    ],
                )
                for name in counts
            ),
        ],
        folded=len(counts) > 10,
    )


def _partition_table(result: SubtypeResult) -> TableBlock:
    table = result.partitions[result.partitions["kind"] != "random"]
    return TableBlock(
        "partition-table",
        "Every way in which the samples were divided",
        "",
        [
            texts("Partition", table["partition"].map(partition_titles(table))),
            numbers("Features", table["features"], whole),
            numbers("k", table["k"], whole, "the number of clusters, where 1 is no subtypes"),
            numbers(
                "P",
                table["p_clusters"],
                format_p,
                "of its separation, against data without clusters",
            ),
            numbers("Stability", table["stability"], decimal, "ARI with repeats on resamples"),
            numbers("ARI", table["ari"], decimal, "agreement with the known classes"),
        ],
        folded=True,
    )


def _association_table(result: SubtypeResult) -> TableBlock:
    table = result.associations
    return TableBlock(
        "associations",
        "Subtypes against the sample sheet",
        "A strong link to a column such as batch or centre suggests a technical cause.",
        [
            texts("Partition", table["partition"]),
            texts("Column", table["column"]),
            numbers("Cramér's V", table["cramers_v"], decimal, "0 is unrelated and 1 identical"),
            numbers("P", table["p"], format_p),
        ],
        folded=True,
    )


def _assignment_table(result: AssignmentResult) -> TableBlock:
    leading = result.partitions[result.partitions["kind"].isin(LEADING_KINDS)]
    margins = result.assignments.groupby(["partition", "subtype"])["margin"]
    table = leading.merge(margins.agg(["size", "median"]).reset_index(), on="partition")
    return TableBlock(
        "assignment",
        f"The subtypes in {result.cohort}",
        f"Each sample was given the nearest subtype of {result.reference}.",
        [
            texts("Partition", table["partition"]),
            texts("Subtype", table["subtype"]),
            numbers("Samples", table["size"], whole),
            numbers("Margin", table["median"], decimal, "median; 0 is borderline and 1 typical"),
            texts(
                "Features measured", [f"{r.measured} of {r.features}" for r in table.itertuples()]
            ),
        ],
    )
