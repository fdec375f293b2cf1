"""The markers that are tested are the ones that are reported."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from markergraph.analysis.classification.ridge import ridge_slopes
from markergraph.analysis.classification.schemes import classify
from markergraph.analysis.expression import prepare
from markergraph.analysis.markers import find_markers
from tests.classification.helpers import TUMOUR, quick, shuffled, with_columns

QUIET = replace(TUMOUR, permutations=0, rewirings=0, resamples=0)


@pytest.fixture(scope="module")
def found(first, edges):
    return find_markers(first, edges, QUIET)


def standard(cohort):
    prepared = prepare(cohort)
    return pd.DataFrame(stats.zscore(prepared.values.astype(float), axis=1), prepared.genes)


def is_tumour(cohort):
    return (cohort.samples["group"] == "tumor").to_numpy()


def activity(cohort, members):
    signs = members.set_index("gene")["sign"]
    return standard(cohort).reindex(signs.index).mul(signs, axis=0).mean().to_numpy()


def test_each_reported_marker_gets_welchs_test_and_an_auc(found, second, result):
    rows, is_case = result.validation.set_index("marker"), is_tumour(second)
    assert list(rows.index) == list(found.markers["name"])
    for name in ("complex-1", "complex-9", "shift-1", "shift-12"):
        members = found.activity_genes.query("marker == @name")
        values, row = activity(second, members), rows.loc[name]
        test = stats.ttest_ind(values[is_case], values[~is_case], equal_var=False)
        assert row.genes_measured == members["gene"].isin(second.expression.index).sum()
        assert row.p == pytest.approx(test.pvalue, rel=1e-3)
        assert row.auc == pytest.approx(roc_auc_score(is_case, values))
        assert row.holds == (test.statistic > 0 and test.pvalue <= 0.05)
    assert rows.loc["complex-1", ["holds", "found_again"]].all()
    complexes = rows.query("ranking == 'complex'")
    assert f"{complexes['holds'].sum()} of the {complexes['auc'].count()} " in result.findings[-1]


@pytest.mark.slow
def test_a_paired_study_is_validated_by_the_paired_test(first, second, edges):
    def in_pairs(cohort, count):
        kept = cohort.take(cohort.samples.groupby("group").head(count).index)
        return with_columns(kept, patient=[f"{cohort.name}{n}" for n in range(count)] * 2)

    training, test, options = in_pairs(first, 24), in_pairs(second, 18), replace(QUIET, paired=True)
    found = find_markers(training, edges, options)
    result = classify(training, [test], edges, options, quick(), found=found)
    values = activity(test, found.activity_genes.query("marker == 'complex-1'"))
    expected = stats.ttest_rel(values[:18], values[18:]).pvalue
    assert result.validation["p"][0] == pytest.approx(expected, rel=1e-3)
    unpaired = classify(training, [second], edges, options, quick(), found=found)
    assert any("without pairing" in note for note in unpaired.notes)


@pytest.mark.slow
def test_few_markers_hold_where_the_groups_are_shuffled(first, second, edges, found):
    rows = pd.concat(
        classify(first, [shuffled(second, seed)], edges, QUIET, quick(), found=found).validation
        for seed in range(3)
    )
    assert rows["holds"].mean() < 0.1


@pytest.mark.slow
def test_a_marker_with_too_few_genes_is_passed_over_and_named(first, second, edges, found):
    lost = found.activity_genes.query("marker == 'shift-1'")["gene"][1:]
    fewer = replace(second, expression=second.expression.drop(lost, errors="ignore"))
    options = quick(ks=(50,), baselines=("random",))
    result = classify(first, [fewer], edges, QUIET, options, found=found)
    assert any("passes over" in note and ": shift-1" in note for note in result.notes)
    row = result.validation.set_index("marker").loc["shift-1"]
    assert (row.genes_measured <= 1, np.isnan(row.auc), row.holds) == (True, True, False)
    features = result.performance.query("k == 50").set_index("method")["features"]
    assert features["random"] == features["markers"] < 50
    used = result.markers.query("cohort == @second.name")
    expected = {}
    for marker in found.markers.query("ranking == 'shift'").itertuples():
        measured = [gene for gene in marker.genes.split() if gene[:-1] in fewer.expression.index]
        if 2 * len(measured) > marker.size:
            expected[marker.name] = " ".join(measured)
    assert list(zip(used["marker"], used["genes"], strict=True)) == list(expected.items())


@pytest.mark.slow
def test_the_given_markers_are_tested_unless_they_are_to_be_mined_again(
    first, second, edges, found
):
    stored = replace(found, markers=found.markers[found.markers["name"] != "shift-1"])
    frozen, again = (
        classify(first, [second], edges, QUIET, quick(ks=(1,), mine_again=flag), found=stored)
        for flag in (False, True)
    )
    genes = found.activity_genes.groupby("marker")["gene"].agg(set)
    assert set(frozen.weights["gene"]) <= genes["shift-2"]
    assert not set(again.weights.query("classifier == @second.name")["gene"]) <= genes["shift-2"]


def test_the_signature_is_the_signed_mean_of_as_many_top_genes(first, second, result):
    assert "signature of as many genes" in result.findings[0]
    markers = result.markers.query("cohort == @second.name and rank <= 5")["genes"]
    count = len({gene[:-1] for genes in markers for gene in genes.split()})
    values, is_case = standard(first).loc[standard(second).index], is_tumour(first)
    t = stats.ttest_ind(values.loc[:, is_case], values.loc[:, ~is_case], axis=1, equal_var=False)[0]
    top = np.argsort(-np.abs(t))[:count]
    members = pd.DataFrame({"gene": values.index[top], "sign": np.sign(t[top])})
    scores = result.scores.query("method == 'signature'")["score"]
    assert np.corrcoef(scores, activity(second, members))[0, 1] == pytest.approx(1)


def test_ridge_is_scikit_learns(first, second, result):
    values, is_case = standard(first).loc[standard(second).index].to_numpy(), is_tumour(first)
    model = Ridge(alpha=len(values)).fit(values.T, is_case)
    assert ridge_slopes(np.float32(values), is_case) == pytest.approx(model.coef_, abs=1e-6)
    scores = result.scores.query("method == 'ridge'")["score"]
    assert np.corrcoef(scores, model.predict(standard(second).T.to_numpy()))[0, 1] == pytest.approx(
        1
    )
