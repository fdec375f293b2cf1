"""Writes the stubs from which editors and type checkers learn each function's keywords."""

import inspect
import textwrap
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import markergraph
from markergraph.model.in_memory import CohortLike

PACKAGE = Path(__file__).parents[1] / "markergraph"
HEADER = "# Written by docs/write_stubs.py from the options' declarations. Do not edit.\n"
# Where the classes of other packages are defined changes from one release to the next.
HOMES = {"pathlib": "pathlib", "pandas": "pandas", "collections": "collections.abc"}


def stubs():
    """The text of each stub, by its path."""
    top = {name: getattr(markergraph, name) for name in markergraph.__all__}
    frames = {
        name: value
        for name, value in vars(markergraph.frames).items()
        if inspect.isfunction(value)
        and (value.__module__ == markergraph.frames.__name__ or name == "report")
        and not name.startswith("_")
    }
    version = ["from markergraph.model.version import __version__ as __version__"]
    return {PACKAGE / "__init__.pyi": _stub(top, version), PACKAGE / "frames.pyi": _stub(frames)}


def _stub(public, imports=()):
    imports, functions = set(imports), []
    for name, value in public.items():
        if inspect.ismodule(value):
            imports.add(f"from markergraph import {name} as {name}")
        elif hasattr(value, "__signature__"):
            functions.append(_function(name, value, imports))
        else:
            imports.add(f"from {value.__module__} import {name} as {name}")
    imports = {line for line in imports if f"{line} as {line.split()[-1]}" not in imports}
    return "\n".join([HEADER, *sorted(imports), "", *functions])


def _function(name, function, imports):
    signature, lines = inspect.signature(function), []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*," not in lines:
            lines.append("*,")
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        lines.append(f"{parameter.name}: {_hint(parameter.annotation, imports)}{default},")
    parameters = textwrap.indent("\n".join(lines), " " * 4)
    result = _hint(signature.return_annotation, imports)
    docstring = textwrap.indent(f'"""{function.__doc__}\n"""', " " * 4)
    return f"def {name}(\n{parameters}\n) -> {result}:\n{docstring}\n"


def _hint(hint, imports):
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if set(get_args(CohortLike)) <= set(arguments):
            imports.add("from markergraph.model.in_memory import CohortLike")
            rest = [each for each in arguments if each not in get_args(CohortLike)]
            return " | ".join(["CohortLike", *(_hint(each, imports) for each in rest)])
        return " | ".join(_hint(each, imports) for each in arguments)
    if origin is Literal:
        imports.add("from typing import Literal")
        return f"Literal[{', '.join(map(repr, arguments))}]"
    if origin:
        return f"{_hint(origin, imports)}[{', '.join(_hint(each, imports) for each in arguments)}]"
    if hint in (None, NoneType):
        return "None"
    if hint.__module__ != "builtins":
        home = HOMES.get(hint.__module__.partition(".")[0], hint.__module__)
        imports.add(f"from {home} import {hint.__name__}")
    return hint.__name__


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
