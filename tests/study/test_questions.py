"""Each question from a study file and the command line, through the graph."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import markergraph
from tests.markers.test_questions import EDGES, patients, spelled, table_of
from tests.support import cli

INPUTS = """
[network]
links = "network.tsv"
[cohorts.c0]
expression = "c0.tsv"
samples = "c0_samples.tsv"
[cohorts.c1]
expression = "c1.tsv"
samples = "c1_samples.tsv"
[differential.a]
table = "a.rnk"
[markers]
permutations = 39
rewirings = 2
resamples = 2
ks = [1, 5]
"""


@pytest.fixture
def ask(workspace, tmp_path):
    EDGES.to_csv(tmp_path / "network.tsv", sep="\t", index=False)
    for cohort in (patients(), patients(seed=1)):
        cohort.expression.rename_axis("gene").to_csv(tmp_path / f"{cohort.name}.tsv", sep="\t")
        sheet = cohort.samples.rename_axis("sample").rename(columns={"time": "time_years"})
        sheet.to_csv(tmp_path / f"{cohort.name}_samples.tsv", sep="\t")
    ranks = table_of(patients())[["gene", "score"]]
    ranks.to_csv(tmp_path / "a.rnk", sep="\t", index=False, header=False)

    def run(keys):
        (tmp_path / "study.toml").write_text(INPUTS + keys)
        result = cli(workspace, "run", str(tmp_path / "study.toml"), "--out", str(tmp_path / "out"))
        assert result.exit_code == 0, result.stderr
        return {p.stem: pd.read_csv(p, sep="\t") for p in (tmp_path / "out").glob("*.tsv")}

    return run


def genes(markers):
    return set(markers["extended"].iloc[0].split())


def test_survival_from_the_study_file_to_new_patients(ask, workspace, tmp_path):
    tables = ask('cohort = "c0"\noutcome = "survival"\ncovariates = ["age"]\nvalidate = ["c1"]')
    assert genes(tables["markers"]) == spelled(0, "+")
    assert tables["classification"].query("method == 'markers'")["concordance"].iloc[0] > 0.65
    assert tables["validation"]["holds"][0]
    assert (tables["hazard_ratios"]["hazard_ratio"] > 1).all()
    assert set(tables["risk_curves"]["group"]) == {"high risk", "low risk"}
    called = markergraph.predict(workspace, expression=tmp_path / "c1.tsv", k=1)
    assert set(called["predicted"]) == {"high risk", "low risk"}
    planted = patients(seed=1).expression[:8].mean()[called["sample"]]
    assert stats.pearsonr(called["score"], planted).statistic > 0.95


def test_a_trait_is_cross_validated_and_the_commands_agree(ask, workspace):
    tables = ask('cohort = "c0"\ntrait = "response"')
    assert genes(tables["markers"]) == spelled(8, "-")
    assert set(tables["classification"]["scheme"]) == {"within"}
    assert "hazard_ratios" not in tables
    assert cli(workspace, "mine", "c0", "--trait", "response", "--rewirings", "0").exit_code == 0
    told = json.loads(cli(workspace, "classify", "--ks", "1", "--ks", "5", "--json").stdout)
    figures = [row["concordance"] for row in told["classification"]]
    assert np.allclose(figures, tables["classification"]["concordance"], atol=1e-3)


def test_each_group_is_named_in_the_tables(ask):
    tables = ask('cohort = "c0"\neach_group = true\nvalidate = ["c1"]')
    assert genes(tables["markers"].query("case == 'B'")) == spelled(24, "-")
    assert tables["validation"].groupby("case")["holds"].first().tolist() == [True] * 3


def test_a_table_of_results_is_tested_in_a_cohort(ask, workspace):
    tables = ask('differential = "a"\ncase = "A"\ncontrol = "C"\nvalidate = ["c1"]')
    assert genes(tables["markers"]) == spelled(16, "+")
    assert tables["markers"]["q"].isna().all()
    assert tables["validation"]["holds"][0]
    assert markergraph.mine(workspace, differential="a", rewirings=0).name == "a-markers"
    with pytest.raises(markergraph.InputError, match="makes no classifier"):
        markergraph.predict(workspace, cohort="c1")
