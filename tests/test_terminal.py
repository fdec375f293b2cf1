"""What reaches a terminal, a pipe or a log."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from markergraph.cli import notes, output
from markergraph.cli.command import command
from markergraph.model.errors import InputError
from markergraph.model.progress import log, track

NAME = "TP53\x1b]0;title\x07\x9b2J\r\u202e"
SHOWN = r"TP53\u001b]0;title\u0007\u009b2J\u000d\u202e"
PRINT = """
import sys, markergraph.cli.app, markergraph.cli.output as output
markergraph.cli.app.app = lambda **_: getattr(output, sys.argv[1])("P \\u2264 0.01 \\xe9\\u764c")
markergraph.cli.main()
"""


def fail():
    raise InputError(NAME)


def printed_by(action):
    app = typer.Typer()
    app.command()(command()(lambda: action()))
    return CliRunner().invoke(app, catch_exceptions=False).output


WAYS_OUT = {
    "cell": lambda: output.print_table(pd.DataFrame({"gene": [NAME]})),
    "heading": lambda: output.print_table(pd.DataFrame({NAME: [1]})),
    "title": lambda: output.print_table(pd.DataFrame(), title=NAME),
    "record": lambda: output.print_record({NAME: {NAME: NAME}}),
    "finding": lambda: output.print_wrapped(NAME, "- "),
    "note": lambda: log.info(NAME),
    "error": fail,
}


@pytest.mark.parametrize("is_terminal", [True, False])
@pytest.mark.parametrize("way", WAYS_OUT)
def test_control_characters_in_a_name_are_spelled_out(way, is_terminal, monkeypatch):
    def act():
        for stream in (sys.stdout, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: is_terminal)
        WAYS_OUT[way]()

    monkeypatch.setenv("TERM", "dumb")  # So that the table's own bold type is left out.
    printed = printed_by(act)
    assert SHOWN in printed
    assert printed.replace("\n", "").isprintable()


def test_json_holds_no_control_character_and_reads_back_the_same():
    printed = printed_by(lambda: output.print_json({NAME: NAME}))
    assert printed.replace("\n", "").isprintable()
    assert json.loads(printed) == {NAME: NAME}


@pytest.mark.slow
def test_a_pipe_in_a_narrow_encoding_gets_every_character_spelled_out():
    def piped(function):
        variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.check_output([sys.executable, "-c", PRINT, function], env=variables)
        return done.decode("cp1252").strip()

    assert piped("print_wrapped") == "P <= 0.01 é\\u764c"
    assert json.loads(piped("print_json")) == "P ≤ 0.01 é癌"


@pytest.mark.parametrize(
    ("every", "lines"), [(0, ["Storing: 1 of 3", "Storing: 2 of 3"]), (60, [])]
)
def test_a_log_is_told_how_far_a_long_step_is(every, lines, monkeypatch):
    monkeypatch.setattr(notes, "LOG_EVERY_SECONDS", every)
    assert printed_by(lambda: list(track("abc", "Storing", 3))).splitlines() == lines
