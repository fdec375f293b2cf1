import gzip

import pytest
from goatools.obo_parser import GODag
from hypothesis import given
from hypothesis import strategies as st

from markergraph.loaders.gene_sets import load_gene_sets
from markergraph.loaders.obo import read_obo
from markergraph.loaders.ontology import load_ontology
from markergraph.model.errors import InputError
from markergraph.model.sources import GeneSetsSource, OntologySource


def term(number, *lines, space="biological_process"):
    head = ["[Term]", f"id: GO:{number:07}", f"name: term {number}", f"namespace: {space}"]
    return "\n".join([*head, *lines, "", ""])


def gaf(gene, number, qualifier="", evidence="IDA", taxon=9606):
    cells = ["DB", "P1", gene, qualifier, f"GO:{number:07}", "", evidence, "", "P", 'a "name']
    return "\t".join([*cells, "", "protein", f"taxon:{taxon}", "20200101", "DB", "", ""]) + "\n"


def rows(table):
    return list(table.itertuples(index=False, name=None))


OBO = (
    term(1)
    + term(2, "alt_id: GO:0000020", "is_a: GO:0000001 ! term 1")
    + term(3, "is_obsolete: true", "replaced_by: GO:0000002")
    + term(4, "is_obsolete: true")
    + term(5, "relationship: part_of GO:0000001", space="cellular_component")
    + "[Typedef]\nid: part_of\nname: part of\nis_a: overlaps\n"
)
RELATIONS = ["is_a", "part_of", "regulates", "has_part"]


@given(
    st.sets(st.tuples(st.integers(1, 6), st.integers(1, 6), st.sampled_from(RELATIONS))),
    st.randoms(),
)
def test_links_are_the_is_a_and_part_of_lines_in_any_order(write, links, random):
    links = sorted((f"GO:{a:07}", f"GO:{b:07}", kind) for a, b, kind in links if a > b)

    def lines(number):
        for child, parent, kind in links:
            if child == f"GO:{number:07}":
                yield ("is_a: " if kind == "is_a" else f"relationship: {kind} ") + f"{parent} ! x"

    stanzas = [term(number, *lines(number)) for number in random.sample(range(1, 7), 6)]
    found = read_obo(write("".join(stanzas).replace("\n", random.choice(["\n", "\r\n"]))))
    assert rows(found.links) == [link for link in links if link[2] in RELATIONS[:2]]
    assert list(found.terms["name"]) == [f"term {number}" for number in range(1, 7)]


def test_the_full_ontology_agrees_with_goatools(shared, write):
    path = write(gzip.decompress((shared / "data/go/go_2019-01-27.obo.gz").read_bytes()), "go.obo")
    theirs = {t.id: t for t in GODag(str(path), {"relationship"}, prt=None).values()}
    ours = read_obo(path)
    assert rows(ours.terms) == sorted((t.id, t.name, t.namespace) for t in theirs.values())
    assert rows(ours.links) == sorted(
        (t.id, parent.id, kind)
        for t in theirs.values()
        for kind, parents in (("is_a", t.parents), ("part_of", t.relationship.get("part_of", ())))
        for parent in parents
        if parent.namespace == t.namespace
    )


annotation = st.tuples(
    st.sampled_from(["TP53", "KRAS2", "KRAS"]),
    st.sampled_from([1, 2, 20, 3, 4, 99]),
    st.sampled_from(["", "enables", "NOT", "NOT|enables"]),
    st.sampled_from(["IDA", "IEA"]),
)


@given(st.lists(annotation, max_size=12), st.booleans())
def test_annotations_move_to_current_genes_and_terms(write, names, annotations, from_ncbi):
    annotations = [("TP53", 5, "", "IDA"), *annotations]
    text = "!gaf-version: 2.2\n" + "".join(gaf(*row) for row in annotations)
    if from_ncbi:
        text = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\n10090\t22059\tGO:0000001\tIDA\t-\n"
        for gene, number, qualifier, code in annotations:
            entrez = 7157 if gene == "TP53" else 3845
            text += f"9606\t{entrez}\tGO:{number:07}\t{code}\t{qualifier.replace('|', ' ')}\n"
    expected = {}
    for gene, number, qualifier, code in annotations:
        if "NOT" not in qualifier and (now := {1: 1, 2: 2, 20: 2, 3: 2, 5: 5}.get(number)):
            expected.setdefault((gene[:4], f"GO:{now:07}"), set()).add(code)
    source = OntologySource(terms=write(OBO), annotations=write(text))
    found = load_ontology(source, names).value.annotations
    assert rows(found) == sorted((*pair, ",".join(sorted(c))) for pair, c in expected.items())


@pytest.mark.parametrize(
    ("terms", "annotations", "message"),
    [
        (
            term(1, "is_a: GO:0000002") + term(2, "relationship: part_of GO:0000001"),
            gaf("A", 1),
            r"line (5|11): The ontology has a cycle.*GO:0000001 > GO:0000002",
        ),
        (term(1, "is_a: GO:0000002"), gaf("A", 1), "line 5: .*cut short"),
        (term(1) + term(1), gaf("A", 1), "line 7: GO:0000001 is defined twice"),
        (gaf("A", 1), OBO, "no .Term."),
        (OBO, OBO, "neither a GAF file"),
        (OBO, gaf("A", 99), "No annotation is to a term"),
        (OBO, gaf("A", 1) + gaf("B", 1)[:20], "line 2: .*cut short"),
        (OBO, gaf("A", 1) + gaf("B", 1, taxon=10090), "mixes organisms"),
        (OBO, "!gpa-version: 1.2\nDB\tP1\tenables\tGO:0000001\n", "GPAD"),
    ],
)
def test_a_faulty_ontology_is_refused(write, terms, annotations, message):
    with pytest.raises(InputError, match=message):
        load_ontology(OntologySource(terms=write(terms), annotations=write(annotations)))


def test_annotations_newer_than_the_ontology_are_counted(shared, hgnc):
    folder = shared / "data/go"
    source = OntologySource(
        terms=folder / "go-basic_2023-01-01.obo.gz",
        annotations=folder / "gene2go_human_2024-01-01.gz",
    )
    loaded = load_ontology(source, hgnc)
    assert len(loaded.value.terms) == 47_417 - 4_169
    assert "1,253 annotations marked NOT" in " ".join(loaded.notes)
    assert "135 annotations to terms that the ontology lacks" in " ".join(loaded.notes)
    assert "GO:0005576" in set(loaded.value.annotations.query("gene == 'A1BG'")["term"])


@given(
    st.dictionaries(
        st.text("AB_ 1", min_size=1).map("SET{}.".format),
        st.lists(st.sampled_from(["TP53", "MYC", "C1orf43"]), min_size=1),
        min_size=1,
    ),
    st.sampled_from(["\n", "\t\t\r\n"]),
    st.sampled_from(["", "https://example.org/set"]),
)
def test_a_gmt_line_is_a_name_a_description_and_genes(write, sets, end, description):
    text = "".join("\t".join([name, description, *genes]) + end for name, genes in sets.items())
    members = load_gene_sets(GeneSetsSource(sets=write(text))).value.members
    assert rows(members) == sorted({(name, gene) for name in sets for gene in sets[name]})


def test_the_hallmarks_are_fifty_sets(shared, hgnc):
    source = GeneSetsSource(sets=shared / "data/formats/go/h.all.v2023.1.Hs.symbols.gmt")
    sizes = load_gene_sets(source, hgnc).value.members["name"].value_counts()
    assert (len(sizes), sizes.max()) == (50, 200)


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("second", ["{}\t", "{}\tGO:000691{}\t", "{}\tKEGG\t", "{}\tA pathway\t"])
def test_a_gmt_file_keeps_every_gene_with_or_without_descriptions(write, names, second, known):
    sets = {"one": ["TP53", "MYC"], "two": ["EGFR", "KRAS"]}
    lines = [second.format(name, at) + "\t".join(sets[name]) for at, name in enumerate(sets)]
    loaded = load_gene_sets(GeneSetsSource(sets=write("\n".join(lines))), names if known else None)
    assert rows(loaded.value.members) == sorted((n, gene) for n in sets for gene in sets[n])
