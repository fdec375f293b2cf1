"""What the figures show, read back from matplotlib's objects."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from sklearn.metrics import auc, roc_auc_score

import markergraph as mg
from markergraph.model.errors import InputError
from markergraph.model.p_values import format_p
from markergraph.report.colours import class_colours
from markergraph.report.figures.by_name import draw
from markergraph.report.figures.classification import roc_curve
from markergraph.report.figures.heatmaps import binned
from markergraph.report.figures.layout import Heading, Sheet
from markergraph.report.figures.names import FIGURES
from markergraph.report.figures.style import FONT_FILES, styled, text_width, wrapped
from markergraph.report.saving import save, svg_of
from markergraph.report.text import decimal
from tests.report.asked import asked
from tests.report.study import AWKWARD, drawn_complexes

EVERY_FIGURE = [name if name != "marker" else "marker-shift-1" for name in FIGURES]


def labels(figure):
    """Each text that is really drawn, with its box."""
    seen, original = [], Text.draw

    def recording(text, renderer):
        if text.get_visible() and text.get_text().strip():
            seen.append((text, text.get_window_extent(renderer)))
        original(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", recording)
        FigureCanvasAgg(figure).draw()
    return seen


def words(figure):
    return [" ".join(text.get_text().split()) for text, _ in labels(figure)]


def misplaced(figure):
    boxes = [(text.get_text(), box.padded(-0.5)) for text, box in labels(figure)]
    outside = [
        text for text, box in boxes if not all(figure.bbox.contains(*c) for c in box.corners())
    ]
    return outside + [
        (a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)
    ]


def test_the_check_for_misplaced_labels_finds_them():
    figure = Figure()
    for x, text in ((0.5, "first"), (0.52, "second"), (0.1, "apart"), (0.98, "clipped")):
        figure.text(x, 0.5, text)
    assert misplaced(figure) == ["clipped", ("first", "second")]


@pytest.mark.slow
@pytest.mark.parametrize("name", EVERY_FIGURE)
def test_every_figure_is_tidy_and_says_what_it_is_of(study, name):
    run, expression = study if not name.startswith("complex") else drawn_complexes()
    if name.startswith(("concordance", "risk")):
        run, expression = asked("survival")
    figure = draw(run, name, expression)
    assert misplaced(figure) == []
    text = " ".join(words(figure))
    assert figure.get_suptitle()
    assert "simulated_a" in text
    assert "Simulated data" in text
    assert min(text.get_fontsize() for text, _ in labels(figure)) >= 6
    fonts = {findfont(text.get_fontproperties()) for text, _ in labels(figure)}
    assert all(any(path.samefile(font) for path in FONT_FILES.values()) for font in fonts)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["complex-1", "complex-2", "complex-3", "complex-4", "complex-5"])
def test_every_gene_of_a_whole_complex_is_named_in_network_and_heatmap(name):
    run, expression = drawn_complexes()
    figure = draw(run, name, expression)
    genes = run.markers.members.query("marker == @name")["gene"]
    text = words(figure)
    assert misplaced(figure) == []
    assert set(genes) <= set(text)
    assert set(genes) <= {label[:-1] for label in text}


def test_the_map_joins_the_complexes_that_interact_and_no_others():
    run, _ = drawn_complexes()
    (ax,) = mg.pl.complex_map(run).axes
    named = {t.get_position(): t.get_text().split("\n")[-1].split(",")[0] for t in ax.texts}
    lines = sorted(
        (each for each in ax.lines if len(each.get_xdata()) > 1), key=lambda x: x.get_lw()
    )
    joined = [{named[tuple(end)] for end in line.get_xydata()[[0, -2]]} for line in lines]
    assert joined == [{"complex-2", "complex-5"}, {"complex-1", "complex-3"}]


def test_a_more_confident_interaction_is_a_wider_line_between_its_own_genes(run):
    scores = dict(zip(combinations("ABC", 2), (400, 1000, 700), strict=True))
    members = pd.DataFrame(
        {"marker": "shift-1", "gene": [*"ABC"], "sign": [1, 1, -1], "core": True}
    )
    edges = pd.DataFrame(
        [("shift-1", *pair, score) for pair, score in scores.items()],
        columns=["marker", "gene1", "gene2", "score"],
    )
    (ax,) = mg.pl.marker(replace(run.markers, members=members, edges=edges), "shift-1").axes
    genes = {text.get_position(): text.get_text() for text in ax.texts}

    def at(line):
        return "".join(sorted(genes[tuple(p)] for p in line.get_xydata() if np.isfinite(p).all()))

    links = sorted(
        (line for line in ax.lines if line.get_marker() == "None"), key=lambda x: x.get_lw()
    )
    assert list(map(at, links)) == ["AB", "BC", "AC"]
    assert {line.get_marker(): at(line) for line in ax.lines if line not in links} == {
        "^": "AB",
        "v": "C",
    }


def test_a_heatmap_holds_each_genes_values_beside_its_name_and_under_its_group(study):
    run, expression = study
    (ax,) = draw(run, "shift-1", expression, panel="heatmap").axes[:1]
    cases, controls = (image for image in ax.images if image.norm.vmin < 0)
    top = cases.get_extent()[3]
    rows = [
        t.get_text()[:-1] for t in ax.texts if t.get_ha() == "right" and t.get_position()[1] > top
    ]
    is_case = run.markers.samples.set_index("sample")["is_case"]
    for image, samples in ((cases, is_case.index[is_case]), (controls, is_case.index[~is_case])):
        np.testing.assert_allclose(
            np.sort(image.get_array()), np.sort(expression.loc[rows, samples])
        )
    assert cases.get_extent()[1] < controls.get_extent()[0]


def test_kaplan_meier_alone_has_the_users_names_hazard_ratios_and_numbers_at_risk(run):
    groups = run.survival.groups.assign(
        reference="S1", hazard_ratio=2.5, hazard_low=1.25, hazard_high=5.0
    )
    survival, names = replace(run.survival, groups=groups), {"S1": "$_a$ basal", "S2": "Luminal"}
    figure = mg.pl.kaplan_meier(survival, "consensus", names=names)
    (ax,), text = figure.axes, " ".join(words(figure))
    own = "cohort == @survival.cohort and partition == 'consensus' and subtype == 'S2'"
    (curve,) = (line for line in ax.lines if line.get_label() == "Luminal")
    assert (
        curve.get_xydata().tolist()
        == survival.curves.query(own)[["time", "survival"]].values.tolist()
    )
    assert " ".join(["Luminal", *map(str, survival.at_risk.query(own)["at_risk"])]) in text
    assert "against $_a$ basal Luminal: 2.50 (1.25 to 5.00)" in text
    assert not {"S1", "S2"} & set(text.split())
    assert ">$_a$ basal</text>" in svg_of(figure)


@pytest.mark.slow
def test_one_panel_goes_on_the_users_axes(run):
    calls = {
        mg.pl.marker: (run, "shift-1"),
        mg.pl.complex_map: (run,),
        mg.pl.complex_effects: (run,),
        mg.pl.roc: (run.classification,),
        mg.pl.auc_by_k: (run,),
        mg.pl.auc_differences: (run,),
        mg.pl.agreement: (run.subtypes,),
        mg.pl.kaplan_meier: (run.survival, "consensus"),
        mg.pl.random_signatures: (run,),
        mg.pl.subtype_profiles: (run,),
        mg.pl.cox: (run,),
    }
    for function, arguments in calls.items():
        figure = Figure()
        ax = figure.subplots()
        assert function(*arguments, ax=ax) is ax
        assert figure.axes == [ax]
        assert ax.has_data()
        assert "simulated_a" in " ".join(words(figure))
        assert misplaced(figure) == [], function.__name__


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: mg.pl.marker(run, "shift1"), "Did you mean 'shift-1'"),
        (lambda run: mg.pl.marker(run, "shift-1", panel="heatmap"), "needs the cohort"),
        (lambda run: mg.pl.roc(run.markers), "classification step"),
        (lambda run: mg.pl.roc("demo"), "not str"),
        (lambda run: mg.pl.kaplan_meier(run, names={"S99": "x"}), "no group 'S99'"),
        (lambda run: mg.pl.kaplan_meier(run, ax=Figure().subplots()), "Name one: .*consensus"),
        (lambda run: draw(run, "kaplan-meyer"), "Did you mean 'kaplan-meier'"),
        (lambda run: draw(run, "marker"), "Name the marker"),
        (lambda run: draw(run, "agreement-M1"), "nothing after it"),
        (lambda run: draw(run, "cox", names={"S1": "x"}), "takes no names"),
    ],
)
def test_a_mistake_is_named(run, call, message):
    with pytest.raises(InputError, match=message):
        call(run)


def test_pl_offers_every_figure():
    assert mg.pl.__all__ == sorted(name.replace("-", "_") for name in FIGURES)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["pdf", "svg", "png"])
def test_the_users_settings_neither_change_a_file_nor_are_changed(run, ending, tmp_path):
    save(draw(run, "roc"), plain := tmp_path / f"plain.{ending}")
    theirs = {"font.family": "serif", "font.size": 30, "svg.fonttype": "path", "axes.grid": True}
    with matplotlib.rc_context({**theirs, "text.usetex": True, "savefig.bbox": "tight"}):
        before = matplotlib.rcParams.copy()
        save(draw(run, "roc"), other := tmp_path / f"other.{ending}")
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert plain.read_bytes() == other.read_bytes()


@pytest.mark.slow
def test_pyplot_is_not_loaded():
    code = "import sys, markergraph.pl, markergraph.report.page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "matplotlib.figure" in loaded
    assert "matplotlib.pyplot" not in loaded


@pytest.mark.slow
def test_savefig_keeps_text_editable(run, tmp_path):
    figure = mg.pl.marker(run, "shift-1")
    for name in ("figure.svg", "figure.pdf"):
        figure.savefig(tmp_path / name)
    genes = set(run.markers.members.query("marker == 'shift-1'")["gene"]) - set(AWKWARD[2:])
    assert genes & set(AWKWARD)
    svg = ElementTree.parse(tmp_path / "figure.svg")
    assert genes <= {text.text for text in svg.findall(".//{*}text")}
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.slow
@given(st.text(max_size=20))
def test_any_name_leaves_a_figure_well_formed(name):
    with styled():
        figure = Sheet(Heading(f"${name}$", name, False), 10).figure
    texts = ElementTree.fromstring(svg_of(figure)).findall(".//{*}text")
    assert texts[0].text.startswith("$")


@given(st.text("aW _", min_size=1, max_size=60), st.integers(20, 200))
def test_a_wrapped_text_fits_and_loses_no_letter(text, room):
    lines = wrapped(text, room, lines=99).split("\n")
    assert max(map(text_width, lines)) <= room + text_width("_")
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_binning_averages_neighbours():
    assert binned(np.array([[1.0, 3, 5, 7, 0, 0, 3]]), 3).tolist() == [[2, 6, 1]]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9)), max_size=60))
def test_the_area_under_the_drawn_roc_curve_is_the_auc(samples):
    is_case, scores = map(np.array, zip((True, 4), (False, 5), *samples, strict=True))
    drawn = auc(*roc_curve(is_case, scores))
    assert drawn == pytest.approx(roc_auc_score(is_case, scores), abs=0.002)


def test_subtypes_take_their_colours_in_counting_order():
    assert list(class_colours(["S10", "S2", "S1"])) == ["S1", "S2", "S10"]


def test_numbers_are_not_rounded_into_another_meaning():
    assert [format_p(p) for p in (0.0504, 0.0496, 0.05, 0.2)] == [
        "0.0504",
        "0.0496",
        "0.050",
        "0.20",
    ]
    assert format_p(3e-9) == "3.0e-09"
    assert decimal(-0.001) == "0.00"
