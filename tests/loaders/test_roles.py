"""Which column is the sample, the group, the patient, the time and the event."""

import numpy as np
import pandas as pd
import pytest

from markergraph.loaders.cohort import cohort_from_frames, load_cohort
from markergraph.model.errors import InputError
from markergraph.model.sources import CohortSource

pytestmark = [pytest.mark.slow, pytest.mark.versions]

NAN = np.nan


@pytest.fixture(scope="session")
def load(write):
    """Load sheets whose rows are divided by bars, beside a matrix of the given samples."""

    def loaded(sheet, second=None, samples=(), **options):
        files = {"samples": sheet, "patients": second}
        if samples:
            files["expression"] = f"gene,{','.join(samples)}|TP53" + ",1.5" * len(samples)
        paths = {key: write(text.replace("|", "\n")) for key, text in files.items() if text}
        return load_cohort("c", CohortSource(**paths, **options))

    return loaded


def follow_up(loaded, per_year=1):
    samples = loaded.value.samples
    return np.column_stack([samples["time"] * per_year, samples["event"]])


def said(loaded):
    return " ".join(loaded.notes)


def test_row_numbers_do_not_name_samples_that_another_column_names(load):
    loaded = load(",chip,group|1,2,b|2,3,c|3,1,a", samples="123")
    assert list(loaded.value.samples["group"]) == list("abc")
    assert "'chip' names the samples" in said(loaded)


def test_two_columns_that_name_the_samples_differently_need_a_choice(load):
    sheet = "array,slide,group|1,2,a|2,1,b"
    with pytest.raises(InputError, match=r"array, slide.*`sample_column`"):
        load(sheet, samples="12")
    chosen = load(sheet, samples="12", sample_column="slide")
    assert list(chosen.value.samples["group"]) == ["b", "a"]


@pytest.mark.parametrize(
    "column",
    ["Patient No", "pair id", "subject", "Donor", "individual:ch1", "cases.submitter_id"],
)
def test_a_patient_column_is_found_by_any_usual_name(load, column):
    samples = load(f"sample,{column}|A,7|B,7|C,8|D,unknown").value.samples
    assert list(samples["patient"].fillna("")) == ["7", "7", "8", ""]


@pytest.mark.parametrize(
    ("column", "values"),
    [("case", "0 1"), ("donor", "healthy patient"), ("subject", "human human")],
)
def test_kinds_of_people_are_not_patients(load, column, values):
    rows = "|".join(f"S{at},{value}" for at, value in enumerate(values.split() * 4))
    loaded = load(f"sample,{column}|{rows}")
    assert "patient" not in loaded.value.samples
    assert "`patient_column`" in said(loaded)


@pytest.mark.parametrize(
    ("role", "one", "other"), [("patient", "donor", "pair"), ("group", "condition", "tissue")]
)
def test_columns_that_disagree_on_a_role_need_a_choice(load, role, one, other):
    sheet = f"sample,{one},{other}|A,a1,b1|B,a1,b2|C,a2,b1|D,a2,b2"
    with pytest.raises(InputError, match=rf"{one}, {other}.*`{role}_column`"):
        load(sheet)
    chosen = load(sheet, **{f"{role}_column": other}).value.samples
    assert list(chosen[role]) == ["b1", "b2"] * 2
    assert role not in load(sheet, **{f"{role}_column": "none"}).value.samples
    agreeing = load(f"sample,{one},{other}|A,a1,b1|B,a1,b1|C,a2,b2").value.samples
    assert list(agreeing[role]) == ["a1", "a1", "a2"]


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,os_months,os_status|A,24,1 = alive|B,6,0 (Dead)",
        "sample,OS (months),RFS (months),event,Vital Status|A,24,3,1,Living|B,6,6,0,Deceased",
        "sample,os_months,event,rfs_months,rfs_event|A,24,0,3,1|B,6,1,6,0",
        "sample,t.os (months),e.os,t.rfs,e.rfs|A,24,0,3,1|B,6,1,6,0",
        "sample,patient,time_months,status,metastasis|A,7,24,0,1|B,8,6,1,0",
        "sample,survival_months,censored,status|A,24,1,alive|B,6,0,dead",
        "sample,followup_months,status,death|A,24,tumor,no death|B,6,normal,death",
        "sample,vital_status,months_to_death,months_to_last_followup|A,Alive,0,24|B,Dead,6,0",
    ],
)
def test_the_living_have_no_event_however_the_sheet_says_so(load, sheet):
    np.testing.assert_allclose(follow_up(load(sheet), 12), [[24, 0], [6, 1]])


@pytest.mark.parametrize(
    "column", ["censored", "CNSR", "alive", "survived", "overall_survival", "status (0=dead)"]
)
def test_flags_under_a_name_that_means_the_opposite_need_event_values(load, column):
    sheet = f"sample,time_years,{column}|A,2,1|B,1,0"
    unasked = load(sheet)
    assert "time" not in unasked.value.samples
    assert "`event_values`" in said(unasked)
    with pytest.raises(InputError, match="could mean either"):
        load(sheet, event_column=column)
    found = load(sheet, event_column=column, event_values=("0",))
    np.testing.assert_array_equal(follow_up(found), [[2, 0], [1, 1]])


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,os_months,rfs_months,event|A,24,3,1|B,6,6,0",
        "sample,time_months,dead,relapse|A,24,0,1|B,6,1,0",
        "sample,os_months,followup|A,24,yes|B,6,no",
        "sample,os_months,relapse|A,24,1|B,6,0",
        "sample,os_months,status|A,24,relapse|B,6,no relapse",
    ],
)
def test_an_event_that_may_be_another_outcomes_is_not_taken(load, sheet):
    loaded = load(sheet)
    assert not {"time", "event"} & set(loaded.value.samples)
    assert "`event_column`" in said(loaded)


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("sample,time_years,status,dead|A,2,1,0|B,1,0,1", {}, "status, dead.*`event_column`"),
        ("sample,os_years,fu_years,dead|A,2,5,0|B,1,1,1", {}, "fu_years, os_years.*`time_column`"),
        ("sample,os_years,dead|A,2,x|B,1,y", {"event_values": ("x", "z")}, "No dead is 'z'"),
        (
            "sample,os_years,rfs_years,rfs_event|A,2,1,1",
            {"time_column": "os_years", "event_column": "rfs_event"},
            "columns of one outcome",
        ),
        (
            "sample,days_to_death,vital_status|A,0,Alive|B,0,Alive|C,90,Dead",
            {"time_unit": "days"},
            "2 have no time",
        ),
    ],
)
def test_doubtful_follow_up_is_refused_with_the_remedy(load, sheet, options, message):
    with pytest.raises(InputError, match=message):
        load(sheet, **options)
    assert "time" not in load(sheet, time_column="none").value.samples


def test_a_bare_time_waits_for_its_unit_in_files_and_frames(load):
    frame = pd.DataFrame({"time": [34, 5], "event": [0, 1]}, ["A", "B"])
    for loaded in (load("sample,time,event|A,34,0|B,5,1"), cohort_from_frames("c", None, frame)):
        assert "time" not in loaded.value.samples
        assert "`time_unit`" in said(loaded)
    months = cohort_from_frames("c", None, frame, time_unit="months")
    np.testing.assert_allclose(follow_up(months, 12), [[34, 0], [5, 1]])


def test_a_time_that_cannot_be_right_spoils_only_its_own_patient(load):
    loaded = load("sample,os_months,os_event|A,24,0|B,-1,0|C,9999,1|D,6,1|E,0,0")
    np.testing.assert_allclose(follow_up(loaded, 12)[:, 0], [24, NAN, NAN, 6, 0])
    assert "B (-1), C (9999)" in said(loaded)
    halves = "sample,vital_status,days_to_death,days_to_last_follow_up|"
    loaded = load(halves + "A,Dead,0,50|B,Dead,70,50|C,Alive,0,90")
    np.testing.assert_allclose(follow_up(loaded, 365.25)[:, 0], [NAN, 70, 90])


@pytest.mark.parametrize(
    "header",
    [
        "submitter_id,vital_status,days_to_death,days_to_last_follow_up,treatment_type",
        "case_submitter_id,vital_status,days_to_death,days_to_last_follow_up,treatment_type",
        "cases.submitter_id,demographic.vital_status,demographic.days_to_death,"
        "diagnoses.days_to_last_follow_up,treatment_type",
    ],
)
def test_gdcs_rows_for_each_treatment_become_one_for_each_patient(load, header):
    rows = ["1,Alive,'--,80,Surgery", "1,Alive,'--,700,Drug", "2,Dead,30,'--,Drug"]
    clinical = "|".join([header, *(f"TCGA-QQ-000{row}" for row in rows)])
    samples = ["TCGA-QQ-0001-01A", "TCGA-QQ-0001-11A", "TCGA-QQ-0002-01A"]
    loaded = load(None, clinical, samples)
    np.testing.assert_allclose(follow_up(loaded, 365.25), [[700, 0], [700, 0], [30, 1]])
    assert list(loaded.value.samples["patient"]) == [sample[:12] for sample in samples]
    assert loaded.value.samples["treatment_type"].iloc[0] == "Drug; Surgery"
    with pytest.raises(InputError, match=r"TCGA-QQ-0002.*disagree on .*vital_status"):
        load(None, clinical + "|TCGA-QQ-0002,Alive,30,'--,Drug", samples)


def test_gdcs_clinical_folder_gives_the_living_their_last_visit(tmp_path):
    (tmp_path / "clinical.tsv").write_text(
        "cases.submitter_id\tdemographic.vital_status\tdemographic.days_to_death\n"
        "A\tAlive\t'--\nB\tAlive\t'--\nC\tDead\t30\n"
    )
    source = CohortSource(patients=tmp_path)
    assert "follow_up.tsv" in said(load_cohort("c", source))
    (tmp_path / "follow_up.tsv").write_text(
        "cases.submitter_id\tfollow_ups.days_to_follow_up\nA\t90\nA\t700\nB\t5\nC\t9\n"
    )
    found = follow_up(load_cohort("c", source), 365.25)
    np.testing.assert_allclose(found, [[700, 0], [5, 0], [30, 1]])


def test_a_pooled_sample_has_each_value_once(load):
    sheet = (
        "Sample ID\tCase ID\tSample Type|a, b\tC1, C1\tPrimary Tumor, Primary Tumor|c\tC1\tNormal"
    )
    samples = load(sheet).value.samples
    assert samples[["patient", "group"]].to_numpy().tolist() == [
        ["C1", "Primary Tumor"],
        ["C1", "Normal"],
    ]


def test_xenas_two_sheets_are_joined_by_sample_in_either_order(load):
    phenotype = "submitter_id.samples,sample_type.samples|S1,Tumor|S2,Normal|S3,Tumor|S8,Tumor"
    survival = "sample,OS,_PATIENT,OS.time|S3,0,P2,1461|S1,1,P1,500|S2,1,P1,500|S9,0,P9,7"
    for sheets in ((phenotype, survival), (survival, phenotype)):
        loaded = load(*sheets, samples=["S1", "S2", "S3", "S4"])
        np.testing.assert_allclose(follow_up(loaded, 365.25), [[500, 1], [500, 1], [1461, 0]])
        assert list(loaded.value.samples["group"]) == ["Tumor", "Normal", "Tumor"]


def test_columns_of_one_name_are_kept_once_or_numbered(load):
    samples = load("sample,site,site,arm,arm|A,x,x,p,q").value.samples
    assert samples.loc["A"].to_dict() == {"arm (1)": "p", "arm (2)": "q", "site": "x"}
