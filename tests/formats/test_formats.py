"""Each graph format has a dump here, of simulated data, that must open whole for ever.

Beside a dump lie the tables that its own version wrote, and checksums of what it read back from
each input. `make_fixture.py` makes a new folder; an old one is never made again.
"""

import json
from pathlib import Path

import pandas as pd
import pytest

import markergraph
from markergraph import InputError
from markergraph.queries.store import FORMAT
from markergraph.study.inputs import Inputs
from tests.durability.victim import listening
from tests.formats.make_fixture import fingerprints
from tests.server.support import ask

HERE = Path(__file__).parent


@pytest.fixture(scope="module", params=range(1, FORMAT + 1))
def restored(request, tmp_path_factory):
    folder = HERE / f"format{request.param}"
    workspace = markergraph.Workspace(tmp_path_factory.mktemp("restored"))
    markergraph.restore(workspace, folder / "graph.dump")
    yield workspace, folder
    workspace.stop()


def test_every_input_reads_as_it_did(restored):
    workspace, folder = restored
    assert fingerprints(workspace) == json.loads((folder / "inputs.json").read_text())


def test_the_stored_run_gives_its_tables_and_a_report(restored, tmp_path):
    workspace, folder = restored
    assert "shift-1" in markergraph.write_report(workspace, "demo", out=tmp_path).read_text()
    tables = list(folder.glob("*.tsv"))
    assert len(tables) >= 5
    for table in tables:
        then, now = (pd.read_csv(path, sep="\t") for path in (table, tmp_path / table.name))
        pd.testing.assert_frame_equal(now[then.columns], then)


def test_new_steps_build_on_the_stored_run(restored):
    workspace, _ = restored
    scores = markergraph.predict(workspace, "demo", cohort="simulated_b", reference="simulated_b")
    assert scores["score"].notna().all()
    assert markergraph.assign(workspace, "simulated_b", run="demo").assignment.assignments.size
    assert len(markergraph.query(workspace, saved="recurrent-genes"))


def test_the_stored_run_is_drawn_as_a_new_one_is(restored):
    workspace, folder = restored
    address = workspace.address()
    assert ask(address, "MATCH (n:Sample|Marker|View) WHERE n._caption IS NULL RETURN n") == []
    markers = pd.read_csv(folder / "markers.tsv", sep="\t")
    significant = ask(address, "MATCH (n:Significant) RETURN n.local_name")
    assert {name for (name,) in significant} == set(markers["name"][markers["q"] <= 0.05])
    sizes = ask(address, "MATCH (t:Subtype) RETURN t.size, COUNT { (t)<-[{discovery: true}]-() }")
    assert sizes
    assert all(size == linked for size, linked in sizes)
    assert markergraph.show(workspace, "consensus")["modules"]


@pytest.fixture
def format1(tmp_path):
    """A workspace that the first release left, which no command has opened since."""
    workspace = markergraph.Workspace(tmp_path)
    workspace.server.restore(HERE / "format1" / "graph.dump", check=lambda _: None)
    yield workspace
    workspace.stop()


def test_an_interrupted_upgrade_is_finished_later_and_seals_nothing_that_is_damaged(format1):
    address = format1.address()
    ask(address, "MATCH (m:Marker) SET m.mine = 1 CREATE (:Note)-[:ON]->(m)")
    ask(address, "MATCH (:Gene)-[x:LABELLED]->({name: 'own'}) WITH x LIMIT 1 DELETE x")
    for moment in ("sample._caption", "ENRICHED_FOR", "SET w.format"):

        def interrupt(statement, moment=moment):
            if moment in statement:
                raise KeyboardInterrupt

        with listening(interrupt), pytest.raises(KeyboardInterrupt):
            format1.catalogue()
        assert ask(address, "MATCH (w:Workspace) RETURN w.format") == [[1]]

    inputs = Inputs(format1)
    assert ask(address, "MATCH (w:Workspace) RETURN w.format") == [[FORMAT]]
    with pytest.raises(InputError, match="labels own was changed"):
        inputs.labels("own")
    assert len(inputs.edges(0)) == ask(address, "RETURN COUNT { ()-[:INTERACTS]->() }")[0][0]
    then = pd.read_csv(HERE / "format1" / "markers.tsv", sep="\t")
    noted = ask(address, "MATCH (:Note)-->(m {mine: 1})-[:CONTAINS]->() RETURN count(*)")
    assert noted == [[then["size"].sum()]]
