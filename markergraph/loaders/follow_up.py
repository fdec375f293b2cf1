"""A sheet's follow-up: a time in years, and the event of the same outcome."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from markergraph.loaders import columns as called
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.events import read_events, speaks_of_another
from markergraph.loaders.numbers import Numbers
from markergraph.loaders.outcomes import Title, title_of
from markergraph.loaders.sheets import Sheet
from markergraph.loaders.words import NOT_KNOWN, is_none, key
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.sources import CohortSource

T = TypeVar("T")
PER_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12, "years": 1}
MAX_YEARS = 70
MANY_ZEROS = 10
# Two columns give the same times if they differ by no more than rounding to months does.
SAME_YEARS = 0.1
SET_UNIT = "Set `time_unit` to days, weeks, months or years."


class Undecided(InputError):
    """Several columns fit, and they disagree."""


@dataclass(frozen=True)
class FollowUp:
    time_columns: list[str]
    event_column: str
    unit: str | None
    times: pd.Series
    """In the unit, and NaN where they are not known or cannot be right."""
    events: pd.Series
    notes: list[str]

    @property
    def years(self) -> pd.Series:
        return self.times / PER_YEAR[self.unit or ""]


def follow_up(sheet: Sheet, source: CohortSource, decisions: Decisions) -> dict[str, pd.Series]:
    """`time` and `event`, as far as the sheet gives them beyond doubt."""
    if is_none(source.time_column) or is_none(source.event_column):
        return {}
    asked = source.time_column or source.event_column or source.time_unit or source.event_values
    try:
        found = _chosen(sheet, source, bool(asked))
    except InputError as error:
        # Columns that only look like follow-up must not stop a study that has no use for them.
        if asked or isinstance(error, Undecided):
            raise
        decisions.note(f"Follow-up is not loaded. {error}")
        return {}
    if found is None:
        return {}
    time, event = found.time_columns[0], found.event_column
    if found.unit is None:
        unstated = f"The unit of '{time}' is not stated. {SET_UNIT}"
        if asked:
            raise sheet.error(unstated, time)
        decisions.note(f"Follow-up times are not loaded, so survival is not tested. {unstated}")
        decisions.options["time_unit"] = None
        return {"event": found.events}
    happened = sorted(sheet.cells[event][found.events == 1].unique())
    decisions.note(
        f"Follow-up is read from {listed(found.time_columns)}, in {found.unit}, and from {event}"
        + (f", where {listed(happened)} is an event." if happened else ", which has no event.")
    )
    decisions.notes += found.notes
    decisions.options |= {"time_column": time, "time_unit": found.unit, "event_column": event}
    # A list of values would turn a new word in an edited sheet into "no event", so it is not set.
    return {"time": found.years, "event": found.events}


def _chosen(sheet: Sheet, source: CohortSource, asked: bool) -> FollowUp | None:
    titles = {column: title_of(column) for column in sorted(sheet.cells)}
    event = source.event_column and sheet.named(source.event_column)
    if source.time_column:
        times = [sheet.named(source.time_column)]
    else:
        times = _time_columns(sheet, titles, event)
    if not times:
        others = [c for c, title in titles.items() if title.is_known and title.says_time]
        if asked or others or "event" in map(key, titles):
            choices = listed(others or titles, 20)
            raise InputError(
                f"To use follow-up, set `time_column` to one of {choices}.", sheet.path
            )
        return None
    read = _readable(times, partial(_read, sheet, source, titles, event))
    # A time for every patient is better than one put together from the dead's and the living's.
    whole = {c: each for c, each in read.items() if each.unit and len(each.time_columns) == 1}
    read = whole or read
    found = [each for each in read.values() if each.unit] or [*read.values()][:1]
    if not all(_same(found[0], other) for other in found[1:]):
        raise Undecided(
            f"The columns {listed(each.time_columns[0] for each in found)} could each be the "
            'follow-up time, and they disagree. Set `time_column` to one of them, or to "none".',
            sheet.path,
        )
    return found[0]


def _readable(columns: list[str], read: Callable[[str], T]) -> dict[str, T]:
    """The columns whose values agree with their role. If none does, the first one's fault."""
    found, faults = {}, []
    for column in columns:
        try:
            found[column] = read(column)
        except Undecided:
            raise
        except InputError as fault:
            faults.append(fault)
    if not found:
        raise faults[0]
    return found


def _same(one: FollowUp, other: FollowUp) -> bool:
    apart = (one.years - other.years).abs() > SAME_YEARS
    return not (apart.any() or (one.events + other.events == 1).any())


def _is_time(cells: pd.Series, title: Title) -> bool:
    """A name such as OS or `survival` is a time in some sheets and an event in others."""
    if title.says_time or title.says_event or not title.is_known:
        return title.says_time
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    return bool((numbers.notna() & ~numbers.isin((0, 1, 2))).any())


def _time_columns(sheet: Sheet, titles: dict[str, Title], event: str | None) -> list[str]:
    """The times that could go with the event, which is overall survival unless it was chosen."""
    times = [c for c, title in titles.items() if c != event and _is_time(sheet.cells[c], title)]
    outcome = titles[event].outcome if event else ""

    def of(*outcomes: str) -> list[str]:
        return [column for column in times if titles[column].outcome in outcomes]

    if outcome and outcome != called.OVERALL:
        return of(outcome) or of("") or ([] if titles[event or ""].is_known else of(called.OVERALL))
    if "event" in map(key, [event] if event else titles) and of(""):
        return of("")
    found = (outcome and of(outcome)) or of("", called.OVERALL)
    return [column for column in found if column not in _halves(titles, found)[1:]]


def _halves(titles: dict[str, Title], times: list[str]) -> list[str]:
    """The time until death and then the times until last seen alive, if the sheet has both."""
    dead, living = (
        [c for c in times if titles[c].says_time and re.fullmatch(stems, titles[c].stem)]
        for stems in (called.UNTIL_DEATH, called.UNTIL_LAST_SEEN)
    )
    living = [column for column in living if dead and titles[column].unit == titles[dead[0]].unit]
    return [dead[0], *living] if living else []


def _read(
    sheet: Sheet, source: CohortSource, titles: dict[str, Title], event: str | None, time: str
) -> FollowUp:
    notes: list[str] = []
    if event:
        _check_same_outcome(sheet, titles, time, event)
        events = read_events(sheet, event, source.event_values)
    else:
        event, events = _own_event(sheet, source, titles, time, notes)
    halves = _halves(titles, list(titles))
    columns = halves if halves[:1] == [time] else [time]
    times = _numbers(sheet, time, source)
    if len(columns) > 1:
        seen = pd.concat([_numbers(sheet, c, source) for c in columns[1:]], axis=1).max(axis=1)
        # A zero beside a later visit stands for "not applicable".
        times = times.mask((times == 0) & (seen > 0)).where(events == 1, seen)
    _check_both_have_times(sheet, columns, times, events)
    if len(columns) == 1 and re.fullmatch(called.UNTIL_DEATH, titles[time].stem):
        times = times.mask((times == 0) & (events == 0))
    unit = _unit(sheet, source, time, times, notes)
    if unit:
        times = _possible(sheet, time, times, unit, notes)
    if len(lacking := times.index[times.isna() != events.isna()]):
        notes.append(f"Without a usable time or without an event: {listed(lacking)}.")
    return FollowUp(columns, event, unit, times, events, notes)


def _check_same_outcome(sheet: Sheet, titles: dict[str, Title], time: str, event: str) -> None:
    ours, theirs = titles[time], titles[event]
    own = [c for c, title in titles.items() if title.outcome == theirs.outcome and title.says_time]
    named = {ours.outcome, theirs.outcome} <= set(called.OUTCOMES)
    if named and ours.outcome != theirs.outcome and own:
        raise sheet.error(
            f"'{time}' is about {ours.outcome}, but '{event}' is about {theirs.outcome} and goes "
            f"with '{own[0]}'. Set `time_column` and `event_column` to columns of one outcome.",
            event,
        )


def _own_event(
    sheet: Sheet, source: CohortSource, titles: dict[str, Title], time: str, notes: list[str]
) -> tuple[str, pd.Series]:
    """DFS_STATUS for DFS_MONTHS, and never OS_STATUS."""
    timed = {c for c, title in titles.items() if c == time or _is_time(sheet.cells[c], title)}
    outcome, others = titles[time].outcome, {titles[c].outcome for c in timed if titles[c].is_known}

    def of(wanted: str) -> list[str]:
        return [
            column
            for column, title in titles.items()
            if title.outcome == wanted
            and column not in timed
            and (title.says_event or not re.fullmatch(called.FOLLOWED, title.stem))
        ]

    if not titles[time].is_known:
        outcome, columns = "", of(outcome) or of("") + of(called.OVERALL) * (not others)
    elif outcome:
        # A plain `event` is this outcome's only if no other outcome could claim it.
        unclaimed = all(other and of(other) for other in others - {outcome})
        columns = of(outcome) or of("") * unclaimed
    else:
        # Likewise, a plain `time` is until death only if no other outcome lacks a time.
        timeless = [other for other in called.OUTCOMES if other not in others and of(other)]
        deaths = of(called.OVERALL) * (timeless == [called.OVERALL] or bool(of("")))
        deaths *= called.OVERALL in timeless
        columns = [column for column in of("") if key(column) == "event"] or of("") + deaths
    columns = [
        column
        for column in columns
        if titles[column].outcome or not speaks_of_another(sheet.cells[column], outcome)
    ]
    if not columns:
        raise InputError(
            f"No column is plainly the event of '{time}'. To use follow-up, set `event_column` to "
            f"one of {listed((column for column in titles if column not in timed), 20)}.",
            sheet.path,
        )
    found = _readable(columns, lambda column: read_events(sheet, column, source.event_values))
    partners = [c for c in found if titles[time].stem and titles[c].stem == titles[time].stem]
    best = max(partners or found, key=lambda column: found[column].count())
    for rival, events in found.items():
        differ = events + found[best] == 1
        # Two tables of one cohort differ in a few patients, who died between their dates.
        if differ.sum() > (0.1 * events.count() if partners and rival not in partners else 0):
            # A time without a unit is not loaded, so a doubt about its event stops nothing.
            raise (Undecided if titles[time].unit else InputError)(
                f"The columns {listed(found)} could each be the event of '{time}', and they "
                f"disagree, as for {differ.idxmax()}. Set `event_column` to one of them, or to "
                '"none".',
                sheet.path,
            )
        if differ.any():
            notes.append(f"'{rival}' is not used, and differs for {listed(differ.index[differ])}.")
    return best, found[best]


def _numbers(sheet: Sheet, column: str, source: CohortSource) -> pd.Series:
    cells = sheet.cells[column]
    cells = cells.mask(cells.str.lower().isin(NOT_KNOWN), "")
    values = Numbers(source.decimal)(
        pa.array(cells.to_numpy(), pa.string()),
        lambda row, why: sheet.error(f"In column {column}, {why}", column, row),
    )
    return pd.Series(values, cells.index)


def _check_both_have_times(
    sheet: Sheet, columns: list[str], times: pd.Series, events: pd.Series
) -> None:
    """Survival among the dead alone, or the living alone, would be far from the truth."""
    # A few zeros are patients who were seen once. Many stand for "not applicable".
    halved = re.fullmatch(called.UNTIL_DEATH, title_of(columns[0]).stem)
    lacks = times.isna() | ((times == 0) & bool(halved or (times == 0).sum() >= MANY_ZEROS))
    for value, who in ((0, "without"), (1, "with")):
        ours, others = lacks[events == value], lacks[events == 1 - value]
        if ours.sum() > max(1, len(others) / 10) and ours.mean() >= 0.8 > others.mean():
            raise sheet.error(
                f"Of the {len(ours):,} samples {who} an event, {ours.sum():,} have no time in "
                f"{listed(columns)}, so survival would be misjudged. Add their times; from "
                "GDC, give the folder with clinical.tsv and follow_up.tsv as `patients`.",
                columns[0],
            )


def _unit(
    sheet: Sheet, source: CohortSource, column: str, times: pd.Series, notes: list[str]
) -> str | None:
    stated = title_of(column).unit
    if stated and source.time_unit not in (None, stated):
        message = f"`time_unit` is {source.time_unit}, but the column is called '{column}'."
        raise sheet.error(message, column)
    unit = source.time_unit or stated
    # Whole numbers too large to be months show that the table is still as Xena serves it.
    in_days = times.max() > 365 and (times.dropna() % 1 == 0).all()
    if unit is None and called.XENA_PATIENT in sheet.cells and in_days:
        notes.append(f"'{column}' is taken to be in days, as in Xena's survival tables.")
        return "days"
    return unit


def _possible(
    sheet: Sheet, column: str, times: pd.Series, unit: str, notes: list[str]
) -> pd.Series:
    too_long = np.isfinite(times) & (times > MAX_YEARS * PER_YEAR[unit])
    # A code for "unknown", such as 9999, is one value. Many values show a wrong unit.
    if (
        times[too_long].nunique() > max(2, times.count() / 20)
        or 0 < too_long.sum() == times.count()
    ):
        raise sheet.error(
            f"{counted(int(too_long.sum()), 'time')} in '{column}' would be over {MAX_YEARS} "
            f"years, such as {times[too_long].max():g}, so they cannot be in {unit}. Correct the "
            "column's name or `time_unit`.",
            column,
        )
    if (bad := too_long | np.isinf(times) | (times < 0)).any():
        examples = listed(f"{sample} ({time:g})" for sample, time in times[bad].items())
        notes.append(f"Left out times that are negative or over {MAX_YEARS} years: {examples}.")
    return times.mask(bad)
