"""A study file as a dictionary, and the paths in it, as people save and type them."""

import re
import tomllib
from pathlib import Path
from typing import Any

from markergraph.loaders.text import whole_text
from markergraph.model.errors import InputError

HOLD_NAMES = ("cohorts", "labels", "differential", "sets", "where")
# Comments and quoted text, so that neither is mistaken for the other.
QUOTED = re.compile(r"""#.*|'[^']*'|"(?:[^"\\]|\\.)*\"""")
# "data\new\table.tsv" is valid TOML, but holds a line break and a tab.
MEANT_ESCAPE = re.compile(r'\\(\\|"(?=.)|u[0-9a-fA-F]{4})')
ADVICE = {
    "[\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
    "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}]": "Use straight quotes.",
    r"^\s*```": "Remove the lines of backticks.",
    r"(?i)=\s*(true|false|yes|no)\s*(#.*)?$": "Write true or false, in small letters.",
    r"=\s*\d+,\d": "Write numbers with a decimal point, and lists in [brackets].",
    r"=\s*(#.*)?$": "Give a value, or remove the line.",
    r"=\s*\[?\s*[^\s\"'\[{\d]": 'Put text in quotes, as in case = "tumor".',
    r"^\s*\w+\s*:": "Write key = value, with an equals sign.",
    r"^\s*\[[^\"]*\w \w": 'Put a name with spaces in quotes, as in [cohorts."my cohort"].',
}


def read_study_file(path: Path) -> dict[str, Any]:
    lines = whole_text(path).split("\n")
    for number, line in enumerate(lines, 1):
        quoted = (text for text in QUOTED.findall(line) if text[0] == '"')
        if any("\\" in MEANT_ESCAPE.sub("", text) for text in quoted):
            raise InputError(
                "A backslash has a special meaning between double quotes. Write the path with "
                "forward slashes, or in single quotes: 'data\\expression.tsv'.",
                path,
                number,
            )
    try:
        study = tomllib.loads("\n".join(map(_with_plain_spaces, lines)))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at (?:line (\d+).*|end of document)\)$", str(error))
        cause = str(error)[: place.start()] if place else str(error)
        number = int(place[1]) if place and place[1] else len(lines)
        line = lines[number - 1].strip()
        advice = next((text for sign, text in ADVICE.items() if re.search(sign, line)), "")
        if re.search("overwrite|twice", cause):
            advice = "It is given twice: remove one."
        message = f"This is not valid TOML ({cause}): {line[:80]}  {advice}"
        raise InputError(message.strip(), path, number) from None
    return _with_plain_keys(study, path)


def _with_plain_keys(table: dict[str, Any], path: Path, named: bool = False) -> dict[str, Any]:
    """Read Min-Score as min_score. The names of cohorts and of columns stay as they are."""
    plain: dict[str, Any] = {}
    for written, value in table.items():
        key = written if named else written.lower().replace("-", "_")
        if key in plain:
            raise InputError(f"`{key}` is given twice, spelt in two ways. Remove one.", path)
        if isinstance(value, dict):
            value = _with_plain_keys(value, path, not named and key in HOLD_NAMES)
        plain[key] = value
    return plain


def _with_plain_spaces(line: str) -> str:
    """Text copied from a web page has no-break spaces. Those inside quotes are left alone."""
    return re.sub(rf"({QUOTED.pattern})|\xa0", lambda found: found[1] or " ", line)


def local_path(written: str | Path, folder: Path) -> Path:
    """A path from a study file, which may have been written on Windows or start with ~."""
    if (folder / written).exists():
        return folder / written
    path = Path(str(written).replace("\\", "/"))
    return folder / (path.expanduser() if path.parts[:1] == ("~",) else path)
