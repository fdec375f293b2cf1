"""Files as text, with a plain message for each way in which a file is not what it should be."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xopen import xopen

from markergraph.loaders import limits
from markergraph.loaders.words import CONTROL
from markergraph.model.errors import InputError, suggestion

WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body|\?xml|!--)", re.IGNORECASE)
SAVE_AS_UTF8 = "Save it again as UTF-8 (in Excel, 'CSV UTF-8' or .xlsx), or unpack it."


@dataclass(frozen=True)
class Text:
    stream: IO[str]
    stored: IO[bytes]
    size: int

    def share_read(self) -> float:
        return max(self.stored.tell(), 1) / self.size


def existing(path: Path) -> Path:
    if not path.exists():
        folder = path.parent
        if not folder.is_dir():
            raise InputError(f"There is no such file, and no folder {folder}.", path)
        advice = suggestion(path.name, [other.name for other in folder.iterdir()])
        raise InputError(f"There is no such file. {advice}", path)
    return path


@contextmanager
def opened(path: Path, errors: str = "strict") -> Iterator[Text]:
    if not existing(path).is_file():
        raise InputError("This is not a file. Name the file itself.", path)
    try:
        # Given no name, xopen goes by content: browsers unpack .gz files and keep the name.
        with (
            path.open("rb") as file,
            open(file.fileno(), "rb", closefd=False) as stored,
            _decoded(stored, path, errors) as stream,
        ):
            yield Text(stream, stored, max(path.stat().st_size, 1))
    except UnicodeDecodeError:
        raise InputError(f"This is not UTF-8 text. {SAVE_AS_UTF8}", path) from None
    except PermissionError:
        raise InputError("You do not have permission to read this file.", path) from None
    except Exception as error:
        # xopen picks a decompressor to suit the machine, and each has errors of its own.
        decompressing = re.search(
            "zlib|zipfile|isal|igzip|lzma|zstd", repr(type(error)), re.IGNORECASE
        )
        if not (decompressing or isinstance(error, EOFError | OSError)):
            raise
        raise InputError(
            f"The file is damaged or cut short ({error}). Download or copy it again.", path
        ) from None


def _decoded(stored: IO[bytes], path: Path, errors: str) -> IO[str]:
    if path.suffix.lower() != ".zip":
        return xopen(stored, "rt", threads=0, encoding="utf-8-sig", errors=errors)
    try:
        archive = zipfile.ZipFile(stored)
        files = [f for f in archive.infolist() if f.file_size and "__MACOSX" not in f.filename]
        if len(files) != 1:
            raise InputError("Unpack this archive, and name the file to read.", path)
        return io.TextIOWrapper(archive.open(files[0]), "utf-8-sig", errors)
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"This archive cannot be opened ({error}). Unpack it.", path) from None


def text_in_memory(text: str) -> Text:
    stored = io.BytesIO(text.encode())
    return Text(io.TextIOWrapper(stored, "utf-8"), stored, max(len(stored.getvalue()), 1))


def check_start(start: str, path: Path) -> None:
    """Refuse what failed downloads and exports leave behind."""
    if not start.strip():
        raise InputError("The file is empty. Download or export it again.", path)
    if WEB_PAGE.match(start):
        raise InputError(
            "This is a web page, not data: the download probably failed. Download it again.",
            path,
            1,
        )
    if start.startswith("version https://git-lfs"):
        raise InputError("This is a Git LFS pointer, not data. Run `git lfs pull`.", path, 1)


def first_text(path: Path) -> str:
    """Enough of a file to tell its format."""
    with opened(path, "replace") as text:
        start = text.stream.read(1 << 16)
    check_start(start, path)
    return start.lstrip()


def whole_text(path: Path) -> str:
    limits.check(existing(path).stat().st_size, limits.TEXT, "bytes", path)
    with opened(path) as text:
        whole = text.stream.read(limits.TEXT + 1)
    limits.check(len(whole), limits.TEXT, "bytes", path)
    check_start(whole, path)
    return re.sub(CONTROL, "", whole)
