"""A workspace: one graph, on its own local server or on somebody else's."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from markergraph.model.address import Address
from markergraph.model.catalogue import Catalogue
from markergraph.model.errors import ServerError
from markergraph.server.local import LocalServer

if TYPE_CHECKING:
    from markergraph.queries.database import Database
    from markergraph.queries.store import Store


class Workspace:
    """Where inputs and runs are stored.

    The folder defaults to MARKERGRAPH_HOME, and then to `.markergraph`. Its server starts when a
    step first needs it, and stops after an hour with no client. Where NEO4J_URI is set, that server
    is used instead, unless `managed` is true.
    """

    def __init__(self, folder: str | Path | None = None, *, managed: bool = False) -> None:
        self.server = LocalServer(Path(folder or os.getenv("MARKERGRAPH_HOME") or ".markergraph"))
        self.outside: Address | None = None
        if not managed and (uri := os.getenv("NEO4J_URI")):
            self.outside = Address(
                uri=uri,
                username=os.getenv("NEO4J_USERNAME") or "neo4j",
                password=os.getenv("NEO4J_PASSWORD", ""),
                database=os.getenv("NEO4J_DATABASE") or None,
            )
        self._turn = threading.local()

    def address(self) -> Address:
        """Where to connect with a driver of your own. Starts the local server if need be."""
        return self.outside or self.server.start()

    def catalogue(self) -> Catalogue:
        """The stored inputs and runs. Asking does not create a workspace."""
        if not (self.outside or self.server.exists()):
            return Catalogue(())
        with self.store() as store:
            return store.catalogue

    def start(self) -> Address:
        """As `address`, but the local server then stays up until `stop`, however long it idles."""
        return self.outside or self.server.start(keep=True)

    def stop(self) -> bool:
        """Stop the local server, and say whether it was running."""
        return self.server.stop()

    @contextmanager
    def database(self) -> Iterator[Database]:
        from markergraph.queries.database import Database

        with closing(Database(self.address())) as database:
            try:
                yield database
            except ServerError as error:
                if not self.outside:
                    self.server.after_failure(error)
                raise

    @contextmanager
    def store(self) -> Iterator[Store]:
        """This thread's turn at the graph. Blocks may nest."""
        from markergraph.queries.store import open_store

        if store := getattr(self._turn, "store", None):
            yield store
            return
        with self.database() as database, open_store(database) as self._turn.store:
            try:
                yield self._turn.store
            finally:
                self._turn.store = None
