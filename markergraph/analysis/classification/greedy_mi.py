"""Subnetworks grown greedily for mutual information (Chuang et al. 2007, Mol Syst Biol 3:140).

The limits and the histogram are those of the authors' program, PinnacleZ.
"""

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.compiled import kernel
from markergraph.analysis.information import cases_first, histogram_buffers, information_of_sum
from markergraph.analysis.network import Adjacency, SignedSets
from markergraph.analysis.stats import Matrix

MAX_GENES = 20
MAX_NEIGHBOURS = 300
MIN_IMPROVEMENT = 0.05


def grow_by_information(
    values: Matrix, is_case: NDArray[np.bool_], network: Adjacency, seeds: NDArray[np.int64]
) -> SignedSets:
    """One subnetwork for each seed, every gene with a plus sign."""
    genes, sizes = _grow_all(
        cases_first(values, is_case), int(is_case.sum()), network.starts, network.neighbours, seeds
    )
    return SignedSets.of(2 * row[:size] for row, size in zip(genes, sizes, strict=True))


@kernel
def _grow_all(
    values: Matrix,
    cases: int,
    starts: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    seeds: NDArray[np.int64],
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    bin_of, counts, n_log_n = histogram_buffers(values.shape[1])
    genes, sizes = np.empty((len(seeds), MAX_GENES), np.int32), np.zeros(len(seeds), np.int64)
    # Each holds the last seed for which the gene was within two steps and not yet a candidate.
    eligible = np.full(len(values), -1)
    candidates = np.empty(len(values), np.int32)
    for number, seed in enumerate(seeds):
        for near in neighbours[starts[seed] : starts[seed + 1]]:
            eligible[near] = seed
            for far in neighbours[starts[near] : starts[near + 1]]:
                eligible[far] = seed
        eligible[seed] = -1
        total = np.zeros(values.shape[1], np.float32)
        score = information_of_sum(total, values[seed], cases, bin_of, counts, n_log_n)
        chosen, waiting = seed, 0
        while True:
            genes[number, sizes[number]] = chosen
            sizes[number] += 1
            if sizes[number] == MAX_GENES:
                break
            for sample in range(len(total)):
                total[sample] += values[chosen, sample]
            for gene in neighbours[starts[chosen] : starts[chosen + 1]]:
                if eligible[gene] == seed and starts[gene + 1] - starts[gene] <= MAX_NEIGHBOURS:
                    eligible[gene] = -1
                    candidates[waiting] = gene
                    waiting += 1
            best, best_place = -1.0, -1
            for place in range(waiting):
                gene = candidates[place]
                trial = information_of_sum(total, values[gene], cases, bin_of, counts, n_log_n)
                if trial > best or (trial == best and gene < candidates[best_place]):
                    best, best_place = trial, place
            if best <= score * (1 + MIN_IMPROVEMENT):
                break
            score, chosen = best, candidates[best_place]
            waiting -= 1
            candidates[best_place] = candidates[waiting]
    return genes, sizes
