"""Runs the server, and kills it where running on, or stopping cleanly, would do harm.

Neo4j holds absolute paths, so once its folder is moved or deleted it would write into whichever
workspace next took the old path. And once a full disk has broken off a write to its log, a clean
stop repeats that write and leaves the log unreadable. A kill loses no commit.

A server with a lease is also stopped, cleanly, once it has had no client for as many seconds as
that file says. Commands touch the file, as they may come and go between two looks at the sockets.

This is run as a script, in the server's folder: `keeper.py FOLDER COMMAND...`
"""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

LEASE = "lease"
EXPIRED = "lease.expired"
LOOK_SECONDS = 2


def is_full(folder: Path, least: int = 1) -> bool:
    disk = shutil.disk_usage(folder)
    return disk.free < least and disk.total > 0  # Some network drives report no sizes at all.


def may_run_in(folder: Path) -> bool:
    try:
        return folder.samefile(".") and not is_full(folder)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:  # A network drive that falters has not moved.
        return True


def has_client(pid: int) -> bool:
    sockets = psutil.Process(pid).net_connections("tcp")
    return any(found.status == psutil.CONN_ESTABLISHED for found in sockets)


class Idleness:
    """Times a lease by this process's own clock, as a network drive's may differ."""

    def __init__(self, lease: Path, pid: int) -> None:
        self._lease, self._pid = lease, pid
        self._touched = 0
        self._used = self._looked = time.monotonic()

    def has_run_out(self) -> bool:
        if (now := time.monotonic()) - self._looked < LOOK_SECONDS:
            return False
        self._looked = now
        with suppress(OSError, ValueError, psutil.Error):
            allowed, is_in_use = float(self._lease.read_text()), has_client(self._pid)
            touched = self._lease.stat().st_mtime_ns
            if is_in_use or touched != self._touched:
                self._used, self._touched = now, touched
            return now - self._used > allowed
        return False


def keep(folder: Path, command: list[str]) -> int:
    server = subprocess.Popen(command)
    idleness = Idleness(folder / LEASE, server.pid)
    while True:
        try:
            return server.wait(timeout=0.2)
        except subprocess.TimeoutExpired:
            if not may_run_in(folder):
                server.kill()
            elif idleness.has_run_out():
                with suppress(OSError):
                    # The new name tells a command not to trust the server while it stops.
                    (folder / LEASE).replace(folder / EXPIRED)
                    server.terminate()


if __name__ == "__main__":
    sys.exit(keep(Path(sys.argv[1]), sys.argv[2:]))
