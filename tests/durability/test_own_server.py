import re
import socket
from urllib.parse import quote

import pytest

import markergraph
from markergraph import Workspace
from tests.durability.own_server import RELEASES, certificate_of, own_server
from tests.durability.support import (
    assert_query_cannot_write,
    everything,
    files,
    finished,
    started,
    the_error,
)
from tests.server.support import ask
from tests.support import cli, emptied

# They use our labels, types, property names and even our genes, but not the label Markergraph.
FOREIGN = """
    CREATE (a:Gene {symbol: 'SIM0301'})-[:INTERACTS {score: 999}]->(b:Gene {symbol: 'SIM0302'}),
        (:Gene {symbol: 'ALONE'}), (:Workspace {key: 0, format: 99}),
        (run:Run:Input {key: 1, active: false, name: 'all', owner: 1}),
        (run)-[:FOUND]->(marker:Marker {name: 'all/shift-1', owner: 1})-[:CONTAINS]->(a),
        (marker)-[:SUPPORTED_BY]->(:Sample {name: 'theirs'})-[:IN_COHORT]->(:Cohort {name: 'a'})"""


@pytest.fixture(scope="module", params=RELEASES)
def lab(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with own_server(folder, request.param, {}) as address:
        assert ask(address, "CALL dbms.components()")[0][1][0].startswith(request.param)
        ask(address, FOREIGN)
        ask(address, "CREATE INDEX theirs FOR (gene:Gene) ON gene.symbol")
        yield folder, address


@pytest.fixture
def select(lab, tmp_path, monkeypatch):
    """Gives a workspace on the lab's server, with some of the variables changed."""
    _, address = lab

    def select(scheme="bolt", **changes):
        variables = {
            "URI": address.uri.replace("bolt", scheme),
            "USERNAME": address.username,
            "PASSWORD": address.password,
            "DATABASE": address.database,
        }
        for name, value in (variables | changes).items():
            monkeypatch.setenv(f"NEO4J_{name}", value)
        return Workspace(tmp_path / "unused")

    yield select
    assert not (tmp_path / "unused").exists()


@pytest.fixture(scope="module")
def managed_outputs(running, old, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    markergraph.run(emptied(running), old / "all.toml", out)
    return files(out)


def test_a_whole_study_and_its_removal_leave_other_data_as_it_was(
    lab, managed_outputs, select, old, tmp_path
):
    _, address = lab
    workspace, theirs = select("neo4j+ssc"), "(node WHERE NOT node:Markergraph)"
    markergraph.drop_all(workspace)
    before = everything(address)
    result = cli(workspace, "run", old / "all.toml", "--out", tmp_path)
    assert result.exit_code == 0, result.stderr
    assert files(tmp_path) == managed_outputs
    assert everything(address, theirs)[:2] == before[:2]
    values = {"gene": "SIM0301", "marker": "all/shift-1", "module": "all/M1", "term": "GO:0008150"}
    values |= {"patient": "theirs", "sample": "theirs", "view": "view1", "subtype": "consensus/S1"}
    for name in markergraph.saved_queries()["name"]:
        answer = markergraph.query(workspace, parameters=values, saved=name)
        assert "theirs" not in answer.to_csv()

    assert cli(workspace, "drop", "--all", "--drop-runs").exit_code == 0
    assert everything(address) == before


def test_query_writes_only_when_told_to(select):
    assert_query_cannot_write(select())


def test_a_certificate_must_be_trusted(lab, select, monkeypatch):
    assert "certificate" in the_error(cli(select("bolt+s"), "list"))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate_of(lab[0])))
    assert cli(select("bolt+s"), "list").exit_code == 0
    assert cli(select("neo4j+s"), "db", "status").exit_code == 0


def test_each_mistake_gets_one_message_that_holds_no_password(lab, select):
    _, address = lab
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        with_password = address.uri.replace("//", f"//neo4j:{quote(address.password)}@")
        for changes, expected in (
            ({"PASSWORD": address.password + "x"}, "refused the user 'neo4j' or the password"),
            ({"PASSWORD": ""}, "NEO4J_PASSWORD"),
            ({"DATABASE": "missing"}, "has no database 'missing'"),
            ({"DATABASE": "missing", "scheme": "neo4j"}, "has no database 'missing'"),
            ({"URI": f"bolt://{nowhere}"}, "cannot be reached"),
            ({"URI": f"neo4j+s://{nowhere}"}, "cannot be reached"),
            ({"URI": f"http://{nowhere}"}, "NEO4J_URI must look like"),
            ({"URI": nowhere}, "NEO4J_URI must look like"),
            ({"URI": "bolt://127.0.0.1:port"}, "NEO4J_URI must look like"),
            ({"URI": "bolt://127.0.0.1:99999"}, "NEO4J_URI must look like"),
            ({"URI": with_password}, "without a user or password"),
        ):
            result = cli(select(**changes), "list")
            assert expected in the_error(result)
            assert address.password[:16] not in result.output


def test_db_commands_show_no_password_and_manage_no_other_server(lab, select, tmp_path):
    workspace = select()
    status, link = (finished(started("db", name, BROWSER="true")) for name in ("status", "browser"))
    assert re.search("state +running", status.stdout)
    assert link.stdout.startswith("http://127.0.0.1:7474/browser/?dbms=bolt")
    assert lab[1].password[:16] not in repr([status, link, workspace.address()])
    assert "does not manage" in the_error(cli(workspace, "db", "dump", tmp_path / "a.dump"))


def test_a_clash_with_the_labs_own_constraint_is_named_and_stores_nothing(lab, select, old):
    workspace, (_, address) = select(), lab
    ask(address, "DROP INDEX theirs")
    ask(address, "CREATE CONSTRAINT theirs FOR (gene:Gene) REQUIRE gene.symbol IS UNIQUE")
    assert "constraint" in the_error(cli(workspace, "load", "network", old / "network.tsv"))
    assert workspace.catalogue().entries == ()
