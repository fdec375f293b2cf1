"""The page and the figures for survival, a trait, several groups and a table of results."""

import re

import numpy as np
import pytest

import markergraph as mg
from markergraph.report.figures.by_name import draw
from markergraph.report.figures.layout import NothingToDraw
from markergraph.report.markers import Markers
from markergraph.report.page import write_report
from tests.report.asked import QUESTIONS, TRAIT, asked
from tests.report.test_figures import misplaced, words

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        ("survival", ["with risk", "Hazard ratio", "Kaplan-Meier", "outcomes shuffled"], "AUC"),
        ("trait", ["Correlation", "Concordance by method", "trait shuffled"], "AUC|Kaplan"),
        ("each_group", ["A against the rest", "B is led by", "Validation"], "Concordance"),
        ("differential", ["Log fold change", "no samples", "Validation"], "shuffled|heatmap has"),
    ],
)
def test_the_page_speaks_of_the_question_that_was_asked(tmp_path, question, said, unsaid):
    run, expression = asked(question)
    html = write_report(run, tmp_path, expression).read_text("utf-8")
    assert TRAIT not in html
    body = html.partition("<body")[2].partition('id="methods"')[0]
    text = " ".join(re.sub(r"<[^>]*>", " ", body).split())
    assert [words for words in said if words not in text] == []
    assert not re.search(rf"{unsaid}|\bcontrols\b|\bnan\b", text)


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_figures_are_tidy(question):
    run, expression = asked(question)
    for name in ("complex-effects", "complex-map", "complex-1"):
        assert misplaced(draw(run, name, expression)) == []


def test_what_is_shown_is_of_expression_and_so_has_the_complexes_direction():
    for question, neutral in (("survival", 1), ("trait", 0), ("differential", 0)):
        run, _ = asked(question)
        markers = Markers(run.markers, run)
        leading = markers.leading(3)
        shown = markers.effects(leading)
        assert "down" in set(leading["direction"])
        assert ((shown["effect"] < neutral) == (leading["direction"] == "down")).all()
        assert not (shown["effect_low"] > shown["effect"]).any()


def test_the_risk_curves_count_every_test_patient_and_high_risk_falls_faster():
    run, _ = asked("survival")
    figure = mg.pl.risk_curves(run)
    curves = {line.get_label(): line.get_ydata() for line in figure.axes[0].lines}
    assert np.min(curves["high risk"]) < np.min(curves["low risk"])
    at_start = [t.get_text() for t in figure.axes[0].texts if t.get_position()[0] == 0]
    assert sum(int(text) for text in at_start if text.isdigit()) == 90
    assert any("adjusted hazard ratio" in text for text in words(figure))


@pytest.mark.parametrize("name", ["roc", "auc-by-k", "auc-differences"])
def test_survival_has_no_figure_of_two_groups(name):
    with pytest.raises(NothingToDraw):
        draw(asked("survival")[0], name)
