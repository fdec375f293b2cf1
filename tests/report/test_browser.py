"""The report in real Chromium."""

import os
import shlex
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from markergraph.report.figures.style import FONT_FILES
from markergraph.report.page import write_report
from tests.needs import program
from tests.report.study import AWKWARD, drawn_complexes

ROWS = "#marker-table tbody tr:visible"
# Labels that leave their figure, and pairs of labels that overlap.
MISPLACED_LABELS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const edge = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].map((t) => [t, t.getBoundingClientRect()]);
  const outside = labels.filter(([, box]) => box.left < edge.left - 1 || box.top < edge.top - 1
    || box.right > edge.right + 1 || box.bottom > edge.bottom + 1);
  const colliding = labels.filter(([, a], place) => labels.slice(0, place).some(([, b]) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3));
  return [...outside, ...colliding].map(([text]) => text.textContent);
})"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """On a machine whose only font is wider than that of the figures."""
    chromium, fonts = program("chromium"), tmp_path_factory.mktemp("fonts")
    shutil.copy(FONT_FILES["normal"].with_name("DejaVuSansMono.ttf"), fonts)
    settings = fonts / "fonts.conf"
    settings.write_text(f"<fontconfig><dir>{fonts}</dir><cachedir>{fonts}</cachedir></fontconfig>")
    with sync_playwright() as playwright:
        environment = {**os.environ, "FONTCONFIG_FILE": str(settings)}
        yield playwright.chromium.launch(executable_path=chromium, env=environment)


@pytest.fixture
def page(browser, report, tmp_path):
    """The report, sent on its own. Any complaint, dialog or other request fails the test."""
    alone = tmp_path / "report.html"
    alone.write_bytes(report.read_bytes())
    page, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: events.append(request.url))
    page.goto(alone.as_uri())
    page.evaluate("document.fonts.ready")
    yield page
    page.close()
    assert events == [alone.as_uri()]


def shown_markers(page):
    return page.locator(f"{ROWS} a").all_inner_texts()


def test_the_table_sorts_by_number_both_ways_and_a_third_click_undoes_it(page, run):
    markers = run.markers.reported.set_index("name")
    heading = page.locator("#marker-table").get_by_role("button", name="Stability")
    assert markers["stability"].nunique() > 1
    for descending in (False, True):
        heading.click()
        shown = markers["stability"][shown_markers(page)].tolist()
        assert shown == sorted(markers["stability"], reverse=descending)
    heading.click()
    assert shown_markers(page) == markers.index.tolist()


@pytest.mark.parametrize("gene", AWKWARD)
def test_search_finds_the_markers_that_hold_a_gene_whatever_its_name(page, run, gene):
    members = run.markers.members
    holders = set(members.loc[members["gene"] == gene, "marker"]) & {*run.markers.reported["name"]}
    page.locator("#marker-table input").fill(gene.lower())
    assert set(shown_markers(page)) == holders != set()
    assert page.locator("#marker-table output").inner_text().startswith(f"{len(holders)} of ")


def test_search_puts_whole_gene_names_first_and_says_why_each_row_is_there(browser, tmp_path):
    run, _ = drawn_complexes()
    members = run.markers.members.replace({"WM1RPL70A": "ANAPC1", "WM7RPL3A": "APC"})
    markers = replace(run.markers, members=members)
    page = browser.new_page()
    page.goto(write_report(replace(run, markers=markers), tmp_path).as_uri())
    page.locator("#marker-table input").fill("apc")
    assert shown_markers(page) == ["complex-7", "complex-1"]
    whole, part = page.locator(".why").all_inner_texts()
    assert whole.startswith("has APC")
    assert "only part of ANAPC1" in part
    page.close()


def test_choosing_a_marker_shows_it_and_takes_the_focus_there_and_back(page, run):
    name = run.markers.reported["name"].iloc[-1]
    card, link = page.locator(f"#marker-{name}"), page.locator(f"{ROWS} a").last
    assert not card.is_visible()
    page.evaluate("getSelection().selectAllChildren(document.querySelector('main'))")
    link.focus()
    page.keyboard.press("Enter")
    expect(card).to_be_focused()
    expect(card).to_be_in_viewport()
    genes = run.markers.activity_genes.query("marker == @name")["gene"]
    assert all(gene in card.inner_text() for gene in genes)
    assert shlex.split(card.locator("code").inner_text())[2::2] == [
        f"marker-{name}",
        f"--run={run.name}",
    ]
    card.get_by_role("button", name="Back to the table").click()
    expect(link).to_be_focused()


def test_names_add_no_element_to_the_page(page, run):
    assert page.locator("script").count() == 1
    assert page.locator("img, i, u").count() == 0
    assert page.locator("h1").inner_text() == run.name
    text = page.locator("main").text_content()
    assert all(f"{name}simulated_a_0" in text for name in AWKWARD)


def test_no_label_overlaps_another_or_leaves_its_figure(page, report):
    assert page.locator("svg:visible").count() == len(list(report.parent.glob("figures/*")))
    assert page.evaluate(MISPLACED_LABELS) == []
    page.evaluate("document.getElementById('fonts').remove()")
    assert page.evaluate(MISPLACED_LABELS), "without its own font, the page should fail this check"


def test_a_saved_figure_brings_its_font(browser, report):
    page = browser.new_page()
    page.goto((report.parent / "figures" / "agreement.svg").as_uri())
    page.evaluate("document.fonts.ready")
    assert page.evaluate("[...document.fonts].map((font) => font.status)") == ["loaded"] * 2
    assert page.evaluate(MISPLACED_LABELS) == []
    page.close()


def test_a_figure_can_be_saved_from_the_page_alone(page, report):
    with page.expect_download() as download:
        page.locator("#roc .save").click()
    assert download.value.suggested_filename == "roc.svg"
    saved, written = download.value.path(), report.parent / "figures" / "roc.svg"
    assert ElementTree.canonicalize(from_file=saved) == ElementTree.canonicalize(from_file=written)


@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("print", 688)])
def test_the_page_its_menu_and_its_figures_fit_a_phone_and_a_sheet_of_paper(page, media, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    edges = "(all) => all.map((each) => each.getBoundingClientRect().right)"
    assert max(page.locator("svg, nav a").evaluate_all(edges)) <= width


def test_on_a_phone_a_figure_can_be_enlarged_and_a_wide_table_says_so(page):
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#marker-table .wider")).to_be_visible()
    page.locator("#auc-differences .enlarge").click()
    assert page.locator("#auc-differences svg").bounding_box()["width"] > 2 * 390


def test_a_print_says_what_was_folded_or_searched(page):
    page.locator("#marker-table input").fill("shift-1")
    page.emulate_media(media="print")
    assert "only the" in page.locator("#marker-table summary").inner_text()
    assert "not printed" not in page.locator("#marker-table summary").inner_text()
    assert "not printed" in page.locator("#log-rank summary").inner_text()


def test_without_scripts_a_link_still_opens_its_marker(browser, report):
    page = browser.new_page(java_script_enabled=False)
    page.goto(report.as_uri())
    assert not page.locator("#marker-shift-5").is_visible()
    page.get_by_role("link", name="shift-5", exact=True).click()
    assert page.locator("#marker-shift-5").is_visible()
    page.close()
