"""Survival of the groups of every partition in one cohort."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from markergraph.analysis.hazards.cox import fit
from markergraph.analysis.hazards.curves import Curve, ticks
from markergraph.analysis.samples.outcomes import Outcomes, restates_event
from markergraph.analysis.samples.sheet import class_columns, described
from markergraph.analysis.stats import SIGNIFICANT, Z_95, Labelling, association
from markergraph.analysis.survival.logrank import corrected_tests, log_rank
from markergraph.analysis.survival.patients import Adjusted, Patients
from markergraph.model.errors import listed
from markergraph.model.subtype_options import SurvivalOptions
from markergraph.model.subtypes import NONE

TIED_P = 0.01


@dataclass(frozen=True)
class Grouping:
    id: str
    kind: str
    name: str
    labels: Labelling
    """For each patient, a place among the subtypes, or -1."""
    subtypes: list[str]
    remark: str
    confirming: bool = False
    """Whether it was significant in the first cohort, and is now tested in the second."""
    reference: str = ""
    """The subtype that the first cohort's hazard ratios are against."""

    @classmethod
    def of(cls, id: str, kind: str, name: str, classes: pd.Series, outcomes: Outcomes) -> Grouping:
        labels, found = pd.factorize(classes.reindex(outcomes.samples), sort=True)
        sizes = np.bincount(labels[labels >= 0], minlength=len(found))
        kept = sizes > 1
        labels = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[labels]
        remarks = []
        if kind != "column" and list(found) == [NONE]:
            remarks.append("No subtypes, so there is nothing to compare.")
            kept[:], labels[:] = False, -1
        else:
            if not kept.all():
                remarks.append(f"Left out, with one patient only: {listed(found[~kept])}.")
            if kept.sum() < 2:
                remarks.append("Fewer than two groups have follow-up, so there is no test.")
        return cls(id, kind, name, labels, [str(name) for name in found[kept]], " ".join(remarks))


def group_tables(
    patients: Patients, groupings: Sequence[Grouping], adjusted: Adjusted, options: SurvivalOptions
) -> dict[str, pd.DataFrame]:
    """The `tests`, `confounders`, `groups`, `curves` and `at_risk` tables of one cohort."""
    if not groupings:
        return {}
    tests = _tests(patients.outcomes, groupings, adjusted, options)
    confounders = _confounders(patients, groupings, tests["p"])
    for tie in confounders[~(confounders["p_within"] <= SIGNIFICANT)].to_dict("records"):
        doubt = f" Not significant once {described(tie['column'])} is allowed for."
        tests.loc[tests["partition"] == tie["partition"], "remark"] += doubt
    tests["remark"] = tests["remark"].str.strip()
    tables = {"tests": tests, "confounders": confounders}
    if patients.outcomes.events:
        tables |= _curves(patients.outcomes, groupings, options.horizon)
    return {name: table.assign(cohort=patients.cohort.name) for name, table in tables.items()}


def _tests(
    outcomes: Outcomes, groupings: Sequence[Grouping], adjusted: Adjusted, options: SurvivalOptions
) -> pd.DataFrame:
    tests = pd.DataFrame(
        {
            "partition": grouping.id,
            "kind": grouping.kind,
            "name": grouping.name,
            "groups": len(grouping.subtypes),
            "patients": (grouping.labels >= 0).sum(),
            "events": outcomes.event[grouping.labels >= 0].sum(),
            "remark": grouping.remark,
            "planned": grouping.kind == "column" or grouping.confirming,
        }
        for grouping in groupings
    )
    if not outcomes.events:
        remark = "No events, so there is no test." if len(outcomes) else "No follow-up."
        return tests.assign(p=np.nan, remark=remark)
    labels = np.array([grouping.labels for grouping in groupings])
    # The sheet's columns are one family of tests, and the partitions that were found another.
    # Within that, those that were singled out beforehand answer only for each other.
    column, planned = (tests["kind"] == "column").to_numpy(), tests["planned"].to_numpy()
    rivals = (column[:, None] == column) & (planned | ~planned[:, None])
    tests = tests.join(
        corrected_tests(labels, outcomes, options.permutations, options.seed, rivals)
    )
    unexplained = tests["p"].isna() & (tests["groups"] > 1)
    tests.loc[unexplained, "remark"] += " No event falls while two groups are at risk."
    if adjusted.terms:
        # Like the log-rank test, the score test is unsafe in small groups.
        large = tests.index[tests["test"] == "log-rank"]
        tests.loc[large, "p_adjusted"] = [_adjusted_p(labels[row], adjusted) for row in large]
    return tests


def _adjusted_p(labels: Labelling, adjusted: Adjusted) -> float:
    labels = labels[adjusted.complete]
    known = labels >= 0
    base = fit(adjusted.values[:, known], adjusted.outcomes.where(known)) if known.any() else None
    if base is None:
        return np.nan
    return base.p_of_adding((labels[known] == np.arange(labels.max())[:, None]).astype(float))


def prognostic_columns(patients: Patients) -> dict[str, tuple[Labelling, float]]:
    """The classes and log-rank P of each column of the sheet that predicts survival."""
    outcomes, found = patients.outcomes, {}
    for column, classes in class_columns(patients.cohort.samples.loc[outcomes.samples]).items():
        p = log_rank(classes, outcomes)[1][0]
        if p <= SIGNIFICANT and not restates_event(classes, outcomes):
            found[column] = classes, p
    return found


def _confounders(patients: Patients, groupings: Sequence[Grouping], p: pd.Series) -> pd.DataFrame:
    outcomes, rows = patients.outcomes, []
    suspects = [grouping for grouping, own in zip(groupings, p, strict=True) if own <= SIGNIFICANT]
    for column, (classes, p_column) in prognostic_columns(patients).items():
        within = outcomes.within(classes)
        order = outcomes.samples.get_indexer(within.samples)
        for grouping in suspects:
            strength, p_tied = association(grouping.labels, classes)
            if p_tied <= TIED_P and grouping.id != f"column:{column}":
                p_within = log_rank(grouping.labels[order], within)[1][0]
                rows.append((grouping.id, column, strength, p_column, p_within))
    columns = ["partition", "column", "cramers_v", "p_column", "p_within"]
    return pd.DataFrame(rows, columns=columns).astype({"p_within": float})


def _hazard_ratios(grouping: Grouping, outcomes: Outcomes) -> dict[int, dict[str, float | str]]:
    """Of each group against the reference. A group without events has no finite ratio."""
    labels = grouping.labels
    places = np.unique(labels[outcomes.event & (labels >= 0)])
    if len(places) < 2:
        return {}
    names = [grouping.subtypes[place] for place in places]
    members = labels == places[:, None]
    largest = int(members.sum(axis=1).argmax())
    base = names.index(grouping.reference) if grouping.reference in names else largest
    kept = members.any(axis=0)
    model = fit(np.delete(members, base, axis=0)[:, kept].astype(float), outcomes.where(kept))
    if model is None:
        return {}
    logs = np.insert(model.coefficients, base, 0)
    reaches = np.insert(Z_95 * np.sqrt(model.covariance.diagonal()), base, np.nan)
    return {
        place: {"hazard_ratio": np.exp(log), "reference": names[base]}
        | {"hazard_low": np.exp(log - reach), "hazard_high": np.exp(log + reach)}
        for place, log, reach in zip(places, logs, reaches, strict=True)
    }


def _curves(
    outcomes: Outcomes, groupings: Sequence[Grouping], horizon: float
) -> dict[str, pd.DataFrame]:
    groups, steps, at_risk = [], [], []
    times = ticks(outcomes.time.max())
    for grouping in groupings:
        ratios = _hazard_ratios(grouping, outcomes)
        for place, subtype in enumerate(grouping.subtypes):
            own = grouping.labels == place
            curve = Curve.of(outcomes.time[own], outcomes.event[own])
            key = {"partition": grouping.id, "subtype": subtype}
            counts = {"patients": own.sum(), "events": outcomes.event[own].sum()}
            groups.append(key | counts | curve.summary(horizon) | ratios.get(place, {}))
            steps.append(pd.DataFrame(key | curve.steps()))
            at_risk += [
                key | {"time": time, "at_risk": count}
                for time, count in zip(times, curve.at_risk_at(times), strict=True)
            ]
    return {
        "groups": pd.DataFrame(groups),
        "curves": pd.concat(steps) if steps else pd.DataFrame(),
        "at_risk": pd.DataFrame(at_risk),
    }
