"""Neo4j's jars: pinned in jars.txt, downloaded on first use and checked before every start."""

import hashlib
import logging
import os
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from markergraph.model.cache import cache_folder
from markergraph.model.errors import ServerError
from markergraph.model.progress import log, track

PINS = Path(__file__).with_name("jars.txt")
MIRROR = "MARKERGRAPH_MAVEN_MIRROR"
DOWNLOADS_AT_ONCE = 8


@dataclass(frozen=True)
class Jar:
    """`path` is its place in a Maven repository."""

    path: str
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def is_in(self, folder: Path) -> bool:
        try:
            with (folder / self.name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except FileNotFoundError:
            return False


def pinned(pins: Path) -> list[Jar]:
    """Each line of jars.txt is `group:artifact:version[:classifier] sha256`."""
    jars = []
    for line in pins.read_text().splitlines():
        coordinates, sha256 = line.split()
        group, artifact, version, *classifier = coordinates.split(":")
        name = "-".join([artifact, version, *classifier])
        jars.append(Jar(f"{group.replace('.', '/')}/{artifact}/{version}/{name}.jar", sha256))
    return jars


def install(pins: Path = PINS) -> Path:
    """The cache folder that holds every pinned jar, after fetching any missing or damaged one."""
    jars = pinned(pins)
    # Other pins get another folder, so that two versions of markergraph can share a cache.
    edition = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:12]
    folder = cache_folder().resolve() / f"neo4j-{edition}"
    if lacking := [jar for jar in jars if not jar.is_in(folder)]:
        log.info(f"Installing Neo4j into {folder} ({len(lacking)} of {len(jars)} files).")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "install.lock"):
                for outdated in folder.glob("*.jsa"):
                    outdated.unlink()
                download(lacking, folder)
        except OSError as error:
            raise ServerError(
                f"Cannot write to {folder}: {error.strerror}. "
                "Make room there, or set MARKERGRAPH_CACHE to another folder."
            ) from error
    return folder


def download(jars: list[Jar], folder: Path) -> None:
    import pooch
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL

    repository = (os.environ.get(MIRROR) or MAVEN_CENTRAL_URL).rstrip("/")
    pooch.get_logger().setLevel(logging.WARNING)
    # pooch checks a download's sum before it renames the file into place.
    store = pooch.Pooch(
        folder,
        base_url="",
        registry={jar.name: jar.sha256 for jar in jars},
        urls={jar.name: f"{repository}/{jar.path}" for jar in jars},
        retry_if_failed=2,
    )
    session, abandoned = requests.Session(), threading.Event()

    def stream(url: str, target: str, _: pooch.Pooch) -> None:
        """Unlike pooch's downloader, this keeps its connections and heeds Ctrl-C."""
        with session.get(url, stream=True, timeout=30) as answer, Path(target).open("wb") as file:
            answer.raise_for_status()
            for chunk in answer.iter_content(1 << 16):
                if abandoned.is_set():
                    raise CancelledError
                file.write(chunk)

    def fetch(jar: Jar) -> None:
        try:
            store.fetch(jar.name, downloader=stream)
        except (requests.RequestException, ValueError) as error:
            if not isinstance(error, requests.RequestException):
                cause = "its checksum is not the pinned one"
            elif error.response is not None:
                cause = f"the repository answered {error.response.status_code}"
            else:
                cause = "the repository cannot be reached"
            raise ServerError(
                f"Cannot download {jar.name}, a part of Neo4j: {cause}. Check the connection and "
                f"try again, or set {MIRROR} to a mirror of Maven Central."
            ) from None

    pool = ThreadPoolExecutor(DOWNLOADS_AT_ONCE)
    try:
        for _ in track(pool.map(fetch, jars), "Downloading Neo4j", len(jars)):
            pass
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
        session.close()
