import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import markergraph
from markergraph.queries.cookbook import saved_queries
from tests.study.small import files_in
from tests.support import cli

PROMISED_COLUMNS = {
    "markers": "ranking rank genes extended support density score q",
    "classification": "method cohort k auc accuracy sensitivity specificity",
    "validation": "marker cohort genes_measured effect auc p holds found_again",
    "modules": "process component size p view",
    "subtypes": "sample consensus",
    "survival": "partition p p_corrected",
}


def read(path):
    return pd.read_csv(path, sep="\t")


@pytest.mark.parametrize("name", PROMISED_COLUMNS)
def test_run_writes_the_promised_tables(finished, name):
    table = read(finished[1] / "out" / f"{name}.tsv")
    assert set(PROMISED_COLUMNS[name].split()) <= set(table.columns)
    assert len(table)


def test_the_graph_holds_the_markers_of_the_table(running, finished):
    found = markergraph.query(
        running,
        """MATCH (m:Marker)-[c:CONTAINS]->(g:Gene)
           WITH m, g.symbol + CASE c.sign WHEN 1 THEN '+' ELSE '-' END AS gene ORDER BY gene
           RETURN m.name AS name, collect(gene) AS genes, COUNT { (m)-[:SUPPORTED_BY]->() } AS n""",
    )
    table = read(finished[1] / "out" / "markers.tsv")
    assert {(row.name, " ".join(row.genes), row.n) for row in found.itertuples()} == {
        (f"demo/{row.name}", row.genes, row.support) for row in table.itertuples()
    }


def test_each_supporting_sample_is_labelled_with_every_sign_of_its_marker(running, finished):
    counts = markergraph.query(
        running,
        """MATCH (s:Sample)<-[:SUPPORTED_BY]-(m:Marker)-[c:CONTAINS]->(g:Gene)
           RETURN count(*) AS claims, sum(COUNT {
             (g)-[l:LABELLED]->(k:Contrast) WHERE k.name CONTAINS '/' + m.label_rule + '-'
               AND s.name IN [i IN CASE c.sign WHEN 1 THEN l.up ELSE l.down END | k.cases[i]]
           }) AS backed""",
    )
    assert counts.at[0, "claims"] == counts.at[0, "backed"] > 0


def test_every_node_is_labelled_as_ours(running, finished):
    labels = markergraph.query(running, "MATCH (n) RETURN DISTINCT n:Markergraph AS ours")
    assert labels["ours"].tolist() == [True]


def test_the_graph_holds_the_subtypes_of_the_table(running, finished):
    found = markergraph.query(
        running,
        """MATCH (:Cohort {name: 'simulated_a'})<-[:IN_COHORT]-(s)-[:ASSIGNED_TO]->(t)-[:OF]->(v)
           RETURN s.name AS sample, v.partition AS view, t.subtype AS subtype""",
    )
    table = read(finished[1] / "out" / "subtypes.tsv").melt("sample")
    assert set(map(tuple, found.values)) == set(map(tuple, table[table["value"] != "none"].values))
    assert len(found)


def test_report_rewrites_the_same_files_from_the_graph_alone(running, finished, tmp_path):
    markergraph.write_report(running, "demo", out=tmp_path)
    assert files_in(tmp_path) == files_in(finished[1] / "out")


def test_running_again_loads_and_stores_nothing_and_writes_the_same_bytes(
    running, finished, tmp_path, monkeypatch
):
    moved = shutil.copytree(finished[1] / "inputs", tmp_path / "moved")
    size = "MATCH (n) RETURN count(n), sum(COUNT { (n)-->() }), max(n.created)"
    before = markergraph.query(running, size)
    monkeypatch.setenv("MARKERGRAPH_THREADS", "3")
    result = cli(running, "run", moved / "demo.toml", "--out", tmp_path / "out")
    assert "already: network, ontology, cohort simulated_a, cohort simulated_b." in result.stderr
    assert markergraph.query(running, size).equals(before)
    assert files_in(tmp_path / "out") == files_in(finished[1] / "out")


def test_activities_are_signed_means_of_standardised_genes(running, finished):
    run, folder = finished
    values = read(folder / "inputs" / "simulated_a.tsv").set_index("gene")
    values -= values.median()
    z = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    marker = run.tables["markers"].iloc[0]
    genes = marker.extended.split()
    expected = pd.concat([z.loc[g[:-1]] * int(g[-1] + "1") for g in genes], axis=1)
    found = markergraph.activities(running, "demo")[marker["name"]]
    assert found.to_numpy() == pytest.approx(expected.mean(axis=1)[found.index], rel=0.01, abs=1e-4)


@pytest.mark.parametrize("ending", ["gmt", "graphml", "cx2", "tsv"])
def test_export_takes_its_format_from_the_ending(running, finished, tmp_path, ending):
    assert cli(running, "export", tmp_path / f"markers.{ending}", "--run", "demo").exit_code == 0
    assert "shift-1" in (tmp_path / f"markers.{ending}").read_text()


def test_show_finds_a_marker_by_its_short_or_full_name(running, finished):
    top = finished[0].tables["markers"].set_index("name").loc["shift-1"]
    for name in ("shift-1", "demo/shift-1"):
        shown = json.loads(cli(running, "show", name, "--json").stdout)
        assert (shown["genes"], len(shown["samples"])) == (top.genes, top.support)


def test_list_prints_inputs_then_runs(running, finished):
    listed = json.loads(cli(running, "list", "--json").stdout)
    assert [row["name"] for row in listed][:5] == [
        *("network", "ontology", "simulated_a", "simulated_b", "demo")
    ]


def test_predict_scores_a_file_as_it_scores_the_stored_cohort(running, finished):
    inputs = finished[1] / "inputs"
    options = {"run": "demo", "reference": "simulated_b"}
    from_file = markergraph.predict(running, expression=inputs / "simulated_b.tsv", **options)
    assert from_file.equals(markergraph.predict(running, cohort="simulated_b", **options))
    truth = read(inputs / "simulated_b_samples.tsv").set_index("sample")["group"]
    assert (from_file["predicted"] == from_file["sample"].map(truth)).mean() > 0.8


@pytest.fixture(scope="module")
def parameters(running, finished):
    """Values for which every saved query has an answer."""
    run = finished[0]
    quick = {"permutations": 0, "rewirings": 0, "resamples": 0}
    markergraph.mine(running, "simulated_b", case="tumor", control="normal", **quick)
    core = run.markers.members[run.markers.members["core"]]
    inside = core.merge(run.modules.members).groupby(["marker", "module"]).size()
    names = "MATCH (s:Subtype)-[:OF]->(v:View) RETURN s.name AS subtype, v.name AS view LIMIT 1"
    return {
        **markergraph.query(running, names).iloc[0],
        "gene": core["gene"].iloc[0],
        "patient": run.markers.support["sample"].iloc[0],
        "sample": "simulated_a_000",
        "module": inside.idxmax()[1],
        "marker": "demo/shift-1",
        "term": run.enrichment.terms["term"].iloc[0],
    }


@pytest.mark.parametrize("name", saved_queries())
def test_every_saved_query_answers(running, parameters, name):
    flags = [f"--param={key}={value}" for key, value in parameters.items()]
    assert json.loads(cli(running, "query", "--saved", name, "--json", *flags).stdout)


def test_every_cypher_block_of_the_docs_answers(running, parameters):
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    blocks = [
        b for page in pages for b in re.findall(r"```cypher\n(.*?)```", page.read_text(), re.S)
    ]
    assert blocks
    for block in blocks:
        assert len(markergraph.query(running, block, parameters)), block
