"""From risk scores to the tables and sentences of a result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from markergraph.analysis.classification.features import RANDOM_DRAWS
from markergraph.analysis.classification.metrics import Difference
from markergraph.analysis.classification.risk import RiskTest
from markergraph.analysis.classification.tables import Row, comparisons, primary_places
from markergraph.analysis.classification.wording import RIVALS, SETTINGS, joined, standing
from markergraph.analysis.hazards.curves import Curve, ticks
from markergraph.analysis.hazards.null_model import null_model
from markergraph.analysis.samples.asked import answers
from markergraph.analysis.stats import Z_95
from markergraph.model.classification import METHOD_NAMES
from markergraph.model.errors import counted, listed
from markergraph.model.p_values import format_p

PER_SD = "risk score, per SD"
HIGH_AGAINST_LOW = "high against low risk"
VERDICTS = {
    "better": "Markers predict better than {}",
    "worse": "Markers predict worse than {}",
    "tie": "Markers and {} cannot be told apart as predictors",
}


def risk_tables(tests: Sequence[RiskTest], ks: Sequence[int]) -> dict[str, Any]:
    place = primary_places(ks)[-1]
    followed = [test for test in tests if test.options.outcome and test.has("markers")]
    curves = [pair for test in followed for pair in _curves(test, place)]
    rows = {
        "performance": [row for test in tests for row in _performance(test, ks)],
        "comparisons": [
            row for test in tests for row in comparisons(test, ks, "concordance", test.concordance)
        ],
        "hazards": [row for test in followed for row in _hazards(test, place)],
    }
    frames = {
        "scores": [frame for test in tests for frame in _scores(test, ks[place], place)],
        "curves": [steps for steps, _ in curves],
        "at_risk": [counts for _, counts in curves],
    }
    tables = {name: pd.DataFrame(own) for name, own in rows.items()}
    return tables | {name: pd.concat(own) for name, own in frames.items() if own}


def _performance(test: RiskTest, ks: Sequence[int]) -> Iterator[Row]:
    counts = {"patients": len(np.unique(test.groups.patients))}
    counts["events"] = test.outcomes.events if test.options.outcome else 0
    for method, scored in test.scored.items():
        for place, k in enumerate(ks):
            row: Row = {"method": method, "cohort": test.name, "k": k, "scheme": test.scheme}
            row["features"] = min(k, scored.features)
            if test.has(method):
                row["concordance"] = test.concordance(method, [place])
                row["concordance_low"], row["concordance_high"] = test.interval(method, [place])
            yield row | counts


def _scores(test: RiskTest, k: int, place: int) -> Iterator[pd.DataFrame]:
    table = answers(test.groups.cohort.samples, test.options).reset_index(names="sample")
    for method, scored in test.scored.items():
        if method != "random" and scored.features:
            score = scored.scores[0, place]
            yield table.assign(method=method, cohort=test.name, k=k, score=score, case=score > 0)


def _hazards(test: RiskTest, place: int) -> Iterator[Row]:
    sheet, score = test.groups.cohort.samples, test.scored["markers"].scores[0, place]
    terms = {PER_SD: score / (score.std() or 1), HIGH_AGAINST_LOW: (score > 0).astype(float)}
    for covariates in dict.fromkeys([(), test.options.covariates]):
        null, rows = null_model(sheet, replace(test.options, covariates=covariates))
        for term, values in terms.items():
            slope, error = null.adding(values[rows]) if null else (np.nan, np.nan)
            error *= np.sqrt(test.inflation)
            ratio, low, high = np.exp(slope + np.array([0, -Z_95, Z_95]) * error)
            key = {"cohort": test.name, "term": term, "adjusted": bool(covariates)}
            p = 2 * special.ndtr(-abs(slope / error))
            yield key | {"hazard_ratio": ratio, "low": low, "high": high, "p": p}


def _curves(test: RiskTest, place: int) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    outcomes, high = test.outcomes, test.scored["markers"].calls[0, place, test.rows]
    times = ticks(outcomes.time.max())
    for group, own in zip(test.options.sides, (high, ~high), strict=True):
        if own.any():
            curve = Curve.of(outcomes.time[own], outcomes.event[own])
            key = {"cohort": test.name, "group": group}
            counts = {"time": times, "at_risk": curve.at_risk_at(times)}
            yield pd.DataFrame(key | curve.steps()), pd.DataFrame(key | counts)


def risk_findings(tests: Sequence[RiskTest], ks: Sequence[int]) -> tuple[str, list[str]]:
    """The verdict, and its sentence followed by one for each test. Other cohorts decide."""
    sentences, places = [_about(test, ks) for test in tests], primary_places(ks)
    deciding = [test for test in tests if test.scheme == "across"] or tests
    rival = next((each for each in RIVALS if any(each in t.scored for t in deciding)), RIVALS[0])
    if not (compared := [test for test in deciding if test.has("markers") and test.has(rival)]):
        return "untested", [f"Markers were not compared with {METHOD_NAMES[rival]}.", *sentences]
    difference = Difference.mean([test.against(rival, places) for test in compared])
    own, theirs = (
        np.mean([test.concordance(method, places) for test in compared])
        for method in ("markers", rival)
    )
    where = "on" if compared[0].scheme == "across" else "cross-validated within"
    low, high = difference.interval
    doubt = f", 95% interval {low:+.2f} to {high:+.2f}, P = {format_p(difference.p)}"
    verdict = (
        f"{VERDICTS[difference.outcome].format(METHOD_NAMES[rival])}: mean concordance {own:.2f} "
        f"against {theirs:.2f} at K = {listed(ks[place] for place in places)}, {where} "
        f"{joined([test.name for test in compared])} "
        f"(difference {difference.value:+.2f}{doubt * difference.testable})."
    )
    return difference.outcome, [verdict, *sentences]


def _about(test: RiskTest, ks: Sequence[int]) -> str:
    setting, places = SETTINGS[test.scheme].format(name=test.name), primary_places(ks)
    if not test.has("markers"):
        return f"{setting}, there is no marker to score with, or no two patients to compare."
    count = min(ks[places[-1]], test.scored["markers"].features)
    low, high = test.interval("markers", places[-1:])
    size = counted(len(np.unique(test.groups.patients)), "patient")
    size += f", {test.outcomes.events:,} events" * bool(test.options.outcome)
    doubt = f"95% interval {low:.2f} to {high:.2f}" if high > 0 else "too few pairs for an interval"
    sentences = [
        f"{setting}, the score of the top {counted(count, 'marker')} has a concordance of "
        f"{test.concordance('markers', places[-1:]):.2f} with {test.options.trait or 'survival'} "
        f"({doubt}; {size})"
        f"{', which chance could give' * (low <= 0.5 <= high)}."
    ]
    if test.options.outcome:
        last = [row for row in _hazards(test, places[-1]) if row["term"] == PER_SD][-1]
        if np.isfinite(last["hazard_ratio"]):
            sentences.append(
                f"Its hazard ratio{', adjusted for the covariates,' * last['adjusted']} is "
                "{hazard_ratio:.2f} for one SD ({low:.2f} to {high:.2f}).".format(**last)
            )
    return " ".join(filter(None, [*sentences, standing(test, places)]))


def risk_methods(tests: Sequence[RiskTest], ks: Sequence[int]) -> str:
    baselines = {
        "signature": "the signed mean of as many top genes as the K complexes hold",
        "ridge": "ridge regression of the same response on all genes",
        "genes": "the top K single genes",
        "random": f"random gene sets of the complexes' sizes (mean of {RANDOM_DRAWS} draws)",
        "covariates": "a model of the covariates alone",
    }
    sentences = [
        f"A sample's score is the sum of the standardised activities of the top K = "
        f"{listed(ks, 50)} complexes, and is called high when above the training samples' mean."
    ]
    sentences += [
        f"For the test on {test.name} the score was frozen, that cohort was standardised on its "
        "own, and samples or patients present in both were left out."
        if test.scheme == "across"
        else f"Within {test.name}, gene filters, mining and standardisation were redone in every "
        "fold, only patients of one fold were compared, and intervals were widened as by Nadeau "
        "and Bengio 2003."
        for test in tests
    ]
    if used := [text for name, text in baselines.items() if any(t.has(name) for t in tests)]:
        sentences.append(f"The baselines, treated alike, were {joined(used)}.")
    sentences.append(
        "Concordance is Harrell's, within strata, with intervals and paired tests from each "
        "patient's influence on it."
    )
    return " ".join(sentences)
