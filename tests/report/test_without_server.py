"""A report from results in memory."""

import re
from dataclasses import replace

import pytest

import markergraph as mg
from markergraph.analysis.simulate import simulate
from markergraph.model.errors import InputError
from markergraph.study.report import report


@pytest.mark.slow
def test_results_make_a_report_without_a_server(tmp_path):
    simulation = simulate(cases=30, controls=15)
    first, second = simulation.cohorts
    edges = simulation.network.edges.query("score >= 400")
    quick = {"permutations": 0, "rewirings": 0, "resamples": 0, "rankings": ["shift"]}
    found = mg.frames.mine(first, edges, case="tumor", control="normal", **quick)
    page = report(found, out=tmp_path, cohort=first, name="My study")
    assert "<h1>My study</h1>" in page.read_text("utf-8")
    assert "Take them as leads" in page.read_text("utf-8")
    assert found.markers["genes"][0] in (tmp_path / "markers.tsv").read_text("utf-8")
    assert re.search(">z-score<", (tmp_path / "figures" / "marker-shift-1.svg").read_text("utf-8"))
    with pytest.raises(InputError, match="not found in simulated_b"):
        report(found, out=tmp_path, cohort=second)
    with pytest.raises(InputError, match="Two of these results hold markers"):
        report(found, replace(found), out=tmp_path)
