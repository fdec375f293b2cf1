"""report.html: one page that needs no other file and no network."""

import shlex
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import matplotlib.figure
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from markergraph.model.run import Run
from markergraph.report.blocks import Figure, Section
from markergraph.report.figures.by_name import draw
from markergraph.report.figures.layout import NothingToDraw
from markergraph.report.figures.names import parsed
from markergraph.report.figures.style import WIDTH
from markergraph.report.files import write_text
from markergraph.report.glossary import first_uses
from markergraph.report.markers import Markers
from markergraph.report.saving import font_faces, svg_of, with_fonts
from markergraph.report.sections.classification import classification_section
from markergraph.report.sections.markers import markers_section
from markergraph.report.sections.methods import methods_of
from markergraph.report.sections.opening import opening_of
from markergraph.report.sections.subtypes import modules_section, subtypes_section
from markergraph.report.sections.survival import survival_section


def write_report(run: Run, folder: Path, expression: pd.DataFrame | None = None) -> Path:
    """Write report.html, and each of its figures under figures/ as SVG.

    `expression` holds the standardised values of the markers' genes (rows) in the samples that
    were used. Without it the markers are drawn with no heatmaps.
    """
    sections, drawings = [], dict[str, Drawing]()
    markers = Markers(run.markers, run) if run.markers else None
    for section in _sections(run, markers, heatmaps=expression is not None):
        found = markers if markers and section.name == "markers" else run
        for figure in section.figures:
            with suppress(NothingToDraw):
                drawings[figure.name] = Drawing.of(draw(found, figure.name, expression))
        drawn = [b for b in section.blocks if not isinstance(b, Figure) or b.name in drawings]
        sections.append(replace(section, offered=drawn))
    fonts = font_faces(drawing.svg for drawing in drawings.values())
    script = _asset("page.js")
    templates = Environment(
        loader=PackageLoader("markergraph.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["plot_command"] = partial(_plot_command, run)
    html = templates.get_template("page.html").render(
        run=run,
        opening=opening_of(run, markers),
        sections=sections,
        terms=first_uses([section.text for section in sections]),
        drawings=drawings,
        methods=methods_of(run),
        fonts=Markup(fonts),
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    for name, drawing in drawings.items():
        write_text(folder / "figures" / f"{name}.svg", with_fonts(drawing.svg, fonts))
    write_text(folder / "report.html", html)
    return folder / "report.html"


def _sections(run: Run, markers: Markers | None, *, heatmaps: bool) -> list[Section]:
    offered = (
        markers_section(markers, run.enrichment, heatmaps=heatmaps) if markers else None,
        classification_section(run.classification),
        subtypes_section(run),
        survival_section(run.survival),
        modules_section(run),
    )
    return [section for section in offered if section]


@dataclass(frozen=True)
class Drawing:
    title: str
    svg: str
    share: float
    """Of the page's width, so that letters are one size in every figure."""

    @classmethod
    def of(cls, figure: matplotlib.figure.Figure) -> "Drawing":
        title = " ".join(figure.get_suptitle().split())
        return cls(title, svg_of(figure), figure.get_figwidth() * 72 / WIDTH)


def _plot_command(run: Run, name: str) -> str:
    if not run.inputs:
        figure, (part,) = parsed(name)
        return f'mg.pl.{figure}(result, "{part}")'
    # Runs that were joined for a report have no one name.
    stored = [] if " + " in run.name else [f"--run={run.name}"]
    return shlex.join(["markergraph", "plot", name, f"{name}.pdf", *stored])


def _asset(name: str) -> Markup:
    return Markup((files("markergraph.report") / "templates" / name).read_text("utf-8"))
