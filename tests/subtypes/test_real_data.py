import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_data import SIX_TISSUES, gene_ontology, real
from markergraph.analysis.subtypes.modules import find_modules
from markergraph.analysis.subtypes.subtyping import find_subtypes
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions

pytestmark = pytest.mark.usefixtures("shared")


@pytest.mark.parametrize(
    ("name", "where", "preset", "least"),
    [
        ("nci60", SIX_TISSUES, None, 0.74),
        ("nci60", SIX_TISSUES, "xu2006", 0.69),
        ("liver_tcga", {}, None, 0.92),
        ("all_chiaretti", {}, None, 0.95),
        ("colon_gse50760", {}, None, 0.55),
    ],
)
def test_the_consensus_recovers_known_classes(name, where, preset, least):
    cohort = real(name).where(where)
    known = cohort.samples["group"].sort_index()
    modules = find_modules(cohort, gene_ontology(), ModuleOptions.of(preset=preset))
    options = SubtypeOptions.of(preset=preset, k=known.nunique(), null_sets=0)
    found = find_subtypes(cohort, modules, options).table()["consensus"]
    assert adjusted_rand_score(found, known) >= least
    assert preset or 5 <= len(modules.modules) <= 30
