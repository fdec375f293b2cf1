"""A whole study on simulated data, through ordinary input files."""

from pathlib import Path

import pandas as pd

from markergraph.analysis.simulate import Simulation, simulate
from markergraph.model.inputs import Ontology
from markergraph.model.progress import log
from markergraph.model.run import STEPS, Run
from markergraph.report.files import output_folder
from markergraph.study.outputs import check_folder
from markergraph.study.rehearsal import start_while_rehearsing
from markergraph.study.whole import run
from markergraph.study.workspace import Workspace

STUDY = """\
# Simulated data from `markergraph demo`. No gene, term or patient here is real.
simulated = true

[network]
links = "network.tsv"
min_score = 400

[ontology]
terms = "ontology.obo"
annotations = "annotations.gaf"

[cohorts.simulated_a]
expression = "simulated_a.tsv"
samples = "simulated_a_samples.tsv"

[cohorts.simulated_b]
expression = "simulated_b.tsv"
samples = "simulated_b_samples.tsv"

[markers]
cohort = "simulated_a"
case = "tumor"
control = "normal"
validate = ["simulated_b"]

[subtypes]
cohort = "simulated_a"
where = { group = ["tumor"] }
validate = "simulated_b"
"""


def demo(
    out: str | Path = "markergraph-demo",
    *,
    seed: int = 0,
    workspace: Path | None = None,
    overwrite: bool = False,
) -> Run:
    """Simulate inputs into `out`/inputs, run them, and write the tables and the report to `out`.

    The graph goes to a workspace of the demo's own, by default `out`/workspace. Files that
    markergraph did not write, or that have changed since, are replaced only with `overwrite`.
    """
    out = Path(out)
    check_folder(out, STEPS, (), overwrite=overwrite)
    with output_folder(out, overwrite=overwrite) as drafts:
        study = out / write_study(simulate(seed), drafts / "inputs").relative_to(drafts)
    log.info("The demo's data is simulated: no gene, GO term or patient in it is real.")
    own = Workspace(workspace or out / "workspace", managed=True)
    start_while_rehearsing(own)
    result = run(own, study, out, drop_runs=True, overwrite=overwrite)
    assert result
    return result


def write_study(simulation: Simulation, folder: Path) -> Path:
    """Write a simulation as a user's files would hold it, and return its study file."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "demo.toml").write_text(STUDY)
    (folder / "ontology.obo").write_text(_obo(simulation.ontology))
    (folder / "annotations.gaf").write_text(_gaf(simulation.ontology))
    tables = {"network": simulation.network.edges, "planted": simulation.planted}
    for cohort in simulation.cohorts:
        tables[cohort.name] = cohort.expression.rename_axis("gene").reset_index()
        sheet = cohort.samples.rename(columns={"time": "time_years"}).reset_index()
        planted = ["planted_immune", "planted_growth"]
        tables[f"{cohort.name}_samples"] = sheet.drop(columns=planted)
        tables[f"{cohort.name}_planted"] = sheet[["sample", *planted]].dropna()
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t", index=False, float_format="%.5g")
    return folder / "demo.toml"


def _obo(ontology: Ontology) -> str:
    parents = ontology.links.set_index("child")["parent"]
    stanzas = [
        f"[Term]\nid: {term.id}\nname: {term.name}\nnamespace: {term.namespace}\n"
        + (f"is_a: {parents[term.id]}\n" if term.id in parents else "")
        for term in ontology.terms.itertuples()
    ]
    return "\n".join(["format-version: 1.2\n", *stanzas])


def _gaf(ontology: Ontology) -> str:
    rows = ontology.annotations
    process = rows["term"].map(ontology.terms.set_index("id")["namespace"]) == "biological_process"
    columns = {
        0: "SIM",
        1: rows["gene"],
        2: rows["gene"],
        3: process.map({True: "involved_in", False: "located_in"}),
        4: rows["term"],
        6: rows["evidence"],
        8: process.map({True: "P", False: "C"}),
        11: "protein",
        12: "taxon:9606",
    }
    gaf = pd.DataFrame(columns).reindex(columns=range(17))
    return f"!gaf-version: 2.2\n{gaf.to_csv(sep=chr(9), header=False, index=False)}"
