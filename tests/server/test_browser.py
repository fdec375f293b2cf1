import json
import struct
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect, sync_playwright

import markergraph
from markergraph.model.address import Address
from markergraph.queries.captions import sample_captions
from markergraph.queries.cookbook import saved_queries
from markergraph.server import jars
from markergraph.server.browser import NODES, link
from markergraph.server.pages import EDITS
from markergraph.study.browse import drawing_query, example_parameters
from tests.durability.support import studies
from tests.needs import program
from tests.study.small import edit
from tests.support import cli, emptied

QUIET = "gpu quic background-networking component-update sync"
PATIENCE = 120_000
NAME = "R&D #1 + 50% <b>'"
RED, BLUE = "#D55E00", "#0072B2"


@pytest.fixture(scope="module")
def run(running, tmp_path_factory):
    study = studies(tmp_path_factory.mktemp("inputs"), seed=0) / "all.toml"
    edit(study, "permutations = 0", "permutations = 30")
    edit(study, "[subtypes]\n", '[subtypes]\nvalidate = "b"\nk = 2\n')
    return markergraph.run(emptied(running), study, name=NAME)


@pytest.fixture(scope="module")
def page(running, run):
    """Signed in. No test may cause an error in it, or a request to another machine."""
    errors, hosts = [], set()
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROWSER", "true")
        flags = [f"--disable-{feature}" for feature in QUIET.split()]
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=flags)
        page = chromium.new_page(viewport={"width": 1300, "height": 800})
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).hostname))
        page.goto(cli(running, "db", "browser", "RETURN 1").stdout.strip())
        page.get_by_test_id("password").fill(cli(running, "db", "password").stdout.strip())
        page.get_by_test_id("connect").click()
        page.get_by_test_id("password").wait_for(state="detached")
        page.wait_for_function("localStorage['neo4j.connections']?.includes('\"password\":\"')")
        yield page
        chromium.close()
    assert errors == []
    assert hosts - {None} == {"127.0.0.1"}


def draw(page, workspace, *command):
    page.goto(cli(workspace, *command).stdout.strip())
    page.get_by_text("You are connected as user").wait_for()
    page.get_by_test_id("editor-Run").click()
    page.locator("g.node").first.wait_for()
    return drawn(page)


def drawn(page):
    """The fill of each node, by its caption without spaces."""
    return dict(
        page.locator("g.node").evaluate_all("""nodes => nodes.map(node => [
            [...node.querySelectorAll('.caption')].map(line => line.textContent).join('')
                .replace(/\\s/g, ''),
            node.querySelector('.b-outline').getAttribute('fill')])""")
    )


def double_click(page, text):
    """What it adds."""
    before = drawn(page)
    page.locator("g.node").filter(has_text=text).first.dispatch_event("dblclick")
    expect(page.locator("g.node")).not_to_have_count(len(before), timeout=PATIENCE)
    return {caption: fill for caption, fill in drawn(page).items() if caption not in before}


def test_a_marker_shows_its_signs_and_a_double_click_its_cases_by_name(running, run, page):
    members = run.markers.members.query("marker == 'shift-1'")
    picture = draw(page, running, "show", "shift-1", "--browser")
    expected = {
        gene + ("▲" if sign > 0 else "▼"): RED if sign > 0 else BLUE
        for gene, sign in zip(members["gene"], members["sign"], strict=True)
    }
    (marker,) = picture.keys() - expected.keys()
    assert marker.startswith("shift-1")
    assert picture == expected | {marker: NODES["Significant"][1]}

    added = double_click(page, "shift-1")
    supporters, altered = (
        set(cases.query("marker == 'shift-1'")["sample"])
        for cases in (run.markers.support, run.markers.altered)
    )
    assert {name for name, fill in added.items() if fill == NODES["Supporter"][1]} == supporters
    others = {name for name, fill in added.items() if fill == NODES["Sample"][1]}
    assert others == altered - supporters


def test_a_double_click_on_a_hub_gene_adds_its_markers_and_best_partners(running, run, page):
    gene = run.markers.members.query("marker == 'shift-1'")["gene"].iloc[0]
    weak = """
        MATCH (a:Gene {symbol: $gene})-[old:INTERACTS]-() WITH a, old LIMIT 1
        MATCH (b:Gene) WHERE NOT (a)-[:INTERACTS]-(b) AND a <> b WITH a, old, b LIMIT 600
        CREATE (a)-[:INTERACTS {owner: old.owner, score: 1}]->(b)"""
    markergraph.query(running, weak, {"gene": gene}, write=True)
    best = markergraph.query(running, parameters={"gene": gene}, saved="neighbours")["partner"][:10]
    draw(page, running, "db", "browser", f"MATCH (g:Gene {{symbol: '{gene}'}}) RETURN g")
    added = double_click(page, gene)
    markergraph.query(running, "MATCH ()-[x:INTERACTS {score: 1}]->() DELETE x", write=True)
    assert {name for name, fill in added.items() if fill == NODES["Gene"][1]} == set(best)
    assert any(name.startswith("shift-1") for name in added)
    assert NODES["GoTerm"][1] in added.values()
    assert not {NODES["Cohort"][1], NODES["Markergraph"][1]} & set(added.values())


def test_a_row_of_a_matrix_shows_its_values_as_numbers(running, run, page):
    pattern = "MATCH (g:Gene {symbol: 'SIM0000'})-[m:MEASURED_IN]->(c:Cohort {name: 'b'})"
    stored = markergraph.query(running, f"{pattern} RETURN m.values AS cells")["cells"].item()
    draw(page, running, "db", "browser", f"{pattern} RETURN g, m, c")
    page.locator("g.relationship").first.dispatch_event("mousedown")
    first = f"{struct.unpack_from('<f', stored)[0]:.5g}"
    expect(page.get_by_test_id("viz-details-pane-properties-table")).to_contain_text(
        f"values{first},"
    )


def test_a_subtype_keeps_the_second_cohort_apart(running, run, page):
    first, second = (
        sorted(result.assignments.query("partition == 'consensus' and subtype == 'S1'")["sample"])
        for result in (run.subtypes, run.assignment)
    )
    picture = draw(page, running, "show", "consensus/S1", "--browser")
    for label, samples in (("Sample", first), ("OtherCohort", second)):
        assert sorted(name for name, fill in picture.items() if fill == NODES[label][1]) == samples
    shown = markergraph.show(running, "consensus/S1")
    assert (shown["size"], shown["samples"]) == (len(first), first)
    assert shown["assigned_later"] == {"b": second}


def test_favourites_run_as_they_are_and_bring_the_style_back(running, run, page):
    assert any(name.startswith("shift-1") for name in draw(page, running, "db", "browser"))
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text("markergraph", exact=True).click()

    def run_favourite(title):
        page.get_by_text(title).first.click()
        expect(page.get_by_test_id("activeEditor")).to_contain_text(title, timeout=PATIENCE)
        page.get_by_test_id("editor-Run").click()

    stored = json.loads(page.evaluate("localStorage['neo4j.documents']"))
    ours = [each["content"] for each in stored if each.get("folder") == "markergraph"]
    assert len(ours) == len(markergraph.saved_queries()) + 1
    assert not [text for text in ours if "$" in text or '"your ' in text]

    page.goto(cli(running, "db", "browser", ":style reset").stdout.strip())
    page.get_by_text("You are connected as user").wait_for()
    page.get_by_test_id("editor-Run").click()
    page.wait_for_function("!localStorage['neo4j.grass'].includes('node.Up')")
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text("markergraph", exact=True).click()
    run_favourite("restore-style")
    page.wait_for_function("localStorage['neo4j.grass'].includes('node.Up')")
    run_favourite("draw-marker")
    page.locator(f"g.node circle[fill='{RED}'], g.node circle[fill='{BLUE}']").first.wait_for()


def test_every_saved_query_runs_with_the_examples_and_each_drawing_draws(running, run):
    examples = example_parameters(running)
    for saved in saved_queries().values():
        flags = [f"--param={name}={examples[name]}" for name in saved.parameters]
        text = cli(running, "db", "browser", "--text", "--saved", saved.name, *flags).stdout
        answer = markergraph.query(running, text)
        assert len(answer) or saved.name in ("shared-markers", "markers-in-module"), saved.name
    for name, kind in (("M1", "module"), ("consensus", "view")):
        assert (
            markergraph.query(running, drawing_query(running, name))[kind][0]["local_name"] == name
        )
    assert "--param gene=" in cli(running, "db", "browser", "--saved", "neighbours").stderr


def test_a_marker_leads_to_its_validation(running, run):
    found = markergraph.query(running, parameters={"marker": "shift-2"}, saved="marker-validation")
    columns = ["cohort", "genes_measured", "effect", "auc", "p", "holds"]
    expected = run.classification.validation.query("marker == 'shift-2'")[columns]
    assert len(expected)
    assert found[columns].to_numpy().tolist() == expected.to_numpy().tolist()
    assert markergraph.show(running, "shift-2")["validation"]["b"]["auc"] == expected["auc"].item()


@pytest.mark.parametrize(
    "form",
    [
        "GSM21500{}",
        "TCGA-A6-26{}-01A-01R-1410-07",
        "a_long_name_that_the_sequencing_core_gave_{}_L001_R1.sorted.bam",
        "{1}_left_and_much_text_between_the_two_parts_that_differ_{2}",
    ],
)
def test_captions_fit_a_circle_and_tell_samples_apart(form):
    names = [form.format(n, *divmod(n, 10)) for n in range(10, 99)]
    captions = sample_captions(names)
    assert len(set(captions)) == len(names)
    assert max(len(line) for caption in captions for line in caption.split(" ")) <= 10
    assert max(map(len, captions)) <= 43


def test_every_edit_of_the_pages_finds_its_one_place():
    with ZipFile(next(jars.install().glob("neo4j-browser-*.jar"))) as jar:
        pages = b"".join(jar.read(name) for name in jar.namelist() if "/preview/" not in name)
    assert [pages.count(old.encode()) for old in EDITS] == [1] * len(EDITS)


@pytest.mark.parametrize(
    ("uri", "page"),
    [
        ("bolt://graph.example:7687", "http://graph.example:7474/browser/?"),
        ("neo4j+s://neo4j:secret@graph.example", "https://graph.example:7473/browser/?"),
        ("bolt://[::1]:7000", "http://[::1]:7474/browser/?"),
    ],
)
def test_a_link_to_your_own_server_takes_the_usual_port_and_no_password(uri, page):
    made = link(Address(uri, password="secret"), "RETURN 1")
    assert made.startswith(page)
    assert "secret" not in made
