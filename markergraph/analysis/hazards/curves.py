"""Kaplan-Meier curves, with Greenwood's log-log intervals and the numbers at risk."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markergraph.analysis.stats import Z_95, Floats, Mask

MAX_STEPS = 200
MAX_TICKS = 7


@dataclass(frozen=True)
class Curve:
    time: Floats
    """Each distinct time, after a first step at zero that precedes any event."""
    survival: Floats
    low: Floats
    high: Floats
    censored: NDArray[np.int64]
    at_risk: NDArray[np.int64]

    @classmethod
    def of(cls, time: Floats, event: Mask) -> Curve:
        times, step, leaving = np.unique(time, return_inverse=True, return_counts=True)
        leaving = np.append(0, leaving)
        deaths = np.bincount(step[event] + 1, minlength=len(leaving))
        at_risk = leaving[::-1].cumsum()[::-1]
        survival = np.cumprod(1 - deaths / at_risk)
        with np.errstate(divide="ignore", invalid="ignore"):
            greenwood = np.cumsum(deaths / (at_risk * (at_risk - deaths)))
            width = np.exp(Z_95 * np.sqrt(greenwood) / -np.log(survival))
        width[(survival == 0) | (survival == 1)] = 1
        low, high = survival**width, survival ** (1 / width)
        return cls(np.append(0, times), survival, low, high, leaving - deaths, at_risk)

    def summary(self, horizon: float) -> dict[str, float]:
        """The median, and the rate at the horizon, as far as follow-up reaches them."""
        halved = np.flatnonzero(self.survival <= 0.5 + 1e-12)
        found = {"median": self.time[halved[0]] if len(halved) else np.nan}
        step = np.searchsorted(self.time, horizon, side="right") - 1
        if self.time[-1] >= horizon or self.survival[step] == 0:
            found["rate"] = self.survival[step]
            if 0 < self.survival[step] < 1:
                found |= {"rate_low": self.low[step], "rate_high": self.high[step]}
        return found

    def steps(self) -> dict[str, NDArray[np.generic]]:
        count = len(self.time)
        kept = np.linspace(0, count - 1, min(count, MAX_STEPS)).round().astype(int)
        columns = {"time": self.time, "survival": self.survival, "low": self.low, "high": self.high}
        censored = np.diff(self.censored.cumsum()[kept], prepend=0)
        return {name: values[kept] for name, values in columns.items()} | {"censored": censored}

    def at_risk_at(self, times: Floats) -> NDArray[np.int64]:
        return np.append(self.at_risk, 0)[np.searchsorted(self.time, times)]


def ticks(longest: float) -> Floats:
    """A few round times from zero, at which to count the patients at risk."""
    if longest <= 0:
        return np.zeros(1)
    steps = 10 ** np.floor(np.log10(longest / MAX_TICKS)) * np.array([1, 2, 5, 10, 20])
    step = steps[longest / steps < MAX_TICKS][0]
    times: Floats = (np.arange(longest // step + 1) * step).round(10)
    return times
