"""A simulated study whose genes, samples, terms and groups have awkward names."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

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
from markergraph.model.enrichment import EnrichmentResult
from markergraph.model.inputs import Cohort
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult
from markergraph.model.run import Run
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions, SurvivalOptions

AWKWARD = ("<script>", "=1+1", '"}) DETACH DELETE', "</svg><img src=x>", "A&B {{7*7}} é")
CHECKSUM = "0123456789abcdef" * 4
STRING = "9606.protein.physical.links.v12.0.txt.gz"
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
        case=CASE, control="normal", max_markers=12, permutations=20, rewirings=3, resamples=2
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
        parameters={"markers": {"cohort": first.name, "min_score": 400, **options.values()}},
        inputs=(
            Entry(kind="cohort", name=first.name, checksum="", files=files, notes=("Left <out>.",)),
            Entry(kind="network", name="network", checksum="", files={STRING: CHECKSUM}),
        ),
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


@cache
def drawn_complexes():
    """Made-up complexes of 3 to 200 genes, with long names, and their expression."""
    sizes = {f"complex-{n}": size for n, size in enumerate([80, 30, 200, 3, 31, *[8] * 8], 1)}
    signs = {name: -1 if size == 8 else 1 for name, size in sizes.items()}
    genes = {name: [f"WM{name[8:]}RPL{n}A" for n in range(size)] for name, size in sizes.items()}
    samples = pd.DataFrame({"sample": [f"s{n}" for n in range(40)], "is_case": np.arange(40) < 30})
    markers = pd.DataFrame(
        {
            "name": list(sizes),
            "ranking": "complex",
            "rank": range(1, len(sizes) + 1),
            "direction": ["up" if sign > 0 else "down" for sign in signs.values()],
            **{"q": 0.01, "effect": 2.0, "effect_low": 1.0, "effect_high": 3.0},
            "altered_share": 0.5,
        }
    )
    members = pd.DataFrame(
        [
            (m, gene, signs[m], n < 2, True)
            for m, own in genes.items()
            for n, gene in enumerate(own)
        ],
        columns=MarkerResult.columns("members"),
    )
    result = MarkerResult(
        cohort="simulated_a",
        markers=markers,
        members=members,
        samples=samples,
        edges=pd.DataFrame(
            [(name, *pair, 900) for name, own in genes.items() for pair in combinations(own, 2)],
            columns=MarkerResult.columns("edges"),
        ),
        links=pd.DataFrame(
            [("complex-1", "complex-3", 90, 0), ("complex-2", "complex-5", 4, 0)],
            columns=MarkerResult.columns("links"),
        ),
    )
    title = "calcium-independent cell-cell adhesion via plasma membrane cell-adhesion molecules "
    names = pd.DataFrame({"marker": list(sizes), "name": [title + name[8:] for name in sizes]})
    run = Run(
        name="complexes",
        parameters={},
        inputs=(),
        version="1.2.3",
        simulated=True,
        markers=result,
        enrichment=EnrichmentResult(names=names),
    )
    values = np.random.default_rng(0).normal(size=(len(members), len(samples)))
    return run, pd.DataFrame(values, members["gene"], samples["sample"])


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
