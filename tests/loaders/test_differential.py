"""Tables of results, laid out as the programs write them, with made-up numbers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pandas.testing import assert_frame_equal
from scipy import stats

from markergraph import InputError
from markergraph.loaders.cohort import load_cohort
from markergraph.loaders.differential import load_differential
from markergraph.model.sources import CohortSource, DifferentialSource
from tests.loaders.saving import saved, styles

Z = {"EGFR": -3.0, "KRAS": 0.5, "MYC": 4.0, "TP53": -1.5}
IDS = {
    "EGFR": ("1956", "ENSG00000146648.2"),
    "KRAS": ("3845", "ENSG00000133703.11"),
    "MYC": ("4609", "ENSG00000136997"),
    "TP53": ("7157", "ENSG00000141510.17"),
}
# A header, and the pattern of each row.
LAYOUTS = {
    "DESeq2, write.csv": (
        '"","baseMean","log2FoldChange","lfcSE","stat","pvalue","padj"',
        '"{ensembl}",100,{fc},0.5,{z},{p},NA',
    ),
    "DESeq2, write.table": (
        '"baseMean" "log2FoldChange" "lfcSE" "stat" "pvalue" "padj"',
        '"{entrez}" 100 {fc} 0.5 {z} {p} {p}',
    ),
    "DESeq2, likelihood ratio": (
        "row\tbaseMean\tlog2FoldChange\tlfcSE\tstat\tpvalue\tpadj",
        "{gene}\t100\t{fc}\t0.5\t{square}\t{p}\t{p}",
    ),
    "DESeq2, s values": (",baseMean,log2FoldChange,lfcSE,svalue", "{gene},100,{fc},0.5,0.1"),
    "PyDESeq2": (",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj", "{gene},9,{fc},0.5,{z},{p},"),
    "edgeR, exact": ("logFC\tlogCPM\tPValue\tFDR", "{gene}\t{fc}\t5\t{p}\t{p}"),
    "edgeR, F": (
        ",genes,logFC,logCPM,F,PValue,FDR",
        "{number}7,{ensembl},{fc},5,{square},{p},{p}",
    ),
    "limma": ("logFC\tAveExpr\tt\tP.Value\tadj.P.Val\tB", "{gene}\t{fc}\t8\t{t}\t{p}\t{p}\t-2"),
    "GEO2R, array": (
        '"ID"\t"adj.P.Val"\t"P.Value"\t"t"\t"B"\t"logFC"\t"Gene.symbol"\t"Gene.title"',
        '"20{number}_at"\t"{p}"\t"{p}"\t"{t}"\t"1.5"\t"{fc}"\t"{gene}"\t"a gene, of some kind"',
    ),
    "GEO2R, RNA-seq": (
        "GeneID\tpadj\tpvalue\tlfcSE\tstat\tlog2FoldChange\tbaseMean\tSymbol\tDescription",
        "{entrez}\t{p}\t{p}\t0.5\t{z}\t{fc}\t100\t{gene}\ta gene",
    ),
    "scanpy": (",names,scores,logfoldchanges,pvals,pvals_adj", "{number},{gene},{z},{fc},{p},{p}"),
    "Seurat": (",p_val,avg_log2FC,pct.1,pct.2,p_val_adj", "{gene},{p},{fc},0.5,0.4,1"),
    "a volcano plot's": ("gene,logFC,PValue,group", "{gene},{fc},{p},{verdict}"),
    "ratios": ("Gene,Fold change,p-value", "{gene},{ratio},{p}"),
    "rnk": (None, "{gene}\t{z}"),
    "rnk of ids": (None, "{entrez}\t{z}"),
    "rnk with a remark": ("# ranked by t", "{gene}\t{z}"),
    "rnk with a header": ("#Gene\tRank", "{gene}\t{z}"),
}


@pytest.fixture(scope="module")
def read(write):
    def results(text, names=None, **options):
        return load_differential(DifferentialSource.of(table=write(text), **options), names)

    return results


def scores(loaded):
    return loaded.value.table.set_index("gene")["score"].to_dict()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_program_gives_the_same_scores(read, names, layout):
    header, pattern = LAYOUTS[layout]
    rows = [
        pattern.format(
            gene=gene, entrez=IDS[gene][0], ensembl=IDS[gene][1], number=number, z=z, fc=z / 2,
            square=z * z, p=2 * stats.norm.sf(abs(z)), t=stats.t.isf(stats.norm.sf(z), 4),
            ratio=2 ** (z / 2), verdict="Up" if z > 2 else "Down" if z < -2 else "Not sig",
        )
        for number, (gene, z) in enumerate(Z.items())
    ]  # fmt: skip
    loaded = read("\n".join(filter(None, [header, *rows])) + "\n", names)
    assert scores(loaded) == pytest.approx(Z)
    if "rnk" not in layout:
        assert loaded.value.table["effect"].tolist() == pytest.approx([z / 2 for z in Z.values()])
    assert loaded.value.labels().signs.iloc[:, 0].tolist() == [-1, 0, 1, -1]
    assert not loaded.warnings


@pytest.mark.slow
@given(styles)
def test_how_a_table_was_saved_leaves_no_trace(read, style):
    rows = [["gene", "logFC", "PValue"], ["B", -1.25, 1.5e-07], ["A", 0.5, 0.25], ["C", 2.0, 0.5]]
    plain = read("\n".join(",".join(map(str, row)) for row in rows))
    assert_frame_equal(read(saved(rows, **style)).value.table, plain.value.table)


def test_a_p_of_zero_ranks_first_by_its_statistic_and_untested_genes_are_left_out(read):
    loaded = read(
        "gene,log2FoldChange,stat,pvalue\nA,1,45,0\nB,-9,-40,0\nC,1,37,1e-300\n"
        "D,NA,NA,NA\nOUTLIER,5,6,NA\nE,0,0,1\n"
    )
    found = scores(loaded)
    assert list(found) == ["A", "B", "C", "E"]
    assert 40 > found["A"] > -found["B"] > found["C"] == pytest.approx(stats.norm.isf(5e-301))
    assert "Left out 2 rows without a result." in loaded.notes


def test_a_likelihood_ratio_that_dips_below_zero_is_still_no_direction(read):
    text = "gene,log2FoldChange,stat,pvalue\nA,-2,9,0.0027\nB,-1,4,0.0455\nC,0.1,-0.01,1\n"
    assert scores(read(text)) == pytest.approx({"A": -3, "B": -2, "C": 0}, abs=0.001)


def test_a_named_score_is_never_passed_over_for_the_fold_change(read):
    with pytest.raises(InputError, match="No value of 'F' is negative"):
        read("gene,logFC,F\nA,-2,9\nB,1,4\n", score_column="F")


def test_an_infinite_score_ranks_first(read):
    found = scores(read("A\tInf\nB\t-5\nC\t1\nD\t-Inf\n"))
    assert 5 < found["A"] == -found["D"] < 10


def test_scores_in_small_units_are_put_on_the_scale_of_a_z(read):
    z = stats.norm.ppf(np.linspace(0.001, 0.999, 500))
    loaded = read("".join(f"G{at:03}\t{value / 20}\n" for at, value in enumerate(z)))
    assert loaded.value.table["score"].tolist() == pytest.approx(z, rel=0.01)


@pytest.mark.parametrize(("column", "effect"), [("AveExpr", -1), ("B", 3)])
def test_of_several_probes_the_most_expressed_counts_or_else_the_strongest(read, column, effect):
    loaded = read(
        f"ID,logFC,P.Value,{column},Gene.symbol\n1_at,3,0.001,4,A\n2_at,-1,0.2,9,A\n"
        "3_at,1,0.5,5,B///C\n4_at,1,0.5,5,\n"
    )
    assert loaded.value.table[["gene", "effect"]].to_numpy().tolist() == [["A", effect]]


def test_probes_are_named_by_a_platform_and_directions_can_be_swapped(read, write):
    platform = write("ID\tGene Symbol\n1_at\tA\n2_at\tB\n")
    loaded = read(",logFC,t\n1_at,1,2\n2_at,-1,-3\n", platform=platform, reverse=True)
    assert scores(loaded) == {"A": -2, "B": 3}
    assert loaded.value.table["effect"].tolist() == [-1, 1]


@pytest.mark.parametrize("column", ["group", "cell_type"])
def test_a_table_of_several_groups_needs_one_to_be_named(read, column):
    text = f"{column},names,scores\n0,A,2\n0,B,-1\n0,C,1\nT,A,-2\nT,B,1\nT,C,-3\n"
    with pytest.raises(InputError, match=r"2 comparisons. Set `group`.*0, T"):
        read(text)
    assert scores(read(text, group="t")) == {"A": -2, "B": 1, "C": -3}


def test_named_columns_choose_among_several_comparisons(read):
    text = "gene,a_logFC,a_P,b_logFC,b_P,t\nA,1,0.5,-1,0.05,3\nB,-1,0.5,1,1,-3\n"
    found = scores(read(text, effect_column="b_logFC", p_column="b_P"))
    assert found == pytest.approx({"A": -1.959964, "B": 0})


@pytest.mark.parametrize(
    ("kept", "warned"),
    [("p <= 1", False), ("p < 0.05", True), ("abs(logFC) > 1", True), ("z > 3", True)],
)
def test_a_filtered_table_is_warned_of(read, kept, warned):
    random = np.random.default_rng(0)
    z = random.normal(0, 4, 2000)
    table = pd.DataFrame({"z": z, "logFC": z * random.uniform(0.1, 3, 2000)})
    table = table.assign(p=2 * stats.norm.sf(abs(z))).rename("G{}".format)
    assert bool(read(table.query(kept).to_csv()).warnings) == warned


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,AveExpr,F,P.Value\nA,1,2,0.1\nB,2,3,0.4\n", "No column gives each gene's direction"),
        ("gene,s1,s2,s3\nA,1,2,3\nB,2,3,4\n", "loaded as a cohort"),
        ("A\t3.5\nB\t0.2\n", "does not tell up from down"),
        ("gene,stat,pvalue\nA,9,0.01\nB,0.1,0.7\n", "does not tell up from down"),
        ("logFC,PValue\n1.5,0.1\n-2.5,0.2\n", "No column names the genes"),
        ("group,scores\na,3\na,-3\n", "No column names the genes"),
        ("gene,logFC,PValue\nA,1,0.1\nB,-1,7.5\n", "line 3: In column PValue, 7.5 is not a P"),
        ("gene,logFC,PValue\nA,1,0.1\nB,-1,<0.01\n", "line 3: In column PValue, '<0.01' is not"),
        ("gene,logFC,logFC\nA,1,2\nB,-1,2\n", "Several columns are called logFC"),
        ("gene,logFC,PValue\nA,NA,NA\n", "No row has a result"),
        ("gene,logFC,PValue\nA,1,0.5\nB,-1,0.5\n" * 2, "is not a number"),
        ("Hugo_Symbol\tVariant_Classification\nTP53\tSilent\n", "MAF.*out of scope"),
        ("ID\tchrom\tloc.start\tseg.mean\nS1\t1\t5\t-0.2\n", "copy-number.*out of scope"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_results_given_as_a_matrix_are_pointed_here(write):
    path = write("gene,baseMean,log2FoldChange,pvalue\nA,5,1,0.1\nB,6,-1,0.2\n")
    with pytest.raises(InputError, match="load differential"):
        load_cohort("x", CohortSource(expression=path), None)
