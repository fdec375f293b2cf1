"""The driver, its transactions and its errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

import neo4j
from neo4j import exceptions
from neo4j.graph import Entity, Path

from markergraph.model.address import Address
from markergraph.model.errors import BrokenDatabaseError, InputError, ServerError

Rows = list[neo4j.Record]
NO_TIMEOUT = 0
# The driver's limit is for a whole message. This one lets a batch of 16 MB cross at 150 kbit/s.
WRITE_SECONDS = 900
URI = re.compile(
    r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\w:.%]+\])(:(?P<port>\d{1,5}))?/?(\?[\w=&.-]+)?",
    re.IGNORECASE,
)
LOG_FAILED = "Neo.DatabaseError.Transaction.TransactionLogError"
TURN_LOST = (
    "Neo.ClientError.Transaction.Terminated",
    "Neo.ClientError.Transaction.LockClientStopped",
)


class Cypher(Protocol):
    """Runs one statement. Users' text reaches the server only as parameters."""

    def __call__(self, statement: str, /, **parameters: Any) -> Rows: ...


class Database:
    def __init__(self, address: Address) -> None:
        if not (uri := URI.fullmatch(address.uri)) or int(uri["port"] or 0) > 65535:
            raise ServerError(
                "NEO4J_URI must look like bolt://host:7687 or neo4j+s://host, without a user or "
                "password; give those in NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        self._address = address
        with self._plain_errors():
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                connection_timeout=10,
                connection_write_timeout=WRITE_SECONDS,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )

    def close(self) -> None:
        self._driver.close()

    def ping(self) -> None:
        """Raise unless the database answers."""
        self.run("RETURN 1")

    def run(self, statement: str, /, **parameters: Any) -> Rows:
        """Run a statement that commits by itself."""
        with self._session() as session:
            return list(session.run(neo4j.Query(statement, timeout=NO_TIMEOUT), parameters))

    @contextmanager
    def transaction(self, *, commit: bool = True) -> Iterator[Cypher]:
        """Statements that take effect together at the end of the block, or not at all."""
        with self._session() as session:
            transaction = session.begin_transaction(timeout=NO_TIMEOUT)
            yield _cypher(transaction)
            if commit:
                transaction.commit()

    def retry(self, work: Callable[[Cypher], None]) -> None:
        """Commit work that may deadlock with another command's, trying again if it does."""
        with self._session() as session:
            session.execute_write(lambda transaction: work(_cypher(transaction)))

    def ask(
        self, statement: str, parameters: Mapping[str, Any], *, write: bool
    ) -> tuple[list[str], list[list[Any]], dict[str, int]]:
        """Run a user's statement, and return its columns, its rows and counts of its changes."""
        with self._session(neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS) as session:
            try:
                # The server refuses writes in read mode; besides, a read is never committed.
                runner = session if write else session.begin_transaction()
                result = runner.run(statement, dict(parameters))
                rows = [[_plain(value) for value in record] for record in result]
            except (exceptions.AuthError, exceptions.TransientError):
                raise
            except exceptions.ClientError as error:
                if error.code == "Neo.ClientError.Statement.AccessMode":
                    raise InputError("This query writes. Add --write to allow that.") from None
                raise InputError(f"Neo4j refused the query: {error.message}") from None
            counters = vars(result.consume().counters).items()
            changes = {name: count for name, count in counters if not name.startswith("_")}
            return list(result.keys()), rows, changes

    @contextmanager
    def _session(self, mode: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        with self._plain_errors():
            session = self._driver.session(
                database=self._address.database, default_access_mode=mode, fetch_size=-1
            )
            try:
                yield session
            except KeyboardInterrupt:
                # A polite close would wait for the running statement. Hanging up rolls it back.
                self._hang_up(session)
                raise
            finally:
                try:
                    session.close()
                except (exceptions.DriverError, exceptions.Neo4jError):
                    session.close()  # The first try only failed to roll back on a dead server.

    @staticmethod
    def _hang_up(session: neo4j.Session) -> None:
        if connection := session._connection:
            connection.kill()  # type: ignore[no-untyped-call]

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        server = f"Neo4j at {self._address.uri}"
        try:
            yield
        except exceptions.AuthError:
            raise ServerError(
                f"{server} refused the user '{self._address.username}' or the password. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.DriverError as error:
            raise ServerError(
                f"{server} cannot be reached, or went away: {_root_cause(error)}. Whatever was "
                "stored before is intact. Check that the server is up, and run the command again."
            ) from None
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise ServerError(
                    f"{server} has no database '{self._address.database}'. Check NEO4J_DATABASE."
                ) from None
            if error.code == "Neo.ClientError.Schema.ConstraintValidationFailed":
                raise ServerError(
                    f"{server} has a constraint that markergraph's nodes would break: "
                    f"{error.message}. Nothing was stored. Give markergraph a database of its own."
                ) from None
            if error.code == LOG_FAILED or "needs to be restarted" in str(error.message):
                raise BrokenDatabaseError(
                    f"{server} cannot write to its disk, and has to restart. Whatever was stored "
                    "before is intact. If the disk is full, make room, and run the command again."
                ) from None
            if error.code in TURN_LOST:
                raise ServerError(
                    f"{server} ended this command's transaction. Whatever was stored before is "
                    "intact. Check that the server is up, and run the command again."
                ) from None
            raise ServerError(
                f"{server} failed: {str(error.message).rstrip('.')}. Whatever was stored before "
                "is intact. If its disk or memory is full, make room and run the command again."
            ) from None


def _cypher(transaction: neo4j.Transaction | neo4j.ManagedTransaction) -> Cypher:
    return lambda statement, /, **parameters: list(transaction.run(statement, parameters))


def _root_cause(error: BaseException) -> str:
    while cause := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__:
        error = cause
    return str(error).partition("\n")[0].rstrip(".:")


def _plain(value: Any) -> Any:
    """A value of a result, with nodes and relationships as dictionaries of their properties."""
    if isinstance(value, Path):
        return [_plain(node) for node in value.nodes]
    if isinstance(value, Entity | dict):
        return {key: _plain(item) for key, item in sorted(value.items())}
    return [_plain(item) for item in value] if isinstance(value, list) else value
