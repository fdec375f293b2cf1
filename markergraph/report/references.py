"""The works that the methods may name. A report lists those that its own text names."""

import re

# By the pattern that finds its mention.
REFERENCES = {
    "Ashburner": "Ashburner M, et al. (2000). Gene Ontology: tool for the unification of biology. "
    "Nature Genetics 25:25-29.",
    "Benjamini": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society "
    "B 57:289-300.",
    "Chowdhury": "Chowdhury SA, Koyutürk M (2010). Identification of coordinately dysregulated "
    "subnetworks in complex phenotypes. Pacific Symposium on Biocomputing.",
    "Chuang": "Chuang HY, et al. (2007). Network-based classification of breast cancer metastasis. "
    "Molecular Systems Biology 3:140.",
    "Cox": "Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical "
    "Society B 34:187-220.",
    "Dao et al": "Dao P, et al. (2010). Inferring cancer subnetwork markers using "
    "density-constrained biclustering. Bioinformatics 26:i625-i631.",
    "DeLong": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or "
    "more correlated receiver operating characteristic curves: a nonparametric approach. "
    "Biometrics 44:837-845.",
    "adjusted Rand index": "Hubert L, Arabie P (1985). Comparing partitions. Journal of "
    "Classification 2:193-218.",
    "Kaplan": "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. "
    "Journal of the American Statistical Association 53:457-481.",
    "Nadeau": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning "
    "52:239-281.",
    "Newcombe": "Newcombe RG (2006). Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Statistics in Medicine "
    "25:559-573.",
    "Szklarczyk": "Szklarczyk D, et al. (2023). The STRING database in 2023: protein-protein "
    "association networks and functional enrichment analyses for any sequenced genome of interest. "
    "Nucleic Acids Research 51:D638-D646.",
    "Tusher": "Tusher VG, Tibshirani R, Chu G (2001). Significance analysis of microarrays applied "
    "to the ionizing radiation response. PNAS 98:5116-5121.",
    "Ward": "Ward JH (1963). Hierarchical grouping to optimize an objective function. Journal of "
    "the American Statistical Association 58:236-244.",
    "Xu et al": "Xu JZ, et al. (2006). Peeling off the hidden genetic heterogeneities of cancers "
    "based on disease-relevant functional modules. Molecular Medicine 12:25-33.",
}


def references_in(text: str) -> list[str]:
    return sorted(work for name, work in REFERENCES.items() if re.search(rf"\b{name}\b", text))
