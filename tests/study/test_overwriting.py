"""Each command that writes files leaves the user's own alone."""

import shutil

import pytest

import markergraph
from tests.study.small import cut, files_in
from tests.support import cli


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("run inputs/demo.toml --out .", "survival.tsv"),
        ("run inputs/demo.toml --out .", "report.html"),
        ("export clinical.tsv", "clinical.tsv"),
        ("demo --out .", "markers.tsv"),
        ("demo --out .", "inputs/demo.toml"),
    ],
)
@pytest.mark.slow
def test_a_users_file_is_refused_before_a_server_starts(study, tmp_path, monkeypatch, words, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("my work")
    before = files_in(tmp_path)
    result = cli(markergraph.Workspace(tmp_path / "workspace"), *words.split())
    assert result.exit_code == 2
    assert name in result.stderr
    assert "--overwrite" in result.stderr
    assert files_in(tmp_path) == before


def test_report_and_export_replace_their_own_files_and_others_only_if_told(
    running, finished, tmp_path
):
    out = shutil.copytree(finished[1] / "out", tmp_path / "out")
    for words, path in (
        (("report", "--out", out), out / "markers.tsv"),
        (("export", out / "activities.tsv"), out / "activities.tsv"),
    ):
        assert cli(running, *words).exit_code == 0
        written = path.read_bytes()
        path.write_text("my work")
        assert "--overwrite" in cli(running, *words).stderr
        assert path.read_text() == "my work"
        assert cli(running, *words, "--overwrite").exit_code == 0
        assert path.read_bytes() == written
    assert cli(running, "export", out / "activities.tsv", "--cohort", "simulated_b").exit_code == 0


def test_not_even_overwrite_replaces_an_input(running, finished):
    sheet = finished[1] / "inputs" / "simulated_a_samples.tsv"
    before = sheet.read_bytes()
    assert "this input" in cli(running, "export", sheet, "--overwrite").stderr
    assert sheet.read_bytes() == before


def test_another_study_runs_into_the_same_folder_beside_the_users_files(
    running, finished, study, tmp_path
):
    out = shutil.copytree(finished[1] / "out", tmp_path / "out")
    (out / "survival.tsv").write_text("my work")
    markergraph.run(running, cut(study, "subtypes"), out)
    assert (out / "survival.tsv").read_text() == "my work"
    assert (out / "report.html").read_bytes() != (finished[1] / "out" / "report.html").read_bytes()
    assert not list(out.glob("figures/kaplan-meier*"))
