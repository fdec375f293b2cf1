import json
from dataclasses import replace
from itertools import combinations
from math import dist, nan

import networkx
import pytest
from ndex2.cx2 import CX2NetworkXFactory, RawCX2NetworkFactory

from markergraph.model.errors import InputError
from markergraph.report.exports import write_cx2, write_gmt, write_graphml
from tests.report.study import AWKWARD


def through_graphml(run, folder):
    write_graphml(run, folder / "markers.graphml")
    return networkx.read_graphml(folder / "markers.graphml")


def through_cx2(run, folder):
    write_cx2(run, folder / "markers.cx2")
    network = RawCX2NetworkFactory().get_cx2network(str(folder / "markers.cx2"))
    return CX2NetworkXFactory().get_graph(network)


def rows(table, *columns):
    return sorted(table[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize("through", [through_graphml, through_cx2])
def test_another_reader_finds_every_gene_and_interaction(run, through, tmp_path):
    graph = through(run, tmp_path)
    nodes, columns = graph.nodes, ("marker", "name", "sign", "core", "extended")
    members = run.markers.members.rename(columns={"gene": "name"})
    read = sorted(tuple(node[column] for column in columns) for node in nodes.values())
    assert read == rows(members, *columns)
    assert {node["name"] for node in nodes.values()} >= set(AWKWARD)
    assert sorted(
        (
            edge["marker"],
            *sorted(nodes[end]["name"] for end in ends),
            round(edge["confidence"] * 1000),
        )
        for *ends, edge in graph.edges(data=True)
    ) == sorted(
        (marker, *sorted(genes), score)
        for marker, *genes, score in rows(run.markers.edges, "marker", "gene1", "gene2", "score")
    )
    assert "simulated" in graph.graph["description"]


@pytest.mark.parametrize("through", [through_graphml, through_cx2])
def test_a_missing_number_is_left_out(run, through, tmp_path):
    markers = replace(run.markers, markers=run.markers.markers.assign(q=nan))
    graph = through(replace(run, markers=markers), tmp_path)
    assert all("q" not in node and "score" in node for node in graph.nodes.values())


def test_cx2_declares_what_it_uses_and_places_the_genes_apart(run, tmp_path):
    write_cx2(run, tmp_path / "markers.cx2")
    descriptor, metadata, *blocks, status = json.loads((tmp_path / "markers.cx2").read_text())
    assert descriptor["CXVersion"] == "2.0"
    assert status["status"][0]["success"] is True
    aspects = {name: elements for block in blocks for name, elements in block.items()}
    counts = {aspect["name"]: aspect["elementCount"] for aspect in metadata["metaData"]}
    assert counts == {name: len(elements) for name, elements in aspects.items()}
    kinds = {"string": str, "long": int, "double": float, "boolean": bool}
    (declared,), (style,) = aspects["attributeDeclarations"], aspects["visualProperties"]
    for aspect, mappings in (("nodes", "nodeMapping"), ("edges", "edgeMapping")):
        for element in aspects[aspect]:
            assert all(type(v) is kinds[declared[aspect][k]["d"]] for k, v in element["v"].items())
        for definition in (mapping["definition"] for mapping in style[mappings].values()):
            assert declared[aspect][definition["attribute"]]["d"] == definition["type"]
    places = [(node["x"], node["y"]) for node in aspects["nodes"]]
    assert (
        min(dist(*pair) for pair in combinations(places, 2))
        > style["default"]["node"]["NODE_WIDTH"]
    )


def test_gmt_holds_whole_complexes_markers_extended_sets_and_modules(run, tmp_path):
    write_gmt(run, tmp_path / "sets.gmt")
    lines = [line.split("\t") for line in (tmp_path / "sets.gmt").read_text("utf-8").splitlines()]
    members = run.markers.members.replace({"gene": {"=1+1": "'=1+1"}})
    whole = members["marker"].str.startswith("complex")
    assert (whole & ~members["core"]).any()
    expected = [
        *rows(members[whole & members["extended"]], "marker", "gene"),
        *rows(members[~whole & members["core"]], "marker", "gene"),
        *(
            (f"{m}_extended", gene)
            for m, gene in rows(members[~whole & members["extended"]], "marker", "gene")
        ),
        *rows(run.modules.members, "module", "gene"),
    ]
    assert sorted((name, gene) for name, _, *genes in lines for gene in genes) == sorted(expected)


def test_a_tab_or_line_break_in_a_name_does_not_break_gmt(run, tmp_path):
    modules = replace(run.modules, modules=run.modules.modules.assign(name="a\tb\nc"))
    write_gmt(replace(run, markers=None, modules=modules, simulated=False), tmp_path / "sets.gmt")
    lines = (tmp_path / "sets.gmt").read_text("utf-8").splitlines()
    assert [line.split("\t")[1] for line in lines] == ["a b c"] * len(modules.modules)


@pytest.mark.parametrize("write", [write_gmt, write_graphml, write_cx2])
def test_a_run_with_nothing_to_export_is_refused_and_the_old_file_kept(run, write, tmp_path):
    path = tmp_path / "old"
    path.write_text("old")
    with pytest.raises(InputError, match="has no markers"):
        write(replace(run, markers=None, modules=None), path)
    assert path.read_text() == "old"
