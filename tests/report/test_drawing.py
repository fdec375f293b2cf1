import math
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.metrics import auc, roc_auc_score

from markergraph.model.p_values import format_p
from markergraph.report.drawing.axes import Frame, Scale
from markergraph.report.drawing.canvas import Canvas
from markergraph.report.drawing.colours import class_colours
from markergraph.report.drawing.heatmap import Shading, binned
from markergraph.report.drawing.network import Member, Subnetwork, draw_network
from markergraph.report.figures.classification import roc_curve
from markergraph.report.text import decimal


def elements(canvas, tag):
    return ElementTree.fromstring(canvas.svg("")).findall(f"{{*}}{tag}")


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2),
        elements=st.sampled_from([-9, 0, 1, 2, math.nan]),
    )
)
def test_a_heatmap_paints_each_cell_with_its_value(values):
    canvas = Canvas()
    Shading(0, 2, ("0", "1", "2")).paint(Frame(canvas, 0, 0, 10, 10), values)
    painted = np.full(values.shape, np.nan)
    for path in elements(canvas, "path"):
        x = y = 0
        for across, down, length in re.findall(
            r"m(\S+) (\d+)h(\d+)", path.get("d").replace("m", " m")
        ):
            x, y = x + int(across), y + int(down)
            painted[y, x : x + int(length)] = int(path.get("stroke"))
            x += int(length)
    np.testing.assert_array_equal(painted, values.clip(0, 2))


def test_binning_averages_neighbours():
    assert binned(np.array([[1.0, 3, 5, 7, 0, 0, 3]]), 3).tolist() == [[2, 6, 1]]


@given(st.lists(st.floats(-1e6, 1e6) | st.sampled_from([math.nan, math.inf]), max_size=5))
def test_a_scale_holds_its_values_between_a_few_distinct_ticks(values):
    scale = Scale.covering("", values)
    assert all(scale.low - 1e-3 <= v <= scale.high + 1e-3 for v in values if math.isfinite(v))
    assert 2 <= len(set(scale.labels())) == len(scale.ticks) <= 8


def test_equal_ratios_are_equally_far_apart():
    scale = Scale.of_ratios("", [0.3, 3.5])
    assert [scale.share(ratio) for ratio in (0.25, 0.5, 1, 4)] == pytest.approx([0, 0.25, 0.5, 1])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9)), max_size=60))
def test_the_area_under_the_drawn_roc_curve_is_the_auc(samples):
    is_case, scores = map(np.array, zip((True, 4), (False, 5), *samples, strict=True))
    drawn = auc(*roc_curve(is_case, scores))
    assert drawn == pytest.approx(roc_auc_score(is_case, scores), abs=0.002)


def test_a_more_confident_interaction_is_a_wider_line_between_its_own_genes():
    scores = dict(zip(combinations("ABC", 2), (400, 1000, 700), strict=True))
    members = [Member(gene, 1, True, True) for gene in "ABC"]
    canvas = Canvas()
    draw_network(canvas, Subnetwork(members, [(*pair, s) for pair, s in scores.items()]), (0, 0))
    places = {
        text.text: np.array([float(dot.get("cx")), float(dot.get("cy"))])
        for dot, text in zip(elements(canvas, "circle"), elements(canvas, "text"), strict=True)
    }
    lines = [path for path in elements(canvas, "path") if path.get("stroke-opacity")]
    lines.sort(key=lambda path: float(path.get("stroke-width")))
    for line, pair in zip(lines, sorted(scores, key=scores.get), strict=True):
        ends = np.array(re.findall(r"-?[\d.]+", line.get("d")), float).reshape(2, 2)
        np.testing.assert_allclose(ends, [places[gene] for gene in pair], atol=0.1)


@given(st.text(max_size=30))
def test_any_text_leaves_a_drawing_well_formed(text):
    canvas = Canvas()
    canvas.text(0, 0, text)
    assert len(list(ElementTree.fromstring(canvas.svg(text)).iter())) == 3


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
