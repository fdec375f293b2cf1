"""The samples that can answer a question of survival, of a trait, or of several groups."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from markergraph.analysis.samples.covariates import numbers_in, read_covariates
from markergraph.analysis.samples.outcomes import Outcomes, read_outcomes, repeats, restates_event
from markergraph.analysis.samples.patients import identified
from markergraph.analysis.samples.sheet import as_categories, codes, sheet_column
from markergraph.analysis.stats import Indices
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions

MIN_PATIENTS = 8
MIN_EVENTS = 5
MIN_GROUP = 3
MAX_GROUPS = 30


def samples_for(cohort: Cohort, options: MarkerOptions) -> tuple[Cohort, list[str]]:
    """Those with an answer, one for each patient and answer, and notes on the rest."""
    choose = _followed_up if options.outcome else _with_values
    samples, notes = choose(cohort, options)
    cohort, index = identified(cohort), cohort.samples.index
    return cohort if len(samples) == len(index) else cohort.take(index[index.isin(samples)]), notes


def outcomes_in(
    sheet: pd.DataFrame, options: MarkerOptions, more_strata: Sequence[str] = ()
) -> tuple[Outcomes, Indices]:
    """The outcomes, and the row of the sheet for each. A higher trait is an earlier event."""
    stratum = np.zeros(len(sheet), np.int64)
    for name in (*options.strata, *more_strata):
        classes = codes(as_categories(sheet_column(sheet, name))) + 1
        stratum = codes(pd.Series(stratum * (classes.max() + 1) + classes))
    if options.trait:
        time, event = -trait_values(sheet, options.trait).to_numpy(), np.ones(len(sheet), bool)
    else:
        time, event = sheet["time"].to_numpy(float), sheet["event"].to_numpy() == 1
    outcomes = Outcomes.of(sheet.index, time, event, stratum)
    return outcomes, sheet.index.get_indexer(outcomes.samples)


def answers(sheet: pd.DataFrame, options: MarkerOptions) -> pd.DataFrame:
    """Each sample's `group`, or its `value` of the trait, or its time as `value` and `event`."""
    if options.outcome:
        return pd.DataFrame({"value": sheet["time"], "event": sheet["event"]})
    if options.trait:
        return trait_values(sheet, options.trait).to_frame("value")
    return group_names(sheet, options.column).to_frame("group")


def trait_values(sheet: pd.DataFrame, column: str) -> pd.Series:
    cells = sheet_column(sheet, column)
    numbers = numbers_in(cells)
    if len(texts := cells[numbers.isna()].dropna()):
        remedy = "Make those cells numbers, or leave them empty"
        if numbers.isna().all():
            remedy = f'For groups, set column = "{column}" with case and control, or each_group'
        raise InputError(
            f"A trait is a number, but {cells.name} has text: {listed(texts.unique())}. {remedy}."
        )
    return numbers


def group_names(sheet: pd.DataFrame, column: str) -> pd.Series:
    cells = sheet_column(sheet, column)
    if cells.dtype.kind == "f":
        cells = cells.map("{:g}".format, na_action="ignore")
    return as_categories(cells)


def tested_groups(groups: pd.Series) -> list[str]:
    """Those large enough to set against the rest."""
    sizes = groups.value_counts()
    return sorted(sizes.index[sizes.between(MIN_GROUP, sizes.sum() - MIN_GROUP)])


def is_derived(cohort: Cohort, column: str) -> bool:
    """Whether the column holds subtypes that were found in these very samples."""
    return column.casefold() in [name.casefold() for name in cohort.derived]


def _followed_up(cohort: Cohort, options: MarkerOptions) -> tuple[pd.Index, list[str]]:
    if lacking := [name for name in ("time", "event") if name not in cohort.samples]:
        raise InputError(
            f"Survival needs each patient's time and event, and the sample sheet of {cohort.name} "
            f"has no {' and no '.join(lacking)}. Set the cohort's time_column, time_unit and "
            "event_column."
        )
    outcomes, notes = read_outcomes(cohort, None)
    if outcomes.events < MIN_EVENTS or len(outcomes) < MIN_PATIENTS or not np.ptp(outcomes.time):
        raise InputError(
            f"{cohort.name} has {counted(outcomes.events, 'event')} in "
            f"{counted(len(outcomes), 'patient')} with follow-up. Survival needs at least "
            f"{MIN_EVENTS} events in {MIN_PATIENTS} patients, whose times differ."
        )
    return outcomes.samples, notes


def check_covariates(sheet: pd.DataFrame, options: MarkerOptions) -> None:
    """Refuse a covariate that is the answer under another name."""
    for each in read_covariates(sheet, options.covariates):
        asked = ("time", "event") if options.outcome else (options.trait or options.column,)
        same = each.name.casefold() in [name.casefold() for name in asked]
        if options.outcome and not each.is_numeric:
            outcomes, rows = outcomes_in(sheet, options)
            same = same or restates_event(each.categories[rows], outcomes)
        if same:
            raise InputError(
                f"The covariate {each.name} restates what is asked about, so nothing is left to "
                "find after adjusting. Leave it out."
            )


def _with_values(cohort: Cohort, options: MarkerOptions) -> tuple[pd.Index, list[str]]:
    column = cohort.column(options.trait or options.column).name
    sheet = identified(cohort).samples.sort_index()
    values = answers(sheet, options).iloc[:, 0]
    known = values.notna().to_numpy()
    units = sheet.groupby([sheet["patient"], values]).ngroup()
    again = known & repeats(sheet.reindex(columns=["group"]).assign(patient=units), known)
    notes = [
        f"Left out of {cohort.name}: {counted(int(lost.sum()), 'sample')} {reason}."
        for lost, reason in (
            (~known, f"without {column}"),
            (again, f"with the patient and {column} of another"),
        )
        if lost.any()
    ]
    values = values[known & ~again]
    if options.each_group:
        notes += _check_groups(values, f"{column} in {cohort.name}")
    elif (patients := sheet["patient"][values.index].nunique()) < MIN_PATIENTS:
        raise InputError(
            f"A trait needs at least {MIN_PATIENTS} patients, and {cohort.name} has {column} for "
            f"{patients}."
        )
    elif values.nunique() < 2:
        raise InputError(f"Every sample of {cohort.name} has the same {column}.")
    return values.index, notes


def _check_groups(groups: pd.Series, where: str) -> list[str]:
    tested = tested_groups(groups)
    if not 2 <= len(tested) <= MAX_GROUPS:
        raise InputError(
            f"each_group needs 2 to {MAX_GROUPS} groups of at least {MIN_GROUP} patients, and "
            f"{where} has {len(tested):,}. Name another column, or use trait for a number."
        )
    small = sorted(set(groups) - set(tested))
    note = f"With under {MIN_GROUP} patients, these groups of {where} only count among the rest"
    return [f"{note}: {listed(small)}."] * bool(small)
