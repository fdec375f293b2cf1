from dataclasses import fields, replace

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.metrics import roc_auc_score

from markergraph.analysis.classification.schemes import check_cohorts, classify
from markergraph.analysis.markers import find_markers
from markergraph.analysis.simulate import simulate
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError
from markergraph.model.inputs import Labels
from markergraph.model.marker_options import MarkerOptions
from tests.classification.helpers import (
    TUMOUR,
    assert_same_result,
    quick,
    shuffled,
    with_columns,
    with_probes,
    with_values,
)

HOT = {
    "transfer_column": "planted_immune",
    "transfer_case": ("hot",),
    "transfer_control": ("cold",),
}


def test_every_method_has_one_row_for_each_k(result):
    methods = ["markers", "signature", "ridge", "genes", "random", "greedy_mi", "netcover"]
    rows = result.performance[["method", "k"]].to_numpy().tolist()
    assert rows == [[method, k] for method in methods for k in (1, 5, 20)]
    assert result.performance.loc[:, :"controls"].notna().all().all()
    assert result.performance.eval("auc_low <= auc <= auc_high").all()


def test_the_scores_give_the_reported_auc(result):
    reported = result.performance.set_index(["method", "k"])["auc"]
    assert set(result.scores["k"]) == {5}
    for method, rows in result.scores.groupby("method"):
        assert reported[method, 5] == pytest.approx(roc_auc_score(rows["case"], rows["score"]))


def test_planted_modules_beat_single_genes_and_recur():
    simulated = simulate()
    training, test = simulated.cohorts
    result = classify(training, [test], simulated.network.edges, TUMOUR, quick())
    assert result.verdict == "better"
    assert result.findings[0].startswith("Markers classify better than single genes")
    primary = result.comparisons.query("primary").set_index("baseline")
    aucs = result.performance.query("k <= 10").groupby("method")["auc"].mean()
    assert primary["difference"].to_dict() == pytest.approx(
        (aucs["markers"] - aucs).drop("markers").to_dict()
    )
    assert (result.overlap["jaccard"] > 3 * result.overlap["expected_jaccard"]).all()


def test_a_loss_to_single_genes_is_called_a_loss(first, second, edges):
    def one_gene_decides(cohort, linear):
        cohort = shuffled(cohort, 1)
        values = cohort.expression.copy()
        is_case = (cohort.samples["group"] == "tumor").to_numpy()
        values.loc[second.expression.index[-1]] = (
            2**is_case * 300.0 if linear else 9 * is_case * 1.0
        )
        return with_values(cohort, values)

    training, test = one_gene_decides(first, False), one_gene_decides(second, True)
    result = classify(training, [test], edges, TUMOUR, quick())
    assert result.verdict == "worse"
    assert "Markers lose to single genes" in result.findings[1]


def test_a_validation_keeps_to_shared_genes_and_the_training_classifier_has_all(
    first, second, edges, result
):
    by_cohort = result.markers.groupby("cohort")["genes"].agg(list)
    used = {gene[:-1] for genes in by_cohort[second.name] for gene in genes.split()}
    assert used <= set(second.expression.index)
    plain = replace(TUMOUR, rankings=("shift",), permutations=0, rewirings=0, resamples=0)
    assert by_cohort[first.name] == find_markers(first, edges, plain).markers["genes"].tolist()


def test_sensitivity_on_the_same_tumours_survives_the_loss_of_most_normals(real):
    edges, cohorts = real
    whole = cohorts["colon_tcga"]
    normal = whole.samples["group"] == "normal"
    fewer = replace(whole.take(normal.index[~normal | (normal.cumsum() <= 6)]), name="fewer")
    result = classify(cohorts["colon_gse74602"], [whole, fewer], edges, TUMOUR, quick(ks=(5,)))
    rows = result.performance.query("method == 'markers'").set_index("cohort")
    assert rows["sensitivity"]["fewer"] == pytest.approx(rows["sensitivity"][whole.name], abs=0.05)
    assert rows["specificity"]["fewer"] == 1
    uncorrected = result.scores.query("method == 'markers' and cohort == 'fewer' and case")
    assert (uncorrected["score"] > 0).mean() < rows["sensitivity"]["fewer"] - 0.1


def test_threshold_figures_are_withheld_when_too_few_controls_can_correct_the_balance(
    first, second, edges
):
    test = second.take(second.samples.index[:33])
    result = classify(first, [test], edges, TUMOUR, quick())
    assert result.performance["auc"].notna().all()
    assert result.performance[["accuracy", "sensitivity", "specificity"]].isna().all().all()
    assert any("withheld" in note for note in result.notes)


def test_a_validation_cohort_may_name_its_groups_differently(first, second, edges, result):
    state = second.samples["group"].map({"tumor": "cancer", "normal": "healthy"})
    test = with_columns(second, state=state, group="unrelated")
    with pytest.raises(InputError, match="validate_case"):
        check_cohorts(first, [test], [], TUMOUR, quick())
    names = {
        "validate_column": ("state",),
        "validate_case": ("Cancer",),
        "validate_control": ("healthy",),
    }
    other = classify(first, [test], edges, TUMOUR, quick(**names))
    assert other.scores.equals(
        result.scores.query("method in ('markers', 'genes')").reset_index(drop=True)
    )


def test_transfer_cross_validates_another_question_with_the_training_markers(first, second, edges):
    result = classify(first, [second], edges, TUMOUR, quick(ks=(50,), **HOT), transfers=[second])
    assert not result.performance.duplicated(["method", "cohort", "k"]).any()
    row = result.performance.query("scheme == 'transfer' and method == 'markers'").iloc[0]
    assert row["cases"] == (second.samples["planted_immune"] == "hot").sum()
    assert row["cases"] + row["controls"] == 30
    by_cohort = result.markers.groupby("cohort")["genes"].agg(list)
    assert by_cohort[row["cohort"]][0] == by_cohort[second.name][0]


def test_the_preset_gives_leave_one_out_beside_the_honest_figure(first, edges):
    own = MarkerOptions.of(preset="dao2010", case="tumor", control="normal", label_rule="tails")
    options = ClassifyOptions.of(preset="dao2010", ks=[5], baselines=["genes"], folds=2)
    result = classify(first, [], edges, own, options)
    assert set(result.performance["scheme"]) == {"within", "optimistic"}
    assert "cross-validated within" in result.findings[0]
    assert "optimistic" in result.findings[-1]


def test_probes_are_a_baseline_only_on_one_platform(first, second, edges):
    chips = with_probes(first)
    training = chips.take(first.samples.index[::2])
    alike = replace(chips.take(first.samples.index[1::2]), name="alike")
    options = quick(ks=(1,), baselines=("genes", "probes"))
    aucs = classify(training, [alike, second], edges, TUMOUR, options).performance
    aucs = aucs.set_index(["cohort", "method"])["auc"]
    assert aucs["alike", "probes"] == 1 > aucs["alike", "genes"]
    assert "probes" not in aucs[second.name]


def test_own_labels_decide_the_markers_and_rule_out_cross_validation(
    simulation, first, second, edges
):
    module = simulation.planted.query("module == 'subgroup-1'")["gene"]
    labels = Labels(pd.DataFrame(np.int8(1), sorted(module), first.samples.index[:10]))
    result = classify(first, [second], edges, TUMOUR, quick(cross_validate=True), labels=labels)
    assert set(" ".join(result.markers["genes"]).split()) == set(module + "+")
    assert set(result.performance["scheme"]) == {"across"}
    assert any("own labels" in note for note in result.notes)


@pytest.mark.parametrize("validated", [True, False])
def test_no_marker_gets_a_plain_statement_and_no_number(first, second, edges, validated):
    options = ClassifyOptions(ks=(5,), folds=2)
    result = classify(first, [second] * validated, edges.assign(score=200), TUMOUR, options)
    aucs = result.performance.set_index("method")["auc"]
    assert np.isnan(aucs["markers"])
    assert aucs["genes"] > 0.7
    assert result.verdict == "untested"
    assert "no marker was found" in result.findings[0]


@pytest.mark.parametrize(("controls", "tested"), [(2, False), (3, True)])
def test_cross_validation_takes_three_patients_in_each_group(
    first, edges, controls, tested, result
):
    small = first.take(first.samples.index[30 : 40 + controls])
    found = classify(small, [], edges, TUMOUR, ClassifyOptions(ks=(5,), folds=2))
    assert found.performance.empty != tested
    assert any("not cross-validated" in note for note in found.notes) != tested
    assert found.performance.dtypes.equals(result.performance.dtypes)


def test_mistakes_are_named_before_any_work(first, second):
    foreign = replace(second, expression=second.expression.rename(index="ENSG{}".format))
    for tests, transfers, own, message in (
        ([first], [], TUMOUR, "is the training cohort"),
        ([foreign], [], TUMOUR, "share only 0"),
        ([second.take(second.samples.index[:20])], [], TUMOUR, "needs both groups"),
        ([], [second], TUMOUR, "transfer_case"),
        ([second], [], replace(TUMOUR, control=None), "Name the control"),
    ):
        with pytest.raises(InputError, match=message):
            check_cohorts(first, tests, transfers, own, quick())


def test_option_names_do_not_clash_with_those_of_mining():
    assert {field.name for field in fields(MarkerOptions)} & set(
        ClassifyOptions.option_names()
    ) == {"preset"}


@pytest.mark.slow
def test_threads_and_a_dask_cluster_give_identical_results(first, second, edges, monkeypatch):
    def run():
        options = ClassifyOptions(ks=(1, 5), cross_validate=True, folds=2, **HOT)
        return classify(first, [second], edges, TUMOUR, options, transfers=[second])

    monkeypatch.setenv("MARKERGRAPH_THREADS", "1")
    alone = run()
    monkeypatch.setenv("MARKERGRAPH_THREADS", "3")
    assert_same_result(run(), alone)
    monkeypatch.setenv("MARKERGRAPH_THREADS", "1")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        on_dask = run()
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
    assert_same_result(on_dask, alone)


def test_colon_markers_carry_from_a_bead_array_to_rna_seq(real):
    edges, cohorts = real
    result = classify(
        cohorts["colon_gse74602"], [cohorts["colon_gse50760"]], edges, TUMOUR, quick()
    )
    row = result.performance.query("method == 'markers' and k == 5").iloc[0]
    assert (row["cases"], row["controls"]) == (18, 18)
    assert row["auc"] >= 0.88
