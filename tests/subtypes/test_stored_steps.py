import pytest

import markergraph
from tests.subtypes.test_adjusting import batched
from tests.support import cli

pytestmark = pytest.mark.slow

STUDY = """
[sets.processes]
sets = "sets.gmt"
[cohorts.first]
expression = "first.tsv"
samples = "first_samples.tsv"
[cohorts.second]
expression = "second.tsv"
samples = "second_samples.tsv"
[subtypes]
cohort = "first"
validate = "second"
sets = "processes"
adjust_for = "batch"
"""


def test_adjust_for_reaches_every_step_from_the_study_file_and_the_command_line(
    workspace, tmp_path
):
    for seed, name in enumerate(("first", "second")):
        cohort = batched(seed, name)
        cohort.expression.to_csv(tmp_path / f"{name}.tsv", sep="\t", index_label="gene")
        cohort.samples.to_csv(tmp_path / f"{name}_samples.tsv", sep="\t", index_label="sample")
    sets = cohort.expression.index.to_numpy().reshape(-1, 30)
    lines = ("\t".join([f"set{number}", "", *genes]) for number, genes in enumerate(sets))
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    (tmp_path / "study.toml").write_text(STUDY)
    whole = markergraph.run(workspace, tmp_path / "study.toml", tmp_path / "out")
    kinds = whole.tables["assignment"].groupby(cohort.samples["kind"].to_numpy())["consensus"]
    assert sorted(map(tuple, kinds.unique())) == [("S1",), ("S2",)]
    assert (tmp_path / "out" / "module_scores.tsv").read_text().startswith("sample\tM1\tM2\n")

    for line in ("modules first --sets processes", "subtypes first --adjust-for batch --name s"):
        result = cli(workspace, *line.split())
        assert result.exit_code == 0, result.stderr
    again = markergraph.assign(workspace, "second", run="s")
    assert again.tables["assignment"].equals(whole.tables["assignment"])
