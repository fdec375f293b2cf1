"""Lay the markers and their evidence out as the tables of a `MarkerResult`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from markergraph.analysis.markers.comparison import Comparison
from markergraph.analysis.markers.data import MarkerData
from markergraph.analysis.markers.evidence import TOP, Evidence, best, top
from markergraph.analysis.markers.rankings import Ranker, Selection
from markergraph.analysis.network import Adjacency, signed_names
from markergraph.analysis.samples.asked import answers
from markergraph.analysis.search import Mined, supporting_cases
from markergraph.analysis.stats import SIGNIFICANT, Floats, Mask, empirical_p
from markergraph.model.marker_options import Ranking
from markergraph.model.markers import MarkerResult

Row = tuple[Any, ...]

EFFECTS = ["effect", "effect_low", "effect_high", "hazard_ratio", "hazard_low", "hazard_high"]


def tabulate(
    data: MarkerData,
    network: Adjacency,
    pools: Mapping[Ranking, Mined],
    observed: Mapping[Ranking, Selection],
    evidence: Evidence,
) -> MarkerResult:
    ranker = data.procedure.ranker(network, data.is_case)
    rows: dict[str, list[Row]] = defaultdict(list)
    for ranking, selection in observed.items():
        parts = (data, ranker, ranking, pools[ranking], selection, evidence)
        for table, row in chain(_marker_rows(*parts), _ranking_rows(*parts)):
            rows[table].append(row)
    if "complex" in observed:
        rows["links"] = list(_links(observed["complex"], network))
    rows["set_aside"] = [
        (rule, aside.level, len(aside.members), _spelled(aside.members, network))
        for rule, pool in searches(data, pools).items()
        for aside in pool.set_aside
    ]
    frames: dict[str, Any] = {
        table: pd.DataFrame(own, columns=MarkerResult.columns(table)) for table, own in rows.items()
    }
    samples = pd.DataFrame({"sample": data.sheet.index, "is_case": data.is_case})
    if data.question == "differential":
        samples = samples[:0]
        frames.pop("support", None)
    elif data.question != "groups":
        samples = samples.join(answers(data.sheet, data.procedure.options), on="sample")
    return MarkerResult(
        samples=samples,
        question=data.question,
        background=pd.DataFrame({"gene": network.genes[np.diff(network.starts) > 0]}),
        q_has_power=evidence.q_has_power,
        **frames,
    )


def searches(data: MarkerData, pools: Mapping[Ranking, Mined]) -> dict[str, Mined]:
    """The pools by label rule, less the pairs that seed complexes."""
    rules = data.procedure.rules
    return {rules[ranking]: pool for ranking, pool in pools.items() if ranking != "complex"}


def _marker_rows(
    data: MarkerData,
    ranker: Ranker,
    ranking: Ranking,
    pool: Mined,
    selection: Selection,
    evidence: Evidence,
) -> Iterator[tuple[str, Row]]:
    network, samples, sets = ranker.network, data.sheet.index, selection.sets
    if not len(sets):
        return
    rule, cases = data.procedure.rules[ranking], samples[data.is_case]
    splitter = ranker.splitter() if ranking == "subgroup" else None
    cores, extended = ranker.cores(selection, pool, data.signs[rule]), ranker.extend(ranking, sets)
    q = evidence.q(ranking, selection.statistics)
    p_specific = evidence.p_specific(ranking, selection.merits)
    stability = evidence.stability(ranking, len(sets))
    densities, matrix = cores.density, network.matrix()
    effects, beyond = _effects(ranker, selection)
    asked = selection.cases or ("",) * len(sets)

    for number, score in enumerate(selection.scores):
        name, core, wider = f"{ranking}-{number + 1}", cores.sets[number], extended[number]
        carriers = cases[supporting_cases(data.signs[rule], core)].tolist()
        subgroup = samples[splitter.subgroup(wider)[1]].tolist() if splitter else []
        altered, count = (
            [] if ranker.questions else carriers,
            np.nan if ranker.questions else len(cases),
        )
        if beyond:
            own, passed = beyond[number]
            altered, count = samples[own][passed].tolist(), len(passed)
        altered, rank = subgroup or altered, number + 1 - asked.index(asked[number])
        identity = (name, ranking, rank, _spelled(core, network), _spelled(wider, network))
        strength = (len(core), cores.support[number], densities[number], score)
        tests = (q[number], p_specific[number], stability[number])
        origin = (cores.level[number], cores.greedy[number], rule)
        particular = (len(subgroup), 10**-score if ranking == "dao2010" else np.nan)
        down = sets[number] & 1
        direction = "down" if down.all() else "mixed" if down.any() else "up"
        change = (direction, *effects[number, :3], len(altered) / count)
        about = (asked[number] or ranker.options.sides[0], *effects[number, 3:])
        yield "markers", (*identity, *strength, *tests, *origin, *particular, *change, *about)

        members = np.union1d(core, wider)
        genes = network.genes[members >> 1].tolist()
        for member, gene in zip(members, genes, strict=True):
            yield "members", (name, gene, 1 - 2 * (member & 1), member in core, member in wider)
        among = sparse.triu(matrix[members >> 1][:, members >> 1])
        for first, second, confidence in zip(among.row, among.col, among.data, strict=True):
            yield "edges", (name, genes[first], genes[second], confidence)
        for table, listed in (("support", carriers), ("subgroups", subgroup), ("altered", altered)):
            for sample in listed:
                yield table, (name, sample)


def _effects(ranker: Ranker, selection: Selection) -> tuple[Floats, list[tuple[Mask, Mask]]]:
    """Markers by EFFECTS; and where there are controls, the cases and which are beyond them."""
    if not ranker.questions and (~ranker.is_case).sum() < 2:
        return np.full((len(selection.sets), len(EFFECTS)), np.nan), []
    effects, beyond = [], []
    for case, sets in selection.by_case().items():
        question = ranker.asked[case]
        effects.append(question.effects(sets).reindex(columns=EFFECTS).to_numpy())
        if isinstance(question, Comparison):
            beyond += [(question.is_case, row) for row in question.altered(sets)]
    return np.vstack(effects), beyond


def _ranking_rows(
    data: MarkerData,
    ranker: Ranker,
    ranking: Ranking,
    pool: Mined,
    selection: Selection,
    evidence: Evidence,
) -> Iterator[tuple[str, Row]]:
    """A complex beats rewired networks whatever the groups are, so only those that pass q may."""
    passing = evidence.q(ranking, selection.statistics) <= SIGNIFICANT
    count = min(passing.sum(), TOP) or TOP

    def best_and_top(run: Selection, among: Mask | slice = slice(None)) -> Row:
        figures = best(run.statistics), top(run.merits[among], count)
        return figures if len(run.sets) else (np.nan, np.nan)

    for null, runs in (("permutation", evidence.permutations), ("rewiring", evidence.rewirings)):
        for repeat, run in enumerate(runs, 1):
            found = run[ranking]
            yield "nulls", (null, ranking, repeat, len(found.sets), *best_and_top(found))

    own = best_and_top(selection, passing if passing.any() else slice(None))
    rewired = [top(run[ranking].merits, count) for run in evidence.rewirings]
    p_network = float(empirical_p(np.nan_to_num(own[1]), rewired))
    statistic, counts = ranker.statistic(ranking), (len(pool), len(selection.sets), passing.sum())
    against = (np.mean(rewired) if rewired else np.nan, p_network)
    described = (ranking, data.procedure.rules[ranking], statistic)
    merit = "complex score" if selection.grown else statistic
    yield "rankings", (*described, *counts, *own, *against, merit)


def _links(selection: Selection, network: Adjacency) -> Iterator[Row]:
    """An interaction of a gene that both hold is inside one of them, and does not count."""
    complexes = selection.sets
    matrix, genes = network.matrix(), [complexes[i] >> 1 for i in range(len(complexes))]
    partners = [matrix[own].tocoo() for own in genes]
    holds = complexes.mean_weights(len(network.genes), signed=False).toarray() > 0
    for first, second in combinations(range(len(genes)), 2):
        if selection.cases[first] != selection.cases[second]:
            continue
        sources, targets = genes[first][partners[first].row], partners[first].col
        between = (holds[second, targets] & ~holds[first, targets] & ~holds[second, sources]).sum()
        if (shared := holds[second, genes[first]].sum()) or between:
            yield f"complex-{first + 1}", f"complex-{second + 1}", between, shared


def _spelled(members: Iterable[int], network: Adjacency) -> str:
    return " ".join(signed_names(members, network.genes))
