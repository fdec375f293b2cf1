"""Output files appear whole or not at all, and take the place of nobody's work.

A hidden ledger in each output folder lists the checksum of every file written there. A file that
matches one of its lines is markergraph's own and unchanged, and only such a file may be replaced.
"""

import hashlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from markergraph.model.errors import InputError, listed
from markergraph.report.unlisted import unlisted_outputs

LEDGER = ".markergraph-files"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the file's place once the block ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


@contextmanager
def output_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """A draft of a file that the user named. Do the work in the block, as a refusal comes first."""
    Ledger(path.parent).check([path.name], overwrite=overwrite)
    with output_folder(path.parent, overwrite=overwrite) as drafts:
        yield drafts / path.name


@contextmanager
def output_folder(folder: Path, *, overwrite: bool, renew: str | None = None) -> Iterator[Path]:
    """An empty folder for drafts, which go to `folder` once all are written and none is refused.

    Earlier outputs in the subfolder `renew` are removed, so that none passes for a new one.
    """
    with tempfile.TemporaryDirectory(prefix="markergraph-") as aside:
        drafts = Path(aside)
        yield drafts
        new = {name: _checksum(drafts / name) for name in _names_in(drafts, "**/*")}
        ledger = Ledger(folder)
        ledger.check(new, overwrite=overwrite)
        stale = set(_names_in(folder, f"{renew}/*") if renew else ()) - set(new)
        # Listed first, so that a command cut short leaves no file that looks like the user's.
        ledger.add(new)
        for name in new:
            with replacing(folder / name) as draft:
                shutil.copyfile(drafts / name, draft)
        for name in filter(ledger.holds, stale):
            (folder / name).unlink()


class Ledger:
    """What markergraph has written in a folder, by paths relative to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stored = _read_lines(folder)
        self._lines = set(self._stored)
        if "report.html" not in self.names():
            self._lines |= {(name, _checksum(folder / name)) for name in unlisted_outputs(folder)}

    def names(self) -> set[str]:
        return {name for name, _ in self._lines}

    def holds(self, name: str) -> bool:
        """Whether this ledger's folder has the file as markergraph wrote it."""
        return name in self.names() and (name, _checksum(self.folder / name)) in self._lines

    def check(self, names: Iterable[str], *, overwrite: bool) -> None:
        """Raise unless files of these names can be written, and would replace only our own."""
        paths = {name: self.folder / name for name in sorted(names)}
        for folder in {self.folder, *(path.parent for path in paths.values())}:
            _require_writable(folder)
        taken = [name for name, path in paths.items() if os.path.lexists(path)]
        for name in taken:
            if paths[name].exists() and not paths[name].is_file():
                raise InputError("This is not a file, so no output can replace it.", paths[name])
        if not overwrite and (others := [paths[name] for name in taken if not self.holds(name)]):
            raise InputError(
                f"This would replace {listed(others, 5)}, which markergraph did not write, or "
                "which changed since. Choose another place, or add --overwrite."
            )

    def add(self, checksums: dict[str, str]) -> None:
        """Lines are only ever appended, so commands that share a folder lose none."""
        self._lines |= set(checksums.items())
        if lines := sorted(self._lines - self._stored):
            self.folder.mkdir(parents=True, exist_ok=True)
            # In a group's folder the ledger may be a colleague's. The files then go unlisted.
            with suppress(PermissionError), (self.folder / LEDGER).open("ab") as file:
                file.write(os.fsencode("".join(f"\n{digest}  {name}" for name, digest in lines)))


def _read_lines(folder: Path) -> set[tuple[str, str]]:
    try:
        lines = os.fsdecode((folder / LEDGER).read_bytes()).splitlines()
    except OSError:
        return set()
    return {(name, digest) for digest, _, name in (line.partition("  ") for line in lines) if name}


def _names_in(folder: Path, pattern: str) -> list[str]:
    files = filter(Path.is_file, folder.glob(pattern))
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return ""


def _require_writable(folder: Path) -> None:
    existing = next(place for place in (folder, *folder.resolve().parents) if place.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"Cannot write here: {error.strerror}.", folder) from None
