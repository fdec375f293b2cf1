"""A simulated study whose genes, samples, terms and groups have awkward names."""

from dataclasses import replace

from markergraph.analysis.classification.schemes import classify
from markergraph.analysis.enrichment import enrich_markers
from markergraph.analysis.marker_values import standardised_members
from markergraph.analysis.markers import find_markers
from markergraph.analysis.simulate import simulate
from markergraph.analysis.subtypes.assign import assign_subtypes
from markergraph.analysis.subtypes.modules import find_modules
from markergraph.analysis.subtypes.subtyping import find_subtypes
from markergraph.analysis.survival.prognosis import analyse_survival
from markergraph.model.catalogue import Entry
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.run import Run
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions

AWKWARD = ("<script>", "=1+1", '"}) DETACH DELETE', "</svg><img src=x>", "A&B {{7*7}} é")
CHECKSUM = "0123456789abcdef" * 4
CASE = "<b>tumour</b>"


def awkward_study():
    """A run with every step, and the expression values for its heatmaps."""
    simulation = simulate(cases=80, controls=20)
    genes = dict(zip(_leading_genes(simulation), AWKWARD, strict=False))
    first, second = (_renamed(cohort, genes) for cohort in simulation.cohorts)
    edges = simulation.network.edges.query("score >= 400").replace(genes)
    ontology = replace(
        simulation.ontology,
        terms=simulation.ontology.terms.replace({"name": {"^simulated": "<i>"}}, regex=True),
        annotations=simulation.ontology.annotations.replace(genes),
    )
    options = MarkerOptions(
        case=CASE, control="normal", max_markers=12, permutations=5, rewirings=3, resamples=2
    )
    markers = find_markers(first, edges, options)
    tumours, other_tumours = (cohort.where({"group": [CASE]}) for cohort in (first, second))
    core = markers.members.loc[markers.members["core"], ["marker", "gene", "sign"]]
    modules = find_modules(tumours, ontology, ModuleOptions())
    known = SubtypeOptions(known_groups="planted_growth", null_sets=20, null_modules=2)
    subtypes = find_subtypes(tumours, modules, known, core)
    quick = SurvivalOptions(permutations=100, random_signatures=20, cox_modules=2)
    files = {"/home/secret-folder/matrix.tsv": CHECKSUM, r"C:\secret-folder\sheet.csv": CHECKSUM}
    run = Run(
        name="</title><script>alert(1)</script>",
        parameters={"markers": {"cohort": first.name, **options.values()}},
        inputs=(Entry(kind="cohort", name=first.name, checksum="", files=files),),
        version="1.2.3",
        simulated=True,
        markers=markers,
        classification=classify(first, [second], edges, options, ClassifyOptions(ks=(1, 5, 10))),
        enrichment=enrich_markers(markers, ontology),
        modules=modules,
        subtypes=subtypes,
        assignment=assign_subtypes(other_tumours, subtypes),
        survival=analyse_survival(tumours, subtypes, modules, quick, core, other_tumours),
    )
    return run, standardised_members(markers, first)


def _leading_genes(simulation):
    quick = MarkerOptions(
        case="tumor",
        control="normal",
        rankings=("shift",),
        permutations=0,
        rewirings=0,
        resamples=0,
    )
    edges = simulation.network.edges.query("score >= 400")
    members = find_markers(simulation.cohorts[0], edges, quick).members.query("core and extended")
    return members.groupby("marker").head(2)["gene"].unique()


def _renamed(cohort, genes):
    samples = {
        name: AWKWARD[i % len(AWKWARD)] + name for i, name in enumerate(cohort.samples.index)
    }
    return Cohort(
        f"<u>{cohort.name} with a name too long for any heading of any figure",
        cohort.expression.rename(index=genes, columns=samples).sort_index(),
        cohort.samples.rename(index=samples).replace({"tumor": CASE}),
    )
