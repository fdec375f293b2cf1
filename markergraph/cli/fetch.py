"""`fetch`, with a subcommand for each provider."""

from typing import Annotated, Any, Literal

import typer

import markergraph
from markergraph.cli.command import Json, command
from markergraph.cli.output import print_record
from markergraph.model.progress import log

app = typer.Typer(
    help="Download STRING, GO, gene names or a GEO series into the cache.", no_args_is_help=True
)

Organism = Annotated[str, typer.Argument(help="human, mouse, rat, zebrafish, fly, worm or yeast.")]
Refresh = Annotated[bool, typer.Option("--refresh", help="Download again what is in the cache.")]


@app.command()
@command()
def string(
    organism: Annotated[str, typer.Argument(help="A name such as mouse, or a taxon id.")] = "human",
    kind: Annotated[
        Literal["physical", "functional"], typer.Option(help="Which network.")
    ] = "physical",
    version: Annotated[
        str | None, typer.Option(help="STRING's version, such as 11.5. [default: 12.0]")
    ] = None,
    refresh: Refresh = False,
    json: Json = False,
) -> None:
    """STRING's interactions, and the names of its proteins."""
    _fetch("string", organism, "network", json, refresh=refresh, kind=kind, version=version)


@app.command()
@command()
def go(organism: Organism = "human", refresh: Refresh = False, json: Json = False) -> None:
    """The Gene Ontology and its annotations."""
    _fetch("go", organism, "ontology", json, refresh=refresh)


@app.command("hgnc", hidden=True)
@app.command()
@command()
def genes(organism: Organism = "human", refresh: Refresh = False, json: Json = False) -> None:
    """Gene names: HGNC's for human, and NCBI Gene's for other organisms."""
    _fetch("genes", organism, "genes", json, refresh=refresh)


@app.command()
@command()
def geo(
    series: Annotated[str, typer.Argument(help="Such as GSE74602, or GSE14520-GPL571.")],
    refresh: Refresh = False,
    json: Json = False,
) -> None:
    """A GEO series, with its array's annotation or NCBI's RNA-seq counts."""
    _fetch("geo", series, "cohorts.NAME", json, refresh=refresh)


def _fetch(
    provider: str, name: str, section: str, json: bool, refresh: bool, **options: Any
) -> None:
    keys = {key: value for key, value in options.items() if value not in (None, "physical")}
    print_record(markergraph.fetch(provider, name, refresh=refresh, **keys), json)
    lines = " and ".join(f'{key} = "{value}"' for key, value in {"download": name, **keys}.items())
    log.info("To use it in a study file, write %s under [%s].", lines, section)
