"""Nothing about a test sample may reach training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markergraph.analysis.classification.schemes import classify
from markergraph.analysis.classification.values import by_other_folds
from markergraph.analysis.expression import prepare
from markergraph.analysis.samples.groups import Groups
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError
from markergraph.model.inputs import Cohort
from tests.classification.helpers import (
    TUMOUR,
    joined,
    quick,
    renamed,
    shuffled,
    with_columns,
    with_probes,
    with_values,
)


def wrecked_fold(cohort, folds):
    """One held-out sample, and the cohort with the rest of its fold made nonsense.

    Any step that saw those samples would get other genes and other statistics.
    """
    numbers = Groups.of(cohort, "group", ["tumor"], ["normal"]).folds(folds, TUMOUR.seed)
    witness, *others = np.flatnonzero(numbers == 0)
    values = cohort.expression.to_numpy(copy=True)
    values[:, others] = np.random.default_rng(0).permuted(values[:, others])
    return cohort.samples.index[witness], values, others


def scores_of(result, sample):
    return result.scores[result.scores["sample"] == sample].set_index(["cohort", "method"])["score"]


def test_no_step_of_cross_validation_sees_a_held_out_sample(first, edges):
    cohort = with_probes(first)
    witness, values, others = wrecked_fold(cohort, 2)
    values[::3, others] = np.nan
    options = ClassifyOptions(ks=(5,), folds=2, optimistic=True)
    before, after = (
        scores_of(classify(each, [], edges, TUMOUR, options), witness)
        for each in (cohort, with_values(cohort, values))
    )
    honest, leaky = first.name, f"{first.name} (optimistic)"
    assert set(before[honest].index) == {"markers", *options.baselines} - {"random"}
    assert before[honest].to_dict() == after[honest].to_dict()
    assert before[leaky, "genes"] != after[leaky, "genes"]


def test_no_fold_of_a_transfer_sees_a_held_out_sample(first, second, edges):
    witness, values, _ = wrecked_fold(second, 5)
    options = quick(transfer_case=("tumor",), transfer_control=("normal",))
    before, after = (
        scores_of(classify(first, [], edges, TUMOUR, options, transfers=[each]), witness)
        for each in (second, with_values(second, values))
    )
    assert len(before) == 2
    assert before.to_dict() == after.to_dict()


def test_the_groups_of_a_validation_cohort_change_no_score(first, second, edges, result):
    other = classify(first, [shuffled(second, 0)], edges, TUMOUR, ClassifyOptions(ks=(1, 5, 20)))
    assert other.scores["score"].equals(result.scores["score"])
    assert not other.scores["case"].equals(result.scores["case"])


def test_correcting_the_balance_never_uses_a_samples_own_group(first):
    prepared, is_case = prepare(first), (first.samples["group"] == "tumor").to_numpy()
    held = np.arange(len(is_case)) % 4 == 0
    before, after = (
        by_other_folds(prepared, groups, [held, ~held], 0.7).values
        for groups in (is_case, is_case ^ held)
    )
    assert np.array_equal(before[:, held], after[:, held])
    assert not np.array_equal(before[:, ~held], after[:, ~held])


def test_the_values_of_a_validation_cohort_change_no_classifier(first, second, edges, result):
    mixed = np.random.default_rng(0).permuted(second.expression.to_numpy(), axis=1)
    other = classify(first, [with_values(second, mixed)], edges, TUMOUR, quick(ks=(1, 5, 20)))
    assert other.weights.equals(result.weights)
    assert other.markers.equals(result.markers)


@pytest.mark.slow
def test_cross_validated_auc_centres_on_a_half_with_shuffled_groups(real):
    edges, cohorts = real
    cohort = cohorts["colon_tcga"].take(cohorts["colon_tcga"].samples.index[:40])
    options = quick(ks=(5,), folds=3, optimistic=True)
    tables = [
        classify(shuffled(cohort, seed), [], edges, TUMOUR, options).performance
        for seed in range(12)
    ]
    aucs = pd.concat(tables).groupby(["scheme", "method"])["auc"].mean()
    # One run's AUC has a standard deviation near 0.11, so this is about 2.5 standard errors.
    assert aucs["within"].to_numpy() == pytest.approx(0.5, abs=0.08)
    assert (aucs["optimistic"] > 0.65).all()


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), min_size=6), st.integers(2, 6))
def test_folds_keep_patients_whole_and_share_out_both_groups(samples, count):
    patients, is_case = (np.array(column) for column in zip(*samples, strict=True))
    sheet = pd.DataFrame({"patient": patients.astype(str)}).rename(index="s{}".format)
    folds = Groups(Cohort("c", pd.DataFrame(), sheet), is_case).folds(count, 0)
    assert pd.Series(folds).groupby(patients).nunique().max() == 1
    for group in (is_case, ~is_case):
        assert np.ptp([len(set(patients[group & (folds == fold)])) for fold in range(count)]) <= 1


def test_a_tcga_barcode_names_its_patient():
    samples = ["TCGA-A6-2671-01A", "TCGA-A6-2671-11A-01R", "TCGA-A6-2675-01A", "TCGA-like"]
    cohort = Cohort("c", pd.DataFrame(), pd.DataFrame(index=samples))
    assert Groups(cohort, np.ones(4, bool)).patients.tolist() == [0, 0, 1, 2]


def scored_samples(result):
    return set(result.scores["sample"])


def test_a_shared_sample_or_patient_is_left_out_with_the_patients_other_samples(
    first, second, edges
):
    names = list(second.samples.index)
    names[0] = first.samples.index[5].upper()
    patients = ["x", "x", "ann-1", *[None] * (len(names) - 3)]
    test = with_columns(renamed(second, "other", names), patient=patients)
    training = with_columns(first, patient=["Ann.1", *[None] * (len(first.samples) - 1)])
    result = classify(training, [test], edges, TUMOUR, quick())
    assert scored_samples(result) == set(names[3:])
    assert "3 of the 48 samples of other are left out" in result.notes[0]


def test_a_training_sample_under_a_new_name_is_left_out(first, edges):
    training, rest = first.take(first.samples.index[::2]), first.take(first.samples.index[1::2])
    copies = renamed(training.take(training.samples.index[[0, -1]]), "", ["copy1", "copy2"])
    noise = np.random.default_rng(0).normal(2, 0.1, copies.expression.shape)
    test = joined(replace(rest, name="other"), with_values(copies, copies.expression + noise))
    result = classify(training, [test], edges, TUMOUR, quick())
    assert scored_samples(result) == set(rest.samples.index)
    assert "copy1, copy2" in result.notes[0]


def test_names_that_match_by_chance_can_be_declared_so(first, second, edges):
    test = renamed(second, "other", list(first.samples.index[: len(second.samples)]))
    with pytest.raises(InputError, match="match_names"):
        classify(first, [test], edges, TUMOUR, quick())
    assert (
        len(scored_samples(classify(first, [test], edges, TUMOUR, quick(match_names=False)))) == 48
    )


@pytest.mark.parametrize(("match_names", "most_missed"), [(True, 0), (False, 6)])
def test_patients_in_both_breast_cohorts_are_left_out(real, match_names, most_missed):
    """Five of the 90 have no TP53 call on the array, so only a name can give them away."""
    edges, cohorts = real
    test, own = cohorts["breast_tcga_rnaseq"], replace(TUMOUR, case="mutant", control="wild_type")
    options = quick(match_names=match_names)
    result = classify(cohorts["breast_tcga_array"], [test], edges, own, options)
    in_both = set(test.samples.index[test.samples["in_array"] == "1"])
    assert len(in_both) == 90
    assert len(scored_samples(result) & in_both) <= most_missed
    assert len(scored_samples(result) - in_both) == 110
