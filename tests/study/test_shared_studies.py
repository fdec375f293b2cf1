"""The studies on real data run as they are written, all in one workspace."""

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.support import cli, emptied


@pytest.fixture(scope="module")
def run(running, shared, tmp_path_factory):
    emptied(running)

    def run(study):
        out = tmp_path_factory.mktemp(study)
        result = cli(running, "run", shared / "studies" / f"{study}.toml", "--out", out)
        assert result.exit_code == 0, result.stderr
        return {path.stem: pd.read_csv(path, sep="\t") for path in out.glob("*.tsv")}

    return run


def test_colon_markers_classify_a_cohort_from_another_platform(run):
    tables = run("colon")
    shift = tables["markers"].query("ranking == 'shift'")
    assert len(shift) == 50
    assert (shift["q"] <= 0.05).all()
    auc = tables["classification"].set_index(["method", "cohort", "k"])["auc"]
    assert auc["markers", "colon_gse50760", 5] >= 0.88
    leading = tables["markers"].head(10)
    assert {"nuclear pore", "proteasome complex"} <= set(leading["title"])
    assert (leading["q"] <= 0.05).all()
    again = tables["validation"].query("cohort == 'colon_gse50760'").head(10)
    assert (again[["holds", "found_again"]].sum() >= 8).all()


def test_the_papers_procedure_ranks_by_its_p_value(run):
    markers = run("colon_dao2010")["markers"]
    assert set(markers["ranking"]) == {"dao2010"}
    assert markers["p_value"].is_monotonic_increasing
    assert (markers["density"] >= 0.5).all()


def test_patients_of_both_breast_cohorts_are_not_tested_on(run):
    tested = run("breast_tp53")["classification"].query("method == 'markers' and k == 10").iloc[0]
    assert tested["cases"] + tested["controls"] == 200 - 90
    assert tested["auc"] > 0.8


@pytest.mark.parametrize(("study", "least"), [("nci60", 0.74), ("nci60_xu2006", 0.697)])
def test_the_consensus_finds_the_tissues_of_nci60(run, shared, study, least):
    sheet = pd.read_csv(shared / "data" / "cohorts" / "nci60" / "samples.tsv", sep="\t")
    both = run(study)["subtypes"].merge(sheet)
    assert len(both) == 44
    assert adjusted_rand_score(both["group"], both["consensus"]) >= least


def test_the_lymphoma_study_gives_the_published_classes_their_log_rank_p(run):
    p = run("lymphoma")["survival"].set_index("partition")["p"]
    assert p["column:group"] == pytest.approx(0.0013, abs=5e-5)
