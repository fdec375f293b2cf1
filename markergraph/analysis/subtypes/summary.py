"""Subtypes in plain sentences."""

from __future__ import annotations

from markergraph.analysis.samples.sheet import TECHNICAL, TIED_P, described
from markergraph.analysis.subtypes import agreement
from markergraph.analysis.subtypes.features import Features
from markergraph.analysis.subtypes.partitions import LISTED_MODULES, Clusterings, Partition
from markergraph.analysis.subtypes.separation import ROTATIONS
from markergraph.model.errors import listed
from markergraph.model.subtype_options import SubtypeOptions
from markergraph.model.subtypes import SubtypeResult

UNSTABLE = 0.6
CLOSELY_TIED = 0.5


def findings(
    result: SubtypeResult, clusterings: Clusterings, options: SubtypeOptions
) -> tuple[str, ...]:
    consensus = clusterings.partitions[0]
    others = [
        partition
        for partition in clusterings.partitions
        if partition.kind in ("view", "markers") and partition.group != consensus.group
    ]
    sentences = [f"The consensus of {consensus.name} {_verdict(result, consensus, options)}"]
    if consensus.k == 1 and (divided := [partition.id for partition in others if partition.k > 1]):
        sentences[0] = (
            f"Subtypes show in {listed(divided)}, but not in all {consensus.name} at once."
        )
    elif consensus.k == 1:
        sentences[0] = (
            f"No subtypes: on {consensus.name}, the samples of {result.cohort} vary without "
            "falling into distinct groups."
        )
    if options.k and consensus.choice and not consensus.choice.evidence[options.k].distinct:
        alone = consensus.choice.k
        sentences.append(
            f"k = {options.k} was given, and not all of those clusters are distinct from each "
            f"other; left open, k would be {alone if alone > 1 else 'none (no subtypes)'}."
        )
    for partition in others:
        if partition.kind == "markers":
            sentences.append(
                f"The activity of {partition.name} {_verdict(result, partition, options)}"
            )
        elif partition.k > 1:
            verdict = _verdict(result, partition, options)
            sentences.append(f"{partition.id.capitalize()} ({partition.name}) {verdict}")
    if smooth := [
        f"{view.id} ({view.name})" for view in others if view.kind == "view" and view.k == 1
    ]:
        sentences.append(
            f"The samples vary along {listed(smooth)} as a continuum, with no subtypes."
        )
    shown = [partition.id for partition in (consensus, *others)]
    return (*sentences, *_agreement(result), *_ties(result, shown))


def notes(
    result: SubtypeResult, clusterings: Clusterings, markers: Features | None, unrelated: int | None
) -> tuple[str, ...]:
    said = []
    modules, samples = result.modules, len(clusterings.features.samples)
    if modules.empty:
        said.append(
            f"There is no module, so the consensus rests on {clusterings.partitions[0].name}."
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
            f"All {len(modules):,} modules are in the consensus; the first {LISTED_MODULES} also "
            "have a partition of their own."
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


def methods(result: SubtypeResult, options: SubtypeOptions) -> str:
    combined = "majority vote" if options.combine == "vote" else "co-association"
    text = (
        f"Samples were clustered on the centred genes of each module by {options.distance} "
        f"distance and {options.linkage.replace('ward', 'Ward')} linkage, and the modules were "
        f"combined by {combined}. "
    )
    if options.max_views > 1:
        text += "Modules that arranged the samples alike formed a view. "
    text += (
        f"The number of subtypes was set to {options.k}. "
        if options.k
        else f"The number of subtypes was the largest, up to {options.max_k}, at which every two "
        f"clusters were further apart than in a flat distribution and than in all {ROTATIONS} "
        "random rotations of their samples, which keep the genes' covariance. "
    )
    text += (
        f"Stability was measured in {agreement.REPEATS} repeats on {agreement.REPEAT_SHARE:.0%} of "
        f"the samples (at most {agreement.REPEAT_SAMPLES})."
    )
    if result.known_groups:
        text += f" Agreement with '{result.known_groups}' is the adjusted Rand index"
        tested = result.modules["p_matched"].notna().any()
        text += (
            f", for modules tested against {options.null_sets:,} random sets." if tested else "."
        )
    return text + f" The seed was {options.seed}."


def _verdict(result: SubtypeResult, partition: Partition, options: SubtypeOptions) -> str:
    if partition.k == 1:
        return "is a continuum, with no subtypes."
    sizes = result.subtypes["size"][result.subtypes["partition"] == partition.id].tolist()
    counts = ", ".join(f"{size:,}" for size in sizes[:-1]) + f" and {sizes[-1]:,}"
    stability = result.partitions.set_index("partition")["stability"][partition.id]
    distinct = not options.k or (partition.choice and partition.choice.evidence[options.k].distinct)
    text = f"gives {partition.k} {'subtypes' if distinct else 'clusters'} of {counts} samples"
    if stability >= -1:
        text += f" (stability {stability:.2f}{', which is low' if stability < UNSTABLE else ''})"
    return text + (". A cluster of one sample is an outlier." if sizes[-1] == 1 else ".")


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


def _ties(result: SubtypeResult, shown: list[str]) -> list[str]:
    """Subtypes that follow a column of the sheet may be that column, or a batch, in disguise."""
    ties = result.associations
    technical = ties["column"].map(lambda name: bool(TECHNICAL.search(name))).astype(bool)
    close = (ties["p"] <= TIED_P) & (technical | (ties["cramers_v"] >= CLOSELY_TIED))
    ties = ties[close & ties["partition"].isin(shown) & (ties["column"] != result.known_groups)]
    batches: list[str] = []
    others: list[str] = []
    for column, tied in ties.groupby("column"):
        partition, strength = tied.loc[tied["cramers_v"].idxmax()][["partition", "cramers_v"]]
        tie = f"{described(str(column))} ({partition}, Cramér's V = {strength:.2f})"
        (batches if TECHNICAL.search(str(column)) else others).append(tie)
    sentences = (
        [f"The subtypes may be technical: they follow {listed(batches)}."] if batches else []
    )
    if others:
        sentences.append(
            f"The subtypes follow the sheet's {listed(others)}. That is no discovery if such a "
            "column marks batches."
        )
    return sentences
