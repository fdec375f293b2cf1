"""The slow test that `.ci/versions` adds to the quick ones, as it reaches every library."""

import pytest

from tests.study.small import write_small_study
from tests.support import cli

pytestmark = pytest.mark.versions


def test_a_study_goes_from_its_files_to_its_report_and_exports(workspace, tmp_path):
    study, out = write_small_study(tmp_path / "inputs"), tmp_path / "out"
    result = cli(workspace, "run", study, "--out", out)
    assert result.exit_code == 0, result.stderr
    assert "Findings" in result.stdout
    assert (out / "survival.tsv").stat().st_size
    assert list(out.glob("figures/*"))
    for ending in ("gmt", "graphml", "cx2", "tsv"):
        assert cli(workspace, "export", out / f"export.{ending}").exit_code == 0
