"""`db`: the workspace's server."""

import os
import sys
from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

import markergraph
from markergraph.cli.command import Json, command, pairs
from markergraph.cli.output import print_record
from markergraph.model.errors import InputError
from markergraph.model.progress import log

app = typer.Typer(help="Start, stop, browse and back up the server.", no_args_is_help=True)


@app.command()
@command()
def start(workspace: Any, json: Json = False) -> None:
    """Start the workspace's server, and keep it up however long it is idle."""
    workspace.start()
    print_record(_status(workspace), json)


@app.command()
@command()
def stop(workspace: Any) -> None:
    """Stop the workspace's server. Its data stays."""
    was_running = workspace.stop()
    print(f"{'Stopped the' if was_running else 'There is no running'} server", end=" ")
    print(f"in {workspace.server.home}.")


@app.command()
@command()
def status(workspace: Any, json: Json = False) -> None:
    """Say whether the server is running, and where."""
    print_record(_status(workspace), json)


@app.command()
@command()
def password(workspace: Any) -> None:
    """Print the password of the workspace's server, for Neo4j Browser or a driver."""
    if workspace.outside:
        raise InputError("NEO4J_URI selects your own server, whose password is NEO4J_PASSWORD.")
    print(workspace.address().password)


@app.command()
@command()
def browser(
    workspace: Any,
    cypher: Annotated[str | None, typer.Argument(help="[default: the best findings]")] = None,
    saved: Annotated[str | None, typer.Option(help="One of `markergraph list queries`.")] = None,
    param: Annotated[
        list[str] | None, typer.Option("--param", "-p", help="For the saved query: gene=TP53.")
    ] = None,
    text: Annotated[bool, typer.Option("--text", help="Only print the query.")] = False,
) -> None:
    """Open Neo4j Browser with a query filled in, and print the link."""
    from markergraph.queries.cookbook import saved_query

    if (cypher and saved) or (param and not saved):
        raise InputError("Give either a Cypher query, or --saved NAME with its --param values.")
    cypher = cypher or saved_query(saved or "overview").filled(**dict(pairs(param, "--param")))
    if text:
        print(cypher)
    else:
        open_browser(workspace, cypher)


@app.command()
def style() -> None:
    """Print a command that colours the graph: for your own Browser, or after `:style reset`."""
    from markergraph.server.browser import style_command

    print(style_command())


@app.command()
@command()
def dump(
    workspace: Any,
    file: Annotated[Path, typer.Argument(help="Such as study.dump.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
) -> None:
    """Write everything in the workspace to one file."""
    print(markergraph.dump(workspace, file, overwrite=overwrite))


@app.command()
@command()
def restore(
    workspace: Any,
    file: Annotated[Path, typer.Argument(help="A file that `db dump` wrote.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace everything that the workspace holds.")
    ] = False,
) -> None:
    """Fill a workspace from a dump."""
    markergraph.restore(workspace, file, overwrite=overwrite)
    print(f"Restored {file} into {workspace.server.home}.")


def open_browser(workspace: Any, query: str) -> None:
    import webbrowser
    from urllib.parse import urlsplit

    from markergraph.server.browser import link
    from markergraph.study.browse import example_parameters

    address = workspace.address()
    print(page := link(address, query, example_parameters(workspace)), flush=True)
    # With no desktop, Python would start a text browser, which cannot show the page.
    can_open = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}
    is_open = can_open and webbrowser.open(page)
    if workspace.outside:
        log.info("For colours and captions, paste in what `markergraph db style` prints.")
        return
    log.info(
        "Sign in once with the password that this prints, then run the query with the blue "
        f"arrow:\n  markergraph db password -w {quote(str(workspace.server.home))}"
    )
    log.info(
        "Red ▲ genes are up and blue ▼ ones down. Double-click a node for more. The saved queries "
        "are in Favorites, where restore-style brings the colours back after `:style reset`."
    )
    if not is_open:
        ports = [urlsplit(url).port for url in (address.browser, address.uri)]
        tunnel = " ".join(f"-L {port}:127.0.0.1:{port}" for port in ports)
        log.info(f"From another computer, open the link after:\n  ssh {tunnel} THIS_MACHINE")


def _status(workspace: Any) -> dict[str, Any]:
    if address := workspace.outside:
        with workspace.database() as database:
            database.ping()
        return {"state": "running", "managed": False, "uri": address.uri, "user": address.username}
    server = workspace.server
    record = {"managed": True, "workspace": str(server.home)}
    if not (address := server.status()):
        return {"state": "stopped" if server.exists() else "not created", **record}
    return {
        "state": "running",
        **record,
        "uri": address.uri,
        "browser": address.browser,
        "user": address.username,
        "password_file": str(server.password_file),
        "pid": server.pid(),
    }
