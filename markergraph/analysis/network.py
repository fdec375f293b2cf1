"""The network and sets of its genes, as the arrays that kernels work on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from markergraph.analysis.stats import Indices
from markergraph.model.errors import InputError, listed

# The share of the cohort's genes, or of the network's if it has fewer, that the two must have in
# common. Symbols of another organism match by chance in a few percent.
MIN_COVERAGE = 0.15


@dataclass(frozen=True)
class Adjacency:
    """Gene g's neighbours are neighbours[starts[g]:starts[g + 1]], in rising order."""

    genes: pd.Index
    starts: NDArray[np.int64]
    neighbours: NDArray[np.int32]
    scores: NDArray[np.int32]

    @classmethod
    def of(cls, edges: pd.DataFrame, genes: pd.Index) -> Adjacency:
        """The edges (gene1, gene2, score; each pair once) among `genes`, numbered as `genes` is."""
        first, second = genes.get_indexer(edges["gene1"]), genes.get_indexer(edges["gene2"])
        inside = (first >= 0) & (second >= 0)
        scores = edges["score"].to_numpy(np.int32)[inside]
        shape = (len(genes), len(genes))
        half = sparse.csr_array((scores, (first[inside], second[inside])), shape=shape)
        whole = half + half.T
        whole.sort_indices()
        return cls(genes, whole.indptr.astype(np.int64), whole.indices.astype(np.int32), whole.data)

    def matrix(self) -> sparse.csr_array:
        shape = (len(self.genes), len(self.genes))
        return sparse.csr_array((self.scores, self.neighbours, self.starts), shape=shape)

    def among(self, genes: NDArray[np.int32]) -> Adjacency:
        """The network of some genes, given in rising order, and numbered anew."""
        part = self.matrix()[genes][:, genes]
        starts, neighbours = part.indptr.astype(np.int64), part.indices.astype(np.int32)
        return Adjacency(self.genes[genes], starts, neighbours, part.data)


@dataclass(frozen=True)
class SignedSets:
    """Set i is members[starts[i]:starts[i + 1]], in rising order.

    A member is twice its gene's number, plus one if the gene is down.
    """

    starts: NDArray[np.int64]
    members: NDArray[np.int32]

    @classmethod
    def of(cls, sets: Iterable[Sequence[int] | NDArray[np.int32]]) -> SignedSets:
        arrays = [np.sort(np.asarray(members, np.int32)) for members in sets]
        starts = np.cumsum([0, *map(len, arrays)], dtype=np.int64)
        return cls(starts, np.concatenate([np.empty(0, np.int32), *arrays]))

    @classmethod
    def of_table(cls, members: pd.DataFrame, markers: pd.Index, rows: pd.Index) -> SignedSets:
        """A set for each of `markers`, from those members (marker, gene, sign) that `rows` has."""
        owners, places = markers.get_indexer(members["marker"]), rows.get_indexer(members["gene"])
        known = (owners >= 0) & (places >= 0)
        signed = 2 * places + (members["sign"].to_numpy() < 0)
        return cls._grouped(owners[known], signed[known], len(markers))

    @classmethod
    def _grouped(cls, owners: Indices, members: Indices, count: int) -> SignedSets:
        starts = np.append(0, np.bincount(owners, minlength=count).cumsum())
        return cls(starts, members[np.lexsort((members, owners))].astype(np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> NDArray[np.int32]:
        return self.members[self.starts[number] : self.starts[number + 1]]

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def take(self, numbers: NDArray[np.int64]) -> SignedSets:
        sizes = self.sizes[numbers]
        starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
        places = np.repeat(self.starts[numbers] - starts[:-1], sizes) + np.arange(starts[-1])
        return SignedSets(starts, self.members[places])

    def measured_in(self, names: pd.Index, rows: pd.Index) -> SignedSets:
        """Sets of `names`, numbered as `rows` is and without the genes that it lacks."""
        places = rows.get_indexer(names[self.members >> 1])
        members = 2 * places + (self.members & 1)
        owners = np.repeat(np.arange(len(self)), self.sizes)
        return self._grouped(owners[places >= 0], members[places >= 0], len(self))

    def mean_weights(self, gene_count: int, signed: bool = True) -> sparse.csr_array:
        """Sets by genes: times standardised values, it gives each set's activity."""
        weights = (1 - 2 * (self.members & signed)) / np.repeat(self.sizes, self.sizes)
        return sparse.csr_array(
            (weights.astype(np.float32), self.members >> 1, self.starts),
            shape=(len(self), gene_count),
        )


def signed_names(members: Iterable[int], genes: Sequence[str]) -> tuple[str, ...]:
    """Members as people write them: ("CDKN1A-", "MCM2+")."""
    return tuple(sorted(genes[member >> 1] + "+-"[member & 1] for member in members))


def network_coverage(genes: pd.Index, edges: pd.DataFrame) -> str:
    """Say how many of the genes the network has. Too few for any answer to be fair are refused."""
    genes, network = genes.unique(), pd.Index(pd.concat([edges["gene1"], edges["gene2"]]).unique())
    known = genes.isin(network)
    said = f"{known.sum():,} of the {len(genes):,} genes are among the network's {len(network):,}"
    if known.sum() < max(2, MIN_COVERAGE * min(len(genes), len(network))):
        raise InputError(
            f"Only {said}, too few to look for markers. The samples have names such as "
            f"{listed(genes[~known][:3])}, and the network "
            f"{listed(network.difference(genes)[:3])}. Check that both are of one organism and "
            "name genes alike, or load gene names; and that min_score is low enough."
        )
    return f"{said}."
