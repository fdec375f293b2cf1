"""Grow valid sets into whole complexes. Only the genes' scores know what question is asked."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from markergraph.analysis.compiled import kernel
from markergraph.analysis.markers.extend import Members, upper_median
from markergraph.analysis.markers.labels import Signs
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.search import Mined, mine_in_rounds
from markergraph.analysis.stats import Floats, Indices, Mask, false_discovery_rates
from markergraph.model.marker_options import MarkerOptions

# A gene that has not moved by one standard error joins no complex.
MIN_SCORE = 1.0
# A newcomer's mean confidence to the members. Without it, a tight complex has density to spare
# for any gene that touches it.
MIN_TIE = 150
# A member with under this share of the members' mean score (weighted by itself, as passengers can
# outnumber the rest) is a passenger, unless its false discovery rate says that it has moved.
MIN_SHARE = 0.5
MAX_FDR = 0.5
MAX_GENES = 200
MAX_OVERLAP = 0.25
CORE_BUDGET = 5000

Links = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]


@dataclass(frozen=True)
class Complexes:
    """Best first."""

    sets: SignedSets
    scores: Floats
    """The sum of the members' normal scores, over the root of their number."""
    seeds: Indices
    """The place among the seeds of the pair that each was grown from, and holds."""


def find_complexes(
    network: Adjacency, gene_scores: Floats, pairs: SignedSets, options: MarkerOptions
) -> Complexes:
    """The best connected, dense sets of one sign that grow from `pairs` and overlap little.

    `gene_scores` has a signed statistic for each gene of the network, on the scale of a t or z.
    """
    strength, z = np.abs(gene_scores), normal_scores(gene_scores)
    z[strength < MIN_SCORE] = 0
    sure = false_discovery_rates(2 * ndtr(-strength), len(strength)) <= MAX_FDR

    members = pairs.members.reshape(-1, 2)
    along = z[members >> 1] * (1 - 2 * (members & 1))
    weaker, stronger = np.minimum(*along.T), np.maximum(*along.T)
    usable = np.flatnonzero((weaker > 0) & (members[:, 0] & 1 == members[:, 1] & 1))
    usable = usable[np.lexsort((-weaker[usable], -stronger[usable]))]
    seeds = members[usable] >> 1
    seeds = np.where(along[usable, :1] >= along[usable, 1:], seeds, seeds[:, ::-1])

    links = (network.starts, network.neighbours, network.scores)
    least_mean = round(1000 * options.density)
    grown = _grow_all(seeds, links, z, strength, sure, least_mean, options.min_size)
    scores = np.array([abs(z[genes].sum()) / np.sqrt(len(genes)) for _, genes in grown])
    used, chosen = np.zeros(len(z), bool), []
    for place in np.argsort(-scores, stable=True):
        genes = grown[place][1]
        if used[genes].sum() <= MAX_OVERLAP * len(genes):
            used[genes] = True
            chosen.append(place)
            if len(chosen) == options.max_markers:
                break
    sets = SignedSets.of(2 * grown[place][1] + (z[grown[place][1]] < 0) for place in chosen)
    return Complexes(sets, scores[chosen], usable[[grown[place][0] for place in chosen]])


def normal_scores(gene_scores: Floats) -> Floats:
    """Each gene's rank by absolute score, as a half-normal quantile with the gene's sign.

    Where thousands of genes differ, a complex must then stand out from those, and not from noise.
    """
    _, which, counts = np.unique(np.abs(gene_scores), return_inverse=True, return_counts=True)
    ranks = np.cumsum(counts) - (counts - 1) / 2
    return np.asarray(np.sign(gene_scores) * ndtri(0.5 + ranks / (2 * len(which) + 2))[which])


def core_of(
    members: Members, seed: Mined, network: Adjacency, signs: Signs, options: MarkerOptions
) -> Mined:
    """The best supported valid set of `min_size` genes inside a complex, or else its largest."""
    genes, sign = members >> 1, 1 - 2 * (members[0] & 1)
    inside = mine_in_rounds(
        network.among(genes),
        signs[genes] * (signs[genes] == sign),
        density=options.density,
        min_size=2,
        budget=CORE_BUDGET,
    )
    renumbered = SignedSets(inside.sets.starts, members[inside.sets.members >> 1])
    found = Mined.pooled([replace(inside, sets=renumbered), seed], seed.min_support)
    sizes, supported = found.sets.sizes, found.support >= seed.min_support
    keys = (found.score, sizes, found.support, np.minimum(sizes, options.min_size), supported)
    return found.take(np.lexsort(keys)[-1:])


@kernel
def _grow_all(
    seeds: NDArray[np.int32],
    links: Links,
    z: Floats,
    strength: Floats,
    sure: Mask,
    least_mean: int,
    min_size: int,
) -> list[tuple[int, Members]]:
    """Each seed's number and complex. A seed whose first gene has had its turn is passed over."""
    tried, kept_z = np.zeros(len(z), np.bool_), np.zeros(len(z))
    link, waiting = np.zeros(len(z), np.int64), np.empty(len(z), np.int32)
    grown = []
    for number in range(len(seeds)):
        seed = seeds[number]
        if tried[seed[0]]:
            continue
        tried[seed[0]] = True
        genes, ties = _grow(seed, links, z, least_mean, min_size, link, waiting)
        if not len(genes):
            continue
        # The looser a member's tie, the more it has to show.
        own = strength[genes]
        bar = MIN_SHARE * (own * own).sum() / own.sum() * np.sqrt(upper_median(ties))
        stays = sure[genes] | (own * np.sqrt(ties) >= bar)
        # A seed that is a passenger has strayed into a complex with better seeds of its own.
        if not stays[0]:
            continue
        for place, gene in enumerate(genes):
            if stays[place] or place == 1:
                kept_z[gene] = z[gene]
        # Growing again among the genes that stay keeps the set connected and dense.
        kept = _grow(seed, links, kept_z, least_mean, min_size, link, waiting)[0]
        for gene in genes:
            kept_z[gene] = 0
        for gene in kept:
            tried[gene] = True
        if len(kept):
            grown.append((number, kept))
    return grown


@kernel
def _grow(
    seed: Members,
    links: Links,
    z: Floats,
    least_mean: int,
    min_size: int,
    link: NDArray[np.int64],
    waiting: Members,
) -> tuple[Members, Floats]:
    """Keep adding the gene with the most z times squared weight to the set, while it stays dense.

    Returns the stage of greatest score, and each member's weight to the last stage. `link` is all
    zeros before and after; `waiting` is room for the set's neighbours.
    """
    starts, neighbours, scores = links
    genes, sign = np.empty(max(MAX_GENES, min_size), np.int32), 1.0 if z[seed[0]] > 0 else -1.0
    gene, size, best_size, inside, count = seed[0], 0, 0, 0, 0
    total = best = 0.0
    while gene >= 0 and size < len(genes):
        genes[size] = gene
        size += 1
        inside += link[gene]
        total += sign * z[gene]
        if size >= min_size and total / np.sqrt(size) > best:
            best, best_size = total / np.sqrt(size), size
        for edge in range(starts[gene], starts[gene + 1]):
            other = neighbours[edge]
            if sign * z[other] > 0 and scores[edge] > 0:
                if not link[other] and other != seed[0] and other != seed[1]:
                    waiting[count] = other
                    count += 1
                link[other] += scores[edge]
        if size == 1:
            gene = seed[1]
            continue
        needed = max(least_mean * size * (size + 1) // 2 - inside, MIN_TIE * size)
        chosen, pull = -1, 0.0
        for place in range(count):
            other = waiting[place]
            if link[other] >= needed and sign * z[other] * link[other] ** 2 > pull:
                chosen, pull = place, sign * z[other] * link[other] ** 2
        gene = -1
        if chosen >= 0:
            count -= 1
            gene, waiting[chosen] = waiting[chosen], waiting[count]
    ties = np.empty(best_size)
    for place in range(best_size):
        ties[place] = link[genes[place]]
    for member in genes[:size]:
        for edge in range(starts[member], starts[member + 1]):
            link[neighbours[edge]] = 0
    return genes[:best_size], ties
