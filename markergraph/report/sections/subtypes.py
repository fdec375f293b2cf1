"""Modules, the subtypes that they define, and those subtypes in a second cohort."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from markergraph.model.errors import counted, listed
from markergraph.model.p_values import format_p
from markergraph.model.run import Run
from markergraph.model.subtypes import (
    LEADING_KINDS,
    NONE,
    OVERLAPPING,
    AssignmentResult,
    ModuleResult,
    SubtypeResult,
)
from markergraph.report.blocks import (
    Block,
    Cell,
    Column,
    Figure,
    Gallery,
    Section,
    TableBlock,
    numbers,
    texts,
)
from markergraph.report.colours import class_colours
from markergraph.report.partitions import (
    MAX_CLASSES,
    Subtypes,
    partition_titles,
)
from markergraph.report.text import decimal, whole

DRAWN_HEATMAPS = 2
MAX_UNFOLDED = 500


def modules_section(run: Run) -> Section | None:
    if run.modules is None:
        return None
    subtypes = Subtypes(run.subtypes, run.simulated) if run.subtypes else None
    return Section(
        "modules",
        "Modules",
        run.modules.cohort,
        "Each module holds more of the cohort's most variable genes than chance would give it.",
        run.modules.findings,
        run.modules.notes,
        [
            _module_table(run.modules, subtypes),
            _heatmaps(subtypes, modules=True) if subtypes else None,
            Figure(
                "module-nulls",
                "Grey bars are the adjusted Rand index of random gene sets of the module's size, "
                "and the line is the module's. Sets of unrelated genes are the null of Xu et al. "
                "(2006); sets matched for variance are the fairer test.",
            ),
        ],
    )


def subtypes_section(run: Run) -> Section | None:
    told = [result for result in (run.subtypes, run.assignment) if result]
    if not told:
        return None
    blocks: list[Block | None] = []
    if result := run.subtypes:
        subtypes = Subtypes(result, run.simulated)
        main = [name for name in subtypes.divided if name in subtypes.levels] or subtypes.divided[
            :1
        ]
        others = [name for name in subtypes.divided if name not in main]
        blocks += [
            _subtype_table(subtypes, main, "subtype-table", "What sets each group apart"),
            _heatmaps(subtypes, modules=False),
            Figure(
                "subtype-profiles",
                "A module's score is the mean z-score of its variable genes: orange is above the "
                "cohort's mean, and blue below. Beneath each subtype is its number of samples.",
            ),
            replace(
                _subtype_table(subtypes, others, "view-table", "The groups of the other divisions"),
                folded=True,
            ),
            _member_table(subtypes, run.survival.named if run.survival else ()),
            _choice_of_k(result),
            _consensus(subtypes),
            Figure(
                "agreement",
                "The known classes played no part in the clustering. Lines are 95% intervals of "
                "the adjusted Rand index; for random gene sets, the range of 95% of the draws.",
            ),
            _class_table(subtypes),
            _partition_table(result),
            _association_table(result),
        ]
    adjusted = run.subtypes.adjust_for if run.subtypes else ()
    return Section(
        "subtypes",
        "Subtypes",
        ", ".join(part.cohort for part in told),
        "The samples were clustered by their expression alone"
        + (f", after the effects of {listed(adjusted)} were removed." if adjusted else "."),
        [finding for part in told for finding in part.findings],
        [note for part in told for note in part.notes],
        [*blocks, _assignment_table(run.assignment) if run.assignment else None],
    )


def _choice_of_k(result: SubtypeResult) -> Figure:
    scored = "Modularity is high when samples are linked mostly within their own cluster. "
    return Figure(
        "choice-of-k",
        scored
        * bool(result.choice["score"].notna().any())
        + "Separation is how far apart the two nearest of k clusters are. The grey band holds 95% "
        "of data with the same correlations and no clusters. Distinct subtypes must both clear the "
        "dashed line and have a valley between them. The large point is the k that was used. A k "
        "has no separation if one of its clusters is too small.",
    )


def _consensus(subtypes: Subtypes) -> Figure:
    caption = (
        f"Rows and columns are the same {_shown(subtypes, subtypes.result.consensus)}, and a cell "
        "is dark when its two are alike. "
    )
    if "consensus" not in subtypes.divided:
        caption += (
            "No subtypes were found here: sorting the samples makes some pattern in any data."
        )
    elif subtypes.partitions["grade"]["consensus"] in (OVERLAPPING, NONE):
        caption += (
            "Sorting by cluster makes squares even of a continuum, so they are no evidence that "
            "the groups are distinct."
        )
    else:
        caption += "Distinct subtypes make dark squares on the diagonal, with little between them."
    return Figure("consensus-matrix", caption)


def _shown(subtypes: Subtypes, cells: pd.DataFrame) -> str:
    total, count = subtypes.result.assignments["sample"].nunique(), cells["sample"].nunique()
    return f"{count} of the {total:,} samples" if total > count else counted(total, "sample")


def _heatmaps(subtypes: Subtypes, *, modules: bool) -> Gallery | None:
    """The first module of each view is drawn."""
    result, table = subtypes.result, subtypes.partitions.loc[subtypes.with_heatmap]
    undivided = (table["kind"] == "consensus") & (table["k"] < 2)
    table = table[((table["kind"] == "module") == modules) & ~undivided]
    if table.empty:
        return None
    views = table.index.to_series().map(result.modules.set_index("module")["view"])
    drawn = table.index[~views.duplicated() | (views.nunique() < 2)][:DRAWN_HEATMAPS]
    figures = []
    for name, total in table["features"].items():
        cells = result.heatmaps[result.heatmaps["partition"] == name]
        rows = cells["row"].nunique()
        some = f"{rows} of the" if rows < total else "All"
        noun = "markers" if name == "markers" else "genes"
        caption = f"{some} {total:,} {noun}, in {_shown(subtypes, cells)}."
        title = "" if name in drawn else subtypes.titles[str(name)]
        figures.append(Figure(f"heatmap-{name}", caption, title=title))
    caption = (
        "In a heatmap the rows are the most variable features, and the columns are samples in the "
        "order of the dendrogram, whose branches join similar samples first. The strips give each "
        "sample's cluster. One module's clusters need not be subtypes."
    )
    if not modules:
        caption = (
            "Rows are genes or markers and columns are samples, and the strips give each sample's "
            "group. Genes that were chosen for marking the subtypes describe them, and do not show "
            "that they are real."
        )
    return Gallery(caption, figures)


def _module_table(result: ModuleResult, subtypes: Subtypes | None) -> TableBlock:
    table = result.table(subtypes.result if subtypes else None)
    drawn = subtypes.with_heatmap if subtypes else []
    names = [
        Cell(name, place, figure=f"heatmap-{name}" if name in drawn else "")
        for place, name in enumerate(table["module"])
    ]
    tested = table.reindex(columns=["ari", "p_matched"])
    return TableBlock(
        "module-table",
        "All modules",
        "",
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


def _subtype_table(subtypes: Subtypes, shown: Sequence[str], name: str, title: str) -> TableBlock:
    table = subtypes.result.subtypes
    table = table[table["partition"].isin(shown)]
    rows = list(table.itertuples())

    def high_and_low(high: str, low: str) -> str:
        return "\n".join(f"{way}: {text}" for way, text in (("High", high), ("Low", low)) if text)

    modules = [
        Cell(text, aside=f"against {row.rival}" * bool(text))
        for row in rows
        for text in [high_and_low(row.modules_high, row.modules_low)]
    ]
    names = [Cell(row.subtype, aside=f"within {row.parent}" * bool(row.parent)) for row in rows]
    return TableBlock(
        name,
        title,
        " ".join(f"{subtypes.titles[each]} ({subtypes.verdict(each)})." for each in shown),
        [
            texts("Partition", table["partition"].str.replace("_", " ")),
            Column("Group", names, numeric=False),
            numbers("Samples", table["size"], whole),
            texts("Genes", [high_and_low(row.high, row.low) for row in rows]),
            Column("Modules", modules, "against the most similar other group", numeric=False),
            texts("Sample sheet", table["clinical"]),
        ],
    )


def _member_table(subtypes: Subtypes, named: Sequence[str]) -> TableBlock:
    """Of the leading partitions, and of any other that a finding names."""
    rows = [
        (partition, group, samples)
        for partition in dict.fromkeys([*subtypes.divided, *named])
        if not partition.startswith("column:")
        for classes in [subtypes.classes(partition)]
        for group in class_colours(classes)
        for samples in [classes.index[classes == group]]
    ]
    table = pd.DataFrame(rows, columns=["partition", "group", "samples"])
    return TableBlock(
        "member-table",
        "The members of each group",
        "subtypes.tsv has a row for each sample.",
        [
            texts("Partition", [partition.replace("_", " ") for partition, _, _ in rows]),
            texts("Group", table["group"]),
            texts("Samples", table["samples"].map(", ".join)),
        ],
        folded=sum(map(len, table["samples"])) > MAX_UNFOLDED,
        search="Search samples",
    )


def _class_table(subtypes: Subtypes) -> TableBlock | None:
    assignments = subtypes.result.assignments
    known = assignments[assignments["partition"] == subtypes.known]
    found = assignments[assignments["partition"].isin(subtypes.leading)]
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
            texts("Grade", table["grade"]),
            numbers(
                "Replication",
                table["replication"],
                decimal,
                "ARI between halves that share no gene and no sample",
            ),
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
        folded=len(table) > 10,
    )
