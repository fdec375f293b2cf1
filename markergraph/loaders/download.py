"""Downloads into the cache. A file appears there whole, or not at all."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from markergraph.loaders.text import first_text, opened
from markergraph.model.cache import cache_folder
from markergraph.model.errors import InputError
from markergraph.model.progress import log, track
from markergraph.model.version import __version__

if TYPE_CHECKING:
    from requests import Response

T = TypeVar("T")

PAUSES = (1.0, 3.0, 9.0)
TIMEOUT = 60
CHUNK = 1 << 18
HEADERS = {"User-Agent": f"markergraph/{__version__}"}


class NotFound(InputError):
    """The provider has no such file."""


def cached(name: str) -> Path:
    return cache_folder() / "downloads" / name


def download(address: str, name: str | None = None, *, refresh: bool = False) -> Path:
    path = cached(name or address.rpartition("/")[2])
    if path.exists() and not refresh:
        return path
    log.info(f"Downloading {path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            partial = Path(folder, path.name)
            _request(address, lambda response: _save(response, partial))
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"The download cannot be saved ({error.strerror}). Make room, or set "
            "MARKERGRAPH_CACHE to another folder.",
            path.parent,
        ) from None
    return path


def page(address: str) -> str:
    """The text of a folder's listing, or nothing if there is no such folder."""
    try:
        return _request(address, lambda response: response.text)
    except NotFound:
        return ""


def _request(address: str, read: Callable[["Response"], T]) -> T:
    import requests

    if mirror := os.environ.get("MARKERGRAPH_MIRROR"):
        address = f"{mirror.rstrip('/')}/{address.partition('://')[2]}"
    # A mirror's address may hold a password.
    shown = urlsplit(address)._replace(netloc=urlsplit(address).netloc.rpartition("@")[2]).geturl()
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            with requests.get(address, headers=HEADERS, stream=True, timeout=TIMEOUT) as response:
                if response.ok:
                    return read(response)
                cause = f"the server answered {response.status_code}"
        except requests.RequestException:
            cause = "the connection failed or broke off"
        except InputError:
            cause = "what came was a web page or a damaged file"
        else:
            if response.status_code in (404, 410):
                raise NotFound(
                    f"There is nothing at {shown}. Check the organism, version or accession, or "
                    "download the file yourself and give its path."
                )
            if response.status_code < 500 and response.status_code not in (408, 429):
                break
    raise InputError(
        f"Could not download {shown}: {cause}. Try again later, or download the file yourself "
        "and give its path."
    )


def _save(response: "Response", path: Path) -> None:
    chunks = response.iter_content(CHUNK)
    size = response.headers.get("Content-Length", "")
    if size.isdigit():
        chunks = iter(track(chunks, path.name, -(-int(size) // CHUNK)))
    with path.open("wb") as file:
        file.writelines(chunks)
    first_text(path)
    # Reading to the end checks a compressed file's own checksum.
    with opened(path, "replace") as text:
        while text.stream.read(1 << 24):
            pass
