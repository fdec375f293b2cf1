"""The local files behind a source. This module is quick to import."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from markergraph.loaders.folders import patient_files, sample_files
from markergraph.loaders.providers import downloads
from markergraph.loaders.text import existing
from markergraph.model.errors import InputError
from markergraph.model.sources import Source

S = TypeVar("S", bound=Source)
FOLDERS = {"expression": sample_files, "patients": patient_files}


def fetched(source: S, *, refresh: bool = False) -> S:
    """The source with the files of its `download`, which is fetched unless it is in the cache."""
    if not getattr(source, "download", None):
        return source
    return replace(source, **downloads(source, refresh) | {"download": None})


def source_files(source: Source) -> list[Path]:
    """Every file that loading the source reads."""
    source = fetched(source)
    files = []
    for name, path in vars(source).items():
        if not isinstance(path, Path):
            continue
        if not existing(path).is_dir():
            files.append(path)
        elif name in FOLDERS:
            files += FOLDERS[name](path)
        else:
            raise InputError(f"This is a folder, but `{name}` should be a file.", path)
    return files
