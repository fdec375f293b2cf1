"""A server that a command started by itself stops when nobody uses it."""

import time

import neo4j
import psutil
import pytest

from markergraph.server import keeper
from markergraph.server.local import LocalServer
from tests.server.support import ask, has_ended, javas_in, wait_until

LEASE_SECONDS = 1
LONG_ENOUGH = LEASE_SECONDS + 3 * keeper.LOOK_SECONDS


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("idle"))
    ask(server.start(), "CREATE (:Kept)")
    yield server
    server.stop()


def shorten_the_hour(server):
    lease = server.folder / keeper.LEASE
    assert lease.read_text() == "3600"
    lease.write_text(str(LEASE_SECONDS))


def test_it_stays_for_a_driver_and_for_commands_and_then_stops_cleanly(server):
    address, java = server.start(), psutil.Process(server.pid())
    with neo4j.GraphDatabase.driver(address.uri, auth=("neo4j", address.password)) as driver:
        driver.verify_connectivity()
        shorten_the_hour(server)
        time.sleep(LONG_ENOUGH)
    for _ in range(10 * LONG_ENOUGH):
        server.start()
        time.sleep(0.1)
    assert server.pid() == java.pid

    wait_until(lambda: has_ended(java))
    assert server.status() is None
    assert "Stopped." in (server.folder / "logs" / "console.log").read_text()


def test_a_command_that_comes_while_it_stops_gets_a_new_server(server):
    server.start()
    old = server.pid()
    shorten_the_hour(server)
    wait_until((server.folder / keeper.EXPIRED).exists)
    assert ask(server.start(), "MATCH (kept:Kept) RETURN count(kept)") == [[1]]
    assert [java.pid for java in javas_in(server.home)] == [server.pid()] != [old]


def test_keeping_it_outlasts_later_commands_but_not_a_stop(server):
    server.start()
    kept = server.pid()
    shorten_the_hour(server)
    server.start(keep=True)
    server.start()
    time.sleep(LONG_ENOUGH)
    assert server.status()
    assert server.pid() == kept

    server.stop()
    server.start()
    assert (server.folder / keeper.LEASE).read_text() == "3600"
