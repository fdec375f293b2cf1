from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import multivariate_logrank_test

from benchmarks.subtype_planting import GENES, discovered, two_views
from markergraph.analysis.survival import models
from markergraph.analysis.survival.prognosis import analyse_survival
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort
from markergraph.model.subtype_options import SurvivalOptions

# lifelines calls pandas in a way that pandas has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:::lifelines")

COHORT = two_views(0, 150)
MARKERS = pd.DataFrame({"marker": np.repeat(["a", "b"], 8), "gene": GENES[22:38], "sign": 1})


@pytest.fixture(scope="module")
def analyse():
    modules, subtypes = discovered(COHORT)

    def run(sheet=None, markers=None, second=None, **options):
        cohort = replace(COHORT, samples=COHORT.samples.assign(**sheet or {}))
        options = SurvivalOptions.of(**{"permutations": 200, "random_signatures": 0} | options)
        return analyse_survival(cohort, subtypes, modules, options, markers, second)

    run.subtypes = subtypes
    return run


def of_sheet(sheet, **options):
    cohort = Cohort("sheet", pd.DataFrame(columns=sheet.index), sheet)
    return analyse_survival(cohort, None, None, SurvivalOptions.of(**options))


def said(result):
    return " ".join([*result.findings, *result.notes])


@pytest.mark.parametrize(("name", "p"), [("dlbcl_alizadeh", 0.0098), ("dlbcl_rosenwald", 0.0013)])
def test_published_classes_give_the_published_p(shared, name, p):
    sheet = pd.read_csv(shared / "data" / "cohorts" / name / "samples.tsv", sep="\t", index_col=0)
    assert round(of_sheet(sheet).table()["p"].item(), 4) == p


def test_the_view_that_decides_survival_is_found_and_holds_in_a_second_cohort(analyse):
    result = analyse(markers=MARKERS, second=two_views(5, 150, name="new"))
    p = result.table().set_index(["cohort", "partition"])["p_corrected"]
    for cohort in ("simulated", "new"):
        assert p[cohort, "view2"] < 0.01
        assert p[cohort, "view1"] > 0.05
    sheet, view = COHORT.samples, analyse.subtypes.table()["view2"].to_numpy()
    expected = multivariate_logrank_test(sheet["time"], view, sheet["event"]).p_value
    assert result.table().query("partition == 'view2'")["p"].iloc[0] == pytest.approx(expected)
    scores = result.models.set_index("model").loc[[result.models["model"][0], "markers"]]
    assert (scores[["concordance_cv", "concordance_second"]] > 0.56).all(axis=None)
    assert "differ in survival in new: hazard ratio" in result.findings[0]
    assert "view2" in result.named


def test_a_module_unrelated_to_survival_does_not_stand_out_among_random_sets(analyse):
    tests = analyse(random_signatures=100, cox_modules=0).tests.set_index("partition")
    unrelated = analyse.subtypes.modules.query("view == 'view1'")["module"]
    assert (tests["p_random"][unrelated] > 0.2).all()
    assert tests["p_random"].min() < tests["p_random"][unrelated].min() / 2


def test_the_reported_model_is_that_of_lifelines_on_the_users_own_columns(analyse):
    age = np.random.default_rng(0).integers(40, 80, 150)
    result = analyse({"age": age.astype(str)}, covariates=["Age", "kind"], cox_modules=1)
    genes = result.cox["term"][~result.cox["covariate"]]
    values = (COHORT.expression - COHORT.expression.median()).loc[genes].T
    frame = ((values - values.mean()) / values.std()).join(COHORT.samples.drop(columns="switch"))
    frame = pd.get_dummies(frame.assign(age=age), columns=["kind"], drop_first=True)
    expected = CoxPHFitter().fit(frame, "time", "event").hazard_ratios_[["age", *genes]]
    assert len(genes)
    found = result.cox.set_index("term")["hazard_ratio"][expected.index]
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_a_covariate_that_explains_the_subtypes_leaves_them_nothing(analyse):
    noisy = np.where(np.arange(150) % 10 == 0, "off", COHORT.samples["switch"])
    tests = analyse({"noisy": noisy}, covariates=["switch"], compare=["noisy"], cox_modules=0).tests
    row = tests.set_index("partition").loc["column:noisy"]
    assert row["p"] < 0.001
    assert row["p_adjusted"] > 0.05


def test_held_out_outcomes_cannot_change_their_own_risks(analyse, monkeypatch):
    seen = []
    monkeypatch.setattr(models, "_cross_validated", lambda found: seen.append(found) or [0] * 9)
    first = COHORT.samples.index[:50]
    time = COHORT.samples["time"] + np.arange(150) / 1e4
    analyse({"time": time})
    analyse({"time": time.mask(time.index.isin(first), 30 - time)})
    risks = []
    for modelling in seen:
        samples = modelling.adjusted.outcomes.samples
        held = samples.isin(first)
        risks.append(modelling.held_out_risks(held.astype(int), 1)[:, samples[held].argsort()])
    assert risks[0][0].std() > 0
    np.testing.assert_allclose(*risks)


def test_on_shuffled_outcomes_only_the_fitted_concordance_flatters(analyse):
    found = []
    for seed in range(6):
        order = np.random.default_rng(seed).permutation(150)
        sheet = {name: COHORT.samples[name].to_numpy()[order] for name in ("time", "event")}
        found.append(analyse(sheet, cox_p=0.3, cox_modules=1).models)
    means = pd.concat(found)[["concordance", "concordance_cv"]].mean()
    assert means["concordance"] > 0.56
    assert means["concordance_cv"] == pytest.approx(0.5, abs=0.04)


def test_a_batch_behind_the_subtypes_is_named_and_strata_remove_it(analyse):
    rng = np.random.default_rng(0)
    batch = (COHORT.samples["switch"] == "on") ^ (rng.random(150) < 0.1)
    sheet = {"batch": batch.astype(str), "time": rng.exponential(np.where(batch, 1, 8))}
    assert "'batch' can explain it" in said(analyse(sheet, cox_modules=0))
    within = analyse(sheet, strata="batch", cox_p=0.3)
    assert within.tests["p_corrected"].min() > 0.05
    assert within.models["concordance_cv"].max() < 0.6


def test_two_collections_are_noticed_by_their_sample_names(shared):
    path = shared / "data" / "cohorts" / "breast_gse3143" / "samples.tsv"
    sheet = pd.read_csv(path, sep="\t", index_col=0)
    assert "first letters of the sample names (P = 3.4e-09)" in said(of_sheet(sheet))
    assert "first letters" not in said(of_sheet(sheet, strata="name_prefix"))


@pytest.mark.parametrize(
    ("sheet", "statement"),
    [({"event": 0.0}, "there are no events"), ({"time": np.nan}, "no patient has both")],
)
def test_without_events_there_is_a_statement_and_no_number(analyse, sheet, statement):
    result = analyse(sheet)
    assert statement in result.findings[0]
    assert result.table()[["p", "p_corrected"]].isna().all(axis=None)
    assert result.groups.empty
    assert result.models.empty


def test_two_events_get_permutation_tests_and_no_cox_model(analyse):
    result = analyse({"event": (np.arange(150) < 2).astype(float)})
    assert set(result.tests["test"]) == {"permutation"}
    assert "A Cox model needs at least 5 events" in said(result)


def test_when_everyone_dies_at_time_zero_nothing_is_compared(analyse):
    result = analyse({"time": 0.0, "event": 1.0})
    assert result.tests["p"].isna().all()
    assert result.cox.empty
    assert "150 samples with a time of zero" in said(result)


def test_a_cluster_of_one_patient_is_left_out():
    sheet = COHORT.samples.copy()
    sheet.loc[sheet.index[0], "kind"] = "lone"
    sheet["pair"] = np.where(sheet["kind"] == "lone", "lone", "rest")
    result = of_sheet(sheet, compare=["kind", "pair"])
    rest = sheet.iloc[1:]
    expected = multivariate_logrank_test(rest["time"], rest["kind"], rest["event"]).p_value
    assert list(result.tests["p"]) == pytest.approx([expected, np.nan], nan_ok=True)
    assert "lone" not in set(result.groups["subtype"])
    assert "one patient" in said(result)


def test_each_patient_with_follow_up_counts_once_and_by_their_tumour():
    tumours = COHORT.samples.assign(group="tumor", patient=COHORT.samples.index)
    tumours.iloc[:3, tumours.columns.get_loc("time")] = [np.nan, -1, 0]
    normals = tumours.iloc[5:45].assign(group="Normal", switch="off").add_prefix("a", axis=0)
    result = of_sheet(pd.concat([normals, tumours]), compare=["switch"])
    kept = tumours.iloc[2:]
    expected = multivariate_logrank_test(kept["time"], kept["switch"], kept["event"]).p_value
    assert result.tests["p"].item() == pytest.approx(expected)
    for part in ("1 sample without follow-up", "negative time", "40 samples from", "time of zero"):
        assert part in said(result)


def test_a_group_that_restates_the_event_is_not_a_finding():
    result = of_sheet(COHORT.samples.assign(group=COHORT.samples["event"].astype(str)))
    assert result.tests.empty
    assert "only restates the event" in said(result)


def test_covariates_that_do_not_converge_are_named_and_the_rest_finishes(analyse):
    result = analyse({"status": COHORT.samples["event"].astype(str)}, covariates=["status"])
    assert "Cox fit of status does not converge" in said(result)
    assert result.tests["p_adjusted"].isna().all()
    assert result.tests["p"].notna().all()


def test_patients_of_the_first_cohort_are_no_validation(analyse):
    second = replace(COHORT, name="copy").take(COHORT.samples.index[:40])
    result = analyse(second=second)
    assert "40 patients with the same name and follow-up" in said(result)
    assert result.models["concordance_second"].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": ["knid"]}, "Did you mean 'kind'"),
        ({"covariates": ["time"]}, "is the outcome"),
        ({"covariates": ["age"]}, r"mixes numbers with text \(>89\)"),
        ({"compare": ["age"]}, "can be a covariate"),
    ],
)
def test_mistaken_columns_are_refused(options, message):
    sheet = COHORT.samples.assign(age=[">89", *map(str, range(149))])
    with pytest.raises(InputError, match=message):
        of_sheet(sheet, **options)


def test_hazard_ratios_are_those_of_lifelines_against_the_largest_group():
    groups = of_sheet(COHORT.samples, compare=["kind"], strata="switch").groups.set_index("subtype")
    largest = COHORT.samples["kind"].value_counts().idxmax()
    frame = pd.get_dummies(COHORT.samples, columns=["kind"], prefix="", prefix_sep="")
    fitted = CoxPHFitter().fit(frame.drop(columns=largest), "time", "event", strata="switch")
    expected = fitted.summary[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]]
    found = groups.loc[expected.index, ["hazard_ratio", "hazard_low", "hazard_high"]]
    np.testing.assert_allclose(found, expected, rtol=1e-4)
    assert set(groups["reference"]) == {largest}


def test_the_sheets_own_groups_are_not_corrected_for_the_partitions_found(analyse):
    tests = analyse(compare=["kind"], cox_modules=0).tests.set_index("partition")
    assert list(tests.index[tests["planned"]]) == ["column:kind"]
    assert tests["p_corrected"]["column:kind"] == tests["p"]["column:kind"]
    assert tests["p_corrected"]["view1"] > tests["p"]["view1"]


@pytest.mark.slow
def test_a_difference_that_turns_round_in_the_second_cohort_does_not_hold(analyse):
    new = two_views(5, 150, name="new")
    time = np.random.default_rng(0).exponential(np.where(new.samples["switch"] == "on", 9, 2))
    result = analyse(second=replace(new, samples=new.samples.assign(time=time, event=1.0)))
    assert "the same way in new for none" in result.findings[0]
    assert "disagree on the direction" in said(result)
    assert not any("Cox model" in finding for finding in result.findings)
    assert "not shown to beat chance" in said(result)


@pytest.mark.slow
def test_what_shows_only_in_the_second_cohort_is_told_first(analyse):
    few = {"time": COHORT.samples["time"].where(np.arange(150) < 24)}
    result = analyse(few, second=two_views(5, 300, name="new"), cox_modules=0)
    assert result.tests.query("cohort == 'simulated'")["p_corrected"].min() > 0.05
    assert "differ in survival in new" in result.findings[0]
