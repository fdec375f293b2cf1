"""A function's `**options`, spelled out for `help` and for completion in a notebook."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields
from functools import reduce
from operator import or_
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from markergraph.model.options import Options

F = TypeVar("F", bound=Callable[..., Any])


def keywords(*classes: type[Options], skip: Sequence[str] = ()) -> Callable[[F], F]:
    """Put the fields of the classes in the signature and the docstring, in place of `**options`.

    Type checkers cannot follow this, and read the stubs that docs/write_stubs.py makes from it.
    """

    def decorate(function: F) -> F:
        signature = inspect.signature(function, eval_str=True)
        own = {p.name: p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD}
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Other Parameters", "-" * 16]
        for cls in classes:
            hints = get_type_hints(cls)
            for field in fields(cls):
                if field.name in own or field.name in skip:
                    continue
                # With several classes, what one of them requires may not be asked for at all.
                optional = field.default is MISSING
                own[field.name] = inspect.Parameter(
                    field.name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=None if optional else field.default,
                    annotation=_accepted(
                        hints[field.name] | None if optional else hints[field.name]
                    ),
                )
                text = textwrap.wrap(field.metadata["help"], 88)
                lines += [field.name, *(f"    {line}" for line in text)]
        function.__signature__ = signature.replace(parameters=list(own.values()))  # type: ignore[attr-defined]
        function.__doc__ = "\n".join(lines)
        return function

    return decorate


def _accepted(hint: Any) -> Any:
    """What `Options.of` takes for a field: text for a path, and one value or a list for a tuple."""
    if get_origin(hint) in (Union, UnionType):
        return reduce(or_, map(_accepted, get_args(hint)))
    if get_origin(hint) is tuple:
        return get_args(hint)[0] | Sequence[get_args(hint)[0]]  # type: ignore[misc]
    return str | Path if hint is Path else hint
