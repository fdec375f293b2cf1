"""Text on its way out: no name may command the terminal, and no character may crash a pipe."""

import codecs
import io
import os
import re
import sys

# Control characters but for tab and newline, and those that turn the direction of writing.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
IN_ASCII = {
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{MINUS SIGN}": "-",
}


def inert(text: str) -> str:
    """Control characters spelled out as JSON spells them. A pipe may end in a terminal too."""
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def spell_out_unencodable() -> None:
    """Have the standard streams spell out what their encoding lacks, where they would raise."""
    codecs.register_error("markergraph", _spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="markergraph")


def _spelled_out(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    if "\udca0" <= character <= "\udcff":  # A byte of a file's name that is not in the encoding.
        return os.fsencode(character), error.start + 1
    return IN_ASCII.get(character, ascii(character)[1:-1]), error.start + 1
