"""A table of results in the graph."""

import pandas as pd
import pytest
from scipy import stats

import markergraph
from markergraph import InputError
from markergraph.analysis.simulate import simulate
from markergraph.study.inputs import Inputs
from tests.support import cli


@pytest.fixture
def table(tmp_path):
    cohort = simulate(cases=60, controls=20).cohorts[0]
    tumor, normal = (cohort.where({"group": each}).expression for each in ("tumor", "normal"))
    t, p = stats.ttest_ind(tumor, normal, axis=1)
    results = pd.DataFrame(
        {"logFC": tumor.mean(axis=1) - normal.mean(axis=1), "t": t, "P.Value": p}
    )
    results.to_csv(tmp_path / "limma.csv")
    return tmp_path / "limma.csv"


def test_it_is_listed_repaired_and_dropped_like_any_input(workspace, table):
    assert cli(workspace, "load", "differential", "de", table).exit_code == 0
    assert markergraph.contents(workspace)["kind"].tolist() == ["differential"]
    stored = Inputs(workspace).differential("de").table
    assert stored["effect"].tolist() == pytest.approx(pd.read_csv(table)["logFC"].tolist())
    for change in (
        "MATCH ()-[x:LABELLED {up: [0]}]->() WITH x LIMIT 1 SET x.up = []",
        "MATCH (x:Table {name: 'results'}) SET x.score = x.score[1..] + 9.0",
    ):
        markergraph.query(workspace, change, write=True)
        with pytest.raises(InputError, match="differential de was changed in the graph"):
            Inputs(workspace).differential("de")
        markergraph.load(workspace, "differential", "de", table=table)
        pd.testing.assert_frame_equal(Inputs(workspace).differential("de").table, stored)
    markergraph.drop(workspace, "de")
    assert markergraph.query(workspace, "MATCH (gene:Gene) RETURN gene.symbol").empty


def test_a_study_without_a_cohort_has_its_nodes_report_and_exports(workspace, study, table):
    references = study.read_text().partition("[cohorts.")[0]
    sections = (
        f"[differential.de]\ntable = '{table}'\n[markers]\ndifferential = 'de'\nrewirings = 2"
    )
    study.write_text(references + sections)
    run = markergraph.run(workspace, study, study.parent / "out")
    nodes = markergraph.query(workspace, "MATCH (m:Marker) RETURN m.question AS q, m.cohort AS c")
    assert nodes.to_numpy().tolist() == [["differential", "de"]] * len(run.markers.markers) != []
    assert "the table of results de" in (study.parent / "out/report.html").read_text("utf-8")
    for ending in ("gmt", "cx2", "graphml"):
        assert "SIM0" in markergraph.export(workspace, study.parent / f"x.{ending}").read_text()
