"""What markers and each baseline learn from training samples: ranked sets of genes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.analysis.activity import activity_blocks
from markergraph.analysis.classification.greedy_mi import grow_by_information
from markergraph.analysis.classification.netcover import grow_covers
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.ridge import ridge_slopes
from markergraph.analysis.classification.values import Values
from markergraph.analysis.expression import Prepared
from markergraph.analysis.information import information
from markergraph.analysis.markers import (
    OWN,
    Association,
    Comparison,
    Design,
    ExpressionCache,
    Procedure,
    Ranker,
    Selection,
    against_partner,
    ask,
    distinct,
    label_rules,
)
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.resampling import generator
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.stats import Floats, Mask
from markergraph.model.inputs import Labels
from markergraph.model.marker_options import MarkerOptions, Ranking

Learned = Mapping[str, Sequence[RankedSets]]

RANDOM_DRAWS = 10
# The greedy baselines start from every gene while genes x samples stays below this.
MAX_SEED_VALUES = 1_500_000
MIN_SEEDS = 200


def classifying_ranking(options: MarkerOptions) -> Ranking:
    return "shift" if "shift" in options.rankings else options.rankings[0]


def cases_of(groups: Groups, options: MarkerOptions) -> Mask:
    """The samples that get labels: all of them, where the question has no controls."""
    return groups.is_case | (options.question != "groups")


def seed_count(samples: int) -> int:
    return max(MIN_SEEDS, MAX_SEED_VALUES // samples)


class Learner:
    """Sees training samples and nothing else. `most` is how many features a baseline gives.

    Unless it is given `markers`, it mines them, and with them those of any further `rankings`.
    """

    def __init__(
        self,
        groups: Groups,
        values: Values,
        edges: pd.DataFrame,
        options: MarkerOptions,
        most: int,
        labels: Labels | None = None,
        *,
        markers: RankedSets | None = None,
        rankings: Sequence[Ranking] = (),
    ) -> None:
        self.groups, self.values, self.options, self.most = groups, values, options, most
        self._network = Adjacency.of(edges, values.genes.genes)
        sheet, is_case = groups.cohort.samples, cases_of(groups, options)
        self._cache = ExpressionCache(values.genes, Design.of(sheet, is_case, options))
        self.questions = ask(self._cache, sheet, options)
        self._asked: Association = next(
            iter(self.questions.values()), Comparison(self._cache, is_case)
        )
        self.linked = np.flatnonzero(np.diff(self._network.starts))
        self.ranker = Ranker(self._network, options, self._cache, is_case, self.questions)
        ranking, signed = classifying_ranking(options), options.activity == "signed"
        self.mined = {} if markers else self._mine([ranking, *rankings], labels)
        self.markers = markers or RankedSets(self._network.genes, self.mined[ranking].sets, signed)
        self._gene_t = self._row_t(self._cache)

    def learn(self, methods: Sequence[str]) -> dict[str, list[RankedSets]]:
        """Each method's draws: several for random sets, and one for the rest."""
        genes = self._network.genes
        draws: dict[str, Callable[[], list[RankedSets]]] = {
            "markers": lambda: [self.markers],
            "signature": lambda: [self.signature(genes)],
            "ridge": lambda: [self.ridge(genes)],
            "genes": lambda: [self.top_genes(self.most, genes)],
            "probes": lambda: [self.top_probes(self.values.probes)] if self.values.probes else [],
            "random": lambda: self.random(genes),
            "greedy_mi": lambda: [self.greedy_mi()],
            "netcover": lambda: [self.netcover()],
        }
        return {method: found for method in methods if (found := draws[method]())}

    def carry(self, learned: Learned, shared: Values) -> Learned:
        """What was learned, frozen, for a cohort that measures only the `shared` rows."""
        genes = shared.genes.genes
        # These select no sets of their own: they match the markers that are left, or use all genes.
        matched: dict[str, Callable[[], list[RankedSets]]] = {
            "signature": lambda: [self.signature(genes)],
            "ridge": lambda: [self.ridge(genes)],
            "random": lambda: self.random(genes),
        }
        return {
            method: matched[method]()
            if method in matched
            else [draw.measured_in(shared.level(method).genes) for draw in draws]
            for method, draws in learned.items()
            if method != "probes" or shared.probes
        }

    def _mine(self, rankings: Sequence[Ranking], labels: Labels | None) -> dict[Ranking, Selection]:
        is_case = self.ranker.is_case
        network, cases = self._network, self.groups.cohort.samples.index[is_case]
        if labels is None:
            rules = label_rules(rankings, self.options, controls=int((~is_case).sum()))
            procedure = Procedure(self.options, rules, self._cache, self.questions)
            signs = procedure.label(is_case)
        else:
            procedure = Procedure(self.options, dict.fromkeys(rankings, OWN), self._cache)
            own = labels.signs.reindex(network.genes, columns=cases, fill_value=0)
            signs = {OWN: np.ascontiguousarray(own.to_numpy(np.int8))}
        return procedure.repeat(network, is_case, signs)

    def top_genes(self, count: int, among: pd.Index) -> RankedSets:
        return _top_rows(among, self._gene_t[self._network.genes.get_indexer(among)], count)

    def signature(self, among: pd.Index) -> RankedSets:
        """For each k, one set of as many top genes as the first k markers hold."""
        sets = self.markers.measured_in(among).sets
        firsts = np.sort(np.unique(sets.members >> 1, return_index=True)[1])
        top = self.top_genes(len(firsts), among).sets.members
        sizes = np.searchsorted(firsts, sets.starts[1:])
        return RankedSets(among, SignedSets.of(top[:size] for size in sizes), cumulative=True)

    def ridge(self, among: pd.Index) -> RankedSets:
        rows = self._network.genes.get_indexer(among)
        whole = len(rows) == len(self._network.genes)
        slopes = ridge_slopes(
            self._cache.standard[slice(None) if whole else rows], self._asked.response
        )
        everything = SignedSets.of([2 * np.arange(len(among), dtype=np.int32)])
        # An activity is a mean, so its slopes are scaled up to give the sum.
        return RankedSets(among, everything, slopes=slopes * len(among))

    def top_probes(self, probes: Prepared) -> RankedSets:
        return _top_rows(
            probes.genes, self._row_t(ExpressionCache(probes, self._cache.design)), self.most
        )

    def random(self, among: pd.Index) -> list[RankedSets]:
        """Sets as large as the markers, each gene signed by its direction in training."""
        sizes = self.markers.measured_in(among).sets.sizes
        linked = np.intersect1d(self.linked, self._network.genes.get_indexer(among))
        members = 2 * linked + (self._gene_t[linked] < 0)
        draws = []
        for draw in range(RANDOM_DRAWS):
            random = generator(self.options.seed, "random gene sets", draw)
            sets = SignedSets.of(random.choice(members, size, replace=False) for size in sizes)
            draws.append(RankedSets(self._network.genes, sets))
        return draws

    def greedy_mi(self) -> RankedSets:
        standard, is_case = self._cache.standard, self.groups.is_case
        return self._informative(
            grow_by_information(standard, is_case, self._network, self._seeds())
        )

    def netcover(self) -> RankedSets:
        """A case without a control from its own patient is paired with one drawn at random."""
        is_case, patients = self.groups.is_case, self.groups.patients
        cases, controls = np.flatnonzero(is_case), np.flatnonzero(~is_case)
        own = np.full(patients.max() + 1, -1)
        own[patients[controls[::-1]]] = controls[::-1]
        drawn = np.resize(generator(self.options.seed, "pairs").permutation(controls), len(cases))
        pairs = np.concatenate(
            [cases, np.where(own[patients[cases]] < 0, drawn, own[patients[cases]])]
        )
        labels = against_partner(
            self._cache.high.take(pairs, axis=1),
            self.values.genes.filled.take(pairs, axis=1),
            is_case[pairs],
            np.tile(np.arange(len(cases)), 2),
        )
        return self._informative(grow_covers(labels, self._network, self._seeds()))

    def _informative(self, sets: SignedSets) -> RankedSets:
        """Rank by mutual information, and select by the markers' rule against overlap."""
        scores = np.empty(len(sets))
        for block, activity in activity_blocks(sets, self._cache.standard):
            scores[block] = information(activity, self.groups.is_case)
        order = np.argsort(-scores, kind="stable")
        places = distinct(sets, order, len(self._network.genes), self.most)
        return RankedSets(self._network.genes, sets.take(places))

    def _row_t(self, cache: ExpressionCache) -> Floats:
        rows = np.arange(len(cache.prepared.genes) + 1)
        singles = SignedSets(rows, 2 * rows[:-1].astype(np.int32))
        return replace(self._asked, cache=cache).t(singles)

    def _seeds(self) -> NDArray[np.int64]:
        """Strongest first, so that a tie between subnetworks goes to the stronger seed."""
        order = np.argsort(-np.abs(self._gene_t[self.linked]), kind="stable")
        return self.linked[order[: seed_count(len(self.groups.is_case))]]


def _top_rows(names: pd.Index, t: Floats, count: int) -> RankedSets:
    top = np.argsort(-np.abs(t), kind="stable")[:count]
    return RankedSets(names, SignedSets.of([2 * row + (t[row] < 0)] for row in top))
