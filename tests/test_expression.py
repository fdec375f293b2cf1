import numpy as np
import pandas as pd
import pytest

from markergraph.analysis.expression import infer_scale, prepare, row_medians
from markergraph.model.inputs import Cohort

RANDOM = np.random.default_rng(0)
LOGGED = RANDOM.normal(8, 2, (50, 10))


def cohort(values, genes=None, scale=None):
    genes = genes or [f"G{number:02}" for number in range(len(values))]
    frame = pd.DataFrame(values, genes, [f"s{n}" for n in range(values.shape[1])], np.float32)
    return Cohort("c", frame, pd.DataFrame(index=frame.columns), scale=scale)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (LOGGED, "log"),
        (LOGGED.round(), "log"),
        (2**LOGGED, "linear"),
        (2**LOGGED - 50, "linear"),
        ((2**LOGGED).round(), "counts"),
    ],
)
def test_the_scale_is_told_from_the_values(values, scale):
    assert infer_scale(values.astype(np.float32)) == scale


def test_counts_become_median_centred_log_counts_per_million():
    counts = (2**LOGGED).round()
    expected = np.log2(counts / counts.sum(axis=0) * 1e6 + 1)
    expected -= np.median(expected, axis=0)
    assert prepare(cohort(counts)).values == pytest.approx(expected, abs=1e-4)


def test_constant_unexpressed_and_mostly_missing_genes_are_dropped():
    counts = (2 ** (LOGGED + 8)).round()
    counts[0], counts[1, 2:], counts[2, :3], counts[3, :2] = 500, 0, np.nan, np.nan
    prepared = prepare(cohort(counts))
    assert prepared.genes[0] == "G03"
    assert np.argwhere(prepared.filled).tolist() == [[0, 0], [0, 1]]
    assert prepared.values[0, 0] == pytest.approx(np.median(prepared.values[0, 2:]))


def test_a_gene_takes_its_brightest_probe_and_the_sum_of_its_counts():
    values = np.array([[1, 2, 3], [7, 9, 8], [4, 5, 7], [5, 6, 4]]) * 100.0
    assert prepare(cohort(values, list("AABC"), "log")).preparation.rows.tolist() == [1, 2, 3]
    summed = np.vstack([values[0] + values[1], values[2:]])
    split, whole = cohort(values, list("AABC")), cohort(summed, list("ABC"))
    assert np.array_equal(prepare(split).values, prepare(whole).values)


def test_a_sample_is_prepared_alone_as_in_its_batch():
    values = (2**LOGGED).round()
    values[5, 8] = np.nan
    whole = cohort(values)
    fitted = prepare(whole.take(whole.samples.index[:7])).preparation
    assert np.array_equal(
        fitted.apply(whole.take(["s8"])).values, fitted.apply(whole).values[:, [8]]
    )


def test_row_medians_agree_with_numpy():
    values = np.where(RANDOM.random(LOGGED.shape) < 0.3, np.nan, LOGGED).astype(np.float32)
    assert row_medians(values) == pytest.approx(np.nanmedian(values, axis=1))
