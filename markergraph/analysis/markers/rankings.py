"""Order a pool of valid sets, and select from the top those that repeat few genes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.activity import activities
from markergraph.analysis.compiled import kernel
from markergraph.analysis.information import information
from markergraph.analysis.markers import dao2010
from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.markers.comparison import Comparison
from markergraph.analysis.markers.complexes import core_of, find_complexes
from markergraph.analysis.markers.extend import Members, extended, is_crowded
from markergraph.analysis.markers.labels import Signs
from markergraph.analysis.markers.questions import Questions
from markergraph.analysis.markers.subgroup import Splitter
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.resampling import generator
from markergraph.analysis.search import Mined
from markergraph.analysis.stats import Floats, Indices, Mask
from markergraph.model.marker_options import MarkerOptions, Ranking


@dataclass(frozen=True)
class Selection:
    """The markers of one ranking, best first."""

    sets: SignedSets
    """The genes whose activity each marker is: a whole complex, or else a valid set."""
    scores: Floats
    statistics: Floats
    """What permutations compare."""
    places: Indices
    """The place in the pool of each marker, or of a complex's seed."""
    grown: bool = False
    cases: tuple[str, ...] = ()
    """The question that each complex answers. Those of one question are side by side."""

    def by_case(self) -> dict[str, SignedSets]:
        cases = np.array(self.cases or [""] * len(self.sets), object)
        return {case: self.sets.take(np.flatnonzero(cases == case)) for case in pd.unique(cases)}

    @property
    def merits(self) -> Floats:
        """What rewirings compare. A complex's genes move together, which lowers its t."""
        return self.scores if self.grown else self.statistics


@dataclass(frozen=True)
class Ranker:
    network: Adjacency
    options: MarkerOptions
    cache: ExpressionCache | None
    """None where there are labels but no expression values."""
    is_case: Mask
    questions: Questions = field(default_factory=dict)
    """What is asked in place of cases against controls."""

    @property
    def asked(self) -> Questions:
        comparison = self.comparison
        return self.questions or ({"": comparison} if comparison else {})

    @property
    def comparison(self) -> Comparison | None:
        """None where there is nothing to compare the cases with."""
        if self.cache is None or self.is_case.all():
            return None
        return Comparison(self.cache, self.is_case)

    def select(self, ranking: Ranking, pool: Mined, signs: Signs) -> Selection:
        if ranking == "dao2010":
            return self._by_rarity(pool, signs)
        if ranking == "subgroup":
            return self._by_subgroup(pool)
        if ranking == "support":
            return self._top(pool, pool.support.astype(np.float64))
        if ranking == "complex":
            return self._complexes(pool)
        comparison = self.comparison
        assert comparison
        top = self._top(pool, comparison.classifying_merits(pool.sets))
        t = comparison.t(top.sets)
        return replace(top, scores=t, statistics=t)

    def statistic(self, ranking: Ranking) -> str:
        """What a selection's statistics are, in words."""
        if ranking == "subgroup":
            return "subgroup score"
        question = next(iter(self.asked.values()), None)
        return question.statistic if question and ranking != "support" else "support"

    def cores(self, selection: Selection, pool: Mined, signs: Signs) -> Mined:
        """The valid set of each marker."""
        if not selection.grown:
            return pool.take(selection.places)
        cores = [
            core_of(selection.sets[number], pool.take(place), self.network, signs, self.options)
            for number, place in enumerate(selection.places[:, None])
        ]
        return Mined.pooled(cores, pool.min_support)

    def extend(self, ranking: Ranking, cores: SignedSets) -> SignedSets:
        """Each marker's extended set. A module goes to the first marker that extends to it."""
        density, numbers = self.options.density, range(len(cores))
        if ranking == "subgroup":
            splitter = self.splitter()
            return SignedSets.of(
                splitter.extend(cores[i], self.network, density)[0] for i in numbers
            )
        if ranking == "complex" or self.cache is None or self.is_case.all():
            return cores
        standard, df = self.cache.standard_for_testing, self.cache.design.df
        contrast = self.cache.contrast(self.is_case)
        crowded = is_crowded(standard, contrast, df)
        used, sets = np.zeros(len(standard), bool), []
        taken = {cores[number].tobytes() for number in numbers}
        for number in numbers:
            core = cores[number]
            wider = extended(
                core, self.network, standard, contrast, df=df, crowded=crowded, density=density
            )
            repeats = 2 * used[wider >> 1].sum() > len(wider) or wider.tobytes() in taken
            sets.append(core if repeats else wider)
            used[sets[-1] >> 1] = True
        return SignedSets.of(sets)

    def splitter(self) -> Splitter:
        assert self.cache is not None
        return Splitter.of(self.cache.residuals, self.is_case)

    def _complexes(self, pool: Mined) -> Selection:
        sets, cases, columns = [], [], []
        for case, question in self.asked.items():
            found = find_complexes(self.network, question.gene_scores(), pool.sets, self.options)
            sets += [found.sets[number] for number in range(len(found.sets))]
            cases += [case] * len(found.sets)
            columns.append(
                (found.scores, question.strengths(found.sets, found.scores), found.seeds)
            )
        scores, t, seeds = map(np.concatenate, zip(*columns, strict=True))
        return Selection(SignedSets.of(sets), scores, t, seeds, grown=True, cases=tuple(cases))

    def _top(self, pool: Mined, scores: Floats) -> Selection:
        order = _best_first(pool, scores)
        chosen = distinct(pool.sets, order, len(self.network.genes), self.options.max_markers)
        return Selection(pool.sets.take(chosen), scores[chosen], scores[chosen], chosen)

    def _by_subgroup(self, pool: Mined) -> Selection:
        """Take the best cores, and rank them by the scores of their extended sets.

        Extended sets count as used too, or the parts of one module would each be selected.
        """
        splitter, used = self.splitter(), np.zeros(len(self.network.genes), bool)
        refined: dict[int, float] = {}
        for place in _unused(pool.sets, _best_first(pool, splitter.scores(pool.sets)), used):
            core = pool.sets[place]
            wider, score = splitter.extend(core, self.network, self.options.density)
            if 2 * used[wider >> 1].sum() <= len(wider) and np.isfinite(score):
                refined[place] = score
                used[wider >> 1] = True
            used[core >> 1] = True
            if len(refined) == self.options.max_markers:
                break
        chosen = np.array(sorted(refined, key=lambda place: -refined[place]), np.intp)
        scores = np.array([refined[place] for place in chosen], np.float64)
        return Selection(pool.sets.take(chosen), scores, scores, chosen)

    def _by_rarity(self, pool: Mined, signs: Signs) -> Selection:
        random = generator(self.options.seed, "random subnetworks")
        top = self._top(pool, -np.log10(dao2010.p_values(pool, self.network, signs, random)))
        if not (comparison := self.comparison):
            return replace(top, statistics=pool.support[top.places].astype(np.float64))
        order = np.arange(len(top.sets))
        if self.options.rerank:
            signed = self.options.activity == "signed"
            rows = activities(top.sets, comparison.cache.standard, signed)
            order = np.argsort(-information(rows, self.is_case), stable=True)
        sets = top.sets.take(order)
        return Selection(sets, top.scores[order], comparison.t(sets), top.places[order])


def distinct(sets: SignedSets, order: Indices, gene_count: int, most: int) -> Indices:
    """The first sets in `order` that each have at most half of their genes in earlier ones."""
    used, chosen = np.zeros(gene_count, bool), []
    for place in islice(_unused(sets, order, used), most):
        used[sets[place] >> 1] = True
        chosen.append(place)
    return np.array(chosen, np.intp)


def _best_first(pool: Mined, scores: Floats) -> Indices:
    """Ties go to the larger set, then the better supported, then the denser."""
    order = np.lexsort((-pool.score, -pool.support, -pool.sets.sizes, -scores))
    return order[np.isfinite(scores[order])]


def _unused(sets: SignedSets, order: Indices, used: Mask) -> Iterator[int]:
    """The sets with at most half of their genes in `used`, which the caller keeps marking."""
    position = -1
    while (position := _next_unused(sets.starts, sets.members, order, position + 1, used)) >= 0:
        yield int(order[position])


@kernel
def _next_unused(
    starts: NDArray[np.int64], members: Members, order: Indices, first: int, used: Mask
) -> int:
    for position in range(first, len(order)):
        start, stop = starts[order[position]], starts[order[position] + 1]
        repeated = 0
        for member in members[start:stop]:
            repeated += used[member >> 1]
        if 2 * repeated <= stop - start:
            return position
    return -1
