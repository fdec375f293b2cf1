import logging
import threading
from types import SimpleNamespace

import pytest

from markergraph.model.progress import log
from markergraph.study import rehearsal


@pytest.mark.slow
def test_the_rehearsal_runs_in_silence_while_the_server_starts(monkeypatch, caplog):
    steps, over = rehearsal.rehearsal, threading.Event()

    def watched():
        yield from steps()
        over.set()

    def start_slowly():
        log.info("Starting.")
        assert over.wait(300)

    monkeypatch.setattr(rehearsal, "rehearsal", watched)
    caplog.set_level(logging.INFO, log.name)
    stopped = SimpleNamespace(server=SimpleNamespace(status=lambda: None), address=start_slowly)
    rehearsal.start_while_rehearsing(stopped)
    assert caplog.messages == ["Starting."]
