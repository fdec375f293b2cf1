"""Repeat the whole discovery with shuffled groups, rewired networks and fewer patients."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.markers.comparison import Association
from markergraph.analysis.markers.design import Design
from markergraph.analysis.markers.discovery import Procedure
from markergraph.analysis.markers.labels import Signs
from markergraph.analysis.markers.questions import ask, dealt
from markergraph.analysis.markers.rankings import Ranker, Selection
from markergraph.analysis.markers.rewiring import rewired
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.resampling import generator
from markergraph.analysis.search import Mined
from markergraph.analysis.stats import Floats, Mask, count_reaching, empirical_p, p_from_count
from markergraph.model.errors import InputError
from markergraph.model.marker_options import Ranking

Selections = dict[Ranking, Selection]

TOP = 10
PROBES = 100


@dataclass(frozen=True)
class Evidence:
    """The outcomes of all repeats. A figure whose repeats were not run is NaN."""

    permutations: Sequence[Selections] = ()
    rewirings: Sequence[Selections] = ()
    resamples: Sequence[dict[Ranking, Mask]] = ()
    notes: tuple[str, ...] = ()
    q_has_power: bool = False
    """Whether there were enough different permutations for q to reach significance."""

    def q(self, ranking: Ranking, observed: Floats) -> Floats:
        nulls = [run[ranking].statistics for run in self.permutations]
        return q_values(observed, nulls) if nulls else observed * np.nan

    def p_specific(self, ranking: Ranking, observed: Floats) -> Floats:
        """Each marker meets the best of each rewiring, so this allows for the whole search."""
        return empirical_p(observed, [best(run[ranking].merits) for run in self.rewirings])

    def stability(self, ranking: Ranking, count: int) -> Floats:
        returns = [run[ranking] for run in self.resamples]
        return np.mean(returns, axis=0) if returns else np.full(count, np.nan)


@dataclass(frozen=True)
class Repeats:
    """Each method is one repeat, numbered, so that it can run on any thread or machine."""

    procedure: Procedure
    network: Adjacency
    sheet: pd.DataFrame
    is_case: Mask
    signs: Mapping[str, Signs]
    observed: Mapping[Ranking, Selection]
    pools: Mapping[Ranking, Mined]

    def arrangements(self) -> float:
        """How many different permutations there are or, for a question, how many turn up."""
        cache, questions = self.procedure.cache, self.procedure.questions.values()
        if cache is None or not questions:
            return cache.design.arrangements(self.is_case) if cache else 1
        answers = np.array([each.response for each in questions if isinstance(each, Association)])
        random = generator(self.procedure.options.seed, "arrangements")
        return len({answers[:, cache.design.dealt(random)].tobytes() for _ in range(PROBES)})

    def permutation(self, repeat: int) -> Selections:
        assert self.procedure.cache is not None
        random = generator(self.procedure.options.seed, "permutation", repeat)
        if questions := self.procedure.questions:
            order = self.procedure.cache.design.dealt(random)
            shuffled = replace(self.procedure, questions=dealt(questions, order))
            return shuffled.select(self.network, self.is_case, self.signs, self.pools)
        is_case = self.procedure.cache.design.shuffled(self.is_case, random)
        return self.procedure.repeat(self.network, is_case, self.procedure.label(is_case))

    def rewiring(self, repeat: int) -> Selections:
        network = rewired(self.network, generator(self.procedure.options.seed, "rewiring", repeat))
        return self.procedure.repeat(network, self.is_case, self.signs)

    def resample(self, repeat: int) -> dict[Ranking, Mask] | None:
        """Whether each observed marker comes back; None if these samples allow no analysis."""
        options, cache = self.procedure.options, self.procedure.cache
        assert cache is not None
        kept = cache.design.resampled(self.is_case, generator(options.seed, "resample", repeat))
        is_case, sheet = self.is_case[kept], self.sheet.iloc[kept]
        try:
            fewer = ExpressionCache(cache.prepared.take(kept), Design.of(sheet, is_case, options))
            questions = ask(fewer, sheet, options)
        except InputError:
            return None
        if self.procedure.questions and not questions:
            return None
        procedure = replace(self.procedure, cache=fewer, questions=questions)
        found = procedure.repeat(self.network, is_case, procedure.label(is_case))
        ranker, returns = procedure.ranker(self.network, is_case), {}
        for ranking, again in found.items():
            others, nothing = again.by_case(), SignedSets.of([])
            each = [
                found_again(sets, others.get(case, nothing), ranker, ranking)
                for case, sets in self.observed[ranking].by_case().items()
            ]
            returns[ranking] = np.concatenate([np.empty(0, bool), *each])
        return returns


def found_again(markers: SignedSets, others: SignedSets, ranker: Ranker, ranking: Ranking) -> Mask:
    """Whether each marker recurs in one that `ranker` selected, or in that one's extended set."""
    return recurs(markers, others) | recurs(markers, ranker.extend(ranking, others))


def recurs(markers: SignedSets, others: SignedSets) -> Mask:
    """Whether one of the other sets holds over half of each marker's genes, with their signs."""
    if not len(markers) or not len(others):
        return np.zeros(len(markers), bool)
    width = int(max(markers.members.max(), others.members.max())) + 1
    first, second = (
        sparse.csr_array(
            (np.ones(len(sets.members)), sets.members, sets.starts), (len(sets), width)
        )
        for sets in (markers, others)
    )
    return np.asarray(2 * (first @ second.T).max(axis=1).toarray() > markers.sizes)


def q_values(observed: Floats, nulls: Sequence[Floats]) -> Floats:
    """The false discovery rate among the markers at least as strong as each one.

    It is their mean number over all runs (the observed run is the pseudocount) divided by their
    observed number, made monotone. Correlated markers come in bursts, which that ratio of means
    underrates. So no q is less than the share of runs whose own best rate is as low. That share
    is an exact P-value: with no signal, any q <= a has a chance of at most a.
    """
    if not len(observed):
        return np.empty(0)
    pooled = np.sort(np.concatenate([observed, *nulls]))

    def rates(run: Floats) -> Floats:
        ratio: Floats = count_reaching(pooled, run) / count_reaching(run, run) / (len(nulls) + 1)
        return ratio

    order = np.argsort(observed)
    q = np.empty(len(observed))
    q[order] = np.minimum.accumulate(rates(observed)[order])
    as_low = sum(rates(null).min(initial=np.inf) <= q.min() for null in nulls)
    return np.clip(q, p_from_count(as_low, len(nulls)), 1)


def best(statistics: Floats) -> float:
    return float(statistics.max(initial=-np.inf))


def top(statistics: Floats, count: int = TOP) -> float:
    """The mean of the best `count`, in which a missing or negative one counts as zero."""
    return float(np.sort(np.maximum(statistics, 0))[-count:].sum() / count)
