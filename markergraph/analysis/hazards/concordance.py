"""Harrell's C within each stratum and fold, whose risks alone compare, weighted by events."""

from __future__ import annotations

import numpy as np

from markergraph.analysis.compiled import kernel
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.stats import Floats, Indices, Labelling


def concordance(risk: Floats, outcomes: Outcomes, folds: Labelling | None = None) -> float:
    """NaN where no two patients can be compared."""
    return concordance_with_influence(risk, outcomes, folds)[0]


def concordance_with_influence(
    risk: Floats, outcomes: Outcomes, folds: Labelling | None = None
) -> tuple[float, Floats]:
    """C, and how far each patient moves it. The squares of those add up to its variance."""
    parts = outcomes.stratum if folds is None else outcomes.stratum * (folds.max() + 1) + folds
    total, events, influence = 0.0, 0, np.zeros(len(outcomes))
    for part in np.unique(parts):
        own = np.flatnonzero(parts == part)
        own = own[np.lexsort((outcomes.event[own], -outcomes.time[own]))]
        time, event = outcomes.time[own], outcomes.event[own]
        if not (event.any() and time[event].min() < time.max()):
            continue
        # In this order, those who outlived an event are all who precede its time's first event.
        opens = np.append(True, (np.diff(time) != 0) | (event[1:] != event[:-1]))
        outlived_by = np.maximum.accumulate(np.arange(len(own)) * opens) * event
        right, pairs = _ordered_rightly(np.asarray(risk[own], np.float64), outlived_by)
        share = right.sum() / pairs.sum()
        influence[own] = event.sum() * 2 * (right - share * pairs) / pairs.sum()
        total, events = total + event.sum() * share, events + event.sum()
    return (float(total / events), influence / events) if events else (np.nan, influence)


@kernel
def _ordered_rightly(risk: Floats, outlived_by: Indices) -> tuple[Floats, Floats]:
    """For each patient, the pairs that the risks order rightly (a tie is half), and all pairs."""
    halves, pairs = np.zeros(len(risk), np.int64), np.zeros(len(risk), np.int64)
    for early in range(len(risk)):
        own, mine = np.int64(0), risk[early]
        for late in range(outlived_by[early]):
            won = np.int64(mine > risk[late]) + np.int64(mine >= risk[late])
            own += won
            halves[late] += won
            pairs[late] += 1
        halves[early] += own
        pairs[early] += outlived_by[early]
    return halves / 2, pairs / 1
