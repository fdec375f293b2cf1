"""What people and providers call their columns and rows.

A name is a `words.key`: its letters and digits, in small letters. A tuple lists names, the best
first, and a string is a pattern for a whole name.
"""

from dataclasses import dataclass

# Genes

SYMBOLS = (
    *("genesymbol", "hugosymbol", "hgncsymbol", "symbol", "genename", "externalgenename"),
    *("gene", "genes", "genesymbols", "genenames", "ilmngene", "featurename", "identifier"),
)
GENE_IDS = (
    *("geneid", "geneids", "entrez", "entrezid", "entrezgene", "entrezgeneid", "ncbigeneid"),
    *("ensembl", "ensemblid", "ensemblgene", "ensemblgeneid", "refseq", "gbacc"),
)
PROBES = ("idref", "probe", "probeid", "probeset", "probesetid", "id", "name", "feature")
TRANSCRIPTS = ("transcriptid", "txname", "txid", "targetid", "ensembltranscriptid", "transcript")
ABOUT_GENES = (
    *("description", "genetitle", "genetype", "genebiotype", "biotype", "transcriptids"),
    *("chr", "chrom", "chromosome", "start", "end", "stop", "strand", "length", "genelength"),
    *("width", "index", "no", "unnamed0", "basemean", "effectivelength", "gi", "gweight"),
)
# HGNC's complete set, its custom downloads, and NCBI's gene_info.
GENE_TABLE = {
    "symbol": ("symbol", "approvedsymbol"),
    "entrez": ("entrezid", "ncbigeneid", "geneid"),
    "ensembl": ("ensemblgeneid",),
    "hgnc": ("hgncid",),
    "uniprot": ("uniprotids",),
    "refseq": ("refseqaccession", "refseqids"),
    "locus": ("locustag",),
    "previous": ("prevsymbol", "previoussymbols"),
    "alias": ("aliassymbol", "aliassymbols", "synonyms"),
    "links": ("dbxrefs",),
    "official": ("symbolfromnomenclatureauthority",),
    "status": ("status",),
    "taxon": ("taxid",),
}

# Samples

# GDC writes the part of its data model before a column's name, and Xena after it.
GDC_ENTITIES = ("cases", "demographic", "diagnoses", "follow_ups", "samples")
SAMPLE: tuple[str, ...] = (
    *("sample", "sampleid", "samplename", "samples", "sampleidentifier", "geoaccession"),
    *("barcode", "samplebarcode", "bcrsamplebarcode", "submitteridsamples", "samplessubmitterid"),
    *("samplesubmitterid", "xenasample"),
)
GROUP = (
    *("group", "groups", "samplegroup", "condition", "class", "phenotype", "tissuetype"),
    *("sampletype", "tissue", "diseasestate"),
)
_NUMBERED = ("", "id", "no", "nr", "num", "number", "code", "name", "identifier", "barcode")
PATIENT = (
    *("patient", "casesubmitterid", "casessubmitterid", "bcrpatientbarcode", "submitterid"),
    *(
        who + numbered
        for who in ("patient", "subject", "individual", "donor", "participant", "case", "pair")
        for numbered in _NUMBERED
    ),
    *("ptid", "patid", "subjid", "usubjid", "pairing", "matchedpair", "animalid", "mouseid"),
)
ABOUT_SAMPLES = (
    *(*SAMPLE, *GROUP, "patient", "patientid", "caseid", "casesubmitterid", "bcrpatientbarcode"),
    *("subject", "subjectid", "individual", "donor", "donorid", "participant", "participantid"),
    *("time", "event", "batch", "age", "stage", "sex", "label", "target", "outcome", "response"),
    "status",
)
# One of these among the words of a name shows that it is no gene's.
CLINICAL_WORDS = frozenset(
    {"age", "sex", "gender", "stage", "grade", "batch", "status", "time", "event", "survival"}
    | {"days", "weeks", "months", "years", "censor", "censored", "cnsr", "death", "dead", "alive"}
    | {"relapse", "recurrence", "progression", "metastasis", "treatment", "therapy", "subtype"}
    | {"purity", "ploidy", "bmi", "weight", "height", "size", "smoking", "smoker", "score"}
    | {"cluster", "ethnicity", "histology", "diagnosis", "followup", "eweight", "libsize"}
)

# Follow-up

UNITS = {"day": "days", "d": "days", "week": "weeks", "wk": "weeks", "month": "months"}
UNITS |= {"mo": "months", "mth": "months", "year": "years", "yr": "years", "y": "years"}
TIME_WORDS = ("time", "duration")
EVENT_WORDS = (
    *("event", "status", "stat", "indicator", "ind", "censored", "censoring", "censor", "cens"),
    "cnsr",
)
# What is left of a name without its unit and those words tells the outcome.
OVERALL = "overall survival"
OUTCOMES = {
    OVERALL: r"(patient|last|known){0,2}"
    r"(os|overall|survival|survived|surv|followup|fu|contact|vital|alive|living|death|dead|died"
    r"|deceased){1,3}",
    "disease-specific survival": r"b?[cd]ss|(disease|cancer)specific(survival|death)?",
    "disease-free survival": r"df[si]|diseasefree(survival|interval)?",
    "relapse-free survival": r"rf[si]|ttr|(relapse|recurrence|recur)(free)?(survival|interval)?",
    "progression-free survival": r"pf[si]|ttp|progression(free)?(survival|interval)?",
    "metastasis-free survival": r"d?mfs|drfs|(distant)?metastasis(free)?(survival)?",
    "event-free survival": r"efs|free(survival)?",
}
# GDC and TCGA give the dead and the living a column each.
UNTIL_DEATH = r"death"
UNTIL_LAST_SEEN = r"last(followup|contact|knownalive)|followup"
# Unless it is called a status, such a column says who was followed, and not who died.
FOLLOWED = r".*(followup|fu|contact)"
# A yes or a 1 under such a name may mean that there was no event.
OPPOSITE = (
    r".*(cens|cnsr|alive|living|surviv(ed|or|ing)|0(dead|death|died|deceased|event|yes)).*"
    r"|(overall)?surv(ival)?|.*free(survival|status)?"
)
# Xena's survival tables have this column, and count in days without saying so.
XENA_PATIENT = "_PATIENT"
OF_XENA = rf"{XENA_PATIENT}|.*\.samples"
# The sheets of an unpacked clinical download from GDC.
GDC_SHEETS = ("clinical.tsv", "follow_up.tsv")

# Rows and columns of a matrix that hold no measurement

# The reads that STAR, HTSeq (old and new) and featureCounts could not assign.
UNASSIGNED = (
    r"N_(unmapped|multimapping|noFeature|ambiguous)|X?__\w+|Unassigned_\w+"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)
SUMMARIES = r"((row|col|grand)[ _.]?)?(total|sum|mean|average|avg|median|stdev|std|variance)s?"
SUMMARIES_OF_GENES = rf"{SUMMARIES}|sd|var|cv|min|max|iqr|mad"
# Illumina gives each sample a second column.
DETECTION = r".*detection(p|pval|pvalue)?\d*"
TESTS = r".*(log2?fc|foldchange|padj|qval).*|.*pval([^b].*)?|fdr|lfcse|aveexpr|logcpm"
# These could name samples, but not in a table that has the columns of a test.
BESIDE_TESTS = (
    r"(base)?(mean|average|avg).*|.*(mean|average|avg)|(test|wald|t)?stat(istic)?"
    r"|fc|lfc|lr|se|df|rank|score|pct[12]|value[12]"
)
# limma's and edgeR's statistics, beside the column that shows who wrote the table.
LETTERS_OF_TESTS = {"pvalue": ("t", "F"), "adjpval": ("t", "B", "F")}
# Files that are not expression: any one of these sets of columns shows it.
OUT_OF_SCOPE = {
    "mutations (MAF)": ({"variantclassification"}, {"tumorsamplebarcode"}, {"tumorseqallele2"}),
    "mutations (VCF or a table of variants)": ({"chrom", "ref", "alt"}, {"chr", "ref", "alt"}),
    "copy-number segments (SEG)": ({"segmentmean"}, {"segmean"}, {"segcn"}, {"nummark"}),
    "copy numbers (GISTIC)": (
        {"genesymbol", "locusid", "cytoband"},
        {"genesymbol", "geneid", "cytoband"},
        {"widepeaklimits"},
        {"gscore"},
    ),
    "copy numbers": ({"copynumber"},),
}


@dataclass(frozen=True)
class Quantifier:
    """A program that writes one file for each sample. Its columns are spelt as in the file."""

    name: str
    genes: tuple[str, ...]
    values: tuple[str, ...]
    """The first is read unless `layer` names another."""
    ending: str
    """A pattern for what the program adds to the sample's name."""
    first_row: str = ""
    """A pattern for the first line, where the file has no header."""


_STRANDS = ("unstranded", "stranded_first", "stranded_second")
_RSEM = ("expected_count", "TPM", "FPKM")
# Of two kinds of file from one program, the earlier is read.
QUANTIFIERS = (
    Quantifier(
        "GDC", ("gene_id", "gene_name"), _STRANDS, r"rna_seq\.augmented_star_gene_counts\.tsv"
    ),
    Quantifier("RSEM", ("gene_id", "transcript_id(s)"), _RSEM, r"(rsem\.)?genes\.results"),
    Quantifier("RSEM", ("transcript_id", "gene_id"), _RSEM, r"(rsem\.)?isoforms\.results"),
    Quantifier("salmon", ("Name",), ("NumReads", "TPM"), r"quant\.genes\.sf"),
    Quantifier("salmon", ("Name",), ("NumReads", "TPM"), r"quant\.sf"),
    Quantifier("kallisto", ("target_id",), ("est_counts", "tpm"), r"abundance\.tsv"),
    Quantifier("STAR", ("gene_id",), _STRANDS, r"ReadsPerGene\.out\.tab", r"N_unmapped(\t\d+){3}"),
    Quantifier("HTSeq", ("gene_id",), ("count",), r"htseq[._-]counts?(\.txt)?", r"\S+\t\d+"),
    Quantifier(
        "HTSeq",
        ("gene_id", "gene_name"),
        ("count",),
        r"htseq[._-]counts?(\.txt)?",
        r"\S+\t[A-Za-z]\S*\t\d+",
    ),
)

# Tables of results

# DESeq2 and PyDESeq2, edgeR, limma and GEO2R, scanpy, Seurat, and then what people rename them to.
RESULTS = {
    "effect": (
        *("log2foldchange", "logfc", "logfoldchanges", "avglog2fc", "avglogfc", "log2fc", "lfc"),
        *("logfoldchange", "log2ratio"),
    ),
    "ratio": ("foldchange", "fc"),
    "se": ("lfcse",),
    "statistic": ("stat", "t", "waldstats", "statistic", "tstat", "tstatistic", "z", "zscore"),
    "unsigned": ("f", "lr"),
    "score": ("scores", "score", "metric"),
    "p": ("pvalue", "pvals", "pval", "pvalues", "p"),
    "log_p": ("log10pvalue", "log10p", "neglog10p"),
    "q": (
        *("padj", "fdr", "adjpval", "pvalsadj", "pvaladj", "qvalue", "qval", "adjpvalue"),
        *("adjustedpvalue", "padjust", "fwer"),
    ),
    "mean": ("basemean", "logcpm", "aveexpr"),
}
COMPARISON = ("group", "cluster", "contrast", "comparison")
# Scripts for volcano plots add a column of these, and often call it `group`.
VERDICT = (
    r"(.*[\W_])?(up|down|sig|(not?|non|un)[\W_]?(sig|diff|change|de)).*"
    r"|n\.?s\.?|no[nt]?e?|stable|na|"
)

# Networks

# The two columns of genes have one of these names, with a 1 and a 2 or an A and a B in it.
END = (
    r"(preferred|official|gene|symbol|name|node|protein|prot|interactor|participant|partner|entrez"
    r"|uniprot|ensembl|ids?|v|x){1,4}"
)
READABLE_END = r".*(symbol|name).*"
NAMED_ENDS = (
    *(("sourcegenesymbol", "targetgenesymbol"), ("source", "target"), ("from", "to")),
    *(("bait", "prey"), ("firstgene", "secondgene"), ("tf", "target")),
)
COMBINED_SCORE = "combinedscore"
SCORES = ("score", "weight", "confidence")
SCORE_LIKE = r".*(score|weight|conf|probab).*|prob|\d+"
STRING_IDS = ("stringproteinid", "proteinexternalid")
# tab3's names, and then those of tab2.
BIOGRID = {
    "first": ("officialsymbolinteractora",),
    "second": ("officialsymbolinteractorb",),
    "type": ("experimentalsystemtype",),
    "taxon": ("organismidinteractora", "organisminteractora"),
    "partner": ("organismidinteractorb", "organisminteractorb"),
}
# These two formats fix the places of their columns, counted from 0.
HIPPIE = {"first": 1, "second": 3, "score": 4}
MITAB = {"first": 0, "second": 1, "first ids": 2, "second ids": 3, "first aliases": 4}
MITAB |= {"second aliases": 5, "taxon": 9, "partner": 10, "type": 11, "score": 14}
MITAB_NEGATIVE = 35
MITAB_SYMBOLS = {"first symbol": "genenameinteractora", "second symbol": "genenameinteractorb"}
