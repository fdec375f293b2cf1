"""Lay the markers and their evidence out as the tables of a `MarkerResult`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.markers.evidence import Evidence, best, top
from markergraph.analysis.markers.rankings import Ranker, Selection
from markergraph.analysis.network import Adjacency, signed_names
from markergraph.analysis.search import Mined, supporting_cases
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.marker_options import Ranking
from markergraph.model.markers import MarkerResult

Row = tuple[Any, ...]


def tabulate(
    data: MarkerData,
    network: Adjacency,
    pools: Mapping[str, Mined],
    observed: Mapping[Ranking, Selection],
    evidence: Evidence,
) -> MarkerResult:
    rows: dict[str, list[Row]] = defaultdict(list)
    for ranking, selection in observed.items():
        rule = data.procedure.rules[ranking]
        for table, row in _ranking_rows(data, network, ranking, pools[rule], selection, evidence):
            rows[table].append(row)
    for null, runs in (("permutation", evidence.permutations), ("rewiring", evidence.rewirings)):
        rows["nulls"] += [
            (null, ranking, repeat, len(run[ranking]), *_best_and_top(run[ranking]))
            for ranking in observed
            for repeat, run in enumerate(runs, 1)
        ]
    rows["set_aside"] = [
        (rule, aside.level, len(aside.members), _spelled(aside.members, network))
        for rule, pool in pools.items()
        for aside in pool.set_aside
    ]
    frames: dict[str, Any] = {
        table: pd.DataFrame(own, columns=MarkerResult.columns(table)) for table, own in rows.items()
    }
    return MarkerResult(
        samples=pd.DataFrame({"sample": data.sheet.index, "is_case": data.is_case}),
        background=pd.DataFrame({"gene": network.genes[np.diff(network.starts) > 0]}),
        **frames,
    )


def _ranking_rows(
    data: MarkerData,
    network: Adjacency,
    ranking: Ranking,
    pool: Mined,
    selection: Selection,
    evidence: Evidence,
) -> Iterator[tuple[str, Row]]:
    procedure, samples = data.procedure, data.sheet.index
    rule, cases = procedure.rules[ranking], samples[data.is_case]
    ranker = Ranker(network, procedure.options, procedure.cache, data.is_case)
    splitter = ranker.splitter() if ranking == "subgroup" else None
    extended = ranker.extend(ranking, selection.sets)
    q = evidence.q(ranking, selection.statistics)
    p_specific = evidence.p_specific(ranking, selection.statistics)
    stability = evidence.stability(ranking, len(selection.sets))
    densities = pool.density

    for number, place in enumerate(selection.places):
        name, score = f"{ranking}-{number + 1}", selection.scores[number]
        core, wider = selection.sets[number], extended[number]
        subgroup = samples[splitter.subgroup(wider)[1]] if splitter else ()
        identity = (name, ranking, number + 1, _spelled(core, network), _spelled(wider, network))
        strength = (len(core), pool.support[place], densities[place], score)
        tests = (q[number], p_specific[number], stability[number])
        origin = (pool.level[place], pool.greedy[place], rule)
        particular = (len(subgroup), 10**-score if ranking == "dao2010" else np.nan)
        yield "markers", (*identity, *strength, *tests, *origin, *particular, *[np.nan] * 5)

        members = np.union1d(core, wider)
        for member in members:
            gene, sign = network.genes[member >> 1], 1 - 2 * (member & 1)
            yield "members", (name, gene, sign, member in core, member in wider)
        for edge in _edges_among(members >> 1, network):
            yield "edges", (name, *edge)
        for sample in cases[supporting_cases(data.signs[rule], core)].tolist():
            yield "support", (name, sample)
        for sample in list(subgroup):
            yield "subgroups", (name, sample)

    rewired = [top(run[ranking]) for run in evidence.rewirings]
    counts = (len(pool), len(selection.sets), (q <= SIGNIFICANT).sum())
    against_rewirings = (
        np.mean(rewired) if rewired else np.nan,
        evidence.p_network(ranking, selection.statistics),
    )
    summary = (*counts, *_best_and_top(selection.statistics), *against_rewirings)
    yield "rankings", (ranking, rule, ranker.statistic(ranking), *summary)


def _edges_among(genes: Any, network: Adjacency) -> Iterator[Row]:
    names = dict(zip(genes.tolist(), network.genes[genes].tolist(), strict=True))
    for gene, name in names.items():
        span = slice(network.starts[gene], network.starts[gene + 1])
        for other, score in zip(
            network.neighbours[span].tolist(), network.scores[span].tolist(), strict=True
        ):
            if other > gene and other in names:
                yield name, names[other], score


def _best_and_top(statistics: Any) -> Row:
    return (best(statistics), top(statistics)) if len(statistics) else (np.nan, np.nan)


def _spelled(members: Iterable[int], network: Adjacency) -> str:
    return " ".join(signed_names(members, network.genes))
