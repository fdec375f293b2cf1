"""What a notebook user meets: AnnData and DataFrames, keywords, and short reprs."""

import inspect

import anndata
import pandas as pd
import pytest
from scipy import sparse

import markergraph as mg
from tests.markers import support

EDGES = support.network()
QUICK = {"case": "tumor", "control": "normal", "permutations": 0, "rewirings": 0, "resamples": 0}


def annotated(cohort):
    genes = pd.DataFrame(index=cohort.expression.index)
    return anndata.AnnData(cohort.expression.to_numpy().T, cohort.samples.astype("category"), genes)


@pytest.fixture(scope="module")
def found():
    return mg.frames.mine(support.cohort(), EDGES, **QUICK)


def test_an_anndata_and_dataframes_give_what_a_cohort_gives(found):
    cohort = support.cohort()
    thin = annotated(cohort)
    thin.X = sparse.csr_matrix(thin.X)
    for data in (annotated(cohort), thin, (cohort.expression, cohort.samples)):
        pd.testing.assert_frame_equal(mg.frames.mine(data, EDGES, **QUICK).markers, found.markers)
    with pytest.raises(mg.InputError, match="not ndarray"):
        mg.frames.mine(cohort.expression.to_numpy(), EDGES, **QUICK)


def test_one_pair_of_frames_is_one_validation_cohort():
    other = support.cohort(seed=1)
    names = other.samples.index + "b"
    pair = other.expression.set_axis(names, axis=1), other.samples.set_axis(names)
    tested = mg.frames.classify(
        annotated(support.cohort()), EDGES, pair, baselines="genes", **QUICK
    )
    assert set(tested.performance["cohort"]) == {"validation"}


def test_gene_names_are_matched_without_a_server(tmp_path):
    table = tmp_path / "hgnc.txt"
    table.write_text(
        "hgnc_id\tsymbol\tentrez_id\tprev_symbol\nHGNC:1\tNEW1\t11\tOLD1\nHGNC:2\tB2\t12\t\n"
    )
    (tmp_path / "links.tsv").write_text("gene1\tgene2\tscore\nOLD1\tB2\t900\n")
    matrix = pd.DataFrame({"a": [1.5, 2.5], "b": [2.5, 1.5], "c": [3.5, 0.5]}, ["11", "12"])
    assert list(mg.frames.cohort(matrix, names=table).expression.index) == ["B2", "NEW1"]
    edges = mg.frames.network(tmp_path / "links.tsv", names=mg.frames.gene_names(table))
    assert edges.to_numpy().tolist() == [["B2", "NEW1", 900]]


def test_a_report_is_written_from_an_anndata(found, tmp_path):
    page = mg.frames.report(found, out=tmp_path, cohort=annotated(support.cohort()))
    assert "complex-1" in page.read_text()
    assert len(pd.read_csv(tmp_path / "markers.tsv", sep="\t")) == len(found.markers)


def test_help_shows_each_keyword_with_its_type_default_and_meaning():
    parameter = inspect.signature(mg.frames.mine).parameters["min_size"]
    assert str(parameter) == "min_size: int = 4"
    assert "min_size\n    The least number of genes" in mg.frames.mine.__doc__


def test_a_result_shows_itself_briefly_and_its_text_stays_text():
    cohort = support.cohort()
    cohort.expression.index = cohort.expression.index.str.replace("G000", "<b>G000")
    result = mg.frames.mine(cohort, EDGES.replace("G000", "<b>G000"), **QUICK)
    assert len(repr(result)) < 1000
    assert len(repr(cohort)) < 100
    assert "&lt;b&gt;G000" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_the_stored_steps_take_an_anndata(workspace, found, tmp_path):
    EDGES.to_csv(tmp_path / "links.tsv", sep="\t", index=False)
    mg.load(workspace, "network", links=tmp_path / "links.tsv")
    cohort = support.cohort(time_months=range(1, 81), event=[1, 0] * 40)
    first = mg.load(workspace, "cohort", "a", expression=annotated(cohort))
    again = mg.load(workspace, "cohort", "a", expression=cohort.expression, samples=cohort.samples)
    assert first.key == again.key
    run = mg.mine(workspace, "a", **QUICK)
    assert run.markers.markers["extended"].equals(found.markers["extended"])
    assert mg.activities(workspace, cohort=annotated(cohort)).equals(mg.activities(workspace))

    for _ in range(2):
        tested = mg.survival(workspace, annotated(cohort))
    assert tested.survival.tests["events"].item() == 40
    assert (mg.contents(workspace)["kind"] == "cohort").sum() == 2


def test_a_second_cohort_and_new_samples_may_be_an_anndata(workspace, tmp_path):
    EDGES.to_csv(tmp_path / "links.tsv", sep="\t", index=False)
    mg.load(workspace, "network", links=tmp_path / "links.tsv")
    mg.mine(workspace, annotated(support.cohort()), **QUICK)
    other = annotated(support.cohort(seed=1))
    other.obs_names = other.obs_names + "b"
    run = mg.classify(workspace, validate=other, baselines="genes", ks=1)
    assert run.classification.performance["auc"].iloc[0] > 0.95
    assert len(repr(run)) < 1500
    assert "G000" in run._repr_html_()
    called = mg.predict(workspace, expression=other)["predicted"]
    assert (called.to_numpy() == other.obs["group"].to_numpy()).mean() > 0.95
