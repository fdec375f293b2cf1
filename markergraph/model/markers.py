"""Subnetwork markers, with the evidence for them."""

from dataclasses import dataclass

import pandas as pd

from markergraph.model.results import Result, columns_of


@dataclass(frozen=True, kw_only=True)
class MarkerResult(Result):
    markers: pd.DataFrame = columns_of(
        name=str, ranking=str, rank=int, genes=str, extended=str, size=int, support=int,
        density=float, score=float, q=float, p_specific=float, stability=float, level=int,
        greedy=bool, label_rule=str, subgroup_size=int, p_value=float, direction=str,
        effect=float, effect_low=float, effect_high=float, altered_share=float, case=str,
        hazard_ratio=float, hazard_low=float, hazard_high=float,
    )  # fmt: skip
    """`name` reads "shift-1", and `genes` and `extended` read "CDKN1A- MCM2+". `level` is the
    support at which it was found, and `greedy` that it was grown where the exact search was too
    large. `subgroup_size` and `p_value` (the paper's) belong to the subgroup and dao2010 rankings.
    `direction` is up, down or mixed. `effect` is the cases' activity less the controls', in
    standard deviations and with its 95% interval; activity is signed, so it is positive for a
    marker that is down too. `altered_share` is the share of the cases that `altered` lists.

    `case` is what a gene that is up is higher in: a group, or "high risk". Under each_group `rank`
    counts within it. For survival `effect` is the log of `hazard_ratio`, which is for one standard
    deviation of activity; for a trait, a correlation; for a table, the genes' mean signed effect.
    """
    members: pd.DataFrame = columns_of(marker=str, gene=str, sign=int, core=bool, extended=bool)
    """`sign` is 1 or -1. `core` and `extended` say whether the gene is in each of the two sets."""
    support: pd.DataFrame = columns_of(marker=str, sample=str)
    """The cases that carry every sign of the marker's core."""
    altered: pd.DataFrame = columns_of(marker=str, sample=str)
    """The cases whose activity is beyond that of 95% of the controls.

    In the subgroup ranking they are the marker's subgroup, and without controls its support.
    """
    subgroups: pd.DataFrame = columns_of(marker=str, sample=str)
    """The cases in which a marker of the subgroup ranking is active."""
    edges: pd.DataFrame = columns_of(marker=str, gene1=str, gene2=str, score=int)
    """The interactions among the marker's members."""
    links: pd.DataFrame = columns_of(marker1=str, marker2=str, interactions=int, shared=int)
    """For each pair of complexes that touch: the interactions between them, the genes in both."""
    samples: pd.DataFrame = columns_of(
        sample=str, is_case=bool, group=str, value=float, event=float
    )
    """The samples that were used. Where the question has no controls, all are cases, and have
    their `group`, or their `value` of the trait, or their time as `value` and their `event`."""
    nulls: pd.DataFrame = columns_of(
        null=str, ranking=str, repeat=int, markers=int, best=float, top=float
    )
    """`null` is permutation or rewiring. `best` is the best statistic of the selected `markers`.
    `top` is the mean of the best ten, or of as many as pass q in the real run if those are fewer.
    Both are NaN where nothing was found."""
    rankings: pd.DataFrame = columns_of(
        ranking=str, label_rule=str, statistic=str, candidates=int, markers=int, significant=int,
        best=float, top=float, rewired_top=float, p_network=float, top_statistic=str,
    )  # fmt: skip
    """`best` and `top` are as in `nulls`; `statistic` and `top_statistic` say in words what they
    measure. `significant` counts q <= 0.05. `rewired_top` is the rewirings' mean `top`."""
    set_aside: pd.DataFrame = columns_of(label_rule=str, level=int, size=int, genes=str)
    """Complexes too large for the exact search at that support."""
    background: pd.DataFrame = columns_of(gene=str)
    """Every measured gene with an interaction, which is what a marker could have held."""
    cohort: str = ""
    case: str = ""
    control: str = ""
    """Where the markers were found, and the groups compared. Each is empty if there is none."""
    question: str = "groups"
    """groups, survival, trait, each_group or differential."""
    trait: str = ""
    """The column asked about, for trait and each_group."""
    differential: str = ""
    """The name of the table of results."""
    q_has_power: bool = False
    """Whether the permutations were enough, and different enough, for a q to reach 0.05."""
    network_matters: bool | None = None
    """Whether the real network beats its rewirings; None where that was not or cannot be tested."""
    network_finding: str = ""
    """The same in a sentence, which is also one of `findings`."""

    @property
    def activity_genes(self) -> pd.DataFrame:
        """The marker, gene and sign behind each activity: a whole complex, any other's core."""
        members = self.members
        whole = members["marker"].isin(self.markers["name"][self.markers["ranking"] == "complex"])
        chosen = members["extended"].where(whole, members["core"])
        return members.loc[chosen, ["marker", "gene", "sign"]].reset_index(drop=True)

    @property
    def reported(self) -> pd.DataFrame:
        """The markers worth showing: all but those of a ranking whose every q is above 0.05."""
        least = self.markers.groupby("ranking")["q"].transform("min")
        # A run stored without `q_has_power` shows that it had power by a q that passed.
        has_power = self.q_has_power or (self.markers["q"] <= 0.05).any()
        return self.markers[~((least > 0.05) & has_power)]

    def hubs(self) -> pd.Series:
        """Each complex's three best connected genes, as in "MCM2/MCM4/CDC45", by marker."""
        complexes = self.markers["name"][self.markers["ranking"] == "complex"]
        edges = self.edges[self.edges["marker"].isin(complexes)]
        ends = edges.melt(["marker", "score"], value_name="gene")
        weights = ends.groupby(["marker", "gene"], as_index=False)[["score"]].sum()
        best = weights.sort_values("score", ascending=False, kind="stable").groupby("marker")
        return best.head(3).groupby("marker")["gene"].agg("/".join).reindex(complexes)
