"""The made-up files of shared/cases, against the answers in its README."""

import shutil
import tomllib

import numpy as np
import pytest

import markergraph
from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.gene_sets import load_gene_sets
from markergraph.loaders.network import load_network
from markergraph.loaders.ontology import load_ontology
from markergraph.model import sources
from markergraph.model.errors import InputError

pytestmark = pytest.mark.slow


def test_genes_named_by_strings_ids_give_the_planted_marker(shared, workspace, tmp_path):
    case = shutil.copytree(shared / "cases/few-network-genes", tmp_path / "case")
    (case / "study.toml").write_text(
        '[network]\nlinks = "links.txt"\ninfo = "info.txt"\n'
        '[cohorts.c]\nexpression = "m.tsv"\nsamples = "s.tsv"\n'
        '[markers]\ncase = "mutant"\ncontrol = "WT"\n'
    )
    markergraph.run(workspace, case / "study.toml", tmp_path / "out")
    assert "ABC10" in (tmp_path / "out/markers.tsv").read_text().splitlines()[1]


def test_each_case_is_read_rightly(shared, hgnc, tmp_path, monkeypatch):
    monkeypatch.chdir(shared / "cases")

    def read(case, expression=None, samples=None, patients=None, names=None, **options):
        files = {"expression": expression, "samples": samples, "patients": patients}
        paths = {key: f"{case}/{file}" for key, file in files.items() if file}
        return load_cohort("c", sources.CohortSource.of(**paths, **options), names)

    def sheet(*files, **options):
        return read(*files, **options).value.samples

    def genes(*files, **options):
        return list(read(*files, **options).value.expression.index)

    def edges(file, names=None):
        found = load_network(sources.NetworkSource.of(links=file), names).value.edges
        return found.to_numpy().tolist()

    assert list(sheet("row-numbers", "m.csv", "s.csv")["group"][["1", "2"]]) == ["tumor"] * 2
    for file in ("prefix.csv", "two-outcomes.csv"):
        assert list(sheet("events", None, file)["event"]) == [0, 1]
    with pytest.raises(InputError, match="could mean either"):
        read("events", None, "censored.csv", event_column="censored")
    assert "time" not in sheet("only-the-dead", None, "s.tsv")
    for case in ("followup-as-genes", "old-htseq-rows", "class-row"):
        assert genes(case, "m.tsv") == ["MYC", "TP53"]
    assert list(sheet("followup-as-genes", "m.tsv")["futime"]) == ["2140", "477"]
    assert list(sheet("followup-as-genes", "m.tsv")["fustat"]) == ["0", "1"]
    assert list(sheet("class-row", "m.tsv")["group"]) == ["Basal", "LumA"]
    assert list(sheet("per-sample-files", "rsem").index) == ["A", "B"]
    assert list(sheet("per-sample-files", "rsem/A.genes.results").index) == ["A"]
    sets = load_gene_sets(sources.GeneSetsSource.of(sets="gmt-no-description/s.gmt")).value
    assert list(sets.members["name"].value_counts()) == [3, 3]
    assert len(edges("sif-header/n.sif")) == 2
    assert genes("dates", "dates.csv", names=hgnc) == ["EGFR", "KRAS", "MYC", "TP53"]
    yeast = shutil.copytree("init-yeast", tmp_path / "yeast")
    study = tomllib.loads(markergraph.init(yeast / "m.tsv", yeast / "s.tsv", yeast).read_text())
    assert study["genes"] == study["ontology"] == {"download": "yeast"}

    for file in ("2020.tsv", "2025.tsv"):
        found = sheet("gdc-clinical", "m.tsv", None, file)[["time", "event"]]
        np.testing.assert_allclose(found * [365.25, 1], [[900, 0], [400, 1]])
    negative = read("negative-time", None, "s.tsv")
    np.testing.assert_array_equal(negative.value.samples["time"], [2.5, 1, np.nan])
    assert "C (-0.23)" in " ".join(negative.notes)
    xena = sheet("xena-two-sheets", "m.tsv", "phenotype.tsv", "survival.tsv")
    assert list(xena["group"]) == ["Primary Tumor", "Solid Tissue Normal"]
    assert list(xena["time"]) == [400 / 365.25] * 2
    nested = sheet("geo-nested-characteristics", "g.txt")[["time", "event"]]
    assert nested.to_numpy().tolist() == [[2.5, 1], [7, 0]]
    with pytest.raises(InputError, match="`patients_worksheet`"):
        read("patients-worksheet", "m.tsv", None, "p.xlsx")
    chosen = sheet("patients-worksheet", "m.tsv", None, "p.xlsx", patients_worksheet="Data")
    assert list(chosen["time"]) == [2.5, 1]
    assert list(sheet("repeated-column", None, "s.csv")["group"]) == ["tumor", "normal"]
    assert list(sheet("maxquant", "proteinGroups.txt", "s.tsv")["group"]) == ["x", "y"]
    for file in ("hippie.txt", "mitab.txt"):
        assert ["MDM2", "TP53", 760] in edges(f"hippie-mitab/{file}", hgnc)
    zipped = sources.OntologySource.of(terms="zipped-obo/go.zip", annotations="zipped-obo/a.gaf")
    assert list(load_ontology(zipped).value.annotations["gene"]) == ["TP53"]
