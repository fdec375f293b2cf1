"""Survival, a trait, several groups and a table of results, on simulated complexes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import concordance_index
from scipy import stats

from markergraph import InputError
from markergraph.analysis.classification.predict import predict
from markergraph.analysis.hazards.concordance import concordance_with_influence
from markergraph.analysis.markers import Design
from markergraph.analysis.samples.outcomes import Outcomes, read_outcomes
from markergraph.analysis.survival.circularity import groups_follow_outcome
from markergraph.model.inputs import Cohort, Differential
from markergraph.model.marker_options import MarkerOptions
from markergraph.study import frames
from tests.markers.support import GENES, activity, network

pytestmark = pytest.mark.slow

EDGES = network()
QUIET = {"permutations": 0, "rewirings": 0, "resamples": 0}
TESTED = QUIET | {"permutations": 39}
SURVIVAL, TRAIT, GROUPS = {"outcome": "survival"}, {"trait": "response"}, {"each_group": True}


def spelled(first, sign):
    return {gene + sign for gene in GENES[first : first + 8]}


def patients(count=120, seed=0, effect=1.0):
    """Complex 0 raises the hazard, 1 lowers the response, and 2, 3 and 4 each mark a group."""
    random = np.random.default_rng(seed)
    values, (risk, calm, age) = random.normal(size=(400, count)), random.normal(size=(3, count))
    values[:8] += risk
    values[8:16] += calm
    values[40:48] += age
    group = np.arange(count) % 3
    for number, sign in enumerate((1, -1, 1)):
        values[16 + 8 * number : 24 + 8 * number, group == number] += 1.5 * sign * effect
    death = random.exponential(np.exp(-effect * (risk + 0.7 * age)))
    follow_up = random.exponential(0.6, count)
    sheet = {
        "time": np.minimum(death, follow_up).round(2) + 0.01,
        "event": (death <= follow_up).astype(float),
        "response": (random.normal(size=count) - effect * calm).astype(str),
        "age": (60 + 10 * age).astype(str),
        "group": np.array(["A", "B", "C"])[group],
        "site": random.choice(["north", "south"], count),
    }
    samples = pd.Index([f"S{seed}-{number:03}" for number in range(count)])
    expression = pd.DataFrame(values + 8, GENES, samples, np.float32)
    return Cohort(f"c{seed}", expression, pd.DataFrame(sheet, samples))


def having(cohort, **columns):
    return replace(cohort, samples=cohort.samples.assign(**columns))


def passing(result):
    return [set(each.split()) for each in result.markers.query("q <= 0.05")["extended"]]


def test_a_prognostic_complex_is_found_under_heavy_censoring():
    cohort = patients()
    assert cohort.samples["event"].mean() < 0.45
    result = frames.mine(cohort, EDGES, **SURVIVAL, permutations=39, rewirings=2, resamples=3)
    assert passing(result)[0] == spelled(0, "+")
    assert result.markers.loc[0, ["case", "stability"]].tolist() == ["high risk", 1]
    assert "up with risk, hazard ratio" in result.findings[0]


def test_a_complex_that_only_follows_a_covariate_is_adjusted_away():
    alone, adjusted = (
        passing(frames.mine(patients(300), EDGES, **SURVIVAL, **TESTED, covariates=named))
        for named in ([], ["age"])
    )
    assert spelled(40, "+") in alone
    assert adjusted == [spelled(0, "+")]


@pytest.mark.filterwarnings("ignore:::lifelines")
def test_hazard_ratios_are_those_of_lifelines_within_strata():
    cohort = patients()
    marker = frames.mine(cohort, EDGES, **SURVIVAL, **QUIET, strata="site").markers.iloc[0]
    table = cohort.samples[["time", "event", "site"]].assign(
        x=stats.zscore(activity(cohort, marker["extended"]))
    )
    theirs = CoxPHFitter().fit(table, "time", "event", strata="site").summary.loc["x"]
    expected = theirs[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]].tolist()
    found = marker[["hazard_ratio", "hazard_low", "hazard_high"]].tolist()
    assert found == pytest.approx(expected, rel=1e-3)


def test_a_class_without_events_is_still_adjusted_for():
    cohort = patients()
    spared = cohort.samples["event"].eq(0) & (np.arange(120) < 20)
    cohort = having(cohort, stage=np.where(spared, "I", "II"))
    result = frames.mine(cohort, EDGES, **SURVIVAL, **TESTED, covariates="stage")
    assert spelled(0, "+") in passing(result)
    assert result.markers["hazard_ratio"][0] > 1.5


def test_a_covariate_that_is_also_a_stratum_changes_nothing():
    asked = SURVIVAL | {"strata": "site", "ks": 1, "baselines": ()}
    once, twice = (
        frames.classify(patients(), EDGES, patients(seed=1), **asked, covariates=named).hazards
        for named in (["age"], ["age", "site"])
    )
    assert twice["hazard_ratio"].tolist() == pytest.approx(once["hazard_ratio"].tolist())


def test_a_dozen_samples_have_a_seed_in_each_complex():
    for seed in range(5):
        markers = frames.mine(patients(12, seed), EDGES, **GROUPS, **QUIET).markers
        found = markers.query("case == 'A'")["extended"].str.split()
        assert any(len(spelled(16, "+").intersection(each)) > 4 for each in found)


def test_a_patient_counts_once_for_survival():
    cohort = having(patients(), patient=[f"P{number // 2}" for number in range(120)])
    result = frames.mine(cohort, EDGES, **SURVIVAL, **QUIET)
    assert result.samples["sample"].tolist() == cohort.samples.index[::2].tolist()


def test_a_trait_finds_its_complex_whatever_its_scale():
    cohort = patients()
    response = cohort.samples["response"].astype(float)
    result = frames.mine(cohort, EDGES, **TRAIT, **TESTED)
    assert passing(result)[0] == spelled(8, "-")
    scores = stats.norm.ppf((response.rank() - 0.5) / 120)
    theirs = stats.pearsonr(activity(cohort, result.markers["extended"][0]), scores)
    expected = [theirs.statistic, *theirs.confidence_interval()]
    found = result.markers.loc[0, ["effect", "effect_low", "effect_high"]].tolist()
    assert found == pytest.approx(expected, abs=1e-3)
    skewed = having(cohort, response=np.exp(5 * response).astype(str))
    assert frames.mine(skewed, EDGES, **TRAIT, **TESTED).markers.equals(result.markers)


def test_each_group_gets_its_own_complex_and_is_tested_by_name():
    result = frames.mine(patients(), EDGES, **GROUPS, **TESTED | {"resamples": 2})
    firsts = result.markers.query("rank == 1").set_index("case")
    assert {case: set(genes.split()) for case, genes in firsts["extended"].items()} == {
        "A": spelled(16, "+"),
        "B": spelled(24, "-"),
        "C": spelled(32, "+"),
    }
    assert (firsts["q"] <= 0.05).all()
    assert (firsts["stability"] == 1).all()
    other = patients(seed=1)
    other = having(other, group=None, kind=other.samples["group"].replace({"A": "a", "C": "D"}))
    tested = frames.classify(patients(), EDGES, other, **GROUPS, validate_column="kind").validation
    rows = tested.set_index("marker").loc[firsts["name"]]
    assert rows["holds"].tolist() == rows["found_again"].tolist() == [True, True, False]
    assert rows["p"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize("asked", [GROUPS, {"case": "A", "control": "B"}])
def test_subtypes_found_in_the_same_samples_give_no_q(asked):
    result = frames.mine(replace(patients(), derived=("group",)), EDGES, **asked, **TESTED)
    assert len(result.markers)
    assert result.markers["q"].isna().all()
    assert "There is no q" in result.findings[-1]


@pytest.mark.parametrize("asked", [SURVIVAL, TRAIT, GROUPS])
def test_noise_seldom_passes_q(asked):
    options = asked | QUIET | {"permutations": 19, "max_markers": 5}
    runs = [frames.mine(patients(45, seed, effect=0), EDGES, **options) for seed in range(20)]
    assert all(len(run.markers) for run in runs)
    assert sum(bool(passing(run)) for run in runs) <= 3


def test_shuffles_keep_patients_together_and_inside_their_strata():
    sheet = pd.DataFrame({"patient": list("aabbccddefgh"), "site": list("xxxxyyyyxxyy")})
    design = Design.of(sheet, np.ones(12, bool), MarkerOptions.of(strata="site"))
    random = np.random.default_rng(0)
    orders = {tuple(design.dealt(random)) for _ in range(4000)}
    # Four pairs of like patients can swap, and so can the samples of four patients.
    assert len(orders) == 2**8
    for order in orders:
        taken = sheet.iloc[list(order)]
        assert taken["site"].tolist() == sheet["site"].tolist()
        assert len(set(zip(sheet["patient"], taken["patient"], strict=True))) == 8


@pytest.mark.filterwarnings("ignore:::lifelines")
def test_the_frozen_score_is_judged_as_lifelines_would():
    first, second = patients(), patients(seed=1)
    result = frames.classify(first, EDGES, second, **SURVIVAL, ks=[1], covariates="age")
    figures = result.performance.set_index("method")["concordance"]
    assert set(figures.index) == {"markers", "signature", "ridge", "genes", "random", "covariates"}
    time, event = second.samples["time"], second.samples["event"]
    score = activity(second, " ".join(spelled(0, "+")))
    assert figures["markers"] == pytest.approx(concordance_index(time, -score, event))
    age = second.samples["age"].astype(float)
    assert figures["covariates"] == pytest.approx(concordance_index(time, -age, event))
    assert figures["markers"] > figures["random"] + 0.05
    assert result.validation.loc[0, ["holds", "found_again"]].all()

    table = pd.DataFrame({"time": time, "event": event, "x": stats.zscore(score), "age": age})
    expected = CoxPHFitter().fit(table, "time", "event").hazard_ratios_["x"]
    ratios = result.hazards.query("adjusted and term == 'risk score, per SD'")["hazard_ratio"]
    assert ratios.item() == pytest.approx(expected, rel=1e-3)
    curve = result.curves.query("group == 'high risk'")
    theirs = KaplanMeierFitter().fit(time[score > 0], event[score > 0]).predict(curve["time"])
    assert curve["survival"].tolist() == pytest.approx(theirs.tolist())

    called = predict(result, first, second).predictions
    assert np.corrcoef(called["score"], score)[0, 1] > 0.99
    assert ((called["predicted"] == "high risk") == (called["score"] > 0)).all()


@pytest.mark.parametrize("asked", [SURVIVAL, TRAIT])
def test_folds_learn_nothing_from_their_own_patients(asked):
    def within(cohort):
        result = frames.classify(cohort, EDGES, **asked, ks=[1, 10], baselines="signature")
        return result.performance.query("method == 'markers'")["concordance"].to_numpy()

    assert within(patients())[0] > 0.65
    noise = np.mean([within(patients(80, seed, effect=0))[1] for seed in range(6)])
    assert noise == pytest.approx(0.5, abs=0.05)


def test_patients_of_training_are_left_out_of_the_test():
    first, other = patients(), patients(seed=1)
    names = first.samples.index[:30].append(other.samples.index[30:])
    other = Cohort("c1", other.expression.set_axis(names, axis=1), other.samples.set_axis(names))
    result = frames.classify(first, EDGES, other, **SURVIVAL, ks=[1])
    assert set(result.scores["sample"]) == set(names[30:])


def test_the_variance_of_concordance_is_the_jackknife_s():
    random = np.random.default_rng(0)
    risk, event = random.integers(0, 9, 150) / 1, random.random(150) < 0.5
    time = np.sort(random.integers(1, 30, 150))[::-1] / 1
    outcomes = Outcomes(pd.RangeIndex(150), time, event, np.zeros(150, int))
    share, influence = concordance_with_influence(risk, outcomes)
    assert share == pytest.approx(concordance_index(time, -risk, event))
    without = [
        concordance_index(*(np.delete(x, i) for x in (time, -risk, event))) for i in range(150)
    ]
    assert np.square(influence).sum() == pytest.approx(149 * np.var(without), rel=0.1)


def test_markers_of_survival_are_circular_in_their_own_patients_only():
    first, second = patients(effect=0), patients(seed=1)
    mined_on = frames.mine(first, EDGES, **SURVIVAL, **QUIET).samples
    assert groups_follow_outcome(mined_on, read_outcomes(first, None)[0])
    assert not groups_follow_outcome(mined_on, read_outcomes(second, None)[0])
    for trait, circular in (("time", True), ("age", False)):
        mined_on = frames.mine(first, EDGES, trait=trait, **QUIET).samples
        assert groups_follow_outcome(mined_on, read_outcomes(first, None)[0]) == circular


def table_of(cohort):
    a, rest = (
        cohort.expression.loc[:, (cohort.samples["group"] == "A") == is_a] for is_a in (1, 0)
    )
    t, p = stats.ttest_ind(a, rest, axis=1)
    effect = (a.mean(axis=1) - rest.mean(axis=1)).to_numpy()
    return pd.DataFrame({"gene": GENES, "score": t, "effect": effect, "p": p, "q": np.nan})


def test_a_table_gives_complexes_without_q_and_a_cohort_tests_them():
    table = table_of(patients())
    result = frames.mine(Differential(table), EDGES)
    assert set(result.markers["extended"][0].split()) == spelled(16, "+")
    assert result.markers["effect"][0] == pytest.approx(table["effect"][16:24].mean())
    assert result.markers["q"].isna().all()
    assert "no q" in result.findings[-1]
    for case, control, holds in (("A", "C", True), ("C", "A", False)):
        groups = {"case": case, "control": control}
        tested = frames.classify(Differential(table), EDGES, patients(seed=1), **groups)
        assert tested.validation["holds"][0] == holds
    filtered = frames.mine(Differential(table.query("p < 0.05")), EDGES)
    assert "only the significant" in filtered.findings[-1]
    with pytest.raises(InputError, match="name its groups with case and control"):
        frames.classify(Differential(table), EDGES, patients())


@pytest.mark.parametrize(
    ("asked", "columns", "message"),
    [
        (SURVIVAL | TRAIT, {}, "outcome does not go with trait"),
        (GROUPS | {"case": "A"}, {}, "each_group does not go with case"),
        (TRAIT | {"rankings": "shift"}, {}, "Only the complex ranking"),
        (SURVIVAL, {"event": 0.0}, "has 0 events in 120 patients"),
        (SURVIVAL | {"covariates": "event"}, {}, "restates"),
        (TRAIT | {"covariates": "Response"}, {}, "restates"),
        ({"trait": "site"}, {}, "A trait is a number.*each_group"),
        (TRAIT, {"response": "3"}, "the same response"),
        (GROUPS | {"column": "age"}, {}, "use trait for a number"),
        (GROUPS | {"covariates": "lot"}, {"lot": lambda s: s["group"]}, "covariates alone tell A"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(asked, columns, message):
    with pytest.raises(InputError, match=message):
        frames.mine(having(patients(), **columns), EDGES, **asked, **QUIET)
