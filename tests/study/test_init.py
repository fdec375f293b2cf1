import re
import tomllib

import pandas as pd
import pytest

import markergraph
from markergraph.loaders.cohort import load_cohort
from markergraph.model.sources import CohortSource
from markergraph.study.plan import read_plan
from tests.study.small import QUICK_MARKERS, cut, edit
from tests.support import cli


def started(folder, groups, genes=("TP53", "MYC"), column="group"):
    samples = [f"S{at}" for at in range(len(groups))]
    pd.DataFrame(1.5, genes, samples).to_csv(folder / "my data.csv")
    pd.DataFrame({column: groups}, samples).to_csv(folder / "sheet.csv")
    path = markergraph.init(folder / "my data.csv", folder / "sheet.csv", folder)
    read_plan(path)
    return tomllib.loads(path.read_text(encoding="utf-8"))


def test_the_written_study_runs_on_the_workspaces_references(workspace, study, tmp_path):
    demo = tomllib.loads(study.read_text())
    for kind in ("genes", "network", "ontology"):
        if files := {
            k: study.parent / v for k, v in demo.get(kind, {}).items() if k != "min_score"
        }:
            markergraph.load(workspace, kind, **files)
    cohort = demo["cohorts"][demo["markers"]["cohort"]]
    files, out = (
        [study.parent / cohort[key] for key in ("expression", "samples")],
        tmp_path / "s.toml",
    )
    assert cli(workspace, "init", *files, "--out", out).exit_code == 0
    written = tomllib.loads(out.read_text())
    assert "network" not in written
    assert [written["markers"][key] for key in ("case", "control")] == ["tumor", "normal"]
    edit(cut(out, "subtypes"), "[markers]\n", "[markers]\n" + QUICK_MARKERS)
    # Without a section that downloads, the run needs nothing but these files.
    out.write_text(out.read_text().replace("[genes]", "").replace('download = "human"', ""))
    assert "download =" not in out.read_text()
    markergraph.run(workspace, out, tmp_path / "out")
    assert len(pd.read_csv(tmp_path / "out/markers.tsv", sep="\t")) > 0


@pytest.mark.parametrize(
    ("groups", "case", "control"),
    [
        (["metastasis", "normal colon", "primary tumor"], "primary tumor", "normal colon"),
        (["Non-Tumor", "Tumor"], "Tumor", "Non-Tumor"),
        (["mutant", "wild_type"], "mutant", "wild_type"),
        (["ER+", "ER-"], "ER+", "ER-"),
        (['a"\n[b]', "control\\é"], 'a"\n[b]', "control\\é"),
    ],
)
def test_case_and_control_are_told_by_their_names(tmp_path, groups, case, control):
    markers = started(tmp_path, groups * 3, column="kind of sample")["markers"]
    assert markers == {
        "cohort": "my_data",
        "column": "kind of sample",
        "case": case,
        "control": control,
    }


def test_subtypes_leave_out_healthy_tissue_and_references_are_found_or_downloaded(tmp_path):
    for name in ("10090.protein.links.v12.0.txt.gz", "10090.protein.info.v12.0.txt.gz"):
        (tmp_path / name).touch()
    study = started(tmp_path, ["tumor", "normal"] * 20, genes=("Trp53", "Myc"))
    assert study["subtypes"]["where"] == {"group": ["tumor"]}
    assert study["network"]["links"] == "10090.protein.links.v12.0.txt.gz"
    assert study["ontology"] == study["genes"] == {"download": "mouse"}


def test_an_existing_study_file_is_not_overwritten(tmp_path):
    (tmp_path / "study.toml").write_text("mine")
    with pytest.raises(markergraph.InputError, match="--force"):
        started(tmp_path, ["a", "b"])
    assert (tmp_path / "study.toml").read_text() == "mine"


@pytest.mark.parametrize("genes", [("YAL001C", "YBR002W"), ("TFC3", "VPS8")])
def test_the_organism_is_that_of_the_genes_and_the_files_at_hand(tmp_path, genes):
    for name in ("4932.protein.links.v12.0.txt.gz", "4932.protein.info.v12.0.txt.gz"):
        (tmp_path / name).touch()
    study = started(tmp_path, ["a", "b"], genes)
    assert study["ontology"] == study["genes"] == {"download": "yeast"}
    (tmp_path / "study.toml").unlink()
    assert started(tmp_path, ["a", "b"], ("Trp53", "Myc"))["network"] == {"download": "mouse"}


def test_each_choice_is_written_down_and_gives_the_same_cohort(tmp_path):
    files = [tmp_path / "m.csv", tmp_path / "s.csv"]
    files[0].write_text("id,TP53,MYC\nA,1.5,2\nB,3,4\n")
    files[1].write_text("chip,Condition,Donor,OS_MONTHS,OS_STATUS\nA,x,D1,6,1\nB,y,D2,24,0\n")
    path = markergraph.init(*files, tmp_path)
    assert tomllib.loads(path.read_text())["cohorts"]["m"] == {
        **{"expression": "m.csv", "samples": "s.csv", "genes_in": "columns"},
        **{"sample_column": "chip", "group_column": "Condition", "patient_column": "Donor"},
        **{"time_column": "OS_MONTHS", "time_unit": "months", "event_column": "OS_STATUS"},
    }
    sources = (
        read_plan(path).requests[-1].source,
        CohortSource(expression=files[0], samples=files[1]),
    )
    pd.testing.assert_frame_equal(*(load_cohort("m", each).value.samples for each in sources))


def from_sheet(folder, **columns):
    """The study file's [markers], and its text."""
    sheet = pd.DataFrame(columns).rename("S{}".format)
    pd.DataFrame(1.5, ["TP53", "MYC"], sheet.index).to_csv(folder / "m.csv")
    sheet.to_csv(folder / "s.csv")
    path = markergraph.init(folder / "m.csv", folder / "s.csv", folder)
    read_plan(path)
    return tomllib.loads(path.read_text())["markers"], path.read_text()


def test_follow_up_is_asked_as_survival_and_never_as_dead_against_alive(tmp_path):
    markers, text = from_sheet(
        tmp_path,
        group=["poor", "good"] * 12,
        OS_STATUS=["DECEASED", "LIVING"] * 12,
        OS_MONTHS=range(1, 25),
        age=range(40, 64),
        tube_number=range(24),
        sex=["f"] * 12 + ["m"] * 12,
    )
    assert markers == {"cohort": "m", "outcome": "survival"}
    offered = re.findall(r'^# (?:trait|column|case) = "(.*)"', text, re.M)
    assert offered == ["sex", "m", "age"]


def test_several_groups_without_a_control_are_each_set_against_the_rest(tmp_path):
    markers, text = from_sheet(tmp_path, group=["Basal", "Her2", "LumA", "Normal"] * 4)
    assert markers == {"cohort": "m", "each_group": True}
    assert '# control = "Normal"' in text


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("de.csv", ",baseMean,log2FoldChange,pvalue\nTP53,5,1,0.1\nMYC,6,-1,0.5\n", {}),
        ("de.rnk", "TP53\t2\nMYC\t-0.5\n", {}),
        ("de.csv", "group,names,scores\na,TP53,2\na,MYC,-1\nb,TP53,-2\n", {"group": "a"}),
    ],
)
def test_a_table_of_results_starts_a_study_without_a_cohort(tmp_path, name, text, keys):
    (tmp_path / name).write_text(text)
    path = markergraph.init(tmp_path / name, out=tmp_path, **keys)
    read_plan(path)
    study = tomllib.loads(path.read_text())
    assert study["differential"] == {"de": {"table": name, **keys}}
    assert study["markers"] == {"differential": "de"}


@pytest.mark.parametrize(
    "text",
    [
        "#version 2.4\nHugo_Symbol\tVariant_Classification\nTP53\tSilent\n",
        "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\nA\t1\t5\t90\t12\t-0.2\n",
        "Hugo_Symbol\tA\tB\tC\nTP53\t-1\t0\t-2\nMYC\t2\t1\t0\n",
    ],
)
def test_mutations_and_copy_numbers_are_out_of_scope(tmp_path, text):
    (tmp_path / "data.txt").write_text(text)
    with pytest.raises(markergraph.InputError, match="out of scope"):
        markergraph.init(tmp_path / "data.txt", out=tmp_path)
