"""The manual's examples run as written."""

import inspect
import re
import runpy
import shlex
import subprocess
import sys
import webbrowser
from pathlib import Path

import nbclient
import nbformat
import pytest
from typer.testing import CliRunner

import markergraph
from markergraph.analysis.simulate import simulate
from markergraph.cli.app import app
from markergraph.queries.cookbook import saved_queries
from markergraph.study.demo import write_study

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", lambda *_, **__: True)
    yield tmp_path
    for password in tmp_path.rglob("neo4j/password"):
        markergraph.Workspace(password.parents[1]).stop()


@pytest.mark.parametrize(
    ("page", "report"),
    [("README.md", "out/report.html"), ("docs/tutorial.md", "final/report.html")],
)
def test_every_command_that_needs_no_download_works(empty_folder, page, report):
    for line in "".join(blocks(page, "sh")).splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["markergraph"] and not {"fetch", "--download"} & set(words):
            result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
            assert result.exit_code == 0, (line, result.stderr)
    assert "shift-1" in (empty_folder / report).read_text()


def test_the_python_examples_work(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("MARKERGRAPH_HOME", str(workspace.server.home))
    write_study(simulate(), tmp_path / "markergraph-demo" / "inputs")
    script = [sys.executable, "-c", "".join(blocks("docs/python.md", "python"))]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"Markers .*signature.*: mean AUC .* on simulated_b", done.stdout)


@pytest.mark.slow
def test_the_example_notebook_runs_and_draws(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert sum("image/png" in kinds or "image/svg+xml" in kinds for kinds in shown) == 3
    assert "complex-1" in (tmp_path / "out" / "report.html").read_text()


def test_the_type_stubs_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "write_stubs.py"))["stubs"]().items():
        assert path.read_text() == text


def test_no_public_function_hides_its_keywords():
    public = [getattr(markergraph, name) for name in markergraph.__all__]
    public += [getattr(markergraph.pl, name) for name in markergraph.pl.__all__]
    frames = markergraph.frames
    public += [each for each in vars(frames).values() if inspect.getmodule(each) is frames]
    signatures = [inspect.signature(each) for each in public if inspect.isfunction(each)]
    assert len(signatures) > 40
    assert [each for each in map(str, signatures) if "**" in each] == []


@pytest.mark.slow
def test_a_type_checker_knows_the_keywords(tmp_path):
    script = tmp_path / "script.py"
    calls = ('case="tumor", covariates=["age"]', "min_sise=3", 'density="high"')
    lines = [f"mg.mine(mg.Workspace(), {keywords})" for keywords in calls]
    script.write_text("\n".join(["import markergraph as mg", *lines]))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", script]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert re.findall(r"script.py:(\d): error", said) == ["3", "4"], said


def test_the_options_page_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_options.py"))
    assert writer["PAGE"].read_text() == writer["page"]()


def test_the_graph_page_lists_every_saved_query():
    page = (ROOT / "docs" / "graph.md").read_text()
    assert [s.name for s in saved_queries().values() if s.description not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
