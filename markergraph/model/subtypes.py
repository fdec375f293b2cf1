"""Results of the steps from modules to survival.

A *partition* is one way to divide the samples. Its id is `consensus`, a level above or below it
(`consensus_coarse`, `consensus_fine`), a view (`view1`), a module (`M1`), `union`, `top_genes`,
`markers`, or a column of the sample sheet (`column:group`). Where one has no subtypes, its samples
are all `none`. The paper's procedure then still halves them, as `view1_split`, to test survival.
"""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from markergraph.model.results import Result, columns_of

NONE = "none"
"""The subtype of a sample where there are no subtypes, and the view of a module that has none."""
DISTINCT, OVERLAPPING = "distinct", "overlapping"
"""The grades of a partition, with NONE."""
LEADING_KINDS = ("consensus", "level", "view", "split", "markers")
"""The partitions that are offered as subtypes, and so graded and described."""


@dataclass(frozen=True, kw_only=True)
class ModuleResult(Result):
    cohort: str
    missing_values: str
    """How the matrix was prepared. The later steps prepare it in the same way."""
    adjust_for: tuple[str, ...] = ()
    """The columns of the sample sheet that were regressed out of every gene."""
    modules: pd.DataFrame = columns_of(
        module=str, name=str, process_id=str, process=str, component_id=str, component=str,
        size=int, features=int, expected=float, p=float, q=float, persists=str,
    )  # fmt: skip
    """By P. `persists` lists the percentages at which the module is enriched, as `10 15 20`.

    A module from a flat gene set has the set's name as `process`, and no ids or component.
    """
    members: pd.DataFrame = columns_of(module=str, gene=str, feature=bool)
    """Every measured gene of each module."""
    robustness: pd.DataFrame = columns_of(percent=float, categories=int, persisting=int)
    """At each percentage: the enriched categories, and how many of the modules are among them."""
    background: tuple[str, ...] = ()
    """The measured genes that are in some category."""

    def table(self, subtypes: SubtypeResult | None = None) -> pd.DataFrame:
        """modules.tsv. The views are known once the samples have been clustered."""
        first = ["module", "process", "component", "size", "p", "view"]
        found = self.modules.assign(view="")
        if subtypes is not None:
            known = subtypes.modules if subtypes.known_groups else subtypes.modules.iloc[:, :2]
            found = self.modules.merge(known, on="module", how="left")
        return found[[*first, *found.columns.drop([*first, "name"])]]


@dataclass(frozen=True, kw_only=True)
class SubtypeResult(Result):
    cohort: str
    missing_values: str
    distance: str
    linkage: str
    adjust_for: tuple[str, ...] = ()
    known_groups: str = ""
    """The column that every `ari` refers to; empty if there is none."""
    partitions: pd.DataFrame = columns_of(
        partition=str, kind=str, name=str, features=int, k=int, separation=float,
        p_clusters=float, stability=float, ari=float, ari_low=float, ari_high=float, grade=str,
        replication=float,
    )  # fmt: skip
    """`kind` is one of LEADING_KINDS, union, baseline or module; k = 1 is no subtypes.

    `grade` is distinct (a valley between every two clusters), overlapping (no such valleys, but
    the partition comes back) or none. `replication` is how well it comes back: the ARI between
    halves of the cohort that share no gene and no sample.

    `separation` and `p_clusters` are those of `choice` at this k. `stability` is the mean ARI
    between the partition and its repeats on 80% of the samples, which also give the 95% interval
    of `ari`. A row of kind `random` has no assignments: it is the median and 95% range of the
    consensus of random gene sets.
    """
    assignments: pd.DataFrame = columns_of(partition=str, sample=str, subtype=str)
    """By falling size, subtypes are S1, S2, ... and a module's clusters C1, C2, ... A coarser level
    has names like S1+S3, and a finer one S1a. The known classes are here too, as a column."""
    subtypes: pd.DataFrame = columns_of(
        partition=str, subtype=str, size=int, high=str, low=str, parent=str, rival=str,
        modules_high=str, modules_low=str, clinical=str,
    )  # fmt: skip
    """`high` and `low` list the genes or markers that set each subtype apart. `parent` holds it at
    the next coarser level, and `rival` has the nearest mean. The rest puts `profiles` in words."""
    profiles: pd.DataFrame = columns_of(
        partition=str, subtype=str, kind=str, feature=str, name=str, inside=float, outside=float,
        p=float,
    )  # fmt: skip
    """What goes with each subtype, strongest first. For `kind` module: its mean score in the
    subtype and in the rival. For `kind` column: the share of the class `name`, or without a name
    the median, in the subtype and in all others, with a Bonferroni-corrected P."""
    scores: pd.DataFrame = columns_of(module=str, sample=str, score=float)
    """The mean z-score of each module's feature genes."""
    modules: pd.DataFrame = columns_of(
        module=str, view=str, ari=float, p_unrelated=float, p_matched=float
    )
    """Each module's view, and its ARI tested against unrelated and variance-matched sets."""
    nulls: pd.DataFrame = columns_of(partition=str, null=str, ari=float)
    """The ARI of each random set: `unrelated` or `matched` for a module, `random` for consensus."""
    choice: pd.DataFrame = columns_of(
        partition=str, k=int, separation=float, needed=float, null_low=float, null_high=float,
        p=float, chosen=bool, score=float,
    )  # fmt: skip
    """For each k: how far apart the least distinct two clusters are, what subtypes need, and the
    95% range in data without clusters. All are NaN where a cluster is too small to be a subtype.
    `score` is the modularity of the graph of samples at that k, and NaN for a vote."""
    consensus: pd.DataFrame = columns_of(row=int, column=int, sample=str, other=str, together=float)
    """How alike two samples are, from 0 to 1, for at most 120 samples, in the order to draw."""
    heatmaps: pd.DataFrame = columns_of(
        partition=str, row=int, column=int, feature=str, sample=str, value=float
    )
    """Z-scores of the most variable genes of the leading modules and of the markers."""
    dendrograms: pd.DataFrame = columns_of(
        partition=str, left=float, right=float, left_height=float, right_height=float, height=float
    )
    """One bracket for each merge of a heatmap's samples; `left` and `right` count its columns."""
    associations: pd.DataFrame = columns_of(partition=str, column=str, cramers_v=float, p=float)
    """The consensus, views and markers against each column of classes in the sample sheet."""
    centroids: pd.DataFrame = columns_of(
        partition=str, subtype=str, feature=str, marker=bool, value=float, spread=float
    )
    """What assigns new samples: each subtype's mean, and each feature's SD."""
    markers: pd.DataFrame = columns_of(marker=str, gene=str, sign=int)

    def table(self, survival: SurvivalResult | None = None) -> pd.DataFrame:
        """subtypes.tsv: the leading partitions, and any other that the survival findings name."""
        return _by_sample(self.partitions, self.assignments, survival)

    def score_table(self) -> pd.DataFrame:
        """module_scores.tsv."""
        wide = self.scores.pivot(index="sample", columns="module", values="score")
        return wide[self.scores["module"].unique()].rename_axis(columns=None).reset_index()

    def profile_table(self) -> pd.DataFrame:
        """subtype_profiles.tsv: what each subtype of the leading partitions is."""
        leading = self.partitions["partition"][self.partitions["kind"].isin(LEADING_KINDS)]
        return self.subtypes[self.subtypes["partition"].isin(leading)].reset_index(drop=True)


@dataclass(frozen=True, kw_only=True)
class AssignmentResult(Result):
    cohort: str
    reference: str
    """The cohort in which the subtypes were found."""
    partitions: pd.DataFrame = columns_of(
        partition=str, kind=str, name=str, features=int, measured=int, k=int
    )
    """Those that could be carried over, with how many of their features this cohort measures."""
    assignments: pd.DataFrame = columns_of(partition=str, sample=str, subtype=str, margin=float)
    """`margin` is 0 on the border with the next subtype, and 1 level with its own mean."""

    def table(self, survival: SurvivalResult | None = None) -> pd.DataFrame:
        """The columns of subtypes.tsv, for the new samples."""
        return _by_sample(self.partitions, self.assignments, survival)


@dataclass(frozen=True, kw_only=True)
class SurvivalResult(Result):
    """Where there is a second cohort, the `cohort` column tells its rows from the first's."""

    cohort: str
    second_cohort: str = ""
    horizon: float = 5.0
    named: tuple[str, ...] = ()
    """The partitions that the findings name, in their order."""
    tests: pd.DataFrame = columns_of(
        partition=str, p=float, p_corrected=float, cohort=str, kind=str, name=str, groups=int,
        patients=int, events=int, chi_square=float, test=str, p_adjusted=float, p_random=float,
        remark=str, planned=bool,
    )  # fmt: skip
    """Log-rank tests. `p_adjusted` allows for covariates, and `p_random` ranks a module among
    random gene sets. `remark` says why a number is missing or doubtful. A `planned` test was fixed
    before this cohort's outcomes were seen, and is not corrected for the exploratory ones."""
    groups: pd.DataFrame = columns_of(
        cohort=str, partition=str, subtype=str, patients=int, events=int, median=float,
        rate=float, rate_low=float, rate_high=float, hazard_ratio=float, hazard_low=float,
        hazard_high=float, reference=str,
    )  # fmt: skip
    """Median survival in years, the rate at the horizon, and the hazard ratio against the group
    `reference`, which is the largest in the first cohort. Intervals are 95%."""
    curves: pd.DataFrame = columns_of(
        cohort=str, partition=str, subtype=str, time=float, survival=float, low=float, high=float,
        censored=int,
    )  # fmt: skip
    """Kaplan-Meier steps from time 0, thinned to at most 200 for a curve."""
    at_risk: pd.DataFrame = columns_of(
        cohort=str, partition=str, subtype=str, time=float, at_risk=int
    )
    confounders: pd.DataFrame = columns_of(
        cohort=str, partition=str, column=str, cramers_v=float, p_column=float, p_within=float
    )
    """Columns tied to both a partition and survival, and its P within their classes.

    That P is NaN where the partition does not vary within any class.
    """
    signatures: pd.DataFrame = columns_of(partition=str, chi_square=float, random=bool)
    """The log-rank statistic of each module, and of the random gene sets that it is ranked in."""
    screen: pd.DataFrame = columns_of(
        model=str, feature=str, hazard_ratio=float, low=float, high=float, p=float
    )
    """Each gene or marker alone, for one standard deviation."""
    cox: pd.DataFrame = columns_of(
        model=str, term=str, covariate=bool, hazard_ratio=float, low=float, high=float,
        wald=float, p=float, p_proportional=float,
    )  # fmt: skip
    """The stepwise models. A small `p_proportional` says that the hazard ratio drifts in time."""
    models: pd.DataFrame = columns_of(
        model=str, name=str, candidates=int, terms=int, concordance=float, concordance_cv=float,
        concordance_covariates=float, concordance_second=float, remark=str,
    )  # fmt: skip
    """`model` is a module or `markers`. `concordance`, on the fitted patients, flatters."""

    def table(self) -> pd.DataFrame:
        """survival.tsv."""
        return self.tests


def _by_sample(
    partitions: pd.DataFrame, assignments: pd.DataFrame, survival: SurvivalResult | None
) -> pd.DataFrame:
    named = partitions["partition"].isin(survival.named if survival else ())
    shown = partitions["partition"][partitions["kind"].isin(LEADING_KINDS) | named]
    chosen = assignments[assignments["partition"].isin(shown)]
    wide = chosen.pivot(index="sample", columns="partition", values="subtype")
    wide = wide.reindex(columns=list(dict.fromkeys(["consensus", *shown])), fill_value=NONE)
    return wide.rename_axis(columns=None).reset_index()
