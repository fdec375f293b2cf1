"""From samples to selected markers: the one procedure behind results, folds and nulls."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from markergraph.analysis.markers.cache import ExpressionCache
from markergraph.analysis.markers.labels import MIN_CONTROLS, TAIL, Signs, tail_for_seeds
from markergraph.analysis.markers.questions import Questions
from markergraph.analysis.markers.rankings import Ranker, Selection
from markergraph.analysis.network import Adjacency
from markergraph.analysis.search import (
    Mined,
    SearchTooLargeError,
    mine_at_least_support,
    mine_exactly,
    mine_in_rounds,
    valid_pairs,
)
from markergraph.analysis.stats import Mask
from markergraph.model.errors import InputError
from markergraph.model.marker_options import MarkerOptions, Ranking

# A level that takes more work than this nearly always has too many candidates as well.
WORK_PER_CANDIDATE = 1000
MIN_SUPPORT = 2
NEED_CONTROLS = ("complex", "shift")


def label_rules(
    rankings: Sequence[Ranking], options: MarkerOptions, controls: int
) -> dict[Ranking, str]:
    """The rule for each ranking that these samples allow, with complexes first."""
    if options.question != "groups":
        return {"complex": options.label_rule or "tails"}
    rules: dict[Ranking, str] = {}
    usual = "controls" if controls >= MIN_CONTROLS else "tails"
    for ranking in sorted(rankings, key=lambda ranking: ranking != "complex"):
        if ranking not in NEED_CONTROLS or controls >= 2:
            rules[ranking] = options.label_rule or ("residual" if ranking == "subgroup" else usual)
    if options.label_rule == "controls" and controls < 2:
        raise InputError("The controls rule needs a control group. Name one, or use tails.")
    if not rules:
        raise InputError(
            f"The {rankings[0]} ranking compares cases with at least 2 controls. Name a control "
            "group, or use the subgroup ranking."
        )
    return rules


@dataclass(frozen=True)
class Procedure:
    options: MarkerOptions
    rules: Mapping[Ranking, str]
    """The rankings to make, each with its label rule. Rankings with one rule share one search."""
    cache: ExpressionCache | None
    questions: Questions = field(default_factory=dict)
    """With these every sample is a case, so that labels and seeds know nothing of the answers."""

    @property
    def least_support(self) -> int:
        return self.options.min_support or (1 if self.questions else MIN_SUPPORT)

    def tail(self, samples: int) -> float:
        return tail_for_seeds(samples) if self.questions else TAIL

    def ranker(self, network: Adjacency, is_case: Mask) -> Ranker:
        return Ranker(network, self.options, self.cache, is_case, self.questions)

    def label(self, is_case: Mask) -> dict[str, Signs]:
        assert self.cache is not None
        return {
            rule: self.cache.signs(rule, is_case, self.tail(len(is_case)))
            for rule in dict.fromkeys(self.rules.values())
        }

    def mine(self, network: Adjacency, signs: Signs, threads: int = 1) -> Mined:
        options = self.options
        search: partial[Mined] = partial(mine_in_rounds)
        if options.min_support is not None:
            search = partial(mine_exactly, min_support=options.min_support)
        elif options.max_candidates is not None:
            budget = max(options.max_candidates, 1000) * WORK_PER_CANDIDATE
            search = partial(
                mine_at_least_support, max_markers=options.max_candidates, budget=budget
            )
        return search(
            network, signs, density=options.density, min_size=options.min_size, threads=threads
        )

    def search(
        self, networks: Mapping[str, Adjacency], signs: Mapping[str, Signs], threads: int = 1
    ) -> dict[Ranking, Mined]:
        """Each ranking's pool, from its rule's network and labels. Complexes grow from pairs."""
        density, least = self.options.density, self.least_support
        mined = cache(lambda rule: self.mine(networks[rule], signs[rule], threads))
        return {
            ranking: valid_pairs(networks[rule], signs[rule], density=density, min_support=least)
            if ranking == "complex"
            else mined(rule)
            for ranking, rule in self.rules.items()
        }

    def select(
        self,
        network: Adjacency,
        is_case: Mask,
        signs: Mapping[str, Signs],
        pools: Mapping[Ranking, Mined],
    ) -> dict[Ranking, Selection]:
        ranker = self.ranker(network, is_case)
        return {
            ranking: ranker.select(ranking, pools[ranking], signs[rule])
            for ranking, rule in self.rules.items()
        }

    def repeat(
        self, network: Adjacency, is_case: Mask, signs: Mapping[str, Signs]
    ) -> dict[Ranking, Selection]:
        """Search and select in shuffled or resampled data.

        An exact search that finished on the real data may be too large here. Rounds then stand in.
        """
        networks = dict.fromkeys(signs, network)
        try:
            pools = self.search(networks, signs)
        except SearchTooLargeError:
            in_rounds = replace(self.options, min_support=None, max_candidates=None)
            pools = replace(self, options=in_rounds).search(networks, signs)
        return self.select(network, is_case, signs, pools)
