"""What was done, with which values, inputs and software."""

import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import PurePath, PureWindowsPath

from markergraph.model.catalogue import Entry
from markergraph.model.errors import listed
from markergraph.model.run import Run
from markergraph.report.references import references_in

LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "scikit-learn",
    "lifelines",
    "matplotlib",
    "neo4j",
)
STRING_FILE = re.compile(r"protein\.(physical\.)?links\.(?:\w+\.)?v(\d+\.\d+)")
# Options whose bare name would seem to contradict the paragraphs.
REMARKS = {"paired": "this is about the t-test; groups are shuffled within patients either way"}


@dataclass(frozen=True)
class Input:
    name: str
    summary: str
    files: list[tuple[str, str]]
    """Each file's name, without its folder, and its SHA-256."""
    notes: tuple[str, ...]
    """What was assumed or left out in reading it."""


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]
    references: list[str]
    inputs: list[Input]
    parameters: dict[str, dict[str, str]]


def methods_of(run: Run) -> Methods:
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    software = (
        f"The analysis was run with markergraph {run.version}. Installed when this page was "
        f"written were Python {platform.python_version()} and the packages {libraries}."
    )
    inputs = [
        Input(
            str(entry),
            entry.summary,
            # A Windows path splits at either slash, wherever the workspace was made.
            sorted((PureWindowsPath(path).name, digest) for path, digest in entry.files.items()),
            tuple(_without_folders(note, entry) for note in entry.notes),
        )
        for entry in run.inputs
        if entry.kind not in ("run", "contrast")
    ]
    steps = [result.methods for result in run.results.values()]
    paragraphs = [text for text in (_sources(run), *steps, software) if text]
    return Methods(
        paragraphs,
        references_in(" ".join(paragraphs)),
        sorted(inputs, key=lambda given: given.name),
        {
            step: {
                name: _written(value) + (f" ({REMARKS[name]})" if name in REMARKS else "")
                for name, value in sorted(run.parameters[step].items())
            }
            for step in run.results
            if run.parameters.get(step)
        },
    )


def _sources(run: Run) -> str:
    """The network with its cut-off, and the annotations."""
    sentences = []
    for entry in run.inputs:
        names = listed(sorted(PureWindowsPath(path).name for path in entry.files))
        about = "; ".join(filter(None, [names, entry.summary]))
        if entry.kind == "network":
            source = "a network"
            if string := STRING_FILE.search(names):
                kind = "physical" if string[1] else "functional"
                source = f"the {kind} network of STRING {string[2]} (Szklarczyk et al. 2023)"
            sentences.append(f"Protein interactions were taken from {source}: {about}.")
            if (least := run.parameters.get("markers", {}).get("min_score")) is not None:
                sentences.append(
                    f"Those with a confidence of at least {least / 1000:g} (a score of {least} out "
                    "of 1000) were used, each weighted by its confidence."
                )
        elif entry.kind == "ontology":
            source = "an ontology" if run.simulated else "the Gene Ontology (Ashburner et al. 2000)"
            sentences.append(f"Gene functions were taken from {source}: {about}.")
        elif entry.kind == "sets":
            sentences.append(f"Gene sets were taken from {entry.name}: {about}.")
        elif entry.kind == "genes":
            sentences.append(f"Gene names were matched to the symbols in {names or 'a table'}.")
    return " ".join(sentences)


def _without_folders(note: str, entry: Entry) -> str:
    for path in entry.files:
        note = note.replace(path, PureWindowsPath(path).name)
    return note


def _written(value: object) -> str:
    if isinstance(value, Mapping):
        value = [f"{key}: {_written(item)}" for key, item in sorted(value.items())]
    if isinstance(value, list | tuple):
        return ", ".join(map(_written, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.name if isinstance(value, PurePath) else "not set" if value is None else str(value)
