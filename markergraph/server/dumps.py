"""Dumps in Neo4j's own format, written and read by neo4j-admin on a stopped server."""

import glob
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from markergraph.model.errors import InputError, ServerError
from markergraph.server import archive, java, settings
from markergraph.server.jars import install
from markergraph.server.process import MARK, last_cause

# In the server's folder, while a dump is being written: where its draft is.
UNFINISHED = "unfinished-dump"
FOREIGN_RELEASE = (
    "Neo4j 5.26 Community Edition cannot open this dump. It may come from a newer release or from "
    "Enterprise Edition. Nothing was changed."
)


class RecoveryNeededError(ServerError):
    """The server was killed, and must replay its log before its store can be dumped."""


def write(folder: Path, path: Path) -> None:
    """Nothing appears at `path`, and nothing there is replaced, until the dump is whole."""
    for earlier in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 8}"):
        _remove_draft(earlier)
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as aside:
        with suppress(OSError):  # A full disk is a good reason to dump to another.
            (folder / UNFINISHED).write_bytes(bytes(Path(aside).resolve()))
        if complaint := admin(folder, "dump", f"--to-path={Path(aside).resolve()}"):
            if "Active logical log detected" in complaint:
                raise RecoveryNeededError("Neo4j does not stop cleanly, so it cannot be dumped.")
            raise ServerError(f"Cannot write the dump {path}: {last_cause(complaint)}.")
        written = Path(aside) / "neo4j.dump"
        written.chmod(0o600)  # It holds patient data, like the workspace.
        with written.open("rb+") as file:
            os.fsync(file.fileno())
        written.replace(path)
    clear_unfinished(folder)


def clear_unfinished(folder: Path) -> None:
    """Remove what a killed dump of this server left, wherever it was going."""
    with suppress(FileNotFoundError):
        draft = Path(os.fsdecode((folder / UNFINISHED).read_bytes()))
        if draft.name.startswith("."):
            _remove_draft(draft)
        (folder / UNFINISHED).unlink()


def _remove_draft(draft: Path) -> None:
    """A folder that holds anything else is not ours, whatever its name."""
    with suppress(OSError):
        if not draft.is_symlink() and {path.name for path in draft.iterdir()} <= {"neo4j.dump"}:
            (draft / "neo4j.dump").unlink(missing_ok=True)
            draft.rmdir()


def load(folder: Path, path: Path) -> None:
    settings.write_settings(folder, 0, 0)
    with path.open("rb") as file:
        complaint = admin(folder, "load", "--from-stdin", source=file)
    if complaint is None:
        return
    if "No space left" in complaint:
        raise ServerError(f"The disk is too full to restore {path}. Make room and try again.")
    if "newer version of neo4j" in complaint:
        raise InputError(FOREIGN_RELEASE, path)
    raise InputError(
        f"This is not a whole Neo4j dump ({last_cause(complaint)}). Nothing was changed.", path
    )


def admin(folder: Path, *action: str, source: IO[bytes] | None = None) -> str | None:
    """Run `neo4j-admin database ACTION`. Returns its complaint, if it failed."""
    jars = install()
    tool = ("org.neo4j.cli.AdminTool", "database", *action, "--verbose", "neo4j")
    done = subprocess.run(
        [*java.command(jars, MARK, "-XX:TieredStopAtLevel=1", *archive.using(jars)), *tool],
        cwd=folder,
        env=java.environment(folder),
        stdin=source or subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    return (done.stderr or "Java was killed") if done.returncode else None
