"""The saved queries: one file each in `saved`, whose first line says what it answers."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib.resources import files

from markergraph.model.errors import InputError
from markergraph.model.options import refuse_unknown

PARAMETER = re.compile(r"\$(\w+)")


@dataclass(frozen=True)
class Saved:
    name: str
    description: str
    statement: str

    @property
    def parameters(self) -> list[str]:
        return sorted(set(PARAMETER.findall(self.statement)))

    def require(self, given: Collection[str]) -> None:
        for missing in sorted(set(self.parameters) - set(given)):
            raise InputError(f"The query {self.name} needs a value: add --param {missing}=VALUE.")

    def filled(self, /, **texts: str) -> str:
        """The statement with its parameters written in, for Neo4j Browser."""
        self.require(texts)
        return PARAMETER.sub(lambda found: _literal(texts[found[1]]), self.statement)


def saved_queries() -> dict[str, Saved]:
    found = {}
    for file in sorted(files(__package__).joinpath("saved").iterdir(), key=lambda file: file.name):
        comment, _, statement = file.read_text("utf-8").partition("\n")
        name = file.name.removesuffix(".cypher")
        found[name] = Saved(name, comment.removeprefix("// "), statement.strip())
    return found


def saved_query(name: str) -> Saved:
    known = saved_queries()
    refuse_unknown([name], known, "saved query")
    return known[name]


def _literal(text: str) -> str:
    # Cypher expands \u escapes before it parses, so a backslash gets a literal to itself.
    parts = [part.replace("'", r"\'") for part in text.split("\\")]
    return "'" + r"\\' + '".join(parts) + "'"
