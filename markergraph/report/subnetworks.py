"""A marker's genes and interactions, as figures, tables and exports need them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markergraph.model.markers import MarkerResult
from markergraph.report.text import MINUS

Link = tuple[str, str, int]


@dataclass(frozen=True)
class Member:
    gene: str
    sign: int
    core: bool
    extended: bool
    active: bool
    """Whether it counts in the activity: all of a complex does, and any other marker's core."""

    def __str__(self) -> str:
        return self.gene + ("+" if self.sign > 0 else MINUS)


def members_of(result: MarkerResult) -> dict[str, list[Member]]:
    """By marker. Active genes come first, and those that are up before those that are down."""
    active = result.activity_genes[["marker", "gene"]].assign(active=True)
    members = result.members.merge(active, how="left")
    members["active"] = members["active"].notna()
    ordered = members.sort_values(["active", "sign", "gene"], ascending=[False, False, True])
    genes = defaultdict(list)
    for marker, *member in ordered[["marker", *(f.name for f in fields(Member))]].to_numpy():
        genes[marker].append(Member(*member))
    return genes


def links_of(edges: pd.DataFrame, marker: str) -> list[Link]:
    own = edges.loc[edges["marker"] == marker, ["gene1", "gene2", "score"]]
    return [(first, second, score) for first, second, score in own.to_numpy()]


def link_matrix(names: Sequence[str], links: Iterable[Link]) -> NDArray[np.float64]:
    number = {name: place for place, name in enumerate(names)}
    scores = np.zeros((len(names), len(names)))
    for first, second, score in links:
        if first in number and second in number:
            scores[number[first], number[second]] = scores[number[second], number[first]] = score
    return scores


def ring_order(names: Sequence[str], links: Iterable[Link]) -> list[str]:
    """Each name is followed by the unplaced one that it is linked to most strongly."""
    scores = link_matrix(names, links)
    order = [int(scores.sum(axis=1).argmin())]
    while len(order) < len(names):
        scores[:, order[-1]] = -1
        order.append(int(scores[order[-1]].argmax()))
    return [names[place] for place in order]
