import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markergraph.loaders.genes import load_gene_names
from markergraph.loaders.network import load_network
from markergraph.loaders.proteins import own_gene_names
from markergraph.loaders.resolve import resolve
from markergraph.model.errors import InputError
from markergraph.model.sources import NetworkSource
from tests.loaders.saving import saved, styles

INFO = "data/string/9606.protein.info.v12.0.txt.gz"
genes = st.sampled_from(["TP53", "MYC", "EGFR", "KRAS", "C1orf43", "HLA-A"])


def edges(path, names=None, **options):
    table = load_network(NetworkSource(links=path, **options), names).value.edges
    return list(table.itertuples(index=False, name=None))


def best_of(rows):
    best = {}
    for a, b, score in rows:
        pair = min(a, b), max(a, b)
        best[pair] = max(best.get(pair, 0), score)
    return sorted((*pair, score) for pair, score in best.items() if score and pair[0] != pair[1])


@given(
    st.lists(st.tuples(genes, genes, st.integers(0, 1000))),
    st.sampled_from([None, ["gene1", "gene2", "score"], ["Source", "Target", "Weight"]]),
    st.sampled_from(["fraction", "whole", "none"]),
    styles,
)
def test_an_edge_list_gives_each_pair_once_with_its_best_score(write, rows, header, scores, style):
    rows = [("TP53", "MYC", 950), *rows]
    table = [[a, b, score / 1000 if scores == "fraction" else score] for a, b, score in rows]
    table = [header, *table] if header else table
    if scores == "none":
        table, rows = [row[:2] for row in table], [(a, b, 1000) for a, b, _ in rows]
    assert edges(write(saved(table, **style))) == best_of(rows)


@given(st.dictionaries(genes, st.lists(genes, max_size=3)), st.sampled_from(["\t", " ", "  "]))
def test_a_sif_line_joins_its_gene_to_each_partner(write, partners, gap):
    partners |= {"A1BG": ["A2M"]}
    lines = (gap.join([gene, "pp", *to] if to else [gene]) for gene, to in partners.items())
    expected = best_of((gene, other, 1000) for gene, to in partners.items() for other in to)
    assert edges(write("\n".join(lines), "net.sif")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "score,gene_b,gene_a\n0.5,TP53,MYC\n",
        '"from" "to" "weight"\n"1" "TP53" "MYC" 0.5\n',
        "7157 4609 500\n",
        "0,1,2\nTP53,MYC,0.5\n",
        "Screen 4, repeated\ngene1,gene2,score\nTP53,MYC,0.5\n",
        "p53  MYC\t0.5\n# KRAS MYC 1\nMYC TP53 0.25\n",
        "bait\tprey\tyear\tconfidence\nTP53\tMYC\t2001\t0.5\n",
    ],
)
def test_other_layouts_give_the_same_edge(write, names, text):
    assert edges(write(text), names) == [("MYC", "TP53", 500)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A B 0.5\nB C 0.7\nC D high\n", "line 3: The score 'high' is not a number"),
        ("A,B,0.5\nB,C,\n", "line 2: The score is ''"),
        ("A B -0.5\n", "line 1: The score is '-0.5'"),
        ("A B 20\nB C 95\n", "line 2: The score 95 does not fit.*`top_score`"),
        ("A B 0.5\nB C 0.4\nC D 700\n", "line 3: The score 700 does not fit"),
        ("gene1,gene2,pvalue\nA,B,0.01\n", "`score_column` to one of pvalue"),
        ("gene1,gene2\nA,B\nC,\n", "line 3: This row names only one gene"),
        ("gene1,score\nA,0.5\n", "two columns of genes"),
        (",A,B\nA,0,1\nB,1,0\n", "adjacency matrix"),
        ("A A 0.5\n", "two different genes"),
        ("protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 40\n", "9606.protein.info"),
    ],
)
def test_a_doubtful_edge_list_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        edges(write(text))


def test_a_first_row_is_a_header_only_if_it_does_not_name_genes(write):
    assert edges(write("left,right\nA,B\n")) == [("A", "B", 1000)]
    assert len(edges(write("GENE1,GENE2\nGENE2,GENE3\n"))) == 2


def test_options_settle_doubtful_scores(write):
    path = write("gene1,gene2,votes\nA,B,20\n")
    assert edges(path, score_column="Votes", top_score=100) == [("A", "B", 200)]
    assert edges(path, score_column="none") == [("A", "B", 1000)]


def test_string_links_and_info_give_the_published_table_of_symbols(shared):
    folder = shared / "data/string"
    source = NetworkSource(
        links=folder / "9606.protein.physical.links.v12.0.txt.gz", info=shared / INFO
    )
    table = pd.read_csv(folder / "physical_v12_symbols.tsv.gz", sep="\t", keep_default_na=False)
    assert load_network(source).value.edges.to_numpy().tolist() == sorted(
        [min(a, b), max(a, b), score] for a, b, score in table.to_numpy().tolist()
    )


@pytest.mark.parametrize(
    ("file", "count", "edge"),
    [
        ("string_interactions.tsv", 703, ("ALOX5", "NFKB1", 449)),
        ("string_interactions_short.tsv", 703, ("ALOX5", "NFKB1", 449)),
        ("string_interactions_old_layout.tsv", 495, ("PLAT", "SERPINE1", 999)),
        ("9606.protein.links.detailed.v12.0.head.txt", 1998, ("ARF5", "RALGPS2", 173)),
        ("9606.protein.links.full.v11.0.head.txt", 9, ("ARF5", "CDKN2A", 606)),
        ("biogrid.excerpt.tab3.txt", 17, None),
        ("galFiltered.sif", 358, ("YGL122C", "YKR026C", 1000)),
        ("PathwayCommons12.hgnc.excerpt.sif", 491, ("AKT1", "BRAF", 1000)),
    ],
)
def test_downloaded_networks_load(shared, file, count, edge):
    found = edges(shared / "data/formats/network" / file, info=shared / INFO)
    assert len(found) == count
    assert edge is None or edge in found


def test_string_aliases_name_the_proteins_of_any_organism(write):
    links = write("protein1 protein2 combined_score\n3750.A1 3750.B2 40\n")
    aliases = write(
        "#string_protein_id\talias\tsource\n3750.A1\tAlcohol dehydrogenase\tKEGG_PRODUCT\n"
        "3750.A1\tADH\tUniProt_GN_Name\n3750.A1\t1034\tKEGG_GENEID\n3750.B2\t77\tKEGG_GENEID\n"
    )
    assert edges(links, aliases=aliases) == [("77", "ADH", 40)]


def test_files_of_two_organisms_do_not_mix(shared, hgnc):
    folder = shared / "data/formats/network"
    with pytest.raises(InputError, match=r"another organism.*511145"):
        edges(folder / "511145.protein.physical.links.full.v12.0.head.txt", info=shared / INFO)
    with pytest.raises(InputError, match="another organism"):
        edges(folder / "galFiltered.sif", hgnc)
    assert len(edges(folder / "biogrid.excerpt.tab3.txt", organism="yeast")) == 4


def mitab(first, second, score, kind="physical association", taxon=9606):
    ids = [f"uniprotkb:Q0000{len(gene)}-2" for gene in (first, second)]
    aliases = [f"psi-mi:x(display_long)|uniprotkb:{gene}(gene name)" for gene in (first, second)]
    taxa = ["taxid:9606(human)", f"taxid:{taxon}"]
    about = [f'psi-mi:"MI:0915"({kind})', "-", "-", f"author-score:7|intact-miscore:{score}"]
    return "\t".join([*ids, "-", "-", *aliases, "-", "-", "-", *taxa, *about]) + "\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("P53_HUMAN\t7157\tMYC_HUMAN\t4609\t0.5\texperiments:a b,c;pmids:1\n"
         "X_HUMAN\t\tMYC_HUMAN\t4609\t0.9\t\n", {}),
        (mitab("TP53", "MYC", 0.5) + mitab("KRAS", "MYC", 0.9, taxon=11706), {}),
        (mitab("TP53", "MYC", 0.5) + mitab("KRAS", "MYC", 0.9, "genetic interaction"), {}),
        ("7157\t4609\tY2H\tBioGRID\t0.5\n", {}),
        ("one,two,method,source,score\n7157,4609,Y2H,IntAct,0.5\n", {}),
        ("7157 binds 4609 0.5\n", {}),
        ("EBI-1,IntAct,TP53,MYC,0.5\n", {"gene_columns": ("3", "4")}),
        ("db,left,right,score\nIntAct,TP53,MYC,0.5\n", {"gene_columns": ("Right", "left")}),
    ],
)  # fmt: skip
def test_databases_and_lists_with_other_columns_give_the_same_edge(write, names, text, options):
    assert edges(write(text), names, **options) == [("MYC", "TP53", 500)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A1 PPI B1\nA2 PPI B2\nA3 PPI B3\n", "1, 2, 3 could each hold genes.*`gene_columns`"),
        ("from,to,score,weight\nA,B,0.5,0.1\n", "`score_column` to one of score, weight"),
    ],
)
def test_several_columns_that_fit_need_a_choice(write, text, message):
    with pytest.raises(InputError, match=message):
        edges(write(text))


@pytest.mark.parametrize("header", ["source type target", "Gene_A pp Gene_B", "node1 x node2"])
def test_a_sif_header_is_no_edge(write, header):
    assert edges(write(f"{header}\nA pp B\n", "net.sif")) == [("A", "B", 1000)]


def test_strings_ids_name_genes_where_they_are_not_ids_of_proteins(write):
    def source(taxon, id):
        info = write(f"#string_protein_id\tpreferred_name\n{taxon}.{id}\tTFC3\n")
        return NetworkSource(links=info, info=info)

    assert own_gene_names(source(9606, "ENSP00000000233")) is None
    names = load_gene_names(own_gene_names(source(4932, "YAL001C"))).value
    found = resolve(pd.Series(["YAL001C", *(f"Q{at}" for at in range(9))]), names, None)
    assert list(found.symbols[:2]) == ["TFC3", "Q0"]


def test_a_sif_file_of_small_molecules_alone_is_refused(write):
    with pytest.raises(InputError, match="No row names two genes"):
        edges(write("CHEBI:1 binds TP53\n", "net.sif"))
