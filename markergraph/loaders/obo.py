"""The terms of an OBO file and the links between them."""

import re
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pandas as pd

from markergraph.loaders.text import whole_text
from markergraph.model.errors import InputError

# General OBO readers build every synonym and cross-reference, which takes them many seconds.
TAGS = re.compile(
    r"\n *(?:(\[\w+\])|(id|name|namespace|is_a|alt_id|is_obsolete|replaced_by"
    r"|relationship(?=: *part_of ))\s*:[ \t]*(.*))"
)
TRAILER = re.compile(r"\s+(\{\w+=.*\}\s*)?(!.*)?$")


@dataclass(frozen=True)
class Terms:
    terms: pd.DataFrame
    links: pd.DataFrame
    current: dict[str, str]
    """The current term for each id that has one: its own, an alternative, or a replaced one."""
    obsolete: set[str]


@dataclass
class _Stanza:
    values: dict[str, str] = field(default_factory=dict)
    parents: list[tuple[str, str]] = field(default_factory=list)
    other_ids: list[str] = field(default_factory=list)


def read_obo(path: Path) -> Terms:
    text = "\n" + whole_text(path)
    stanzas = _stanzas(text, path)
    default = re.search(r"\ndefault-namespace: *(\S+)", text[:10_000])
    obsolete = {term for term, s in stanzas.items() if s.values.get("is_obsolete") == "true"}
    spaces = {
        term: stanza.values.get("namespace", default[1] if default else "")
        for term, stanza in stanzas.items()
        if term not in obsolete
    }
    if not spaces:
        raise InputError(
            "This holds no [Term] in OBO format. Give go-basic.obo or go.obo as `terms`; "
            "`markergraph fetch go` downloads it.",
            path,
        )
    current = _current_ids(stanzas, spaces)
    links = set()
    for term, space in spaces.items():
        for relation, written in stanzas[term].parents:
            parent = current.get(written, "")
            if spaces.get(parent) == space:
                links.add((term, parent, relation))
            elif relation == "is_a" and not parent and _is_lost(written, term, obsolete):
                raise InputError(
                    f"{term} is_a {written}, which the file does not define. It may be cut "
                    "short: download it again.",
                    path,
                    _line(text, term, written),
                )
    _check_acyclic(links, text, path)
    terms = [
        (term, stanzas[term].values.get("name", term), spaces[term]) for term in sorted(spaces)
    ]
    return Terms(
        pd.DataFrame(terms, columns=["id", "name", "namespace"], dtype="str"),
        pd.DataFrame(sorted(links), columns=["child", "parent", "relation"], dtype="str"),
        current,
        obsolete,
    )


def _stanzas(text: str, path: Path) -> dict[str, _Stanza]:
    stanzas: dict[str, _Stanza] = {}
    stanza = None
    for heading, tag, value in TAGS.findall(text):
        if heading:
            stanza = _Stanza() if heading == "[Term]" else None
        elif stanza is None or not (words := value.split()):
            continue
        elif tag == "is_a":
            stanza.parents.append((tag, words[0]))
        elif tag == "relationship":
            stanza.parents.extend(("part_of", parent) for parent in words[1:2])
        elif tag == "alt_id":
            stanza.other_ids.append(words[0])
        elif tag == "name":
            stanza.values[tag] = re.sub(r"\\(.)", r"\1", TRAILER.sub("", value))
        elif tag == "id" and stanzas.setdefault(words[0], stanza) is not stanza:
            line = _line(text, words[0], words[0])
            raise InputError(f"{words[0]} is defined twice. Remove one.", path, line)
        else:
            # A term that was split in two has no one replacement.
            stanza.values[tag] = "" if tag == "replaced_by" and tag in stanza.values else words[0]
    return stanzas


def _current_ids(stanzas: dict[str, _Stanza], spaces: dict[str, str]) -> dict[str, str]:
    current = {other: term for term in spaces for other in stanzas[term].other_ids}
    current |= {term: term for term in spaces}
    for term, stanza in stanzas.items():
        replacement = stanza.values.get("replaced_by", "")
        if term not in current and replacement in spaces:
            current |= dict.fromkeys([term, *stanza.other_ids], replacement)
    return current


def _is_lost(parent: str, term: str, obsolete: set[str]) -> bool:
    """Whether an undefined parent belongs to this ontology, and not to one that it imports."""
    return parent not in obsolete and parent.partition(":")[0] == term.partition(":")[0]


def _check_acyclic(links: set[tuple[str, str, str]], text: str, path: Path) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for child, parent, _ in sorted(links):
        sorter.add(parent, child)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"The ontology has a cycle, each term a child of the next: {' > '.join(cycle)}. "
            "Remove one of these links, or use go-basic.obo.",
            path,
            _line(text, cycle[0], cycle[1]),
        ) from None


def _line(text: str, term: str, mention: str) -> int:
    """The line on which a term's stanza first mentions an id."""
    starts = [found.start() for found in re.finditer(rf"\n *id *:\s*{re.escape(term)}(?!\S)", text)]
    return text.count("\n", 0, max(text.find(mention, starts[-1]), starts[-1] + 1))
