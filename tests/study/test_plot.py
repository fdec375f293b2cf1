"""Any one figure of a stored run, as a file or in Python."""

import pytest

import markergraph
from tests.support import cli


@pytest.mark.parametrize(("ending", "start"), [("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_the_ending_chooses_the_format(running, finished, tmp_path, ending, start):
    path = tmp_path / f"roc.{ending}"
    assert cli(running, "plot", "roc", path).exit_code == 0
    assert path.read_bytes().startswith(start)


def test_a_marker_that_the_report_leaves_out_is_drawn_with_its_heatmap(running, finished, tmp_path):
    run, folder = finished
    name = run.markers.markers["name"].iloc[-1]
    assert not (folder / "out" / "figures" / f"marker-{name}.svg").exists()
    assert cli(running, "plot", name, tmp_path / "one.svg").exit_code == 0
    svg = (tmp_path / "one.svg").read_text("utf-8")
    genes = run.markers.activity_genes.query("marker == @name")["gene"]
    assert all(f">{text}</text>" in svg for text in (*genes, "z-score"))
    assert any(ax.images for ax in markergraph.pl.marker(run, name, running).axes)


def test_kaplan_meier_takes_a_cohort_and_the_users_names(running, finished, tmp_path):
    words = ("kaplan-meier-consensus", tmp_path / "km.svg", "--cohort", "simulated_b")
    assert cli(running, "plot", *words, "--rename", "S1=Basal").exit_code == 0
    svg = (tmp_path / "km.svg").read_text("utf-8")
    assert ">Basal</text>" in svg
    assert ">simulated_b" in svg


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [
        ("rok", "new.pdf", "Did you mean 'roc'"),
        ("roc", "new.jpg", "pdf, png, svg"),
        ("shift-999", "new.pdf", "no marker 'shift-999'"),
        ("roc", "mine.pdf", "--overwrite"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(running, finished, tmp_path, name, file, message):
    (tmp_path / "mine.pdf").write_text("my work")
    result = cli(running, "plot", name, tmp_path / file)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"mine.pdf": "my work"}
