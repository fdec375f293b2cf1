import pytest
from hypothesis import settings

import markergraph
from tests.needs import SHARED, lacking
from tests.support import emptied

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# A test is slow, and so no part of `make test-fast`, if it is marked or has one of these.
SLOW_FIXTURES = {"running", "shared", "browser", "empty_folder"}
SLOW_PLACES = {"durability", "formats", "server", "test_browser.py", "test_install.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        places = item.path.relative_to(config.rootpath).parts
        if SLOW_FIXTURES & set(item.fixturenames) or SLOW_PLACES & set(places):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        lacking("../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def _no_outside_server():
    """No test may reach the workspace or the server that a developer has selected."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("NEO4J_URI", "NEO4J_DATABASE", "MARKERGRAPH_HOME"):
            patch.delenv(name, raising=False)
        # The tests' servers are too short-lived to repay Java's optimising compiler.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        yield


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """A workspace on a real server that tests share. It holds whatever the last one left."""
    workspace = markergraph.Workspace(tmp_path_factory.mktemp("workspace"), managed=True)
    workspace.address()
    yield workspace
    workspace.stop()


@pytest.fixture
def workspace(running):
    """The shared workspace, emptied."""
    return emptied(running)
