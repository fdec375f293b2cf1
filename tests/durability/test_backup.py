import os
import shutil
import signal

import psutil
import pytest

import markergraph
from markergraph import Workspace
from tests.durability.support import files, finished, graph, started, studies, the_error
from tests.server.support import ask, has_ended, javas_in, wait_until
from tests.support import cli, emptied


def write_everything(workspace, folder):
    assert cli(workspace, "report", "--out", folder).exit_code == 0
    for ending in ("gmt", "graphml", "cx2", "tsv"):
        assert cli(workspace, "export", folder / f"export.{ending}").exit_code == 0
    return files(folder)


@pytest.fixture(scope="module")
def dump(running, tmp_path_factory):
    """Of a whole study whose input files are gone, and whose server was then killed."""
    inputs = studies(tmp_path_factory.mktemp("inputs"), seed=0)
    markergraph.run(emptied(running), inputs / "all.toml")
    shutil.rmtree(inputs)
    server = psutil.Process(running.server.pid())
    server.kill()
    wait_until(lambda: has_ended(server))
    path = tmp_path_factory.mktemp("dumps") / "étude 1.dump"
    assert cli(running, "db", "dump", path).exit_code == 0
    return path


@pytest.fixture
def fresh(tmp_path):
    workspace = Workspace(tmp_path / "fresh")
    yield workspace
    workspace.stop()


def test_a_dump_is_one_private_file(dump):
    assert list(dump.parent.iterdir()) == [dump]
    assert dump.stat().st_mode & 0o777 == 0o600


def test_what_a_killed_dump_left_is_cleared_by_the_next(running, dump, tmp_path):
    running.stop()
    killed = started("db", "dump", tmp_path / "first.dump", "-w", running.server.home)
    wait_until(lambda: list(tmp_path.glob(".*/*")))
    os.killpg(killed.pid, signal.SIGKILL)
    finished(killed)
    assert [path.name[:12] for path in tmp_path.iterdir()] == [".first.dump."]
    for folder, file in ((".next.dump.k3j_x81a", "neo4j.dump"), (".next.dump.my_notes", "a.txt")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / file).touch()
    markergraph.dump(running, tmp_path / "next.dump")
    assert {path.name for path in tmp_path.iterdir()} == {"next.dump", ".next.dump.my_notes"}


def test_a_restored_workspace_reports_and_exports_the_same_bytes(running, dump, fresh, tmp_path):
    assert cli(fresh, "db", "restore", dump).exit_code == 0
    assert graph(fresh) == graph(running)
    assert write_everything(fresh, tmp_path / "a") == write_everything(running, tmp_path / "b")
    assert fresh.address().password != running.address().password


def test_nothing_is_overwritten_unless_asked(running, dump):
    before = graph(running), dump.read_bytes(), running.server.pid()
    assert "--overwrite" in the_error(cli(running, "db", "restore", dump))
    assert "--overwrite" in the_error(cli(running, "db", "dump", dump))
    assert (graph(running), dump.read_bytes(), running.server.pid()) == before


@pytest.mark.parametrize("fault", ["cut short", "one bit wrong", "not a dump"])
def test_a_bad_dump_changes_nothing(running, dump, tmp_path, fault):
    content = bytearray(dump.read_bytes())
    if fault == "one bit wrong":
        content[len(content) // 2] ^= 1
    else:
        content = content[:-10] if fault == "cut short" else b"<html>Not found</html>"
    (bad := tmp_path / "bad.dump").write_bytes(content)
    before = graph(running), running.server.pid(), sorted(running.server.folder.iterdir())
    assert "not a whole Neo4j dump" in the_error(cli(running, "db", "restore", bad, "--overwrite"))
    assert (graph(running), running.server.pid(), sorted(running.server.folder.iterdir())) == before


def test_a_newer_format_is_refused_and_can_be_replaced_by_a_restore(running, dump, tmp_path):
    before, password = graph(running), running.address().password
    ask(running.address(), "MATCH (w:Markergraph:Workspace) SET w.format = w.format + 1")
    assert "Upgrade markergraph" in the_error(cli(running, "list"))
    running.stop()
    newer = markergraph.dump(running, tmp_path / "newer.dump")
    assert cli(running, "db", "restore", dump, "--overwrite").exit_code == 0

    assert "Upgrade markergraph" in the_error(cli(running, "db", "restore", newer, "--overwrite"))
    assert (graph(running), running.address().password) == (before, password)
    assert len(javas_in(running.server.home)) == 1


def test_there_is_nothing_to_dump_in_a_new_folder(fresh, tmp_path):
    assert "no database" in the_error(cli(fresh, "db", "dump", tmp_path / "a.dump"))
    assert list(tmp_path.iterdir()) == []
