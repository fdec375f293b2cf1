"""A first study file, written from what a matrix and its sample sheet hold."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.organisms import known_organism, organism_called, organisms_of
from markergraph.loaders.resolve import PROBE
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort
from markergraph.model.keywords import keywords
from markergraph.model.progress import log
from markergraph.model.sources import CohortSource
from markergraph.study.workspace import Workspace

# Each reference's files, as their providers name them.
REFERENCES = {
    "genes": {"names": r"hgnc_complete_set.*|.*\.gene_info(\.gz)?"},
    "network": {"links": r".*protein\.(physical\.)?links\..*", "info": r".*protein\.info\..*"},
    "ontology": {"terms": r".*\.obo(\.gz)?", "annotations": r".*\.gaf(\.gz)?|gene2go.*"},
}
HEALTHY = re.compile(r"normal|healthy|non.?(tumou?r|cancer|malignant)|adjacent|benign", re.I)
CONTROL = re.compile(
    r"control|^(ctrl|wt|no|false|0)$|wild.?type|untreated|vehicle|negative|^non?[ _-]|-$", re.I
)
CASE = re.compile(r"tumou?r|cancer|carcinoma|primary|^case", re.I)
MAX_GROUPS = 12
MIN_IN_GROUP = 3
MIN_FOR_SUBTYPES = 20


@keywords(CohortSource)
def init(
    expression: str | Path,
    samples: str | Path | None = None,
    out: str | Path = "study.toml",
    *,
    workspace: Workspace | None = None,
    organism: str | None = None,
    force: bool = False,
    **options: Any,
) -> Path:
    """Write a commented study file. The other keywords are the keys of a cohort's section.

    Gene names, network and ontology are the workspace's, or else files that lie beside the
    study file or the matrix, or else downloads.
    """
    out = Path(out) / "study.toml" if Path(out).is_dir() else Path(out)
    if out.exists() and not force:
        raise InputError("This file exists. Choose another with --out, or use --force.", out)
    source = CohortSource.of(expression=expression, samples=samples, **options)
    decisions = Decisions()
    loaded = load_cohort(_cohort_name(Path(expression)), source, None, decisions)
    cohort, notes = loaded.value, loaded.notes[1:]
    if cohort.expression.index.str.contains(PROBE).mean() > 0.5:
        raise InputError(
            f"The rows are probes, such as {cohort.probes[0]}. Give the array's annotation table "
            "as `platform`.",
            expression,
        )
    size = "{:,} rows of genes and {:,} samples".format(*cohort.expression.shape)
    log.info("Read %s. %s", size, " ".join(notes))
    folder = out.resolve().parent
    possible = (
        [known_organism(organism).name] if organism else organisms_of(cohort.expression.index)
    )
    given = source.given() | {k: v for k in source.paths() if (v := getattr(source, k))}
    lines = [
        "# Paths are relative to this file.",
        *_references(workspace, possible, folder, Path(expression).resolve().parent),
        "",
        f"[cohorts.{cohort.name}]",
        *_comments(f"{size}.", *notes),
        *_entries(given, folder),
        *_choices({key: value for key, value in decisions.options.items() if key not in given}),
        *_analyses(cohort),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    out.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return out


def _choices(options: dict[str, Any]) -> Iterator[str]:
    """What loading chose by itself. None stands for a choice that only the user can make."""
    if chosen := {key: value for key, value in options.items() if value is not None}:
        yield "# Chosen from the files. Check each of these."
        yield from _entries(chosen)
    if options.get("time_unit", "") is None:
        yield "# To test survival, give the unit of the times: days, weeks, months or years."
        yield '# time_unit = ""'


def _cohort_name(expression: Path) -> str:
    stem = expression.resolve().name.partition(".")[0]
    if stem.lower() in ("expression", "matrix", "counts", "data"):
        stem = expression.resolve().parent.name
    return re.sub(r"[^A-Za-z0-9_-]+", "_", stem).strip("_-")[:60] or "cohort"


def _references(workspace: Workspace | None, possible: list[str], *folders: Path) -> Iterator[str]:
    stored = {entry.kind: entry for entry in workspace.catalogue().entries} if workspace else {}
    nearby = sorted({path for folder in folders for path in folder.glob("*") if path.is_file()})
    organism, nearby = _organism(possible, nearby)
    for section, patterns in REFERENCES.items():
        found = {
            key: [path for path in nearby if re.fullmatch(pattern, path.name)]
            for key, pattern in patterns.items()
        }
        yield ""
        if entry := next((entry for kind, entry in stored.items() if kind == section), None):
            yield from _comments(f"No [{section}]: the workspace's is used ({entry.summary}).")
        elif section == "genes" and "network" in stored:
            yield "# No [genes]: the workspace's network was loaded with its names as written."
        elif all(len(paths) == 1 for paths in found.values()):
            yield f"[{section}]"
            yield from _entries({key: paths[0] for key, paths in found.items()}, folders[0])
        elif organism_called(organism) is None:
            yield f"# No [{section}], as there is no download for taxon {organism}."
        else:
            yield f"[{section}]"
            yield f"# Downloaded once. For a copy of your own, set {' and '.join(patterns)}."
            yield from _entries({"download": organism})


def _organism(possible: list[str], nearby: list[Path]) -> tuple[str, list[Path]]:
    """The organism that the genes and the files at hand agree on, and the files not of another."""
    owners = {path: _owner(path.name) for path in nearby}
    present = set(filter(None, owners.values()))
    unknown = sorted(name for name in present if organism_called(name) is None)
    choices = [*(name for name in possible if name in present), *unknown * (len(possible) > 1)]
    organism = (choices or possible)[0]
    return organism, [path for path in nearby if owners[path] in (None, organism)]


def _owner(file: str) -> str | None:
    """Whose genes a provider's file is about, as far as its name shows."""
    if found := re.match(r"(\d+)\.protein\.|(\w+)\.gene_info|goa_([a-z]+)", file):
        known = organism_called(found[1] or found[2] or found[3])
        return known.name if known else found[1]
    return "human" if file.startswith("hgnc") else None


def _analyses(cohort: Cohort) -> Iterator[str]:
    column, counts = _grouping(cohort.samples)
    groups = [str(group) for group in counts.index[counts >= MIN_IN_GROUP]]
    healthy = [group for group in groups if HEALTHY.search(group)]
    yield from ("", "[markers]", *_entries({"cohort": cohort.name}))
    if len(groups) > 1:
        controls = healthy or [group for group in groups if CONTROL.search(group)]
        control = (controls or groups)[0]
        others = [group for group in groups if group != control]
        case = max(others, key=lambda group: (group not in controls, bool(CASE.search(group))))
        sizes = listed((f"{group} ({count})" for group, count in counts.items()), MAX_GROUPS)
        yield from _comments(f"The groups are {sizes}.")
        if not controls:
            yield "# Their names do not tell which is the control: check these two."
            log.info("Check that '%s' is the case and '%s' the control.", case, control)
        chosen = {"column": column} if column != "group" else {}
        yield from _entries(chosen | {"case": case, "control": control})
    else:
        yield "# No column divides the samples into groups, so every sample is a case."
    yield '# To test the markers on a second cohort, give it a section and add: validate = ["NAME"]'
    yield ""
    subtypes = ["[subtypes]", *_entries({"cohort": cohort.name})]
    size = len(cohort.samples)
    if healthy and (cases := sorted(str(g) for g in counts.index if not HEALTHY.search(str(g)))):
        subtypes += _entries({"where": {column: cases}})
        size = int(counts[cases].sum())
    if size < MIN_FOR_SUBTYPES:
        yield from _comments(f"With {size} samples, subtypes would mean little.", *subtypes)
    else:
        yield from subtypes
        if "time" in cohort.samples:
            yield "# The sample sheet has follow-up, so the subtypes are tested against survival."


def _grouping(samples: pd.DataFrame) -> tuple[str, pd.Series]:
    """The column that looks most like cases and controls, and the size of each of its groups."""
    counts = {
        column: samples[column]
        .value_counts()
        .sort_index()
        .sort_values(ascending=False, kind="stable")
        for column in samples.columns.difference(["patient", "time", "event", "time in file"])
    }
    usable = [
        column
        for column, sizes in counts.items()
        if (sizes >= MIN_IN_GROUP).sum() > 1 and (column == "group" or len(sizes) <= MAX_GROUPS)
    ]

    def likeness(column: str) -> tuple[bool, ...]:
        groups = counts[column].index
        return column == "group", *(any(map(words.search, groups)) for words in (HEALTHY, CONTROL))

    best = max(usable, key=likeness, default="")
    return best, counts.get(best, pd.Series(dtype=int))


def _comments(*texts: str) -> list[str]:
    return ["# " + re.sub(r"[\x00-\x1f\x7f]", " ", text) for text in texts]


def _entries(values: Mapping[str, Any], folder: Path | None = None) -> list[str]:
    return [f"{key} = {_toml(value, folder)}" for key, value in values.items()]


def _toml(value: Any, folder: Path | None) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_toml(key, folder)} = {_toml(each, folder)}" for key, each in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, Path):
        value = value.resolve()
        # A file far from the study file keeps its full path.
        if folder and len(folder.parts) > 2 and value.is_relative_to(folder.parent):
            value = Path(os.path.relpath(value, folder))
        value = value.as_posix()
    if isinstance(value, list):
        return "[" + ", ".join(_toml(each, folder) for each in value) + "]"
    if not isinstance(value, str):
        return str(value).lower()
    return '"' + re.sub(r'[\x00-\x1f\x7f"\\]', lambda c: f"\\u{ord(c[0]):04x}", value) + '"'
