import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markergraph.loaders.genes import load_gene_names
from markergraph.loaders.resolve import resolve
from markergraph.model.errors import InputError
from markergraph.model.sources import GenesSource


def resolved(written, names, **options):
    return resolve(pd.Series(written), names, None, **options)


@pytest.mark.parametrize(
    ("written", "symbol", "outcome"),
    [
        ("KRAS", "KRAS", "matched"),
        ("kras", "KRAS", "renamed"),
        ("KRAS2", "KRAS", "renamed"),
        ("P53", "TP53", "renamed"),
        ("C1ORF43", "C1orf43", "renamed"),
        ("HLA.A", "HLA-A", "renamed"),
        ("7157", "TP53", "renamed"),
        ("7157.0", "TP53", "renamed"),
        ("X7157", "TP53", "renamed"),
        ("ENSG00000141510.17", "TP53", "renamed"),
        ("NM_015449.4", "C1orf43", "renamed"),
        ("?|7157", "TP53", "renamed"),
        ("TP53 (7157)", "TP53", "renamed"),
        ("2-Sep", "SEPTIN2", "renamed"),
        ("Sep-02", "SEPTIN2", "renamed"),
        ("2023-09-02", "SEPTIN2", "renamed"),
        ("9/2/2023", "SEPTIN2", "renamed"),
        ("45171", "SEPTIN2", "renamed"),
        ("SHARED", "SHARED", "kept"),
        ("LOC1", "LOC1", "kept"),
        ("ENSG00000000001.5", "ENSG00000000001", "kept"),
        ("1-Mar", "", "dropped"),
        ("2002-09-01", "SEPTIN2", "renamed"),
        ("ENSG00000141510.17_P53", "TP53", "renamed"),
        ("TP53;KRAS", "", "dropped"),
        ("TP53 /// KRAS", "", "dropped"),
        ("NA", "", "dropped"),
    ],
)
def test_each_kind_of_name_has_its_outcome(names, written, symbol, outcome):
    result = resolved([written, "MYC", "EGFR"], names)
    assert result.symbols[0] == symbol
    assert result.account.set_index("name").loc[written, "outcome"] == outcome


def test_what_cannot_be_decided_is_reported_with_its_candidates(names):
    result = resolved(["1-Mar", "SHARED", "KRAS", "KRAS2", "MYC", "7157"], names)
    reasons = result.account.set_index("name")["reason"]
    assert "MARCHF1 or MTARC1" in reasons["1-Mar"]
    assert "EGFR or MYC" in reasons["SHARED"]
    summary, dates, ambiguous = result.notes
    assert "1 matched, 1 renamed, 2 merged, 1 kept as written, 1 dropped" in summary
    assert "1-Mar" in dates
    assert "SHARED" in ambiguous


def test_an_alias_beside_its_gene_in_a_matrix_is_another_gene(names):
    assert list(resolved(["TP53", "LFS1"], names, distinct=True).symbols) == ["TP53", "LFS1"]
    assert list(resolved(["TP53", "LFS1"], names).symbols) == ["TP53", "TP53"]


@given(st.lists(st.text("0123-/.|SEPMarXé (", max_size=9), max_size=8))
def test_any_name_is_accounted_for_and_without_a_table_stays_as_written(names, written):
    written = [*written, "TP53", "MYC", "KRAS"]
    assert set(resolved(written, names).account["name"]) == {name.strip() for name in written}
    kept = zip(written, resolved(written, None).symbols, strict=True)
    assert all(symbol in (name.strip(), "") for name, symbol in kept)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["Trp53", "Myc", "Egfr", "Kras", "Actb", "Gapdh", "Cdk1"], "like mouse or rat genes"),
        (["ENSMUSG00000059552", "ENSMUSG00000022346"], "another organism"),
        (["22059", "17869", "13649"], "another organism"),
        (["1007_s_at", "1053_at"], "These are probes"),
        (["ENST00000269305.9"], "transcripts"),
    ],
)
def test_names_of_another_organism_or_kind_are_refused(hgnc, written, message):
    with pytest.raises(InputError, match=message):
        resolved(written, hgnc)


def test_every_current_symbol_and_entrez_id_of_hgnc_finds_its_own_gene(shared, hgnc):
    path = shared / "data/genes/hgnc_complete_set.txt.gz"
    genes = pd.read_csv(path, sep="\t", usecols=["symbol", "entrez_id"], dtype=str)
    assert list(resolved(genes["symbol"], hgnc).symbols) == list(genes["symbol"])
    genes = genes.dropna().drop_duplicates("entrez_id", keep=False)
    assert list(resolved(genes["entrez_id"], hgnc).symbols) == list(genes["symbol"])


def test_gene_info_gives_the_ids_in_its_cross_references(shared):
    loaded = load_gene_names(GenesSource(names=shared / "data/genes/Homo_sapiens.gene_info.gz"))
    written = ["ENSG00000121410", "HGNC:5", "1", "HYST2477", "COX1"]
    assert list(resolved(written, loaded.value).symbols) == ["A1BG"] * 4 + ["MT-CO1"]
    assert "left out 73 rows" in loaded.notes[1]


def test_gene_names_of_several_organisms_need_a_choice(write):
    path = write("#tax_id\tGeneID\tSymbol\n9606\t7157\tTP53\n10090\t22059\tTrp53\n")
    with pytest.raises(InputError, match=r"mouse \(10090\), human \(9606\).*`organism`"):
        load_gene_names(GenesSource(names=path))
    mouse = load_gene_names(GenesSource(names=path, organism="Mus musculus")).value
    assert set(mouse.table["symbol"]) == {"Trp53"}
