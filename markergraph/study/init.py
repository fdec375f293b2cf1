"""A first study file, written from a matrix and its sample sheet, or a table of results."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from markergraph.analysis.samples.asked import MIN_GROUP
from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.differential import holds_results, load_differential
from markergraph.loaders.organisms import known_organism, organism_called, organisms_of
from markergraph.loaders.resolve import PROBE
from markergraph.model.errors import InputError, counted
from markergraph.model.inputs import Cohort
from markergraph.model.keywords import keywords
from markergraph.model.progress import log
from markergraph.model.sources import CohortSource, DifferentialSource, Source
from markergraph.study.offers import HEALTHY, group_sizes, offers
from markergraph.study.workspace import Workspace

# Each reference's files, as their providers name them.
REFERENCES = {
    "genes": {"names": r"hgnc_complete_set.*|.*\.gene_info(\.gz)?"},
    "network": {"links": r".*protein\.(physical\.)?links\..*", "info": r".*protein\.info\..*"},
    "ontology": {"terms": r".*\.obo(\.gz)?", "annotations": r".*\.gaf(\.gz)?|gene2go.*"},
}
MIN_FOR_SUBTYPES = 20


@keywords(CohortSource, DifferentialSource, skip=("table",))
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

    Without `samples`, the first file may be a table of results, with the keys of its section.
    Gene names, network and ontology are the workspace's, or else files that lie beside the
    study file or the matrix, or else downloads.
    """
    out = Path(out) / "study.toml" if Path(out).is_dir() else Path(out)
    if out.exists() and not force:
        raise InputError("This file exists. Choose another with --out, or use --force.", out)
    folder, name = out.resolve().parent, _cohort_name(Path(expression))
    if samples is None and holds_results(Path(expression), options.get("worksheet")):
        results = DifferentialSource.of(table=expression, **options)
        genes, sections = _from_results(name, results, folder)
    else:
        source = CohortSource.of(expression=expression, samples=samples, **options)
        genes, sections = _from_matrix(name, source, folder)
    if genes.str.contains(PROBE).mean() > 0.5:
        raise InputError(
            f"The rows are probes, such as {genes[0]}. Give the array's annotation table as "
            "`platform`.",
            expression,
        )
    possible = [known_organism(organism).name] if organism else organisms_of(genes)
    lines = [
        "# Paths are relative to this file.",
        *_references(workspace, possible, folder, Path(expression).resolve().parent),
        "",
        *sections,
    ]
    folder.mkdir(parents=True, exist_ok=True)
    out.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return out


def _from_matrix(name: str, source: CohortSource, folder: Path) -> tuple[pd.Index, list[str]]:
    decisions = Decisions()
    loaded = load_cohort(name, source, None, decisions)
    cohort, notes, given = loaded.value, loaded.notes[1:], _given(source)
    size = "{:,} rows of genes and {:,} samples".format(*cohort.expression.shape)
    log.info("Read %s. %s", size, " ".join(notes))
    return cohort.expression.index, [
        f"[cohorts.{name}]",
        *_comments(f"{size}.", *notes),
        *_entries(given, folder),
        *_choices({key: value for key, value in decisions.options.items() if key not in given}),
        *_markers(cohort),
        *_subtypes(cohort),
    ]


def _from_results(
    name: str, source: DifferentialSource, folder: Path
) -> tuple[pd.Index, list[str]]:
    loaded = load_differential(source)
    notes = (f"Results for {len(loaded.value.table):,} genes.", *loaded.notes[1:])
    log.info(" ".join(notes))
    for warning in loaded.warnings:
        log.warning(warning)
    return pd.Index(loaded.value.table["gene"]), [
        f"[differential.{name}]",
        *_comments(*notes, *loaded.warnings),
        *_entries(_given(source), folder),
        *["# If the table compares control with case, add: reverse = true"] * (not source.reverse),
        "",
        "[markers]",
        *_entries({"differential": name}),
        "# Without samples there is no q. To test the complexes, give a cohort a section and add:",
        '# validate = ["NAME"], with its case and control.',
    ]


def _given(source: Source) -> dict[str, Any]:
    return source.given() | {key: path for key in source.paths() if (path := getattr(source, key))}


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


def _markers(cohort: Cohort) -> Iterator[str]:
    yield from ("", "[markers]", *_entries({"cohort": cohort.name}))
    others = offers(cohort.samples)
    if others and others[0].fit:
        first = others.pop(0)
        yield from _comments(first.about)
        if first.doubtful:
            yield "# Their names do not tell which is the control: check these two."
            log.info("Check that '%(case)s' is the case and '%(control)s' the control.", first.keys)
        yield from _entries(first.keys)
    else:
        yield "# No column divides the samples into groups, so every sample is a case."
    yield '# To test the markers on a second cohort, give it a section and add: validate = ["NAME"]'
    if "event" in cohort.samples and "time" not in cohort.samples:
        yield '# Once the follow-up times are loaded, outcome = "survival" finds markers of risk.'
    if others:
        yield from ("#", "# The sheet allows other questions. Put one in place of the above.")
        log.info("The file also offers %s.", counted(len(others), "other question"))
    for offer in others:
        yield from ("#", *_comments(offer.about, *_entries(offer.keys)))


def _subtypes(cohort: Cohort) -> Iterator[str]:
    column, counts = next(iter(group_sizes(cohort.samples).items()), ("", pd.Series(dtype=int)))
    healthy = any(map(HEALTHY.search, counts.index[counts >= MIN_GROUP]))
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
