"""Say in plain sentences what was found, what was left out and how it was done."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from markergraph.analysis.markers.dao2010 import DRAWS
from markergraph.analysis.markers.data import OWN, MarkerData
from markergraph.analysis.markers.evidence import Evidence
from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.search import Mined
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.errors import counted, listed
from markergraph.model.markers import MarkerResult
from markergraph.model.p_values import format_p

RULES = {
    "controls": "in the top or bottom 5% of moderated z-scores against the controls",
    "paired": "when among the top 10% of standardised values in just one sample of a pair",
    "tails": "in the top or bottom 5% of the cases' standardised values",
    "residual": "in the top or bottom 5% of scaled residuals",
    OWN: "as the supplied labels gave them",
}
PURPOSES = {
    "shift": "sets that tell cases from controls",
    "subgroup": "sets altered in only some cases",
    "dao2010": "sets that are rare among random subnetworks",
    "support": "sets carried by the most cases",
}
RANKINGS = {
    "shift": "the {statistic} of their activity (the signed mean of standardised values)",
    "subgroup": "how sharply their residual activity sets up to 70% of the cases apart from all "
    "other samples, penalised for the choice of those cases",
    "dao2010": f"their P-value among {DRAWS:,} random connected subnetworks of the same size",
    "support": "the number of cases that carry them",
}


def described(
    result: MarkerResult, data: MarkerData, pools: Mapping[str, Mined], evidence: Evidence
) -> MarkerResult:
    rankings = list(result.rankings.itertuples())
    matters, on_network = _network_finding(rankings, len(evidence.rewirings))
    findings = [_finding(row, result, data, pools[row.label_rule], evidence) for row in rankings]
    return replace(
        result,
        findings=tuple(filter(None, [*data.batch_warnings, *findings, on_network])),
        notes=(*data.notes, *_search_notes(result, pools), *evidence.notes),
        methods=_methods(result, data, pools, evidence),
        network_matters=matters,
        network_finding=on_network,
    )


def _finding(
    row: Any, result: MarkerResult, data: MarkerData, pool: Mined, evidence: Evidence
) -> str:
    options = data.procedure.options
    if not row.markers:
        if row.candidates:
            return f"The {row.ranking} ranking has no marker: the cases are too few to split."
        cut_short = pool.stopped_early or options.max_candidates
        least = options.min_support or (pool.min_support if cut_short else 2)
        return (
            f"The {row.ranking} ranking has no marker: no {options.min_size} connected genes of "
            f"density {options.density:g} are altered together in {least} or "
            "more cases."
        )
    markers = result.markers[result.markers["ranking"] == row.ranking]
    first = markers.iloc[0]
    sentence = f"The {row.ranking} ranking ({PURPOSES[row.ranking]}) has "
    sentence += counted(row.markers, "marker")
    if markers["q"].notna().all() and (row.significant or evidence.q_has_power):
        sentence += (
            f", {row.significant} of them at q ≤ {SIGNIFICANT}"
            if row.significant
            else f", but none reaches q ≤ {SIGNIFICANT}, so chance may explain them"
        )
    cases, genes = data.is_case.sum(), listed(first["genes"].split(), 10).replace(",", "")
    if row.ranking == "subgroup":
        extent = f"sets {first['subgroup_size']:,} of the {cases:,} cases apart"
    elif row.ranking == "shift":
        extent = f"separates the groups with t = {first['score']:.1f}"
    else:
        extent = f"is altered as a whole in {first['support']:,} of the {cases:,} cases"
    return f"{sentence}. The first ({genes}) {extent}."


def _network_finding(rankings: list[Any], rewirings: int) -> tuple[bool | None, str]:
    """The verdict is that of the first ranking with markers; the sentence covers them all."""
    tested = [row for row in rankings if row.markers]
    if not tested or (rewirings + 1) * SIGNIFICANT < 1:
        return None, ""
    sentences = [
        f"The network matters for the {row.ranking} ranking: its best markers beat those of "
        f"{rewirings} rewired networks"
        if row.p_network <= SIGNIFICANT
        else f"The network makes no clear difference to the {row.ranking} ranking: its best "
        f"markers do not stand out from those of {rewirings} rewired networks"
        for row in tested
    ]
    figures = [
        f" ({row.statistic} {row.top:.1f} against {row.rewired_top:.1f}, "
        f"P = {format_p(row.p_network)})."
        for row in tested
    ]
    text = " ".join(a + b for a, b in zip(sentences, figures, strict=True))
    return bool(tested[0].p_network <= SIGNIFICANT), text


def _search_notes(result: MarkerResult, pools: Mapping[str, Mined]) -> list[str]:
    notes = []
    for rule, pool in pools.items():
        aside = result.set_aside[result.set_aside["label_rule"] == rule]
        if len(aside):
            largest = aside.iloc[np.argmax(aside["size"])]
            genes = listed(largest["genes"].split(), 4)
            notes.append(
                f"With the {rule} labels, the search set aside "
                f"{counted(len(aside), 'dense region')} with too many subsets to list, keeping a "
                f"greedily grown set in place of each. The largest ({genes}) went at a support of "
                f"{largest['level']}."
            )
        if pool.stopped_early:
            notes.append(
                f"With the {rule} labels, the search spent its budget at a support of "
                f"{pool.min_support:,}. Sets that fewer cases carry were not looked for."
            )
    return notes


def _methods(
    result: MarkerResult, data: MarkerData, pools: Mapping[str, Mined], evidence: Evidence
) -> str:
    options, cache = data.procedure.options, data.procedure.cache
    cases, controls = int(data.is_case.sum()), int((~data.is_case).sum())
    sentences = [
        f"Subnetwork markers (Dao et al. 2010) were sought in {counted(cases, 'case')} and "
        f"{counted(controls, 'control')}, among {len(result.background):,} network genes. "
        f"A marker is a connected set of at least {options.min_size} genes, with a density of at "
        f"least {options.density:g}, whose genes are each up or down in the same cases."
    ]
    if options.covariates and cache:
        names = listed(map(covariate_column, options.covariates))
        sentences.append(f"Expression was adjusted for {names} by regression.")
    rules = data.procedure.rules
    if cache and ("subgroup" in rules or "residual" in pools):
        factors = counted(cache.residuals.factors, "broad principal component")
        sentences.append(f"Residuals were taken after {factors}.")
    for row in result.rankings.itertuples():
        pool = pools[row.label_rule]
        if options.min_support is None and options.max_candidates is None:
            search = (
                f"Searches at falling levels of support, down to {pool.min_support} cases, gave"
            )
        else:
            search = f"An exact search at a support of {pool.min_support} cases gave"
        order = RANKINGS[row.ranking].format(statistic=row.statistic)
        if options.rerank and row.ranking == "dao2010" and controls:
            order += ", the selected ones then by mutual information with the group"
        sentences.append(
            f"For the {row.ranking} ranking, genes were called up or down {RULES[row.label_rule]}. "
            f"{search} {counted(row.candidates, 'candidate')}, which were ranked by {order}."
        )
    sentences.append(
        f"Up to {options.max_markers} were selected from the top of a ranking, skipping any with "
        "over half of its genes already used."
    )
    if evidence.permutations and cache:
        within = ["patients"] * cache.design.in_pairs + ["strata"] * bool(cache.design.strata.any())
        sentences.append(
            f"False discovery rates came from {len(evidence.permutations):,} permutations of the "
            f"groups{' within ' + ' and '.join(within) if within else ''}, each redone from the "
            "labels on."
        )
    if evidence.rewirings:
        sentences.append(
            f"Each marker was compared with the best of each of {len(evidence.rewirings):,} "
            "networks in which genes of like degree had changed places."
        )
    if evidence.resamples:
        sentences.append(
            f"Stability is the share of {len(evidence.resamples):,} subsamples of 80% of the "
            "patients in which over half of a marker came back."
        )
    return " ".join([*sentences, f"The seed was {options.seed}."])
