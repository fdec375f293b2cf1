"""What every command shares: its common flags, its flags from options, and how it fails."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import MISSING, fields
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import typer

from markergraph.cli.output import fitted
from markergraph.model.errors import InputError, MarkergraphError
from markergraph.model.options import Options, takes_several

WORKSPACE = typer.Option(
    "--workspace",
    "-w",
    help="The workspace's folder. [default: MARKERGRAPH_HOME, or .markergraph]",
)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Use only these samples. Repeat it for more values."),
]
RunName = Annotated[str | None, typer.Option("--name", help="What to call the stored run.")]
DropRuns = Annotated[
    bool, typer.Option("--drop-runs", help="Also drop the stored runs built on what is removed.")
]
Overwrite = Annotated[
    bool,
    typer.Option(
        "--overwrite", help="Also replace files that markergraph did not write, or that changed."
    ),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress or notes.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Cores to use. [default: all]")]
Scheduler = Annotated[
    str | None, typer.Option(help="Resample on the Dask cluster at this address.")
]

Command = Callable[..., None]


def command(
    *classes: type[Options], skip: tuple[str, ...] = (), parallel: bool = False
) -> Callable[[Command], Command]:
    """Make a command of a function.

    Its `workspace` parameter receives the Workspace, or `folder` just the flag's value. Its
    `**options` receive the fields of the classes, as far as the user gave them.
    """

    def decorate(function: Command) -> Command:
        declared = inspect.signature(function).parameters
        own = [p for p in declared.values() if p.name not in ("workspace", "folder", "options")]
        generated = {p.name: p for cls in classes for p in _flags(cls) if p.name not in skip}
        common = [_flag("quiet", Quiet, False), _flag("context", typer.Context)]
        if parallel:
            common += [_flag("threads", Threads, None), _flag("scheduler", Scheduler, None)]
        if {"workspace", "folder"} & set(declared):
            common.append(_flag("workspace", Annotated[Path | None, WORKSPACE], None))

        @wraps(function)
        def run(context: typer.Context, quiet: bool, **given: Any) -> None:
            from markergraph.cli.notes import showing_notes

            folder = given.pop("workspace", None) or context.find_root().params.get("workspace")
            given = {k: v for k, v in given.items() if k not in generated or v not in (None, [])}
            with _plain_failures(), showing_notes(quiet), ExitStack() as stack:
                if "workspace" in declared:
                    from markergraph.study.workspace import Workspace

                    given["workspace"] = Workspace(folder)
                if "folder" in declared:
                    given["folder"] = folder
                if threads := given.pop("threads", None):
                    os.environ["MARKERGRAPH_THREADS"] = str(threads)
                if scheduler := given.pop("scheduler", None):
                    from markergraph.study.cluster import on_cluster

                    stack.enter_context(on_cluster(scheduler))
                function(**given)

        parameters = [
            *own,
            *(generated[name] for name in generated if name not in declared),
            *common,
        ]
        for name in declared:
            generated.pop(name, None)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def pairs(texts: list[str] | None, flag: str) -> Iterator[tuple[str, str]]:
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise InputError(f"{flag} takes NAME=VALUE, not '{text}'.")
        yield name, value


def conditions(where: list[str] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column, value in pairs(where, "--where"):
        found.setdefault(column, []).append(value)
    return found


def _flags(cls: type[Options]) -> Iterator[inspect.Parameter]:
    """A flag left out stays None, so that a preset can fill it."""
    hints = get_type_hints(cls)
    for field in fields(cls):
        hint, text = hints[field.name], field.metadata["help"]
        if get_origin(hint) in (Union, UnionType):
            hint = next(each for each in get_args(hint) if each is not NoneType)
        if takes_several(hint):
            item = get_args(hint)[0]
            hint = list[str if get_origin(item) is Literal else item]  # type: ignore[misc]
            text += " Repeat it for more."
        if field.default not in (MISSING, None, ()):
            default = field.default if isinstance(field.default, tuple) else [field.default]
            text += f" [default: {', '.join(map(str, default))}]"
        yield _flag(field.name, Annotated[hint | None, typer.Option(help=text)], None)


def _flag(name: str, hint: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except KeyboardInterrupt:
        print("Interrupted. Everything finished earlier is intact.", file=sys.stderr, flush=True)
        # Leave at once, without waiting for threads that are inside compiled code.
        os._exit(130)
    except MarkergraphError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename or 'A file cannot be used'}: {error.strerror or error}."
    except MemoryError:
        message = "Out of memory. Use fewer --threads, or a machine with more memory."
    else:
        return
    print(fitted(f"Error: {message}", sys.stderr), file=sys.stderr)
    raise typer.Exit(2)
