"""Subnetwork markers, with the evidence for them."""

from dataclasses import dataclass

import pandas as pd

from markergraph.model.results import Result, columns_of


@dataclass(frozen=True, kw_only=True)
class MarkerResult(Result):
    markers: pd.DataFrame = columns_of(
        name=str, ranking=str, rank=int, genes=str, extended=str, size=int, support=int,
        density=float, score=float, q=float, p_specific=float, stability=float, level=int,
        greedy=bool, label_rule=str, subgroup_size=int, p_value=float,
    )  # fmt: skip
    """`name` reads "shift-1", and `genes` and `extended` read "CDKN1A- MCM2+". `level` is the
    support at which it was found, and `greedy` that it was grown where the exact search was too
    large. `subgroup_size` and `p_value` (the paper's) belong to the subgroup and dao2010 rankings.
    """
    members: pd.DataFrame = columns_of(marker=str, gene=str, sign=int, core=bool, extended=bool)
    """`sign` is 1 or -1. `core` and `extended` say whether the gene is in each of the two sets."""
    support: pd.DataFrame = columns_of(marker=str, sample=str)
    """The cases that carry every sign of the marker's core."""
    subgroups: pd.DataFrame = columns_of(marker=str, sample=str)
    """The cases in which a marker of the subgroup ranking is active."""
    edges: pd.DataFrame = columns_of(marker=str, gene1=str, gene2=str, score=int)
    """The interactions among the marker's members."""
    samples: pd.DataFrame = columns_of(sample=str, is_case=bool)
    """The samples that were used."""
    nulls: pd.DataFrame = columns_of(
        null=str, ranking=str, repeat=int, markers=int, best=float, top=float
    )
    """`null` is permutation or rewiring. `best` is the best statistic of the selected `markers`,
    and `top` the mean of the best ten; both are NaN where nothing was found."""
    rankings: pd.DataFrame = columns_of(
        ranking=str, label_rule=str, statistic=str, candidates=int, markers=int, significant=int,
        best=float, top=float, rewired_top=float, p_network=float,
    )  # fmt: skip
    """`statistic` is what the nulls compare, in words, and `significant` counts q <= 0.05. `best`
    and `top` are as in `nulls`, and `rewired_top` is the mean of `top` over the rewirings."""
    set_aside: pd.DataFrame = columns_of(label_rule=str, level=int, size=int, genes=str)
    """Complexes too large for the exact search at that support."""
    background: pd.DataFrame = columns_of(gene=str)
    """Every measured gene with an interaction, which is what a marker could have held."""
    network_matters: bool | None = None
    """Whether the real network beats its rewirings; None where that was not or cannot be tested."""
    network_finding: str = ""
    """The same in a sentence, which is also one of `findings`."""
