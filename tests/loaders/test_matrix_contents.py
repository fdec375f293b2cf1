"""Files of single samples, and what a matrix holds that is neither gene nor sample."""

import zipfile

import pandas as pd
import pytest

from markergraph.loaders import limits
from markergraph.loaders.cohort import cohort_from_frames, load_cohort
from markergraph.loaders.files import source_files
from markergraph.model.errors import InputError
from markergraph.model.sources import CohortSource

pytestmark = [pytest.mark.slow, pytest.mark.versions]

COUNTS = {"A": {"MYC": 30, "TP53": 10}, "B": {"MYC": 40, "TP53": 20}}
# Each program's file name, the lines above its genes, and a gene's line.
PROGRAMS = [
    ("{}_quant/quant.sf", "Name Length EffectiveLength TPM NumReads\n", "{} 900 700 1.5 {}"),
    ("{}/kallisto/abundance.tsv", "target_id length eff_length est_counts tpm\n", "{} 9 7 {} 1.5"),
    (
        "{}.genes.results",
        "gene_id transcript_id(s) length effective_length expected_count TPM FPKM\n",
        "{} t1,t2 900 700 {}.00 1.5 2.5",
    ),
    ("{}_ReadsPerGene.out.tab", "N_unmapped 9 9 9\nN_noFeature 9 9 9\n", "{} {} 1 2"),
    ("{}.htseq.counts", "__no_feature 99\n", "{} {}"),
    ("{}_counts.txt", "", "{} {}"),
]


def load(path, names=None, **options):
    return load_cohort("c", CohortSource(expression=path, **options), names)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace(" ", "\t"))
    return path


@pytest.mark.parametrize(("name", "top", "line"), PROGRAMS)
def test_each_file_of_a_folder_is_one_sample(tmp_path, name, top, line):
    files = []
    for sample, counts in COUNTS.items():
        rows = sorted((line.format(*row) for row in counts.items()), reverse=sample == "B")
        files.append(save(tmp_path / name.format(sample), top + "\n".join(rows)))
    save(tmp_path / "samples.tsv", "sample group\nA x\nB y\n")
    assert load(tmp_path).value.expression.to_dict() == COUNTS
    assert source_files(CohortSource(expression=tmp_path)) == files
    assert load(files[0]).value.expression.iloc[:, 0].to_dict() == COUNTS["A"]
    save(files[1], top + line.format("MYC", 1))
    with pytest.raises(InputError, match="other genes"):
        load(tmp_path)


def test_transcripts_are_summed_by_a_table_or_by_gencodes_names(tmp_path, write):
    ids = ["ENST00000000001.1", "ENST00000000002.4", "ENST00000000003.2"]
    genes = ["TP53", "TP53", "MYC"]
    top, line = PROGRAMS[0][1:]

    def quantified(names):
        rows = "\n".join(map(line.format, names, (4, 6, 30)))
        return save(tmp_path / "A/quant.sf", top + rows).parents[1]

    table = write("".join(f"{id[:-2]},{gene}\n" for id, gene in zip(ids, genes, strict=True)))
    assert load(quantified(ids), platform=table).value.expression.to_dict() == {"A": COUNTS["A"]}
    assert "`platform`" in " ".join(load(tmp_path).notes)
    long = [f"{id}|ENSG1|-|-|x-201|{gene}|9|coding|" for id, gene in zip(ids, genes, strict=True)]
    assert load(quantified(long), layer="tpm").value.expression["A"]["TP53"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "gene,A,B\nMYC,30,40\nTP53,10,20\nnot_aligned,9,9\ntoo_low_aQual,9,9\nMedian,9,9\n",
        "gene,A,B,mean,SD\nMYC,30,40,35,7\nTP53,10,20,15,7\n",
        "gene,log2FoldChange,stat,padj,A,B\nMYC,1,2,0.1,30,40\nTP53,1,2,0.1,10,20\n",
        "gene,A,Detection Pval,B,Detection Pval\nMYC,30,0,40,0\nTP53,10,0.1,20,0\n",
        "gene,A,B\nher2_status,0,1\nMYC,30,40\nTP53,10,20\n",
        "sample,MYC,TP53,Total\nA,30,10,40\nB,40,20,60\n",
        "id,A,B\nENSG00000136997.5_MYC,30,40\nTP53|ENSG00000141510,10,20\n",
        "id,A,B\nMYC (4609),30,40\n7157|TP53,10,20\n",
        "gene,A\x1b[2J,B\x07\nMYC\x1b[31m,30,40\nTP53,10,20\n",
    ],
)
def test_only_genes_and_samples_are_loaded(write, text):
    assert load(write(text)).value.expression.to_dict() == COUNTS


@pytest.mark.parametrize("turned", [False, True])
def test_clinical_values_among_the_genes_go_to_the_sheet(write, turned):
    clinical = {"OS_months": [31.77, 6], "OS": [0, 1], "Age at diagnosis": [61, 70]}
    table = pd.DataFrame(clinical | {"PAM50": ["LumA", "Basal"]}, ["A", "B"])
    table = table.iloc[:, ::-1].join(pd.DataFrame(COUNTS).T).assign(EFS=[1, 2], MOS=[3, 4])
    table = table if turned else table.T
    sheet = write("sample,group\nB,y\nA,x\n")
    for loaded in (load(write(table.to_csv()), samples=sheet), cohort_from_frames("c", table)):
        assert list(loaded.value.expression.index) == ["EFS", "MOS", "MYC", "TP53"]
        about = loaded.value.samples.loc["A", ["time", "event", "Age at diagnosis", "PAM50"]]
        assert about.tolist() == [31.77 / 12, 0, "61", "LumA"]


def test_columns_that_the_sheet_does_not_name_need_not_be_numbers(write):
    path = write("Gene names,Peptides,A,B\nMYC,4,30,40\nTP53,3,10,20\nKRAS;NRAS,3;1,5,5\n")
    loaded = load(path, samples=write("sample,group\nA,x\nB,y\n"))
    assert loaded.value.expression.to_dict() == COUNTS
    assert "not samples: Peptides" in " ".join(loaded.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "gene,baseMean,log2FoldChange,lfcSE,stat,pvalue,padj\nMYC,1,2,3,4,.1,.2\n",
            "test results",
        ),
        ("gene,logFC,AveExpr,t,P.Value,adj.P.Val,B\nMYC,1,2,3,.1,.2,4\n", "test results"),
        ("Hugo_Symbol,Start_Position,Variant_Classification\nMYC,5,Silent\n", "MAF.*out of scope"),
        ("ID,chrom,loc.start,loc.end,num.mark,seg.mean\nA,1,5,9,3,0.2\n", "SEG.*out of scope"),
        ("Gene Symbol,Locus ID,Cytoband,A\nMYC,4609,8q24,0.3\n", "GISTIC.*out of scope"),
        ("Hugo_Symbol,A,B\nMYC,2,0\nTP53,-1,-2\n", "GISTIC.*out of scope"),
        ("symbol,gene,A\nMYC,KRAS,1\nTP53,EGFR,2\n", "'symbol' and 'gene'.*`gene_column`"),
    ],
)
def test_a_table_of_something_else_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write(text))


def test_a_table_of_too_many_columns_is_refused_before_it_is_parsed(write):
    with pytest.raises(InputError, match=f"more than {limits.COLUMNS:,} columns"):
        load(write("gene" + "\tx" * 1_000_000 + "\nMYC" + "\t1" * 1_000_000))


def test_geos_packed_characteristics_and_second_channel_are_columns(tmp_path):
    header = [
        ("geo_accession", "GSM1", "GSM2"),
        ("source_name_ch2", "biopsy", "resection"),
        ("characteristics_ch1", "tissue: reference", "tissue: reference"),
        ("characteristics_ch2", "tissue: tumor; age: 61", "age=70;tissue=normal"),
        ("characteristics_ch1", "Clinical: Vital status: DEAD", "Clinical: Vital status: ALIVE"),
        ("characteristics_ch1", "os (years; cut): 2, site: colon, left", "os (years; cut): 7"),
    ]
    lines = ['!Sample_{}\t"{}"\t"{}"'.format(*row) for row in header]
    lines += ["!series_matrix_table_begin", "ID_REF\tGSM1\tGSM2", "MYC\t1\t2"]
    lines += ["!series_matrix_table_end"]
    with zipfile.ZipFile(tmp_path / "series.zip", "w") as archive:
        archive.writestr("series.txt", "\n".join(lines))
    samples = load(tmp_path / "series.zip").value.samples.fillna("")
    columns = ["group", "time", "event", "age (channel 2)", "source (channel 2)", "site"]
    assert samples[columns].to_numpy().tolist() == [
        ["tumor", 2, 1, "61", "biopsy", "colon, left"],
        ["normal", 7, 0, "70", "resection", ""],
    ]
