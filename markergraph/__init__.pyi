# Written by docs/write_stubs.py from the options' declarations. Do not edit.

from collections.abc import Mapping
from collections.abc import Sequence
from markergraph import frames as frames
from markergraph import pl as pl
from markergraph.analysis.classification.transformer import MarkerTransformer as MarkerTransformer
from markergraph.analysis.search.frames import enumerate_markers as enumerate_markers
from markergraph.analysis.simulate import simulate as simulate
from markergraph.model.catalogue import Entry
from markergraph.model.errors import InputError as InputError
from markergraph.model.errors import MarkergraphError as MarkergraphError
from markergraph.model.errors import ServerError as ServerError
from markergraph.model.in_memory import CohortLike
from markergraph.model.run import Run as Run
from markergraph.model.version import __version__ as __version__
from markergraph.study.backup import dump as dump
from markergraph.study.backup import restore as restore
from markergraph.study.browse import contents as contents
from markergraph.study.browse import gene_name_report as gene_name_report
from markergraph.study.browse import list_markers as list_markers
from markergraph.study.browse import query as query
from markergraph.study.browse import saved_queries as saved_queries
from markergraph.study.browse import show as show
from markergraph.study.cluster import on_cluster as on_cluster
from markergraph.study.demo import demo as demo
from markergraph.study.drop import drop as drop
from markergraph.study.drop import drop_all as drop_all
from markergraph.study.outputs import activities as activities
from markergraph.study.outputs import export as export
from markergraph.study.outputs import write_report as write_report
from markergraph.study.plot import plot as plot
from markergraph.study.runs import get_run as get_run
from markergraph.study.subtypes import assign as assign
from markergraph.study.whole import run as run
from markergraph.study.workspace import Workspace as Workspace
from pandas import DataFrame
from pathlib import Path
from typing import Literal

def classify(
    workspace: Workspace,
    run: str | None = None,
    *,
    validate: CohortLike | str | Sequence[CohortLike | str] = (),
    transfer: CohortLike | str | Sequence[CohortLike | str] = (),
    where: Mapping[str, object] | None = None,
    name: str | None = None,
    preset: Literal['dao2010'] | None = None,
    ks: int | Sequence[int] = (1, 5, 10, 20, 30, 40, 50),
    baselines: Literal['signature', 'ridge', 'genes', 'probes', 'random', 'greedy_mi', 'netcover'] | Sequence[Literal['signature', 'ridge', 'genes', 'probes', 'random', 'greedy_mi', 'netcover']] = ('signature', 'ridge', 'genes', 'probes', 'random', 'greedy_mi', 'netcover'),
    cost: float = 0.01,
    cross_validate: bool = False,
    folds: int = 5,
    optimistic: bool = False,
    mine_again: bool = False,
    match_names: bool = True,
    validate_column: str | Sequence[str] = (),
    validate_case: str | Sequence[str] = (),
    validate_control: str | Sequence[str] = (),
    transfer_column: str = 'group',
    transfer_case: str | Sequence[str] = (),
    transfer_control: str | Sequence[str] = (),
) -> Run:
    """Test how well the markers of a run, by default the newest, classify samples.

    `validate` and `transfer` name the test cohorts, and `where` picks their samples. With neither,
    the training cohort is cross-validated.

    Other Parameters
    ----------------
    preset
        Follow a paper's procedure.
    ks
        How many of the top markers to classify with; each number is tried.
    baselines
        The methods that markers are compared with.
    cost
        The SVM's penalty C for a misclassified training sample.
    cross_validate
        Cross-validate within the training cohort even when another cohort tests the markers.
    folds
        The number of cross-validation folds.
    optimistic
        Beside cross-validation, give leave-one-out on markers mined from all samples, which
        overstates performance.
    mine_again
        For each test cohort, mine the training cohort again on the genes that both measure, in
        place of testing the reported markers.
    match_names
        Take a sample or patient name that two cohorts share for the same person, and leave it
        out of the test.
    validate_column
        The column that holds the groups in a validation cohort, if it has another name there.
    validate_case
        What validation cohorts call the cases.
    validate_control
        What validation cohorts call the controls.
    transfer_column
        The column that holds the transfer question's groups.
    transfer_case
        The cases of the transfer question.
    transfer_control
        The controls of the transfer question.
    """

def fetch(
    provider: str,
    name: str = 'human',
    *,
    refresh: bool = False,
    kind: Literal['physical', 'functional'] = 'physical',
    version: str | None = None,
) -> dict[str, Path]:
    """Download "string", "go" or "genes" for an organism, or a "geo" series by its accession.

    Returns the files under the keys that `load` and study files have for them. A file that is in
    the cache is not downloaded again, unless `refresh` is true.

    Other Parameters
    ----------------
    kind
        The STRING network to fetch.
    version
        The STRING release to fetch, such as 11.5 or 12.0.
    """

def init(
    expression: str | Path,
    samples: str | Path | None = None,
    out: str | Path = 'study.toml',
    *,
    workspace: Workspace | None = None,
    organism: str | None = None,
    force: bool = False,
    patients: str | Path | None = None,
    platform: str | Path | None = None,
    download: str | None = None,
    scale: Literal['counts', 'linear', 'log', 'log_counts'] | None = None,
    genes_in: Literal['rows', 'columns'] | None = None,
    gene_column: str | None = None,
    layer: str | None = None,
    worksheet: str | None = None,
    decimal: Literal['point', 'comma'] | None = None,
    samples_worksheet: str | None = None,
    patients_worksheet: str | None = None,
    shared_samples_only: bool = False,
    sample_column: str | None = None,
    group_column: str | None = None,
    patient_column: str | None = None,
    time_column: str | None = None,
    time_unit: Literal['days', 'weeks', 'months', 'years'] | None = None,
    event_column: str | None = None,
    event_values: str | Sequence[str] = (),
    group: str | None = None,
    reverse: bool = False,
    effect_column: str | None = None,
    p_column: str | None = None,
    score_column: str | None = None,
) -> Path:
    """Write a commented study file. The other keywords are the keys of a cohort's section.

    Without `samples`, the first file may be a table of results, with the keys of its section.
    Gene names, network and ontology are the workspace's, or else files that lie beside the
    study file or the matrix, or else downloads.

    Other Parameters
    ----------------
    patients
        A second sheet, by patient or by sample, or GDC's clinical folder.
    platform
        A table that gives the gene of each probe or transcript.
    download
        Fetch a GEO series: GSE74602, or GSE14520-GPL571.
    scale
        What the values are; log_counts is log2(count + 1). Inferred unless given.
    genes_in
        Whether genes are in rows or columns, for a file that does not show it.
    gene_column
        The matrix's column of gene names.
    layer
        The h5ad layer, or the column of each sample's file, to read.
    worksheet
        The worksheet to read, in a workbook of several.
    decimal
        The decimal mark, for a file in which 1,234 or 1.234 could be read in two ways.
    samples_worksheet
        The sample sheet's worksheet.
    patients_worksheet
        The second sheet's worksheet.
    shared_samples_only
        Go on although the matrix and the sheet each have samples that the other lacks.
    sample_column
        The sheet's column of sample names.
    group_column
        The sheet's column of groups, such as tumor, or none.
    patient_column
        The sheet's column of patients, or none.
    time_column
        The sheet's column of follow-up times, or none.
    time_unit
        The unit of follow-up times, unless their column's name gives it.
    event_column
        The sheet's column that says who had the event.
    event_values
        The values of that column that mean an event.
    group
        The group to read, in a table of several.
    reverse
        Swap up and down, for a table of control against case.
    effect_column
        The column of log fold changes.
    p_column
        The column of unadjusted P values.
    score_column
        A signed score to rank by, in place of P.
    """

def load(
    workspace: Workspace,
    kind: Literal['genes', 'network', 'ontology', 'sets', 'cohort', 'labels', 'differential', 'contrast', 'run'],
    name: str | None = None,
    *,
    expression: CohortLike | str | Path | None = None,
    samples: str | Path | DataFrame | None = None,
    drop_runs: bool = False,
    names: str | Path | None = None,
    download: str | None = None,
    organism: str | None = None,
    links: str | Path | None = None,
    info: str | Path | None = None,
    aliases: str | Path | None = None,
    version: str | None = None,
    gene_columns: str | Sequence[str] = (),
    score_column: str | None = None,
    top_score: float | None = None,
    worksheet: str | None = None,
    decimal: Literal['point', 'comma'] | None = None,
    terms: str | Path | None = None,
    annotations: str | Path | None = None,
    sets: str | Path | None = None,
    patients: str | Path | None = None,
    platform: str | Path | None = None,
    scale: Literal['counts', 'linear', 'log', 'log_counts'] | None = None,
    genes_in: Literal['rows', 'columns'] | None = None,
    gene_column: str | None = None,
    layer: str | None = None,
    samples_worksheet: str | None = None,
    patients_worksheet: str | None = None,
    shared_samples_only: bool = False,
    sample_column: str | None = None,
    group_column: str | None = None,
    patient_column: str | None = None,
    time_column: str | None = None,
    time_unit: Literal['days', 'weeks', 'months', 'years'] | None = None,
    event_column: str | None = None,
    event_values: str | Sequence[str] = (),
    labels: str | Path | None = None,
    table: str | Path | None = None,
    group: str | None = None,
    reverse: bool = False,
    effect_column: str | None = None,
    p_column: str | None = None,
) -> Entry:
    """Load one input, unless it is stored already. One that was changed in the graph is repaired.

    `kind` is network, ontology or genes, or, with a `name`, cohort, differential, labels or sets.
    The keywords are the keys of that kind's section in a study file. An input that stored runs
    depend on is replaced only with `drop_runs`, which drops them. A cohort's `expression` may
    also be an AnnData or a DataFrame, and its `samples` then a DataFrame.

    Other Parameters
    ----------------
    names
        HGNC's complete set, or an NCBI gene_info file.
    download
        Fetch gene names for an organism: human, mouse.
    organism
        The organism to keep from a gene_info file of several.
    links
        STRING, BioGRID, HIPPIE, MITAB, SIF or an edge list.
    info
        STRING's protein.info file, which names its proteins.
    aliases
        STRING's protein.aliases file, in place of info.
    version
        The STRING release to fetch, such as 11.5 or 12.0.
    gene_columns
        An edge list's two columns of genes, by name or by number from 1.
    score_column
        The column of confidence scores, or none.
    top_score
        The score that means full confidence, if it is neither 1 nor 1000.
    worksheet
        The worksheet to read, in a workbook of several.
    decimal
        The decimal mark, for a file in which 1,234 or 1.234 could be read in two ways.
    terms
        The Gene Ontology as an OBO file.
    annotations
        Its annotations: a GAF file or NCBI's gene2go.
    sets
        Gene sets as a GMT file.
    patients
        A second sheet, by patient or by sample, or GDC's clinical folder.
    platform
        A table that gives the gene of each probe or transcript.
    scale
        What the values are; log_counts is log2(count + 1). Inferred unless given.
    genes_in
        Whether genes are in rows or columns, for a file that does not show it.
    gene_column
        The matrix's column of gene names.
    layer
        The h5ad layer, or the column of each sample's file, to read.
    samples_worksheet
        The sample sheet's worksheet.
    patients_worksheet
        The second sheet's worksheet.
    shared_samples_only
        Go on although the matrix and the sheet each have samples that the other lacks.
    sample_column
        The sheet's column of sample names.
    group_column
        The sheet's column of groups, such as tumor, or none.
    patient_column
        The sheet's column of patients, or none.
    time_column
        The sheet's column of follow-up times, or none.
    time_unit
        The unit of follow-up times, unless their column's name gives it.
    event_column
        The sheet's column that says who had the event.
    event_values
        The values of that column that mean an event.
    labels
        A matrix of genes by cases, each cell -1, 0 or 1, or -, 0 or +.
    table
        Results of DESeq2, edgeR, limma, GEO2R or scanpy, or GSEA's .rnk.
    group
        The group to read, in a table of several.
    reverse
        Swap up and down, for a table of control against case.
    effect_column
        The column of log fold changes.
    p_column
        The column of unadjusted P values.
    """

def mine(
    workspace: Workspace,
    cohort: CohortLike | str | None = None,
    *,
    where: Mapping[str, object] | None = None,
    name: str | None = None,
    labels: str | None = None,
    differential: str | None = None,
    min_score: int = 400,
    preset: str | None = None,
    case: str | None = None,
    control: str | None = None,
    column: str = 'group',
    outcome: Literal['survival'] | None = None,
    trait: str | None = None,
    each_group: bool = False,
    label_rule: Literal['controls', 'paired', 'tails', 'residual'] | None = None,
    density: float = 0.5,
    min_support: int | None = None,
    max_candidates: int | None = None,
    min_size: int = 4,
    max_markers: int = 50,
    rankings: Literal['complex', 'shift', 'subgroup', 'dao2010', 'support'] | Sequence[Literal['complex', 'shift', 'subgroup', 'dao2010', 'support']] = ('complex', 'shift', 'subgroup'),
    rerank: bool = False,
    activity: Literal['signed', 'plain'] = 'signed',
    paired: bool = False,
    covariates: str | Sequence[str] = (),
    strata: str | Sequence[str] = (),
    permutations: int = 100,
    rewirings: int = 20,
    resamples: int | None = None,
    seed: int = 0,
) -> Run:
    """Find markers and their evidence in a cohort, stored `labels` or a `differential` table.

    Other Parameters
    ----------------
    labels
        Stored labels of your own, in place of a label rule.
    differential
        A stored table of results, such as DESeq2's, to find complexes in without a cohort.
    min_score
        The least interaction score to use.
    preset
        dao2010 follows the paper's procedure.
    case
        The group to find markers of, such as tumor. Left out, every sample that is not a
        control.
    control
        The group to compare with, such as normal. Left out, only the cases are used.
    column
        The column of the sample sheet that holds the groups.
    outcome
        survival: find complexes that mark risk, from the sheet's time and event.
    trait
        A column of numbers, such as age: find complexes that rise or fall with it.
    each_group
        Find the complexes of each group against the rest.
    label_rule
        How a gene is called up or down in a case: against the controls, against the patient's
        own control (paired), in the cohort's tails, or by its residual after the cohort's broad
        factors. Left out, subgroup uses residual and the other rankings use controls.
    density
        The least mean interaction confidence over all pairs of a marker's genes.
    min_support
        The least number of cases that carry a whole marker. Naming it makes the search exact;
        left out, every level is searched within a budget.
    max_candidates
        Search exactly, at the lowest support that gives at most this many candidates.
    min_size
        The least number of genes in a marker. The core of a complex may have fewer.
    max_markers
        How many markers to select for each ranking.
    rankings
        complex: whole complexes that are up or down. shift: small sets that separate cases from
        controls. subgroup: altered in only some cases. dao2010: the paper's P-value. support:
        carried by the most cases.
    rerank
        Reorder the markers of the dao2010 ranking by mutual information with the group.
    activity
        A marker's activity for classifying and reranking: the mean of its genes, each times its
        sign, or their plain mean.
    paired
        Compare the groups by a paired t-test within each patient. Permutations respect patients
        either way.
    covariates
        Columns of the sample sheet to adjust for, such as ER status, batch or age.
    strata
        Columns of the sample sheet within whose values the groups, outcomes or trait are
        permuted. For survival, each also has a baseline hazard of its own.
    permutations
        How often to shuffle the groups and search again, for q. 0 skips it.
    rewirings
        How often to rewire the network and search again, for p_specific. 0 skips it.
    resamples
        How often to search again in 80% of the patients, for stability. Left out, 20, or none
        above 1,000 samples.
    seed
        The seed of every random choice.
    """

def modules(
    workspace: Workspace,
    cohort: CohortLike | str | None = None,
    *,
    sets: str | None = None,
    where: Mapping[str, object] | None = None,
    name: str | None = None,
    preset: Literal['xu2006'] | None = None,
    missing_values: Literal['median', 'zero'] = 'median',
    adjust_for: str | Sequence[str] = (),
    feature_percent: float = 10.0,
    robustness_percents: float | Sequence[float] = (10.0, 15.0, 20.0),
    max_module_p: float = 0.001,
    max_module_q: float = 0.05,
    min_feature_genes: int | None = None,
    max_module_size: int = 500,
    root_terms: bool = False,
    max_module_overlap: float = 0.5,
    max_modules: int = 30,
) -> Run:
    """Find the GO modules, or stored gene `sets`, that are rich in the variable genes.

    Other Parameters
    ----------------
    preset
        Follow a published procedure: xu2006.
    missing_values
        median: drop genes missing in over 20% of samples and fill in each gene's median. zero:
        drop those missing in over 5% and fill in zero.
    adjust_for
        Columns of the sample sheet, such as batch, to remove from every gene before modules are
        found and samples clustered. A second cohort is adjusted for its own.
    feature_percent
        Feature genes are this percentage of the genes, by variance.
    robustness_percents
        Percentages of feature genes at which to check that each module persists.
    max_module_p
        Largest P-value of a module's enrichment in feature genes.
    max_module_q
        Largest false discovery rate of that enrichment.
    min_feature_genes
        Fewest feature genes in a module. Left out: 30, or fewer on a small panel.
    max_module_size
        Most genes in a module; 0 for no limit.
    root_terms
        Allow root terms, such as biological_process, in a module.
    max_module_overlap
        Leave out a module when better ones hold over this share of its feature genes.
    max_modules
        Most modules to keep; 0 for no limit.
    """

def predict(
    workspace: Workspace,
    run: str | None = None,
    *,
    cohort: CohortLike | str | None = None,
    expression: CohortLike | str | Path | None = None,
    reference: CohortLike | str | None = None,
    k: int | None = None,
    samples: str | Path | None = None,
    patients: str | Path | None = None,
    platform: str | Path | None = None,
    download: str | None = None,
    scale: Literal['counts', 'linear', 'log', 'log_counts'] | None = None,
    genes_in: Literal['rows', 'columns'] | None = None,
    gene_column: str | None = None,
    layer: str | None = None,
    worksheet: str | None = None,
    decimal: Literal['point', 'comma'] | None = None,
    samples_worksheet: str | None = None,
    patients_worksheet: str | None = None,
    shared_samples_only: bool = False,
    sample_column: str | None = None,
    group_column: str | None = None,
    patient_column: str | None = None,
    time_column: str | None = None,
    time_unit: Literal['days', 'weeks', 'months', 'years'] | None = None,
    event_column: str | None = None,
    event_values: str | Sequence[str] = (),
) -> DataFrame:
    """Score the samples of a `cohort`, or of the file `expression` with a cohort's other keys.

    `reference` is a cohort from the samples' platform; by default, the training cohort. Returns
    sample, score, predicted and problem, and stores nothing.

    Other Parameters
    ----------------
    samples
        The sample sheet, with a row for each sample.
    patients
        A second sheet, by patient or by sample, or GDC's clinical folder.
    platform
        A table that gives the gene of each probe or transcript.
    download
        Fetch a GEO series: GSE74602, or GSE14520-GPL571.
    scale
        What the values are; log_counts is log2(count + 1). Inferred unless given.
    genes_in
        Whether genes are in rows or columns, for a file that does not show it.
    gene_column
        The matrix's column of gene names.
    layer
        The h5ad layer, or the column of each sample's file, to read.
    worksheet
        The worksheet to read, in a workbook of several.
    decimal
        The decimal mark, for a file in which 1,234 or 1.234 could be read in two ways.
    samples_worksheet
        The sample sheet's worksheet.
    patients_worksheet
        The second sheet's worksheet.
    shared_samples_only
        Go on although the matrix and the sheet each have samples that the other lacks.
    sample_column
        The sheet's column of sample names.
    group_column
        The sheet's column of groups, such as tumor, or none.
    patient_column
        The sheet's column of patients, or none.
    time_column
        The sheet's column of follow-up times, or none.
    time_unit
        The unit of follow-up times, unless their column's name gives it.
    event_column
        The sheet's column that says who had the event.
    event_values
        The values of that column that mean an event.
    """

def subtypes(
    workspace: Workspace,
    cohort: CohortLike | str | None = None,
    *,
    run: str | None = None,
    markers: str | None = None,
    where: Mapping[str, object] | None = None,
    name: str | None = None,
    preset: Literal['xu2006'] | None = None,
    adjust_for: str | Sequence[str] = (),
    k: int | None = None,
    max_k: int = 8,
    distance: Literal['cosine', 'pearson'] = 'cosine',
    linkage: Literal['ward', 'average'] = 'ward',
    combine: Literal['coassociation', 'vote'] = 'coassociation',
    max_views: int = 6,
    known_groups: str | None = None,
    baseline_genes: int = 150,
    null_sets: int = 200,
    null_modules: int = 30,
    max_clustered: int = 1000,
    seed: int = 0,
    missing_values: Literal['median', 'zero'] = 'median',
    feature_percent: float = 10.0,
    robustness_percents: float | Sequence[float] = (10.0, 15.0, 20.0),
    max_module_p: float = 0.001,
    max_module_q: float = 0.05,
    min_feature_genes: int | None = None,
    max_module_size: int = 500,
    root_terms: bool = False,
    max_module_overlap: float = 0.5,
    max_modules: int = 30,
) -> Run:
    """Cluster a cohort on the modules of `run`, and on the markers of the run named `markers`.

    `run` defaults to the newest with modules of the same samples, preset and `adjust_for`. If
    there is none, modules are found first.

    Other Parameters
    ----------------
    preset
        Follow a published procedure: xu2006.
    adjust_for
        Columns of the sample sheet, such as batch, to remove from every gene before modules are
        found and samples clustered. A second cohort is adjusted for its own.
    k
        Number of subtypes. Left out, it is chosen from the data, and may be none.
    max_k
        Most subtypes to consider when k is left out.
    distance
        Distance between samples. Pearson cannot see a whole module switch on.
    linkage
        How clusters are merged.
    combine
        coassociation: pool how alike each two samples are over sets of genes, and cluster that
        graph. vote: a majority of the modules' own clusters.
    max_views
        Most views, each a group of modules that split the samples alike.
    known_groups
        Column of known classes to compare the subtypes with. Left out: group, if there is one.
    baseline_genes
        The baseline clusters on this many of the most variable genes.
    null_sets
        Random gene sets against which each module's agreement with known classes is tested.
    null_modules
        How many of the leading modules get that test.
    max_clustered
        Most samples to cluster. Any others join the nearest subtype.
    seed
        Seed of every random choice.
    missing_values
        median: drop genes missing in over 20% of samples and fill in each gene's median. zero:
        drop those missing in over 5% and fill in zero.
    feature_percent
        Feature genes are this percentage of the genes, by variance.
    robustness_percents
        Percentages of feature genes at which to check that each module persists.
    max_module_p
        Largest P-value of a module's enrichment in feature genes.
    max_module_q
        Largest false discovery rate of that enrichment.
    min_feature_genes
        Fewest feature genes in a module. Left out: 30, or fewer on a small panel.
    max_module_size
        Most genes in a module; 0 for no limit.
    root_terms
        Allow root terms, such as biological_process, in a module.
    max_module_overlap
        Leave out a module when better ones hold over this share of its feature genes.
    max_modules
        Most modules to keep; 0 for no limit.
    """

def survival(
    workspace: Workspace,
    cohort: CohortLike | str | None = None,
    *,
    run: str | None = None,
    markers: str | None = None,
    validate: CohortLike | str | None = None,
    where: Mapping[str, object] | None = None,
    validate_where: Mapping[str, object] | None = None,
    name: str | None = None,
    preset: Literal['xu2006'] | None = None,
    compare: str | Sequence[str] | None = None,
    covariates: str | Sequence[str] = (),
    strata: str | None = None,
    horizon: float = 5.0,
    permutations: int = 2000,
    random_signatures: int = 200,
    cox_modules: int = 3,
    cox_p: float = 0.05,
    events_per_gene: int = 10,
    survival_folds: int = 5,
    seed: int = 0,
) -> Run:
    """Test the subtypes of `run`, by default the cohort's newest, against survival.

    With no subtypes, the sample sheet's classes and any `markers` are tested. The samples of the
    cohort `validate` are assigned to the subtypes and tested too.

    Other Parameters
    ----------------
    preset
        Follow a published procedure: xu2006.
    compare
        Columns of the sample sheet whose classes are tested too. Left out: group, if any.
    covariates
        Clinical columns to adjust the Cox models for.
    strata
        Column, such as batch or treatment, within whose classes patients are compared.
        name_prefix stands for the first letters of the sample names.
    horizon
        Years at which survival rates are given.
    permutations
        Shuffles of the outcomes behind p_corrected.
    random_signatures
        Random gene sets among which each module's link to survival is ranked.
    cox_modules
        How many modules, those most linked to survival, get a Cox model.
    cox_p
        P-value at which a gene enters or leaves a Cox model.
    events_per_gene
        Events needed for each gene of a Cox model; 0 for no limit.
    survival_folds
        Folds of the cross-validated concordance.
    seed
        Seed of every random choice.
    """
