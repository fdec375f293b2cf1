"""Subtypes, of the same study or stored, in place of a column of the sample sheet."""

import pandas as pd
import pytest

import markergraph
from markergraph import InputError
from markergraph.analysis.simulate import simulate
from markergraph.study.demo import write_study
from tests.study.small import QUICK_SUBTYPES, edit, write_small_study
from tests.support import emptied

QUICK = {"permutations": 0, "rewirings": 0, "resamples": 0}
TWO_GROUPS = 'case = "tumor"\ncontrol = "normal"\n'
EACH_SUBTYPE = 'column = "consensus"\neach_group = true\n'
COHORT = "simulated_a"


def subtypes_of(result, partition="consensus"):
    table = result.assignments
    return table[table["partition"] == partition].set_index("sample")["subtype"].to_dict()


def groups_of(run):
    return run.markers.samples.set_index("sample")["group"].to_dict()


@pytest.fixture(scope="module")
def both(running, tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    study = write_small_study(folder / "inputs")
    edit(study, TWO_GROUPS, EACH_SUBTYPE)
    return markergraph.run(emptied(running), study, folder / "out", name="both"), study


def test_one_study_finds_subtypes_and_then_their_complexes(running, both):
    run, study = both
    assert groups_of(run) == subtypes_of(run.subtypes)
    markers = pd.read_csv(study.parents[1] / "out/markers.tsv", sep="\t")
    assert set(markers["case"]) <= set(subtypes_of(run.subtypes).values())
    assert markers["q"].isna().all()
    assert "These samples cannot tell" in (study.parents[1] / "out/report.html").read_text("utf-8")
    holds = run.classification.validation.set_index("marker")["holds"]
    assert holds[markers.loc[markers["rank"] == 1, "name"]].all()
    assert markergraph.run(running, study, name="both").name == "both"


def test_the_newest_subtypes_are_meant_unless_a_run_is_named(running, both):
    newer = markergraph.subtypes(running, COHORT, where={"group": "tumor"}, k=2, name="newer")
    assert subtypes_of(newer.subtypes) != subtypes_of(both[0].subtypes)
    for column, source in (("Consensus", newer), ("both/consensus", both[0])):
        mined = markergraph.mine(running, COHORT, column=column, each_group=True, **QUICK)
        assert groups_of(mined) == subtypes_of(source.subtypes)
        assert f"run {source.name}" in markergraph.show(running, mined.name)["uses"]
    markergraph.drop(running, "newer", drop_runs=True)


def test_a_run_keeps_to_the_subtypes_that_it_was_made_with(running, both):
    inside = {name for name, own in subtypes_of(both[0].subtypes).items() if own == "S1"}
    mined = markergraph.mine(running, COHORT, where={"consensus": "S1"}, **QUICK)
    assert set(mined.markers.samples["sample"]) == inside
    markergraph.subtypes(running, COHORT, where={"group": "normal"}, k=2, name="normals")
    assert set(markergraph.activities(running, mined.name).index) == inside
    markergraph.drop(running, "normals")


def test_a_second_cohort_has_the_subtypes_that_it_was_assigned(running, both):
    mined = markergraph.mine(running, "simulated_b", column="consensus", each_group=True, **QUICK)
    assert groups_of(mined) == subtypes_of(both[0].assignment)


def test_survival_is_compared_within_subtypes(running, both):
    quick = {"permutations": 100, "random_signatures": 0, "cox_modules": 0}
    plain, within = (
        markergraph.survival(
            running, COHORT, run="both", strata=strata, **quick
        ).survival.tests.set_index("partition")["p"]["consensus"]
        for strata in (None, "consensus")
    )
    assert plain < 1
    assert not within < 1


def test_a_view_that_was_not_found_is_named(running, both):
    with pytest.raises(InputError, match=r"no 'view9' in the run both"):
        markergraph.mine(running, COHORT, covariates=["factor(view9)"], case="tumor")


def test_before_any_subtypes_the_message_says_how_to_get_them(workspace, study):
    edit(study, TWO_GROUPS, EACH_SUBTYPE)
    edit(study, "[subtypes]\n", "[subtypes]\nuse_markers = true\n")
    with pytest.raises(InputError, match="Leave out use_markers"):
        markergraph.run(workspace, study)
    study.write_text(study.read_text().partition("[subtypes]")[0])
    with pytest.raises(InputError, match="markergraph subtypes"):
        markergraph.run(workspace, study)


def test_a_study_that_finds_no_subtypes_is_kept_without_its_markers(workspace, tmp_path):
    study = write_study(simulate(cases=60, controls=20), tmp_path)
    matrix = pd.read_csv(tmp_path / f"{COHORT}.tsv", sep="\t", index_col=0)
    for number, gene in enumerate(matrix.index):
        matrix.loc[gene] = matrix.loc[gene].sample(frac=1, random_state=number).to_numpy()
    matrix.to_csv(tmp_path / f"{COHORT}.tsv", sep="\t")
    edit(study, TWO_GROUPS, EACH_SUBTYPE)
    edit(study, 'validate = "simulated_b"\n', QUICK_SUBTYPES)
    run = markergraph.run(workspace, study)
    assert set(subtypes_of(run.subtypes).values()) == {"none"}
    assert run.markers is None
