"""A server at the far end of a slow line."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

import markergraph

BYTES_A_SECOND = 3_000_000 // 8


def relay(source, target, rate):
    with suppress(OSError):
        while chunk := source.recv(1 << 15):
            target.sendall(chunk)
            time.sleep(len(chunk) / rate)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def throttled(port):
    """The port of a proxy on loopback, through which uploads crawl."""

    class Line(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                back = threading.Thread(target=relay, args=(server, self.request, np.inf))
                back.start()
                relay(self.request, server, BYTES_A_SECOND)
                back.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Line) as proxy:
        # Loopback's own buffers would swallow megabytes at once.
        proxy.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        threading.Thread(target=proxy.serve_forever).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


def test_a_cohort_of_20000_by_200_loads_over_3_megabits_a_second(workspace, tmp_path, monkeypatch):
    counts = np.random.default_rng(0).integers(1, 999, (20_000, 200))
    matrix = pd.DataFrame(counts).add_prefix("GENE", axis=0).add_prefix("sample")
    matrix.rename_axis("gene").to_csv(tmp_path / "counts.tsv", sep="\t")
    address = workspace.address()
    with throttled(urlsplit(address.uri).port) as port:
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{port}")
        monkeypatch.setenv("NEO4J_PASSWORD", address.password)
        far = markergraph.Workspace(tmp_path / "unused")
        markergraph.load(far, "cohort", "far", expression=tmp_path / "counts.tsv")
    stored = "MATCH ()-[link:MEASURED_IN]->() RETURN count(link) AS genes"
    assert markergraph.query(workspace, stored).at[0, "genes"] == 20_000
