"""The server's process: launch it, recognise it and end it.

A process id alone proves nothing. A process is a folder's server only if it carries our mark in
its command line and works in that very folder, which also tells a copy from its original.
"""

import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from markergraph.model.errors import BrokenDatabaseError, ServerError
from markergraph.server import keeper

MARK = "-Dmarkergraph.server"
POLL_SECONDS = 0.02
SLOW_SECONDS = 60
ROOM_TO_START = 8 << 20


class PortTakenError(ServerError):
    """Another program took a port between our choosing it and Neo4j's binding it."""


def serving(folder: Path, pid: int) -> psutil.Process | None:
    with suppress(psutil.Error, OSError, ValueError):
        process = psutil.Process(pid)
        if MARK in process.cmdline() and folder.samefile(process.cwd()):
            return process
    return None


def require_room(folder: Path) -> None:
    if keeper.is_full(folder, ROOM_TO_START):
        raise ServerError(
            f"The disk that holds {folder.parent} is full. Nothing stored is lost. "
            "Make room, or move that folder to a larger disk, and run the command again."
        )


def launch(folder: Path, jars: Path) -> int:
    """Start the server, wait until it takes connections, and return its process id."""
    from markergraph.server import archive, java, pages

    pages.publish(jars, folder)
    console, class_list = folder / "logs" / "console.log", folder / "logs" / "classes.txt"
    command = [
        *java.command(jars, MARK, *archive.using_or_listing(jars, class_list)),
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={folder}",
        f"--config-dir={folder / 'conf'}",
        "--console-mode",
    ]
    environment = java.environment(folder)
    details = folder / "logs" / "debug.log"
    with suppress(FileNotFoundError):
        details.replace(details.with_name("debug.previous.log"))
    try:
        with console.open("wb") as output:
            kept = ["-P", keeper.__file__, str(folder), *command]
            parent = detach(kept, folder, environment, output.fileno())
        while " Started." not in console.read_text(errors="replace"):
            if parent.poll() is not None:
                require_room(folder)
                raise failure(console)
            time.sleep(POLL_SECONDS)
        # Neo4j says that it has started even if the database has not.
        _, _, trouble = details.read_text(errors="replace").partition("Failed to start Database")
        if trouble:
            cause = last_cause(re.split(r"\n(?=\d{4}-)", trouble)[0])
            if "Error reading transaction logs" in trouble:
                cause = "its transaction log is damaged"
            raise BrokenDatabaseError(
                f"Neo4j cannot open its database: {cause}. Nothing was deleted. See {details}, "
                "and restore a dump if you have one."
            )
        family = psutil.Process(parent.pid).children(recursive=True)
        pid = int([child.pid for child in family if serving(folder, child.pid)][-1])
    except BaseException:
        kill_all(folder)
        raise
    if archive.is_wanted(jars):
        build = ["-m", archive.__name__, str(jars), str(class_list), str(pid)]
        detach(build, jars, environment, subprocess.DEVNULL)
    return pid


def detach(
    arguments: list[str], folder: Path, environment: dict[str, str], output: int
) -> subprocess.Popen[bytes]:
    """Run Python in a session of its own, where it outlives this terminal and its Ctrl-C."""
    # On Windows that takes a hidden console. With none at all, Java would open a window.
    on_windows = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")
    child = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in on_windows),
    )
    threading.Thread(target=child.wait, daemon=True).start()  # Leaves no zombie in a notebook.
    return child


def failure(console: Path) -> ServerError:
    said = console.read_text(errors="replace")
    if "Address already in use" in said:
        return PortTakenError("Other programs keep taking Neo4j's ports. Try again.")
    if "locked by another process" in said:
        return ServerError(
            f"Another program holds the database in {console.parents[1]}. If this folder is "
            "shared between machines, run `markergraph db stop` on the one that last used it."
        )
    return ServerError(f"Neo4j did not start: {last_cause(said)}. Its log is {console}.")


def last_cause(said: str) -> str:
    """The root of the exception that Java printed, or else its last words."""
    lines = [line for line in said.splitlines() if line and not line.startswith("\t")]
    causes = [line.split(": ", 2)[-1] for line in lines if line.startswith("Caused by: ")]
    return (causes[-1] if causes else " ".join(lines[-3:])).rstrip(".") or "it gave no reason"


def end(folder: Path, server: psutil.Process) -> None:
    """Stop cleanly. The store then needs no recovery, and can be dumped."""
    with suppress(psutil.NoSuchProcess):
        server.terminate()
    deadline = time.monotonic() + SLOW_SECONDS
    while serving(folder, server.pid) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def kill_all(folder: Path) -> None:
    """End whatever still serves the folder, such as the server of a start that was cut short."""
    while strays := [found for pid in psutil.pids() if (found := serving(folder, pid))]:
        for stray in strays:
            with suppress(psutil.NoSuchProcess):
                stray.kill()
        time.sleep(POLL_SECONDS)
