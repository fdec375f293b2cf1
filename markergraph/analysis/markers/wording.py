"""Say in plain sentences what was found, what was left out and how it was done."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from markergraph.analysis.markers.dao2010 import DRAWS
from markergraph.analysis.markers.data import OWN, MarkerData
from markergraph.analysis.markers.evidence import Evidence
from markergraph.analysis.markers.labels import tail_against_controls
from markergraph.analysis.markers.question_wording import (
    SHUFFLED,
    answer,
    caveats,
    described_scores,
    searched,
)
from markergraph.analysis.markers.tables import searches
from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.scale import SCALE_NOTES
from markergraph.analysis.search import Mined
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.errors import counted, listed
from markergraph.model.marker_options import Ranking
from markergraph.model.markers import MarkerResult
from markergraph.model.p_values import format_p
from markergraph.model.run import marker_titles

RULES = {
    "controls": "in the top or bottom {tail:.0%} of moderated z-scores against the controls",
    "paired": "when among the top 10% of standardised values in just one sample of a pair",
    "tails": "in the top or bottom {own:.0%} of the cases' standardised values",
    "residual": "in the top or bottom 5% of scaled residuals",
    OWN: "as the supplied labels or table gave them",
}
PURPOSES = {
    "complex": "whole complexes that are up or down",
    "shift": "sets that tell cases from controls",
    "subgroup": "sets altered in only some cases",
    "dao2010": "sets that are rare among random subnetworks",
    "support": "sets carried by the most cases",
}
RANKINGS = {
    "shift": "their genes' mean slope in a ridge regression on all genes, times how far their "
    "activity (the signed mean of standardised values) separates the groups, allowing for "
    "measurement error",
    "subgroup": "how sharply their residual activity sets up to 70% of the cases apart from all "
    "other samples, penalised for the choice of those cases",
    "dao2010": f"their P-value among {DRAWS:,} random connected subnetworks of the same size",
    "support": "the number of cases that carry them",
}
COMPLEXES = (
    "Each gene got a normal score from the rank of its {score}. "
    "From {pairs} of interacting genes called alike in {support} or more cases, connected and "
    "dense sets of one sign were grown greedily, and ranked by their summed scores over the root "
    "of their size, skipping any with over a quarter of its genes already used. {test}"
)
LEADING = 5


def described(
    result: MarkerResult,
    data: MarkerData,
    pools: Mapping[Ranking, Mined],
    evidence: Evidence,
    coverage: str,
) -> MarkerResult:
    matters, on_network = _network_finding(result, len(evidence.rewirings))
    findings = [
        _finding(row, result) if row.markers else _nothing(row, data, pools[row.ranking], coverage)
        for row in _rankings(result)
    ]
    search_notes = _search_notes(result, searches(data, pools))
    return replace(
        result,
        findings=tuple(filter(None, [*data.batch_warnings, *findings, on_network, *caveats(data)])),
        notes=(*data.notes, coverage, *search_notes, *evidence.notes),
        methods=_methods(result, data, pools, evidence),
        network_matters=matters,
        network_finding=on_network,
    )


def with_titles(result: MarkerResult, enrichment: EnrichmentResult) -> MarkerResult:
    """The result, with the complexes in its findings called by their names in the ontology."""
    titled = {
        _finding(row, result): _finding(row, result, enrichment)
        for row in _rankings(result)
        if row.markers
    }
    return replace(result, findings=tuple(titled.get(each, each) for each in result.findings))


def _rankings(result: MarkerResult) -> list[Any]:
    return list(result.rankings.itertuples())


def _nothing(row: Any, data: MarkerData, pool: Mined, coverage: str) -> str:
    options = data.procedure.options
    genes = f"no {options.min_size} connected genes of density {options.density:g}"
    cut_short = pool.stopped_early or options.max_candidates
    least = options.min_support or (pool.min_support if cut_short else 2)
    cause = f"{genes} are altered together in {least} or more cases"
    if row.candidates or data.procedure.questions:
        grown = row.ranking == "complex"
        cause = f"{genes} move one way" if grown else "the cases are too few to split"
    return f"The {row.ranking} ranking has no marker: {cause} ({coverage.removesuffix('.')})."


def _finding(row: Any, result: MarkerResult, enrichment: EnrichmentResult | None = None) -> str:
    if result.question != "groups":
        return answer(result, enrichment)
    markers = result.reported[result.reported["ranking"] == row.ranking]
    sentence = f"The {row.ranking} ranking ({PURPOSES[row.ranking]}) has "
    if markers.empty:
        return f"{sentence}no marker at q ≤ {SIGNIFICANT}: chance may explain all that it found."
    sentence += counted(row.markers, "marker")
    if row.significant:
        sentence += f", {row.significant} of them at q ≤ {SIGNIFICANT}"
        markers = markers[markers["q"] <= SIGNIFICANT]
    if row.ranking == "complex":
        titles = marker_titles(result, enrichment)
        leading = "; ".join(
            f"{titles[each['name']]} ({len(each['extended'].split())} genes, {each['direction']} "
            f"in {each['altered_share']:.0%} of the cases)"
            for each in markers.head(LEADING).to_dict("records")
        )
        return f"{sentence}. Leading: {leading}."
    first, cases = markers.iloc[0], result.samples["is_case"].sum()
    genes = listed(first["genes"].split(), 10).replace(",", "")
    if row.ranking == "subgroup":
        extent = f"sets {first['subgroup_size']:,} of the {cases:,} cases apart"
    elif row.ranking == "shift":
        extent = f"separates the groups with t = {first['score']:.1f}"
    else:
        extent = f"is altered as a whole in {first['support']:,} of the {cases:,} cases"
    return f"{sentence}. The first ({genes}) {extent}."


def _network_finding(result: MarkerResult, rewirings: int) -> tuple[bool | None, str]:
    """The verdict is that of the first reported ranking; the sentence covers them all."""
    if result.markers.empty or (rewirings + 1) * SIGNIFICANT < 1:
        return None, ""
    tested = [row for row in _rankings(result) if row.ranking in set(result.reported["ranking"])]
    sentences = []
    for row in tested:
        sentence = (
            f"The network matters for the {row.ranking} ranking: its best markers beat those of"
            if row.p_network <= SIGNIFICANT
            else f"The network makes no clear difference to the {row.ranking} ranking: its best "
            "markers do not stand out from those of"
        )
        sentences.append(
            f"{sentence} {rewirings} rewired networks ({row.top_statistic} {row.top:.1f} against "
            f"{row.rewired_top:.1f}, P = {format_p(row.p_network)})."
        )
        if row.ranking == "complex" and row.p_network <= SIGNIFICANT and not row.significant:
            sentences.append("Without q, that shows only that their genes move together.")
    return bool(tested and tested[0].p_network <= SIGNIFICANT), " ".join(sentences)


def _search_notes(result: MarkerResult, pools: Mapping[str, Mined]) -> list[str]:
    notes = []
    for rule, pool in pools.items():
        aside = result.set_aside[result.set_aside["label_rule"] == rule]
        if len(aside):
            largest = aside.iloc[np.argmax(aside["size"])]
            genes = listed(largest["genes"].split(), 4)
            notes.append(
                f"With the {rule} labels, one greedily grown set stands for each region too "
                f"densely connected to search exactly ({len(aside):,} in all). The largest "
                f"({genes}) was met at a support of {largest['level']}."
            )
        if pool.stopped_early:
            notes.append(
                f"With the {rule} labels, the search spent its budget at a support of "
                f"{pool.min_support:,}. Sets that fewer cases carry were not looked for."
            )
    return notes


def _methods(
    result: MarkerResult, data: MarkerData, pools: Mapping[Ranking, Mined], evidence: Evidence
) -> str:
    options, cache = data.procedure.options, data.procedure.cache
    cases, controls = int(data.is_case.sum()), int((~data.is_case).sum())
    sentences = [
        f"Subnetwork markers (Dao et al. 2010) were sought in {searched(result)}, "
        f"among {len(result.background):,} network genes. "
        f"A marker is a connected set of at least {options.min_size} genes, with a density of at "
        f"least {options.density:g}, whose genes are each up or down in the same cases."
    ]
    if cache:
        scale = SCALE_NOTES[cache.prepared.preparation.scale]
        sentences.append(f"The matrix holds {scale}; each sample was centred on its median.")
    if options.covariates and cache:
        names = listed(map(covariate_column, options.covariates))
        sentences.append(f"Expression was adjusted for {names} by regression.")
    rules = data.procedure.rules
    if cache and ("subgroup" in rules or "residual" in data.signs):
        factors = counted(cache.residuals.factors, "broad principal component")
        sentences.append(f"Residuals were taken after {factors}.")
    for row in _rankings(result):
        pool = pools[row.ranking]
        rule = RULES[row.label_rule].format(
            tail=tail_against_controls(cases), own=data.procedure.tail(cases)
        )
        sentences.append(f"For the {row.ranking} ranking, genes were called up or down {rule}.")
        if row.ranking == "complex":
            seeds = {"pairs": counted(row.candidates, "pair"), "support": pool.min_support}
            sentences.append(COMPLEXES.format(**seeds, **described_scores(result, row.statistic)))
            continue
        if options.min_support is None and options.max_candidates is None:
            search = (
                f"Searches at falling levels of support, down to {pool.min_support} cases, gave"
            )
        else:
            search = f"An exact search at a support of {pool.min_support} cases gave"
        order = RANKINGS[row.ranking]
        if options.rerank and row.ranking == "dao2010" and controls:
            order += ", the selected ones then by mutual information with the group"
        sentences.append(
            f"{search} {counted(row.candidates, 'candidate')}, which were ranked by {order}."
        )
    sentences.append(
        f"Up to {options.max_markers} were selected from the top of a ranking, skipping any valid "
        "set with over half of its genes already used."
    )
    if evidence.permutations and cache:
        within = " within strata" * bool(cache.design.strata.any())
        sentences.append(
            f"False discovery rates came from {len(evidence.permutations):,} permutations of the "
            f"{SHUFFLED.get(result.question, 'groups')}{within}, each redone from the "
            f"{'labels' if result.question == 'groups' else 'scores of the genes'} on."
        )
        if cache.design.in_pairs:
            test = "paired" if options.paired else "unpaired"
            sentences.append(
                f"The groups were shuffled between each patient's own samples; "
                f"the t-test was {test}."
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
