"""The Neo4j server of one workspace."""

import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from markergraph.model.address import Address
from markergraph.model.errors import BrokenDatabaseError, InputError, ServerError
from markergraph.model.progress import log
from markergraph.server import keeper, process, settings

SPARE_ATTEMPTS = 2
IDLE_SECONDS = 3600


@dataclass(frozen=True)
class Record:
    """The last start that succeeded. It may be stale, or come from a copied workspace."""

    pid: int = 0
    folder: str = ""
    bolt_port: int = 0
    http_port: int = 0


class LocalServer:
    """It keeps everything in the folder `neo4j` of the workspace `home`."""

    def __init__(self, home: Path) -> None:
        self.home = Path(home).expanduser().resolve()
        self.folder = self.home / "neo4j"
        self.data = self.folder / "data"
        self.password_file = self.folder / "password"
        self._record_file = self.folder / "server.json"
        self._lock_file = self.folder / "server.lock"
        self._first_start = self.folder / "first-start"
        self._replaced = self.folder / "replaced-data"
        self._staging = self.folder / "restoring"
        self._lease = self.folder / keeper.LEASE
        self._expired = self.folder / keeper.EXPIRED

    def exists(self) -> bool:
        """Whether the workspace holds a database."""
        return self._replaced.is_dir() or (self.data.is_dir() and not self._first_start.exists())

    def status(self) -> Address | None:
        """The address of the running server. Starts and creates nothing."""
        record = self._record()
        is_up = self._process(record) and not self._expired.exists()
        return self._address(record) if is_up else None

    def pid(self) -> int | None:
        running = self._process(self._record())
        return running.pid if running else None

    def start(self, *, keep: bool = False) -> Address:
        """Install, create and start, as far as needed.

        The server stops after an hour with no client, unless any start of it says to `keep` it.
        """
        with suppress(OSError):
            os.utime(self._lease)
        if not keep and (address := self.status()):
            return address
        with self._locked():
            if keep:
                self._lease.unlink(missing_ok=True)
            if address := self.status():
                return address
            if not keep:
                process.require_room(self.folder)
                self._lease.write_text(str(IDLE_SECONDS))
            until = "" if keep else ", or an hour without use"
            log.info(
                f"Starting Neo4j in {self.home}. It stays up until `markergraph db stop`{until}."
            )
            return self._start()

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.password_file.exists():
            return False
        with self._locked():
            return self._stop()

    def after_failure(self, error: ServerError) -> None:
        """Ready the server for another try after a failure, and raise if a full disk caused it."""
        if not self.exists():
            return
        if isinstance(error, BrokenDatabaseError):
            process.kill_all(self.folder)  # A clean stop could spoil its log: see keeper.py.
        process.require_room(self.folder)

    def dump(self, path: Path) -> None:
        """Write the database as one file. A running server pauses for it."""
        from markergraph.server import dumps

        if not self.exists():
            raise InputError(f"There is no database in {self.home} yet, so nothing to dump.")
        with self._locked(), self._paused():
            try:
                dumps.write(self.folder, path)
            except dumps.RecoveryNeededError:
                self._start()
                self._stop()
                dumps.write(self.folder, path)

    def restore(
        self, path: Path, *, overwrite: bool = False, check: Callable[[Address], object]
    ) -> None:
        """Take the database from a dump, once a trial server on it has passed `check`."""
        from markergraph.server import dumps

        with self._locked():
            if self.exists() and not overwrite:
                raise InputError(
                    f"{self.home} already holds a database. Restore into a new folder with "
                    "--workspace, or replace everything in this one with --overwrite."
                )
            trial = LocalServer(self._staging)
            try:
                trial.create()
                trial._initialise(self._password() if self.exists() else None)
                trial._first_start.unlink()
                trial._lease.write_text(str(IDLE_SECONDS))
                dumps.load(trial.folder, path)
                try:
                    address = trial._start()
                except BrokenDatabaseError:
                    raise InputError(dumps.FOREIGN_RELEASE, path) from None
                check(address)
                trial._stop()
                with self._paused():
                    self._adopt(trial)
            finally:
                self._discard_staging()

    def create(self) -> None:
        """Make the workspace's folder, private and ignored by git."""
        try:
            self.home.mkdir(parents=True, exist_ok=True)
            # A folder that already holds the user's files stays as it is, around ours.
            is_ours = not any(self.home.iterdir())
            self.folder.mkdir(mode=0o700, exist_ok=True)
            found = set(self.folder.iterdir())
            if found and found.isdisjoint({self._lock_file, self.password_file}):
                raise InputError(
                    f"markergraph did not make {self.folder}, and leaves it alone. "
                    "Name another folder as the workspace."
                )
            self._lock_file.touch()
            for folder in [self.home, self.folder] if is_ours else [self.folder]:
                folder.chmod(0o700)
                if not (folder / ".gitignore").exists():
                    (folder / ".gitignore").write_text("*\n")
        except OSError as error:
            raise ServerError(f"Cannot use {self.home} as a workspace: {error.strerror}.") from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """One start, stop, dump or restore at a time, each after mending what the last one left."""
        from filelock import FileLock

        from markergraph.server import dumps

        self.create()
        try:
            with FileLock(self._lock_file):
                if self._expired.exists():
                    self._stop()
                self._discard_staging()
                dumps.clear_unfinished(self.folder)
                if self._replaced.is_dir() and not self.data.is_dir():
                    self._replaced.rename(self.data)
                shutil.rmtree(self._replaced, ignore_errors=True)
                yield
        except OSError as error:
            raise ServerError(f"{error.filename or self.home}: {error.strerror}.") from error

    @contextmanager
    def _paused(self) -> Iterator[None]:
        was_running = self._stop()
        yield
        if was_running:
            self._start()

    def _record(self) -> Record:
        try:
            return Record(**json.loads(self._record_file.read_text()))
        except (OSError, ValueError, TypeError):
            return Record()

    def _process(self, record: Record) -> psutil.Process | None:
        has_moved = record.folder != str(self.folder)
        return None if has_moved else process.serving(self.folder, record.pid)

    def _password(self) -> str:
        try:
            return self.password_file.read_text().strip()
        except OSError as error:
            raise ServerError(
                f"Cannot read {self.password_file}: {error.strerror}. If it is lost, "
                "`markergraph db dump` and `db restore` into a new workspace make a new one."
            ) from None

    def _address(self, record: Record) -> Address:
        return Address(
            uri=f"bolt://{settings.HOST}:{record.bolt_port}",
            password=self._password(),
            database="neo4j",
            browser=f"http://{settings.HOST}:{record.http_port}/browser/",
        )

    def _initialise(self, password: str | None = None) -> None:
        # Nobody was ever given the address of a server whose first start did not finish.
        self._first_start.touch()
        shutil.rmtree(self.data, ignore_errors=True)
        password = password or secrets.token_hex(16)
        self.password_file.touch(mode=0o600)
        self.password_file.write_text(password + "\n")
        settings.write_first_password(self.data, password)

    def _start(self) -> Address:
        from markergraph.server.jars import install

        jars = install()
        for _ in range(SPARE_ATTEMPTS):
            with suppress(process.PortTakenError):
                return self._launch(jars)
        return self._launch(jars)

    def _launch(self, jars: Path) -> Address:
        process.kill_all(self.folder)
        process.require_room(self.folder)
        if not self.exists():
            self._initialise()
        last = self._record()
        ports = settings.free_ports((last.bolt_port, last.http_port))
        settings.write_settings(self.folder, *ports)
        record = Record(process.launch(self.folder, jars), str(self.folder), *ports)
        self._first_start.unlink(missing_ok=True)
        self._record_file.write_text(json.dumps(asdict(record)))
        address = self._address(record)
        if last.bolt_port and ports != (last.bolt_port, last.http_port):
            log.warning(
                f"The server's ports have changed, as an earlier one was taken. Neo4j Browser is "
                f"now at {address.browser} (it was on port {last.http_port}), and drivers connect "
                f"to {address.uri} (it was {last.bolt_port}). Renew your bookmarks and ssh tunnels."
            )
        return address

    def _stop(self) -> bool:
        if running := self._process(self._record()):
            process.end(self.folder, running)
        process.kill_all(self.folder)
        self._expired.unlink(missing_ok=True)
        return running is not None

    def _adopt(self, trial: "LocalServer") -> None:
        """Swap in the trial's data. Cut short anywhere, it leaves the old or the new, whole."""
        if self.exists():
            self.data.rename(self._replaced)
        else:
            shutil.rmtree(self.data, ignore_errors=True)
            self._first_start.unlink(missing_ok=True)
        trial.password_file.replace(self.password_file)
        trial.data.rename(self.data)
        shutil.rmtree(self._replaced, ignore_errors=True)

    def _discard_staging(self) -> None:
        if self._staging.exists():
            process.kill_all(LocalServer(self._staging).folder)
            shutil.rmtree(self._staging, ignore_errors=True)
