"""What a study file asks for, checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markergraph.loaders.study_file import local_path, read_study_file
from markergraph.model.catalogue import Kind, checked_name
from markergraph.model.choices import ClassifyInputs, MarkerInputs, SubtypeInputs
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError, suggestion
from markergraph.model.inputs import conditions
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.options import divide, refuse_unknown
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions
from markergraph.study.kinds import KINDS
from markergraph.study.load import Request
from markergraph.study.markers import Classifying, Mining

SINGLE: dict[str, Kind] = {"genes": "genes", "network": "network", "ontology": "ontology"}
NAMED: dict[str, Kind] = {
    "cohorts": "cohort",
    "labels": "labels",
    "differential": "differential",
    "sets": "sets",
}
# Keys that sit in an input's section but belong to the run, as the input is stored whole.
RUN_KEYS: dict[Kind, list[str]] = {"network": ["min_score"], "cohort": ["where"]}

Where = dict[str, list[str]]


@dataclass(frozen=True)
class SubtypePlan:
    chosen: SubtypeInputs
    where: Where
    second_where: Where
    modules: ModuleOptions
    subtypes: SubtypeOptions
    survival: SurvivalOptions


@dataclass(frozen=True)
class Plan:
    requests: list[Request]
    wheres: dict[str, Where]
    """By cohort."""
    marker_steps: list[Mining | Classifying]
    subtyping: SubtypePlan | None
    simulated: bool


def read_plan(path: Path) -> Plan:
    study = read_study_file(path)
    with _section(path, None):
        refuse_unknown(study, [*SINGLE, *NAMED, "markers", "subtypes", "simulated"], "section")
        if not any(study.get(key) for key in ("cohorts", "labels", "differential")):
            raise InputError("There is no cohort. Add a section such as [cohorts.my_cohort].")
    singles = {key: kind for key, kind in SINGLE.items() if key in study}
    if isinstance(network := study.get("network"), dict) and list(network) == RUN_KEYS["network"]:
        del singles["network"]  # It only sets `min_score`, for the stored network.
    requests = [_request(path, key, kind, kind, study[key]) for key, kind in singles.items()]
    wheres = {}
    for key, kind in NAMED.items():
        with _section(path, key):
            sections = _table(study.get(key, {}))
            if not all(isinstance(section, dict) for section in sections.values()):
                raise InputError(f"Give each a name and a section of its own: [{key}.my_name].")
        for name, section in sections.items():
            requests.append(_request(path, f"{key}.{name}", kind, name, section))
            if kind == "cohort":
                with _section(path, f"{key}.{name}"):
                    wheres[name] = conditions(_table(section.get("where", {})))
    marker_steps, subtyping = [], None
    if "markers" in study:
        with _section(path, "network"):
            score = {k: v for k, v in study.get("network", {}).items() if k == "min_score"}
            MarkerInputs.of(**score)
        with _section(path, "markers"):
            marker_steps = _markers(score | _table(study["markers"]), wheres)
    if "subtypes" in study:
        with _section(path, "subtypes"):
            subtyping = _subtypes(_table(study["subtypes"]), wheres)
            if subtyping.chosen.use_markers and not marker_steps:
                raise InputError("use_markers needs a [markers] section.")
    return Plan(requests, wheres, marker_steps, subtyping, study.get("simulated") is True)


def _request(path: Path, title: str, kind: Kind, name: str, section: Any) -> Request:
    source = KINDS[kind].source
    with _section(path, title):
        refuse_unknown(_table(section), [*source.option_names(), *RUN_KEYS.get(kind, [])], "key")
        values = {key: section[key] for key in source.option_names() if key in section}
        for key in source.paths():
            if isinstance(values.get(key), str):
                values[key] = local_path(values[key], path.parent)
        return Request(kind, checked_name(name, kind), source.of(**values))


def _markers(section: dict[str, Any], wheres: dict[str, Where]) -> list[Mining | Classifying]:
    own_where = section.pop("where", {})
    if not {"labels", "differential"} & set(section):
        section = _with_cohort(section, wheres)
    chosen, options, tests, classify_options = divide(
        section, MarkerInputs, MarkerOptions, ClassifyInputs, ClassifyOptions
    )
    mining = Mining(chosen, _where(chosen.cohort, own_where, wheres), options)
    names = (*tests.validate, *tests.transfer)
    predicts = options.control or options.outcome or options.trait
    if not names and (not predicts or chosen.labels or chosen.differential):
        return [mining]
    test_wheres = {name: _where(name, {}, wheres) for name in names}
    return [mining, Classifying(mining, tests, test_wheres, classify_options)]


def _subtypes(section: dict[str, Any], wheres: dict[str, Where]) -> SubtypePlan:
    own_where = section.pop("where", {})
    if isinstance(second := section.get("validate"), list) and len(second) <= 1:
        section["validate"] = second[0] if second else None
    chosen, *options = divide(
        _with_cohort(section, wheres), SubtypeInputs, ModuleOptions, SubtypeOptions, SurvivalOptions
    )
    first, second = (_where(name, own_where, wheres) for name in (chosen.cohort, chosen.validate))
    return SubtypePlan(chosen, first, second, *options)


def _with_cohort(section: dict[str, Any], wheres: dict[str, Where]) -> dict[str, Any]:
    if "cohort" not in section and len(wheres) != 1:
        raise InputError(f"Say which `cohort` to use. {suggestion('', wheres)}")
    return {"cohort": next(iter(wheres), None), **section}


def _where(cohort: str | None, own: Any, wheres: dict[str, Where]) -> Where:
    if cohort is None:
        return {}
    if cohort not in wheres:
        raise InputError(f"There is no section [cohorts.{cohort}]. {suggestion(cohort, wheres)}")
    return conditions(wheres[cohort] | _table(own))


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f'Expected keys and values, such as {{ group = ["a"] }}, not {value!r}.')
    return dict(value)


@contextmanager
def _section(path: Path, title: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in [{title}]: {error}" if title else str(error), path) from None
