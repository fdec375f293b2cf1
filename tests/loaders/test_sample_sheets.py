import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markergraph.loaders.cohort import cohort_from_frames, load_cohort
from markergraph.model.errors import InputError
from markergraph.model.sources import CohortSource
from tests.loaders.saving import saved, styles

YEARS = {"time_unit": "years"}


@pytest.fixture(scope="session")
def load(write):
    """Load a sheet, beside a matrix whose one row numbers the given samples."""

    def loaded(sheet, samples=(), name="sheet.txt", **options):
        numbers = map(str, range(len(samples)))
        text = "\t".join(["gene", *samples]) + "\n" + "\t".join(["TP53", *numbers])
        expression = write(text) if samples else None
        return load_cohort(
            "c", CohortSource(expression=expression, samples=write(sheet, name), **options)
        )

    return loaded


@given(
    st.lists(st.tuples(st.integers(0, 240), st.booleans()), min_size=1, max_size=6),
    st.sampled_from([("0", "1"), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), ("FALSE", "TRUE")]),
    st.sampled_from([("OS days", 365.25), ("OS_MONTHS", 12), ("Follow-up (years)", 1)]),
    styles,
)
def test_follow_up_is_the_same_in_any_words_unit_and_style(load, patients, words, unit, style):
    rows = [[words[event], f"00{at}", time / 4] for at, (time, event) in enumerate(patients)]
    samples = load(
        saved([["Vital status", "Sample ID", unit[0]], *rows[::-1]], **style)
    ).value.samples
    assert list(samples.index) == [f"00{at}" for at in range(len(patients))]
    assert list(samples["time"]) == [time / 4 / unit[1] for time, _ in patients]
    assert list(samples["event"]) == [event for _, event in patients]


@pytest.mark.parametrize(
    ("in_matrix", "in_sheet", "name"),
    [
        ("TCGA.A6.2671", "TCGA-A6-2671", "TCGA-A6-2671"),
        ("TCGA-A6-2671", "TCGA.A6.2671", "TCGA-A6-2671"),
        ("X123", "123", "123"),
        ("X01005", "01005", "01005"),
        ("01005", "1005", "01005"),
        ("1005", "01005", "01005"),
        ("tumor a", "Tumor_A", "Tumor_A"),
        ("/data/run/HBR_1.bam", "HBR_1", "HBR_1"),
        ("TCGA-A6-2671-01A-11R", "TCGA-A6-2671-01", "TCGA-A6-2671-01A-11R"),
    ],
)
def test_mangled_names_find_their_sample(load, in_matrix, in_sheet, name):
    cohort = load(f"id,group\nother,a\n{in_sheet},b\n", [in_matrix, "other"]).value
    assert cohort.samples["group"].to_dict() == {name: "b", "other": "a"}
    assert cohort.expression.loc["TP53"].to_dict() == {name: 0, "other": 1}


def test_names_that_differ_only_in_spelling_stay_apart(load):
    cohort = load("sample,group\n01,a\n1,b\na-1,c\na.1,d\n", ["a.1", "a-1", "1", "01"]).value
    assert list(cohort.samples["group"]) == list("abcd")
    assert list(cohort.expression.loc["TP53"]) == [3, 2, 1, 0]


def test_samples_on_one_side_only_are_left_out_and_named(load):
    loaded = load("sample,group\nA,x\n", ["A", "B"])
    assert list(loaded.value.expression) == ["A"]
    assert "1 sample of the matrix that the sheet lacks: B" in loaded.notes[1]
    both = load("sample,group\nA,x\nC,y\n", ["A", "B"], shared_samples_only=True)
    assert list(both.value.samples.index) == ["A"]


def test_the_users_own_columns_take_their_roles(load):
    samples = load(
        "Who;Arm;Group;FU;State;Age\nA;Tumour;1;24;2;50,5\nB;tumor;2;6;1;NA\nC;tumor;3;;;61\n",
        sample_column="who",
        group_column="Arm",
        time_column="FU",
        time_unit="months",
        event_column="State",
        event_values=("2",),
    ).value.samples
    assert list(samples["group"]) == ["tumor"] * 3
    np.testing.assert_array_equal(samples[["time", "event"]], [[2, 1], [0.5, 0], [np.nan] * 2])
    assert list(samples["Age"].dropna()) == ["50.5", "61"]
    assert list(samples["Group in file"]) == list("123")


def test_signs_in_group_names_are_not_spelling(load):
    groups = load("sample,group\nA,ER+\nB,ER-\nC,-\nD,NA\n").value.samples["group"]
    assert list(groups.dropna()) == ["ER+", "ER-", "-"]


def test_a_time_in_an_unknown_unit_is_not_loaded(load):
    loaded = load("sample,OS,OS.time\nA,1,30\n")
    assert "time" not in loaded.value.samples
    assert "`time_unit`" in loaded.notes[0]
    assert load("sample,OS,OS.time\nA,1,30\n", time_unit="months").value.samples["time"]["A"] == 2.5


def test_a_time_takes_the_event_of_its_own_endpoint(load):
    text = "sample,OS_MONTHS,OS_STATUS,DFS_MONTHS,DFS_STATUS\nA,24,0:LIVING,12,1:Recurred\n"
    samples = load(text, time_column="DFS_MONTHS").value.samples
    assert samples.loc["A", ["time", "event"]].tolist() == [1, 1]
    samples = load(text, event_column="DFS_STATUS").value.samples
    assert samples.loc["A", ["time", "event"]].tolist() == [1, 1]


def test_gdc_times_come_from_death_or_last_follow_up(load):
    text = "case_id\tvital_status\tdays_to_death\tdays_to_last_follow_up\n"
    text += "A\tDead\t1461\t9\nB\tAlive\t'--\t730.5\n"
    assert list(load(text).value.samples["time"]) == [4, 2]


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("sample,group\nA,x\nA,y\n", {}, "line 3: The sample name 'A' is repeated"),
        ("sample,group\nA,x\n,y\n", {}, "line 3: A sample has no name"),
        ("A,x\nB,y\n", {}, "Add a header"),
        ("sample group\nA primary tumor\nB normal\n", {}, "line 2: This row has 3 cells"),
        ("sample,group\nP,x\nQ,y\n", {}, "No sample of the sheet is in the matrix.*P, Q.*A, B"),
        ("sample,group\nA,x\nC,y\n", {}, "line 3: .*Only the sheet has C.*only the matrix has B"),
        ("sample,group,Group\nA,x,y\n", {}, "line 1: Two columns"),
        ("sample,arm\nA,x\n", {"group_column": "arms"}, "Did you mean 'arm'"),
        ("sample,time,event\nB,400,1\nA,200,0\n", YEARS, "cannot be in years"),
        ("sample,time,event\nB,1,1\nA,soon,0\n", YEARS, "line 3: .*'soon' is not a number"),
        ("sample,time,event\nA,1,1\nB,2,2\n", YEARS, "line 3: .*`event_values`"),
        ("sample,fu,event\nA,1,1\n", {"time_column": "fu"}, "unit of 'fu' is not stated"),
        ("sample,os_days,event\nA,1,1\n", {"time_unit": "months"}, "called 'os_days'"),
        ("sample,time,censored\nA,1,1\n", {"event_column": "censored"}, "could mean either"),
        ("sample,time\nA,1\n", {"time_unit": "days"}, "set `event_column`"),
    ],
)
def test_a_faulty_sheet_is_refused(load, sheet, options, message):
    with pytest.raises(InputError, match=rf"sheet\.txt.*{message}"):
        load(sheet, ["A", "B"], **options)


def test_one_workbook_can_hold_the_matrix_and_a_sheet_with_merged_cells(tmp_path):
    path, book = tmp_path / "study.xlsx", openpyxl.Workbook()
    values, sheet = book.active, book.create_sheet("Samples")
    for row in (["gene", 1, 2], ["TP53", 5, 6]):
        values.append(row)
    for row in (["sample", "group"], [1, "tumor"], [2]):
        sheet.append(row)
    sheet.merge_cells("B2:B3")
    book.save(path)
    with pytest.raises(InputError, match="Several worksheets hold tables: Sheet, Samples"):
        load_cohort("c", CohortSource(expression=path))
    source = CohortSource(
        expression=path, samples=path, worksheet="Sheet", samples_worksheet="samples"
    )
    assert load_cohort("c", source).value.samples["group"].to_dict() == {"1": "tumor", "2": "tumor"}


def test_a_sheet_can_be_a_frame_with_any_types():
    expression = pd.DataFrame([[1, 2]], ["TP53"], [20, 10])
    sheet = pd.DataFrame(
        {"group": [1.0, np.nan], "time": [6, 18], "event": [True, False]}, [10, 20]
    )
    cohort = cohort_from_frames("c", expression, sheet, time_unit="months").value
    assert cohort.samples.fillna({"group": ""}).to_numpy().tolist() == [["1", 0.5, 1], ["", 1.5, 0]]
    assert list(cohort.expression.loc["TP53"]) == [2, 1]


@given(st.lists(st.sampled_from([0, 1]), max_size=6), st.booleans())
def test_a_cls_file_labels_the_columns_in_their_order(load, labels, by_name):
    labels, classes = [0, *labels, 1], ["MUT", "WT"]
    samples = [f"S{9 - at}" for at in range(len(labels))]
    written = " ".join(classes[label] if by_name else str(label) for label in labels)
    cohort = load(f"{len(labels)} 2 1\n# MUT WT\n{written}\n", samples, "p.cls").value
    assert list(cohort.samples["group"][samples]) == [classes[label] for label in labels]


def test_a_cls_file_that_programs_read_in_opposite_ways_is_refused(load):
    with pytest.raises(InputError, match=r"line 3: .*programs disagree"):
        load("2 2 1\n# MUT WT\n1 0\n", ["A", "B"], "p.cls")
