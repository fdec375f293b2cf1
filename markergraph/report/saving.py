"""Figures as files. An SVG holds its font, so that it looks the same where that is absent."""

import re
import warnings
from base64 import b64encode
from collections.abc import Iterable
from html import unescape
from io import BytesIO, StringIO
from pathlib import Path

from fontTools import subset, ttLib
from matplotlib.figure import Figure

from markergraph.report.figures.style import FONT, FONT_FILES, styled

NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def save(figure: Figure, path: Path) -> None:
    """The same figure always gives the same bytes."""
    ending = path.suffix[1:].lower()
    if ending == "svg":
        svg = svg_of(figure)
        path.write_bytes(with_fonts(svg, font_faces([svg])).encode())
    else:
        figure.savefig(path, metadata={"CreationDate": None} if ending == "pdf" else None)


def svg_of(figure: Figure) -> str:
    """The bare element. The patterns cannot match a user's text, in which `<` is escaped."""
    text = StringIO()
    with styled(), warnings.catch_warnings():
        # The viewer of an SVG supplies the letters that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(text, format="svg", metadata=NO_METADATA)
    svg = "<svg" + text.getvalue().partition("<svg")[2]
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(
        r'<path (id="[^"]*" )?d="[^"]*"',
        lambda path: re.sub(r"(?<=\.\d\d)\d+|\n", "", path[0]),
        svg,
    )
    return re.sub(r">\n +<", "><", svg)


def font_faces(svgs: Iterable[str]) -> str:
    """CSS that holds the font itself, cut down to the letters of these drawings."""
    texts = (text for svg in svgs for text in re.findall(r"<text [^>]*>([^<]*)", svg))
    letters = "".join(set(unescape("".join(texts))))
    if not letters:
        return ""
    options = subset.Options(hinting=False, legacy_kern=True, name_IDs=[0, 1, 2, 13])
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
    faces = []
    for weight, path in FONT_FILES.items():
        with ttLib.TTFont(path, recalcTimestamp=False, lazy=True) as font:
            cutter, packed = subset.Subsetter(options), BytesIO()
            cutter.populate(text=letters)
            cutter.subset(font)
            font.flavor = "woff"
            font.save(packed)
        source = f"url(data:font/woff;base64,{b64encode(packed.getvalue()).decode()})"
        faces.append(f"@font-face{{font-family:'{FONT}';font-weight:{weight};src:{source}}}")
    return "".join(faces)


def with_fonts(svg: str, faces: str) -> str:
    """A file of its own."""
    return svg.replace("</style>", faces + "</style>", 1)
