"""Subtypes in plain sentences."""

from __future__ import annotations

from typing import Any

from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.samples.sheet import TECHNICAL, TIED_P, described
from markergraph.analysis.subtypes import agreement
from markergraph.analysis.subtypes.features import Features
from markergraph.analysis.subtypes.graph import COMPONENTS, VARIABLE_GENES
from markergraph.analysis.subtypes.partitions import LISTED_MODULES, Clusterings, Partition
from markergraph.analysis.subtypes.replication import SPLITS
from markergraph.analysis.subtypes.separation import ROTATIONS
from markergraph.model.errors import listed
from markergraph.model.subtype_options import SubtypeOptions
from markergraph.model.subtypes import DISTINCT, NONE, OVERLAPPING, SubtypeResult

UNSTABLE = 0.6
WEAK = 0.3
CLOSELY_TIED = 0.5
DESCRIBED_SUBTYPES = 8


def findings(
    result: SubtypeResult, clusterings: Clusterings, options: SubtypeOptions
) -> tuple[str, ...]:
    consensus = clusterings.partitions[0]
    others = [
        partition
        for partition in clusterings.partitions
        if partition.kind in ("view", "markers") and partition.group != consensus.group
    ]
    levels = [partition for partition in clusterings.partitions if partition.kind == "level"]
    batches, ties = _ties(result, [partition.id for partition in (consensus, *levels, *others)])
    sentences = [_opening(result, consensus, others), *batches]
    if result.adjust_for:
        sentences[0] += (
            f" Genes were adjusted for {listed(map(covariate_column, result.adjust_for))}."
        )
    if options.k and consensus.choice and consensus.choice.k != options.k:
        alone = consensus.choice.k
        if alone == 1 or consensus.grade != NONE:
            best = alone if alone > 1 else "none (no subtypes)"
            sentences.append(f"k = {options.k} was given; left open, k would be {best}.")
    sentences += [_level(level) for level in levels]
    if consensus.grade != NONE and consensus.k <= DESCRIBED_SUBTYPES:
        own = result.subtypes[result.subtypes["partition"] == consensus.id]
        sentences += [_portrait(row) for row in own.to_dict("records")]
    for partition in others:
        if partition.kind == "markers":
            sentences.append(f"The activity of {partition.name} {_verdict(result, partition)}")
        elif partition.grade == DISTINCT:
            verdict = _verdict(result, partition)
            sentences.append(f"{partition.id.capitalize()} ({partition.name}) {verdict}")
    if smooth := [
        f"{view.id} ({view.name})"
        for view in others
        if view.kind == "view" and view.grade != DISTINCT
    ]:
        sentences.append(f"The samples vary along {listed(smooth)}, without distinct groups.")
    return (*sentences, *_agreement(result), *ties)


def notes(
    result: SubtypeResult, clusterings: Clusterings, markers: Features | None, unrelated: int | None
) -> tuple[str, ...]:
    said = []
    modules, samples = result.modules, len(clusterings.features.samples)
    if modules.empty:
        said.append(
            "There is no module, so there are no views, and only genes describe the subtypes."
        )
    if len(clusterings.clustered) < samples:
        said.append(
            f"{len(clusterings.clustered):,} of the {samples:,} samples were clustered: no "
            "replicate, and at most max_clustered. The others joined the nearest subtype."
        )
    if lost := result.markers["marker"].nunique() - (0 if markers is None else len(markers.names)):
        said.append(f"Markers left out because over half of their genes are not measured: {lost}.")
    if markers is not None and result.known_groups:
        said.append(
            f"If the markers were mined against '{result.known_groups}' in this cohort, their "
            "agreement with it is no independent evidence."
        )
    if splits := [found.id for found in clusterings.partitions if found.kind == "split"]:
        said.append(
            f"A continuum is cut in two so that it can be tested against survival: "
            f"{listed(splits)}. Its halves are not subtypes."
        )
    if len(modules) > LISTED_MODULES:
        said.append(
            f"Of the {len(modules):,} modules, the first {LISTED_MODULES} have a score and a "
            "partition of their own."
        )
    if unrelated is not None:
        tested = modules[modules["p_matched"].notna()]
        if len(tested) < len(modules):
            said.append(f"The first {len(tested)} modules met random gene sets (null_modules).")
        if short := int(tested["p_unrelated"].isna().sum()):
            said.append(
                f"Only {unrelated:,} annotated genes are outside the modules and not co-expressed "
                f"with them, too few for the null of Xu et al. in {short} of {len(tested)} "
                "modules. Use p_matched, from random sets of equal variance."
            )
    return tuple(said)


def methods(result: SubtypeResult, clusterings: Clusterings, options: SubtypeOptions) -> str:
    consensus = clusterings.partitions[0]
    linkage = f"{options.linkage.replace('ward', 'Ward')} linkage"
    if options.combine == "vote":
        text = (
            f"Samples were clustered on the centred genes of each module by {options.distance} "
            f"distance and {linkage}, and the modules were combined by majority vote. "
        )
        rule = "the largest at which every two clusters were separated"
    else:
        counts = ", ".join(f"{count:,}" for count in VARIABLE_GENES)
        sets = f"each half of the {counts} most variable genes"
        text = (
            "Features were centred and Pareto-scaled. On "
            f"{consensus.name if consensus.group == clusterings.markers else sets}, samples were "
            f"linked by their squared positive {options.distance} similarity in {COMPONENTS} "
            "principal components, each scaled to the root of its standard deviation. The summed "
            f"graph was divided by {linkage} and k-means on its two-step diffusion map, and the "
            "clusters were refined by a Gaussian mixture with one shared covariance. "
        )
        rule = (
            "the largest at which the clusters were barely linked, or else the smallest near the "
            "peak of modularity"
        )
    if options.max_views > 1 and len(result.modules):
        text += "Modules that arranged the samples alike formed a view, which was clustered alike. "
    text += (
        f"The number of subtypes was set to {options.k}. "
        if options.k
        else f"The number of subtypes, at most {options.max_k}, was {rule}. "
    )
    text += (
        "A partition was graded distinct if every two clusters had a valley between them and were "
        f"further apart than in a flat distribution and in all {ROTATIONS} random rotations of "
        "their samples; and else overlapping if it agreed beyond chance between halves of the "
        f"cohort that shared no gene and no sample ({SPLITS} splits). "
    )
    text += (
        f"Stability was measured in {agreement.REPEATS[options.combine]} repeats on "
        f"{agreement.REPEAT_SHARE:.0%} of the samples (at most {agreement.REPEAT_SAMPLES})."
    )
    if result.known_groups:
        text += f" Agreement with '{result.known_groups}' is the adjusted Rand index"
        tested = result.modules["p_matched"].notna().any()
        text += (
            f", for modules tested against {options.null_sets:,} random sets." if tested else "."
        )
    return text + f" The seed was {options.seed}."


def _opening(result: SubtypeResult, consensus: Partition, others: list[Partition]) -> str:
    if consensus.k > 1:
        return f"The consensus of {consensus.name} {_verdict(result, consensus)}"
    if divided := [partition.id for partition in others if partition.k > 1]:
        return f"Subtypes show in {listed(divided)}, but not in the consensus of {consensus.name}."
    return (
        f"No subtypes: on {consensus.name}, the samples of {result.cohort} do not fall into groups."
    )


def _verdict(result: SubtypeResult, partition: Partition) -> str:
    if partition.k == 1:
        return "shows no subtypes."
    sizes = result.subtypes["size"][result.subtypes["partition"] == partition.id].tolist()
    counts = ", ".join(f"{size:,}" for size in sizes[:-1]) + f" and {sizes[-1]:,}"
    stability = result.partitions.set_index("partition")["stability"][partition.id]
    groups = "clusters" if partition.grade == NONE else f"{partition.grade} subtypes"
    text = f"gives {partition.k} {groups} of {counts} samples"
    if stability >= -1:
        text += f" (stability {stability:.2f}{', which is low' if stability < UNSTABLE else ''})"
    text += "."
    if partition.grade == OVERLAPPING:
        text += (
            f" They come back{' only weakly' if partition.replication < WEAK else ''} from other "
            f"genes and samples (ARI {partition.replication:.2f}), and not every two have a valley "
            "between them: they may be parts of a continuum."
        )
    elif partition.grade == NONE:
        text += " They are no subtypes: they are not distinct, nor shown to come back."
    return text + (" A cluster of one sample is an outlier." if sizes[-1] == 1 else "")


def _level(level: Partition) -> str:
    if level.id == "consensus_coarse":
        return f"They form {level.k} distinct groups ({level.id}): {listed(level.subtypes)}."
    return (
        f"They divide further into {level.k} {level.grade} subtypes ({level.id}): "
        f"{listed(level.subtypes, 16)}."
    )


def _portrait(row: dict[Any, Any]) -> str:
    genes = [f"{side} in {row[side]}" for side in ("high", "low") if row[side]]
    text = f"{row['subtype']} is {', and '.join(genes) or 'average'}."
    if modules := [
        f"{side}er in {names.split('; ')[0]}"
        for side in ("high", "low")
        if (names := row[f"modules_{side}"])
    ]:
        text += f" Against {row['rival']}, its nearest rival, it is {', and '.join(modules)}."
    return text + (f" It goes with {row['clinical']}." if row["clinical"] else "")


def _agreement(result: SubtypeResult) -> list[str]:
    scored = result.partitions.set_index("partition").dropna(subset="ari")
    if "consensus" not in scored.index:
        return []

    def ari(partition: str) -> str:
        value, low, high = scored.loc[partition, ["ari", "ari_low", "ari_high"]].to_numpy(float)
        return f"{value:z.2f}" + (f" ({low:z.2f} to {high:z.2f})" if low <= high else "")

    text = (
        f"Against '{result.known_groups}', the consensus has an adjusted Rand index of "
        f"{ari('consensus')}"
    )
    for baseline in ("top_genes", "random"):
        if baseline in scored.index:
            text += f"; {scored['name'][baseline]} give {ari(baseline)}"
    return [text + "."]


def _ties(result: SubtypeResult, shown: list[str]) -> tuple[list[str], list[str]]:
    """Subtypes that follow a column of the sheet may be that column, or a batch, in disguise."""
    ties = result.associations
    technical = ties["column"].map(lambda name: bool(TECHNICAL.search(name))).astype(bool)
    close = (ties["p"] <= TIED_P) & (technical | (ties["cramers_v"] >= CLOSELY_TIED))
    ties = ties[close & ties["partition"].isin(shown) & (ties["column"] != result.known_groups)]
    batches: dict[str, str] = {}
    others: dict[str, str] = {}
    for column, tied in ties.groupby("column"):
        partition, strength = tied.loc[tied["cramers_v"].idxmax()][["partition", "cramers_v"]]
        tie = f"{described(str(column))} ({partition}, Cramér's V = {strength:.2f})"
        (batches if TECHNICAL.search(str(column)) else others)[str(column)] = tie
    adjusted = [covariate_column(name) for name in result.adjust_for]
    remedy = ", ".join(f'"{name}"' for name in dict.fromkeys([*adjusted, *batches]))
    warning = f"The subtypes may be technical: they follow {listed(batches.values())}. " + (
        "That is so even after the adjustment, which removes only differences of the mean."
        if set(batches) <= set(adjusted)
        else f"Set adjust_for = [{remedy}] to remove that before clustering."
    )
    caution = (
        f"The subtypes follow the sheet's {listed(others.values())}. If such a column marks "
        "batches, name it in adjust_for."
    )
    return [warning] if batches else [], [caution] if others else []
