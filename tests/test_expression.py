import numpy as np
import pandas as pd
import pytest

from markergraph.analysis.expression import prepare, row_medians
from markergraph.analysis.scale import infer_scale
from markergraph.model.errors import InputError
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


def simulated_counts(depths, genes=3000, seed=0):
    """Poisson reads of genes whose abundance spans five orders of magnitude."""
    random = np.random.default_rng(seed)
    shares = random.lognormal(0, 2.5, (genes, 1)) * random.lognormal(0, 0.3, (genes, len(depths)))
    return random.poisson(shares / shares.sum(axis=0) * np.array(depths)).astype(float)


def named(values):
    return cohort(values, [f"G{number:04}" for number in range(len(values))])


COUNTS = simulated_counts([2e5, 6e5] * 6)
ESTIMATED = COUNTS * np.where(np.arange(3000)[:, None] % 2, RANDOM.uniform(0.9, 1.1, (3000, 12)), 1)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (ESTIMATED, "counts"),
        (COUNTS + 0.5, "counts"),
        (np.minimum(simulated_counts([2000] * 12), 39), "counts"),
        (np.log2(COUNTS + 1).round(2), "log_counts"),
        (np.log2(ESTIMATED + 1), "log_counts"),
    ],
)
def test_counts_are_known_when_estimated_shallow_or_logged(values, scale):
    assert infer_scale(values.astype(np.float32)) == scale


def test_one_fraction_or_a_log_changes_nothing_about_counts():
    plain, edited = prepare(named(COUNTS)), COUNTS.copy()
    edited[COUNTS[:, 0].argmax(), 0] += 0.5
    for values in (edited, np.log2(COUNTS + 1)):
        prepared = prepare(named(values))
        assert prepared.genes.equals(plain.genes)
        assert prepared.values == pytest.approx(plain.values, abs=1e-3)


def test_the_brightness_of_a_linear_sample_does_not_show_in_its_faint_genes():
    profile = 2 ** RANDOM.normal(3, 3, (500, 1))
    values = prepare(named(profile * [1, 1.01, 3, 3.03, 9])).values
    assert np.ptp(values, axis=1).max() < 1e-3


@pytest.mark.parametrize("centre", [8, 0])
def test_an_unlogged_sample_and_clinical_rows_leave_a_logged_matrix_logged(centre):
    logged = RANDOM.normal(centre, 1.2, (400, 20))
    spoiled = np.vstack([logged, RANDOM.integers(45, 80, 20), RANDOM.integers(50, 3000, 20)])
    spoiled[:400, 3] = 2 ** logged[:, 3]
    spoiled[400:, 3] = np.nan
    prepared = prepare(named(spoiled))
    assert prepared.values == pytest.approx(logged - np.median(logged, axis=0), abs=1e-4)
    assert "now are: s3" in prepared.preparation.note("c")
    assert "G0400, G0401" in prepared.preparation.note("c")


@pytest.mark.parametrize("logged", [[3], range(9)])
def test_a_mix_of_scales_that_cannot_be_mended_is_refused_by_name(logged):
    values = 2 ** RANDOM.normal(8, 2, (400, 20))
    values[:, logged] = np.log2(values[:, logged])
    with pytest.raises(InputError, match=r"mixes logs with values that are not: .*s3"):
        prepare(named(values))
