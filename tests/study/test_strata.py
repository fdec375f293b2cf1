import markergraph
from tests.study.small import edit


def test_a_study_can_stratify_by_the_prefix_of_sample_names(workspace, study):
    for name in ("simulated_a.tsv", "simulated_a_samples.tsv"):
        for tens in "012":
            edit(study.parent / name, f"simulated_a_0{tens}", f"other_{tens}")
    inputs, _, rest = study.read_text().partition("[markers]")
    subtypes = rest[rest.index("[subtypes]") :]
    study.write_text(f'{inputs}{subtypes}strata = "name_prefix"\n')
    assert "stratified by name_prefix" in markergraph.run(workspace, study).survival.methods
