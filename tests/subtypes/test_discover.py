from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_planting import GENES, cohort_of, discovered, one_cloud, two_views
from markergraph.analysis.subtypes.assign import assign_subtypes
from markergraph.analysis.subtypes.subtyping import find_subtypes
from markergraph.model.errors import InputError
from markergraph.model.subtype_options import SubtypeOptions

MARKERS = pd.DataFrame({"marker": np.repeat(["a", "b", "c"], 8), "gene": GENES[:24], "sign": 1})


@pytest.fixture(scope="module")
def planted():
    cohort = two_views(0)
    return cohort, *discovered(cohort, MARKERS, known_groups="kind", null_sets=49)


def view_of(table, truth):
    """The ARI and the number of subtypes of the view that is nearest to the truth."""
    views = table.filter(like="view")
    return max((adjusted_rand_score(views[view], truth), views[view].nunique()) for view in views)


@pytest.mark.slow
@pytest.mark.parametrize("own_modules", [False, True])
@pytest.mark.parametrize("seed", [1, 2])
def test_two_independent_sets_of_subtypes_are_two_views(seed, own_modules):
    cohort = two_views(seed, own_modules=own_modules)
    modules, result = discovered(cohort)
    table = result.table()
    assert list(table.filter(like="view")) == ["view1", "view2"]
    assert list(result.partitions.query("kind == 'view'")["grade"]) == ["distinct"] * 2
    for column, k in (("switch", 2), ("kind", 3)):
        ari, found = view_of(table, cohort.samples[column])
        assert ari >= 0.9
        assert found == k
    views = modules.table(result).sort_values("process")["view"]
    assert list(views) == ["view2"] * 2 + ["view1"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("draw", ["standard_normal", "exponential", "uniform"])
def test_correlated_data_without_clusters_is_overlapping_and_never_distinct(draw):
    for seed in range(2):
        result = discovered(one_cloud(seed, draw=draw))[1]
        assert result.partitions["grade"][0] == "overlapping"
        assert "distinct" not in set(result.partitions["grade"])
        assert "continuum" in result.findings[0]


def test_a_rare_subtype_is_found():
    rare = np.arange(150) < 15
    result = discovered(cohort_of([2.5 * rare] * 2, np.random.default_rng(0)))[1]
    assert adjusted_rand_score(result.table()["consensus"], rare) == 1


def test_pearson_is_blind_to_a_whole_module_switching_on():
    on = np.arange(60) % 2
    cohort = cohort_of([2.0 * on], np.random.default_rng(0))
    for distance, least, most in (("cosine", 1, 1), ("pearson", -1, 0.1)):
        found = discovered(cohort, k=2, distance=distance)[1].table()["view1"]
        assert least <= adjusted_rand_score(found, on) <= most


def test_a_given_k_that_the_data_do_not_support_is_called_clusters():
    result = discovered(cohort_of([np.zeros(60)], np.random.default_rng(0)), k=4)[1]
    assert result.table()["consensus"].nunique() == 4
    assert result.partitions["grade"][0] == "none"
    assert "4 clusters" in result.findings[0]
    assert "no subtypes" in result.findings[0]


def test_known_classes_score_the_subtypes_and_never_steer_them(planted):
    cohort, _, result = planted
    blind = discovered(replace(cohort, samples=cohort.samples[[]]), MARKERS)[1]
    pd.testing.assert_frame_equal(blind.table(), result.table())
    assert blind.partitions["ari"].isna().all()
    expected = adjusted_rand_score(result.table()["consensus"], cohort.samples["kind"])
    assert result.partitions["ari"][0] == pytest.approx(expected)


def test_only_modules_that_carry_the_classes_beat_the_papers_null(planted):
    _, modules, result = planted
    table = modules.table(result).sort_values("process")
    assert list(table["p_unrelated"][2:]) == [1 / 50] * 3
    assert (table["p_unrelated"][:2] > 1 / 50).all()


def test_markers_alone_give_subtypes():
    cohort = two_views(0)
    result = find_subtypes(cohort, None, SubtypeOptions(), MARKERS)
    assert adjusted_rand_score(result.table()["consensus"], cohort.samples["switch"]) >= 0.9


def test_the_order_of_samples_and_the_thread_count_change_nothing(planted, monkeypatch):
    cohort, _, result = planted
    monkeypatch.setenv("MARKERGRAPH_THREADS", "3")
    other = cohort.take(cohort.samples.index[::-1])
    other = replace(other, expression=other.expression[::-1])
    again = discovered(other, MARKERS, known_groups="kind", null_sets=49)[1]
    for field in fields(result):
        first, second = getattr(result, field.name), getattr(again, field.name)
        assert first.equals(second) if isinstance(first, pd.DataFrame) else first == second


def test_samples_beyond_the_limit_join_the_right_subtypes():
    cohort = two_views(3, 300)
    result = discovered(cohort, max_clustered=80)[1]
    assert view_of(result.table(), cohort.samples["kind"]) == (1, 3)


def test_a_second_cohort_on_another_scale_gets_the_same_subtypes(planted):
    cohort, _, result = planted
    new = two_views(9, 70, name="new")
    assigned = assign_subtypes(
        replace(new, expression=0.5 * new.expression[::2] + 3), result
    ).table()
    for view, column in (("view1", "kind"), ("view2", "switch"), ("markers", "switch")):
        both = pd.concat([result.table()[view], assigned[view]])
        truth = pd.concat([cohort.samples[column], new.samples[column]])
        assert adjusted_rand_score(both, truth) >= 0.9


def test_a_cohort_without_the_genes_is_not_assigned(planted):
    new = two_views(9, 30, name="new")
    assigned = assign_subtypes(
        replace(new, expression=new.expression.add_prefix("X", axis=0)), planted[2]
    )
    assert "too few of the genes" in assigned.notes[-1]
    assert "consensus" not in set(assigned.assignments["partition"])


def test_independent_genes_give_no_module_and_no_subtypes():
    result = discovered(cohort_of([np.zeros(40)], np.random.default_rng(0)))[1]
    assert "no module" in result.notes[0]
    assert set(result.table()["consensus"]) == {"none"}
    assert result.partitions["grade"][0] == "none"
    assert result.findings[0].startswith("No subtypes")


@pytest.mark.parametrize("preset", [None, "xu2006"])
@pytest.mark.parametrize("samples", [2, 3, 6])
def test_a_tiny_cohort_has_no_subtypes(samples, preset):
    result = discovered(two_views(0, samples), preset=preset)[1]
    assert list(result.table()["consensus"]) == ["none"] * samples


def test_dendrograms_stand_over_their_heatmaps(planted):
    result = planted[2]
    module = result.modules.query("view == 'view2'")["module"].iloc[0]
    cells, brackets, own = (
        table[table["partition"] == module]
        for table in (result.heatmaps, result.dendrograms, result.assignments)
    )
    top, order = brackets.iloc[-1], cells[cells["row"] == 0].sort_values("column")["sample"]
    state = own.set_index("sample")["subtype"][order].to_numpy()
    (border,) = np.flatnonzero(state[1:] != state[:-1])
    assert top["left"] <= border < top["right"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"k": 30}, "needs more samples"), ({"known_groups": "knid"}, "Did you mean 'kind'")],
)
def test_mistaken_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        discovered(two_views(0, 30), **options)
