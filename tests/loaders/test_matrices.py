import datetime
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from markergraph.loaders import limits, tables
from markergraph.loaders.cohort import cohort_from_frames, load_cohort
from markergraph.loaders.labels import load_labels
from markergraph.model.errors import InputError
from markergraph.model.sources import CohortSource, LabelsSource
from tests.loaders.saving import saved, styles

GENES = ["EGFR", "KRAS", "MYC", "TP53"]
SAMPLES = ["01", "02", "03"]
PLAIN = pd.DataFrame([[1.5, 2, 3], [4, np.nan, 6.25]], ["SEPTIN2", "TP53"], ["A", "B", "C"])


def matrix(path, names=None, **options):
    return load_cohort("c", CohortSource(expression=path, **options), names).value.expression


def assert_same(found, expected):
    assert set(found.dtypes) == {np.dtype("float32")}
    pd.testing.assert_frame_equal(
        found, expected.astype("float32"), check_names=False, check_exact=True
    )


values = st.integers(-40_000, 40_000).map(lambda hundredths: hundredths / 100) | st.just(np.nan)


@given(arrays(float, (4, 3), elements=values), st.booleans(), st.randoms(), styles)
def test_a_matrix_is_the_same_in_any_order_direction_and_style(
    write, names, cells, turned, random, style
):
    cells[0] = 0.25
    expected = pd.DataFrame(cells, GENES, SAMPLES)
    table = expected.loc[random.sample(GENES, 4), random.sample(SAMPLES, 3)]
    table = table.T if turned else table
    rows = [[random.choice(["", "id"]), *table.columns]]
    for name, row in table.iterrows():
        rows.append([name, *("NA" if np.isnan(cell) else cell for cell in row.tolist())])
    assert_same(matrix(write(saved(rows, **style)), names), expected)


@pytest.mark.parametrize(
    "text",
    [
        '"A" "B" "C"\n"SEPT2" 1.5 2 3\n"TP53" 4 NA 6.25\n',
        "A\tB\tC\n4735\t1.5\t2\t3\n7157\t4\t\t6.25\n",
        '"","gene","A","B","C"\n"1","SEPT2",1.5,2,3\n"2","TP53",4,NA,6.25\n',
        "C,B,A,symbol\n3,2,1.5,2-Sep\n6.25,-inf,4,TP53\n",
        "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\tC\n\t4735\t1.5\t2\t3\nTP53\t7157\t4\tNA\t6.25\n",
        "sep=;\n;tumor;;normal\ngene;A;B;C\nSEPT2;1,5;2;3\nTP53;4;#N/A;6,25\nTotal;5,5;2;9,25\n",
        "gene,sample,tpm\nTP53,C,6.25\nSEPT2,A,1.5\nSEPT2,B,2\nSEPT2,C,3\nTP53,A,4\n",
        "#1.2\n2\t3\nName\tDescription\tA\tB\tC\nx1\tSEPT2\t1.5\t2\t3\n7157\tna\t4\t\t6.25\n",
        "#1.3\n2\t3\t1\t1\nid\tgc\tA\tB\tC\nage\tna\t7\t8\t9\n4735\t0\t1.5\t2\t3\nTP53\t0\t4\t\t6.25\n",
        "REF,A,B,C\ngene_id,count,count,count\nSEPT2|4735,1.5,2,3\n?|7157,4,NA,6.25\n",
        'gene, A, B, C\nClass, 0, 0, 1\n"SEPT2", "1.5", 2, 3\nTP53, 4, , 6.25\n',
        "gene,A,B,C,Empty\nSEPT2,1.5,2,3,\nTP53,4,,6.25,\n__no_feature,9,9,9,9\n",
    ],
)
def test_other_layouts_give_the_same_matrix(write, names, text):
    assert_same(matrix(write(text), names), PLAIN)


def test_workbooks_parquet_h5ad_and_frames_give_the_same_matrix(tmp_path, names):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Values")
    for row in (["gene", *"ABC"], [datetime.date(2023, 9, 2), 1.5, 2, 3], [7157, 4, None, "6.25"]):
        sheet.append(row)
    book.save(tmp_path / "m.xlsx")
    PLAIN.to_parquet(tmp_path / "m.parquet")
    PLAIN.T.reset_index(names="sample").to_parquet(tmp_path / "turned.parquet")
    for path in tmp_path.iterdir():
        assert_same(matrix(path, names), PLAIN)
    for frame in (
        PLAIN,
        PLAIN.T,
        PLAIN.reset_index(),
        PLAIN.astype(object),
        PLAIN.convert_dtypes(),
    ):
        assert_same(cohort_from_frames("c", frame, names=names).value.expression, PLAIN)


@pytest.mark.versions
def test_an_h5ad_file_brings_its_sample_sheet_and_layers(tmp_path, names):
    # anndata writes pandas' older kind of text only.
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", False):
        import anndata

        obs = pd.DataFrame({"group": list("xyx")}, index=list("ABC"))
        data = anndata.AnnData(PLAIN.T.to_numpy(), obs, pd.DataFrame(index=["SEPT2", "7157"]))
        data.layers["double"] = data.X * 2
        data.write_h5ad(tmp_path / "m.h5ad")
        data.X = None
        data.write_h5ad(tmp_path / "bare.h5ad")
    cohort = load_cohort("c", CohortSource(expression=tmp_path / "m.h5ad"), names).value
    assert_same(cohort.expression, PLAIN)
    assert list(cohort.samples["group"]) == list("xyx")
    assert_same(matrix(tmp_path / "m.h5ad", names, layer="double"), PLAIN * 2)
    with pytest.raises(InputError, match=r"no layer 'doubel'.*Did you mean 'double'"):
        matrix(tmp_path / "m.h5ad", layer="doubel")
    with pytest.raises(InputError, match=r"no layer 'X'.*double"):
        matrix(tmp_path / "bare.h5ad")


def test_a_real_cohort_is_the_same_by_symbol_entrez_and_ensembl(shared, hgnc, write, monkeypatch):
    table = pd.read_csv(shared / "data/cohorts/colon_tcga/expression.tsv.gz", sep="\t", index_col=0)
    columns = ["symbol", "entrez_id", "ensembl_gene_id"]
    ids = pd.read_csv(
        shared / "data/genes/hgnc_complete_set.txt.gz", sep="\t", usecols=columns, dtype=str
    )
    for column in columns:
        ids = ids.dropna().drop_duplicates(column, keep=False)
    ids = ids[ids["symbol"].isin(table.index)].sort_values("symbol")
    expected = table.loc[ids["symbol"]].sort_index(axis=1)
    monkeypatch.setattr(tables, "BLOCK", 200_000)
    for index in (ids["symbol"], ids["entrez_id"], ids["ensembl_gene_id"] + ".12"):
        renamed = expected.set_axis(list(index))
        assert_same(matrix(write(renamed.to_csv(sep=";", decimal=",")), hgnc), expected)
        assert_same(matrix(write(renamed.T.to_csv()), hgnc), expected)


def test_rows_of_one_gene_are_all_kept_in_an_order_of_their_own(write):
    first, second = (matrix(write(f"gene,A\nMYC,{a}\nMYC,{b}\n")) for a, b in ("12", "21"))
    assert sorted(first["A"]) == [1, 2]
    assert_same(first, second)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,A,A\nTP53,1,2\n", "line 1: The sample name 'A' is repeated"),
        ("sample,TP53,MYC\nA,1,2\nA,3,4\n", "line 3: .*'A' is repeated, here and on line 2"),
        ("gene,A,B\nTP53,1,2\n\nMYC,3,low\n", "line 4: In column B, 'low' is not a number"),
        ("gene,A,B\nTP53,1,2\nMYC,3", "line 3: This row has 2 cells.*cut short"),
        ("gene,A,,C\nTP53,1,2,3\n", "line 1: Column 3 holds values but has no name"),
        ("TP53,1.5,2.5\nMYC,3.5,4.5\n", "Add a header"),
        ("TP53,15,25\nMYC,35,45\n", "Add a header"),
        ("A,B\n1.5,2.5\n3.5,4.5\n", "No column names the rows"),
        (",A\n1,5\n2,6\n3,7\n4,8\n", "numbered, not named"),
        ("ID_REF,A\n7157,5\n4609,6\n", "numbered, not named"),
        ("gene,A\nfoo,1\nbar,2\n", "2 match no known gene"),
        ("gene,A\nTP53,NA\n", "Every value"),
        ("#1.2\n2\t1\nName\tDescription\tA\nTP53\tna\t1\n", "line 2: .*promises 2 rows"),
        ("#1.2\n1\t1\n\nName\tDescription\tA\nTP53\tna\t1\n", "line 3: The header belongs"),
    ],
)
def test_a_faulty_matrix_is_refused(write, names, text, message):
    with pytest.raises(InputError, match=message):
        matrix(write(text), names)


def test_numbered_samples_may_come_before_the_gene_column(write):
    assert matrix(write("002,001,gene\n1,2,TP53\n")).to_dict("list") == {"001": [2], "002": [1]}


def test_a_column_of_text_is_named_as_it_is_left_out(write):
    loaded = load_cohort("c", CohortSource(expression=write("gene,A,A call\nTP53,1,P\n")))
    assert list(loaded.value.expression) == ["A"]
    assert "not samples: A call" in loaded.notes[1]


def test_frames_get_the_checks_of_files():
    with pytest.raises(InputError, match="In row TP53, column B, 'low' is not a number"):
        cohort_from_frames("c", PLAIN.assign(B=[2, "low"]))
    with pytest.raises(InputError, match="numbered, not named"):
        cohort_from_frames("c", PLAIN.reset_index(drop=True))
    with pytest.raises(InputError, match="'A' is repeated"):
        cohort_from_frames("c", PLAIN.set_axis(list("ABA"), axis=1))


@pytest.mark.parametrize(("limit", "message"), [("SAMPLES", "samples"), ("VALUES", "rows of 3")])
def test_a_matrix_past_a_limit_is_refused(write, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"more than . {message}"):
        matrix(write(PLAIN.to_csv()))


@given(
    arrays(np.int8, (4, 3), elements=st.integers(-1, 1)),
    st.sampled_from([("0", "1", "-1"), ("0", "+", "-"), ("0.0", "Up", "Down")]),
    styles,
)
def test_labels_are_the_same_as_numbers_signs_and_words(write, signs, words, style):
    rows = [[gene, *(words[sign] for sign in row)] for gene, row in zip(GENES, signs, strict=True)]
    path = write(saved([["gene", *SAMPLES], *rows[::-1]], **style))
    found = load_labels(LabelsSource(labels=path)).value.signs
    pd.testing.assert_frame_equal(found, pd.DataFrame(signs, GENES, SAMPLES), check_names=False)


def test_labels_of_one_gene_merge_and_other_values_are_refused(write, names):
    path = write("gene,A,B,C\nKRAS,1,1,0\nKRAS2,0,-1,-1\n")
    assert load_labels(LabelsSource(labels=path), names).value.signs.to_numpy().tolist() == [
        [1, 0, -1]
    ]
    with pytest.raises(InputError, match=r"line 3: In column B, 0\.5 is not a label"):
        load_labels(LabelsSource(labels=write("gene,A,B\nMYC,1,0\nTP53,0,0.5\n")))
