"""Typer commands: parse, call one step, print."""


def main() -> None:
    from markergraph.cli.app import app
    from markergraph.cli.terminal import spell_out_unencodable

    spell_out_unencodable()
    app(prog_name="markergraph")
