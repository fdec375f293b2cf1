import re
from dataclasses import fields, replace
from fnmatch import fnmatch
from html import escape, unescape
from importlib.metadata import version
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from markergraph.model.run import STEPS
from markergraph.report.figures.by_name import draw
from markergraph.report.figures.names import FIGURE_FILES
from markergraph.report.page import write_report
from markergraph.report.saving import save
from markergraph.report.sections.classification import AT_THRESHOLD, classification_section
from tests.report.study import AWKWARD, CHECKSUM

pytestmark = pytest.mark.slow
SVG = "{http://www.w3.org/2000/svg}"


def only(run, *steps):
    return replace(run, **{step: None for step in STEPS if step not in steps})


def words(page):
    html = re.sub(r"<(script|style)>.*?</\1>", "", page.read_text("utf-8"), flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def labels(figure):
    return [text.text for text in ElementTree.parse(figure).iter(f"{SVG}text")]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_no_meaningless_number(page):
    html = re.sub(r"base64,[^\")]*", "", page.read_text("utf-8"))
    assert not re.findall(r"(?<![A-Za-z])(?:nan|inf)\b.{0,40}|>None<", html)


def test_the_same_run_gives_the_same_bytes(study, report, tmp_path):
    run, expression = study
    write_report(run, tmp_path, expression.iloc[::-1, ::-1])
    assert contents(tmp_path) == contents(report.parent)


def test_every_finding_and_note_is_on_the_page_with_those_of_loading(run, report):
    told = [*run.results.values(), *run.inputs]
    sentences = [s for each in told for s in (*getattr(each, "findings", ()), *each.notes)]
    assert run.inputs[0].notes
    assert [sentence for sentence in sentences if sentence not in words(report)] == []


@pytest.mark.parametrize(
    "term", [r"\bq\b", r"\bK\b", "AUC", "[Rr]ewired", r"\b[Vv]iew", "[Hh]azard ratio"]
)
def test_a_term_is_explained_before_it_is_used(report, term):
    page = re.sub(r"<(?!/?dfn)[^>]*>", " ", report.read_text("utf-8").partition("<main>")[2])
    assert page[: re.search(term, page).start()].endswith("<dfn>")


def test_every_figure_is_saved_and_says_that_it_is_simulated(report):
    figures = {path.name: labels(path) for path in (report.parent / "figures").iterdir()}
    assert all(any(fnmatch(name, pattern) for pattern in FIGURE_FILES) for name in figures)
    assert {name.removesuffix(".svg") for name in figures} >= {
        *("marker-shift-1", "markers-overview", "markers-nulls"),
        *("auc-by-k", "auc-differences", "roc"),
        *("heatmap-M1", "heatmap-markers", "consensus-matrix", "choice-of-k", "agreement"),
        *("module-nulls", "kaplan-meier", "kaplan-meier-second", "random-signatures", "cox"),
    }
    assert all("Simulated data" in " ".join(texts) for texts in figures.values())
    assert "These data are simulated" in words(report)
    assert_no_meaningless_number(report)


def test_a_ranking_that_chance_explains_is_in_no_figure_or_table(study, tmp_path):
    run, expression = study
    table = run.markers.markers
    assert (table.loc[table["ranking"] == "subgroup", "q"] <= 0.05).any()
    table = table.assign(q=table["q"].mask(table["ranking"] == "subgroup", 0.2))
    markers = replace(run.markers, markers=table, findings=(), methods="")
    page = write_report(replace(only(run), markers=markers), tmp_path, expression)
    assert not re.findall(r"subgroup-\d", page.read_text("utf-8"))
    assert "subgroup" not in " ".join(labels(tmp_path / "figures" / "markers-nulls.svg"))


def test_each_subtypes_members_are_listed(run, report):
    assignments = run.subtypes.assignments.query("partition == 'consensus'")
    listed = words(report).partition("The members of each group")[2]
    assert assignments["subtype"].nunique() > 1
    for subtype, samples in assignments.groupby("subtype")["sample"]:
        assert f"consensus {subtype} {', '.join(samples)} " in listed


def test_a_test_without_accuracy_is_named_and_only_then(run):
    def caption(performance):
        section = classification_section(replace(run.classification, performance=performance))
        return next(block.caption for block in section.blocks if block.name == "measures")

    given = run.classification.performance.assign(accuracy=0.9)
    withheld = given.assign(cohort="lopsided", **dict.fromkeys(AT_THRESHOLD, np.nan))
    assert "no row" not in caption(given)
    assert "no row for lopsided:" in caption(pd.concat([given, withheld]))


def test_real_data_is_not_called_simulated(run, tmp_path):
    page = write_report(replace(only(run, "markers"), simulated=False), tmp_path)
    assert not re.search("simulated data|are simulated|were simulated", words(page), re.IGNORECASE)


def test_methods_give_values_versions_and_checksums_but_no_folder(run, report):
    methods = " ".join(words(report).rpartition("Methods")[2].split())
    for expected in (
        *(" ".join(result.methods.split()) for result in run.results.values()),
        *(
            "markergraph 1.2.3",
            f"numpy {version('numpy')}",
            "permutations = 20",
            "a confidence of at least 0.4",
            "physical network of STRING 12.0",
            "Szklarczyk D, et al. (2023)",
            "Dao P, et al. (2010)",
        ),
        *(f"matrix.tsv {CHECKSUM}", f"sheet.csv {CHECKSUM}"),
    ):
        assert expected in methods
    assert "secret-folder" not in report.read_text("utf-8")


@pytest.mark.parametrize("gene", AWKWARD)
def test_awkward_names_are_text_in_saved_figures(run, gene, tmp_path):
    name = run.markers.activity_genes.query("gene == @gene")["marker"].iloc[0]
    save(draw(run, name), tmp_path / "marker.svg")
    assert gene in labels(tmp_path / "marker.svg")


@pytest.mark.parametrize("step", STEPS)
def test_any_step_makes_a_page_alone_and_with_any_table_empty(study, step, tmp_path, monkeypatch):
    run, expression = study
    # Enrichment describes markers, and a marker cannot be without its genes and samples.
    run, result = only(run, step, "markers" if step == "enrichment" else step), getattr(run, step)
    inseparable = {"members", "samples"} if step == "markers" else set()
    tables = {
        field.name: table.iloc[:0]
        for field in fields(result)
        if isinstance(table := getattr(result, field.name), pd.DataFrame)
    }
    # The figures are built, but most of the time would go into saving them again and again.
    monkeypatch.setattr(
        "markergraph.report.page.svg_of",
        lambda figure: escape(" ".join(t.get_text() for ax in figure.axes for t in ax.texts)),
    )
    for emptied in (
        tables,
        *({name: table} for name, table in tables.items() if name not in inseparable),
    ):
        values = expression if emptied.keys() & {"altered", "subgroups"} else None
        page = write_report(replace(run, **{step: replace(result, **emptied)}), tmp_path, values)
        assert all(sentence in words(page) for sentence in (*result.findings, result.methods))
        assert_no_meaningless_number(page)


def test_markers_without_expression_keep_their_networks(run, tmp_path):
    write_report(only(run, "markers"), tmp_path, None)
    drawn = labels(tmp_path / "figures" / "marker-shift-1.svg")
    members = run.markers.members.query("marker == 'shift-1'")["gene"]
    assert {gene for gene in members if gene not in AWKWARD} <= set(drawn)
    assert "z-score" not in drawn


def test_ten_thousand_samples_make_a_page_no_larger_than_a_few_hundred_do(run, tmp_path):
    genes, sizes = run.markers.members["gene"].unique(), []
    for count in (200, 10_000):
        names = [*run.markers.samples["sample"], *map(str, range(count))]
        samples = pd.DataFrame({"sample": names, "is_case": np.arange(len(names)) % 4 > 0})
        values = np.random.default_rng(0).normal(size=(len(genes), len(names)))
        large = replace(only(run), markers=replace(run.markers, samples=samples))
        page = write_report(large, tmp_path, pd.DataFrame(values, genes, names))
        sizes.append(page.stat().st_size)
    assert sizes[1] <= sizes[0]
