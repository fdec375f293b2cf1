import csv
import io
import re
from pathlib import Path

import pandas as pd
import pytest

from markergraph.report.figures.names import FIGURES
from markergraph.report.files import replacing
from markergraph.report.tables import table_text


def cells(table):
    return list(csv.reader(io.StringIO(table_text(table)), delimiter="\t"))


@pytest.mark.parametrize(
    "name", ["=1+1", "+A1", "-2+3", "- 1+A1", "@SUM(A1)", " =1", "\t=1", "-1\n+2"]
)
def test_a_formula_is_marked_as_text_in_cell_and_heading(name):
    assert cells(pd.DataFrame({name: [name]})) == [[f"'{name}"], [f"'{name}"]]


@pytest.mark.parametrize(
    "name", ["MCM2+ CDKN1A-", "-", "+", "-1.5", "-1e-3", "<script>", '"}) DETACH DELETE', "a\t=1"]
)
def test_other_text_is_read_back_as_it_was(name):
    assert cells(pd.DataFrame({name: [name]})) == [[name], [name]]


def test_numbers_keep_six_digits_and_missing_values_are_blank():
    table = pd.DataFrame({"name": ["=a", None], "p": [-1.23456789e-9, None], "n": [1234567, 2]})
    assert cells(table)[1:] == [["'=a", "-1.23457e-09", "1234567"], ["", "", "2"]]
    assert table.loc[0, "name"] == "=a"


def test_an_empty_table_keeps_its_headings():
    assert table_text(pd.DataFrame(columns=["gene", "p"])) == "gene\tp\n"


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    def fail_halfway():
        with replacing(tmp_path / "table.tsv") as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "table.tsv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_manual_names_every_table_and_column(run):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text("utf-8")
    names = [name for stem, table in run.tables.items() for name in (f"{stem}.tsv", *table)]
    numbered = re.compile(r"view\d|M\d")
    assert [n for n in names if f"`{n}`" not in manual and not numbered.match(n)] == []
    assert [name for name in FIGURES if not re.search(rf"\| `{name}[`\[-]", manual)] == []
