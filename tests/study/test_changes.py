"""Inputs and runs that someone has changed in the graph, with a driver of their own."""

import pytest

import markergraph
from markergraph import InputError
from markergraph.queries.inputs import READERS
from markergraph.study.load import load_all
from markergraph.study.plan import read_plan
from tests.durability.support import graph
from tests.durability.victim import listening
from tests.formats.make_fixture import write_inputs
from tests.server.support import ask
from tests.support import cli, emptied

EDGE = "MATCH (a)-[x:INTERACTS]->(b) WITH * ORDER BY x.score DESC LIMIT 1"
WEAK_EDGE = "MATCH (a)-[x:INTERACTS]->(b) WITH * ORDER BY x.score LIMIT 1"
MEMBER = "MATCH (:Marker)-[:CONTAINS]->(x) WITH x ORDER BY x.symbol LIMIT 1"
CASE = "MATCH (:Marker)-[:SUPPORTED_BY]->(x) WITH x LIMIT 1"
ROW = "MATCH (a)-[x:MEASURED_IN {row: 3}]->(b {name: 'simulated_a'})"
COPY = "CREATE (a)-[y:{}]->(b) SET y = properties(x)"
NETWORK, ONTOLOGY, COHORT = "network", "ontology", "cohort simulated_a"

# Each change, and an input that it must be noticed in.
CHANGES = {
    "edge deleted": (f"{EDGE} DELETE x", NETWORK),
    "edge copied": (f"{EDGE} {COPY.format('INTERACTS')}", NETWORK),
    "edge moved": (f"{EDGE} WITH b AS a, a AS b, x {COPY.format('INTERACTS')} DELETE x", NETWORK),
    "score lowered": (f"{EDGE} SET x.score = x.score - 1", NETWORK),
    "score as text": (f"{EDGE} SET x.score = 'high'", NETWORK),
    "gene deleted": (f"{MEMBER} DETACH DELETE x", NETWORK),
    "gene renamed": (f"{MEMBER} SET x.symbol = 'OTHER'", COHORT),
    "sample deleted": (f"{CASE} DETACH DELETE x", COHORT),
    "sample regrouped": (f"{CASE} SET x.group = 'normal'", COHORT),
    "sample copied": (f"{CASE} CREATE (y:Markergraph:Sample) SET y = properties(x)", COHORT),
    "sheet edited": ("MATCH (x:Table {name: 'sheet'}) SET x.group = x.group[1..] + 'a'", COHORT),
    "row deleted": (f"{ROW} DELETE x", COHORT),
    "values edited": (
        f"{ROW}, ()-[y:MEASURED_IN {{row: 4}}]->(b) SET x.values = y.values",
        COHORT,
    ),
    "values as a list": (f"{ROW} SET x.values = [1.0]", COHORT),
    "cohort renamed": ("MATCH (x:Cohort {name: 'simulated_a'}) SET x.name = 'c'", "cohort c"),
    "settings removed": ("MATCH (x:Ontology) REMOVE x.parameters, x.summary", ONTOLOGY),
    "term deleted": ("MATCH ()-[:ENRICHED_FOR]->(x) WITH x LIMIT 1 DETACH DELETE x", ONTOLOGY),
    "evidence edited": (
        "MATCH ()-[x:ANNOTATED_TO]->() WITH x LIMIT 1 SET x.evidence = 1",
        ONTOLOGY,
    ),
    "set emptied": ("MATCH (:GeneSet)-[x]->() DELETE x", "sets blocks"),
    "label edited": ("MATCH ()-[x:LABELLED]->({name: 'own'}) SET x.up = [7]", "labels own"),
    "aliases deleted": ("MATCH (x:Table {name: 'aliases'}) DETACH DELETE x", "gene names"),
}


@pytest.fixture(scope="module")
def stored(running, tmp_path_factory):
    """A study with every kind of input and step. Each test repairs what it changes."""
    study = write_inputs(tmp_path_factory.mktemp("inputs"))
    markergraph.run(emptied(running), study)
    return study, graph(running)


def load_again(workspace, study):
    load_all(workspace, read_plan(study).requests, drop_runs=False)


def differing(workspace, before):
    """The kinds of entry that are not as they were.

    Only mining repairs a contrast, and until then it keeps a renamed gene in the graph.
    """
    kinds = {entry.key: entry.kind for entry in workspace.catalogue().entries}
    kinds[None] = "contrast"
    return {kinds[key] for key, _ in graph(workspace).items() ^ before.items()}


def read(workspace, name):
    with workspace.store() as store:
        entry = next(entry for entry in store.catalogue.entries if str(entry) == name)
        return READERS[entry.kind](store.cypher, entry)


@pytest.mark.parametrize(("change", "name"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_noticed_and_loading_again_undoes_it(running, stored, change, name):
    study, before = stored
    ask(running.address(), change)
    with pytest.raises(InputError, match=f"stored {name} was changed.*Load the same files again"):
        read(running, name)
    load_again(running, study)
    assert differing(running, before) <= {"contrast"}


def test_steps_refuse_a_changed_input_and_the_command_line_repairs_it(running, stored):
    study, before = stored
    assert cli(running, "query", "--write", f"{WEAK_EDGE} DELETE x").exit_code == 0
    refused = cli(running, "mine", "simulated_a", "--case", "tumor", "--min-score", "900")
    assert (refused.exit_code, "network was changed" in refused.stderr) == (2, True)
    first, second = (cli(running, "load", "network", study.parent / "network.tsv") for _ in "12")
    assert "Repairing" in first.stderr
    assert "Unchanged" not in first.stderr
    assert "Unchanged" in second.stderr
    assert differing(running, before) <= {"contrast"}


def test_the_study_repairs_its_run_its_labels_and_an_input_whose_node_is_gone(running, stored):
    study, before = stored
    for change in (
        "MATCH (x:Table {name: 'markers.members'}) SET x.sign = [s IN x.sign | -s]",
        "MATCH (x:Marker {rank: 2}) DETACH DELETE x",
        "MATCH ()-[x:LABELLED]->({kind: 'contrast'}) SET x.up = [], x.down = []",
        "MATCH (x:Network|Cohort) DETACH DELETE x",
    ):
        ask(running.address(), change)
    with pytest.raises(InputError, match="run demo was changed"):
        markergraph.get_run(running)
    markergraph.run(running, study)
    assert graph(running) == before


def test_a_repair_that_is_cut_short_is_finished_by_the_next(running, stored):
    study, before = stored
    ask(running.address(), f"{CASE} DETACH DELETE x")

    def interrupt(statement):
        if "SUPPORTED_BY" in statement:  # The cohort is whole again, but not yet the run.
            raise KeyboardInterrupt

    with listening(interrupt), pytest.raises(KeyboardInterrupt):
        load_again(running, study)
    with pytest.raises(InputError, match="cut short"):
        read(running, COHORT)
    load_again(running, study)
    assert differing(running, before) <= {"contrast"}


def test_what_users_add_changes_no_input_and_outlasts_a_repair(running, stored, caplog):
    study, before = stored
    address, edges = running.address(), read(running, NETWORK).edges
    for addition in (
        "MATCH (x:Sample|Gene|GoTerm|Marker|Table|Input) SET x.mine = 1, x:Mine",
        "MATCH ()-[x:INTERACTS|MEASURED_IN|CONTAINS]->() SET x.mine = 1",
        f"{CASE} CREATE (:Drug)-[:GIVEN_TO {{mine: 1}}]->(x)",
        f"{EDGE} CREATE (b)-[:INTERACTS {{score: 999, mine: 1}}]->(a)",
    ):
        ask(address, addition)
    mine = "RETURN COUNT { (:Mine {mine: 1}) }, COUNT { ()-[{mine: 1}]->() }"
    added = ask(address, mine)
    load_again(running, study)
    assert "Repairing" not in caplog.text
    assert "Not used: 1 relationship that markergraph did not make" in caplog.text
    assert read(running, NETWORK).edges.equals(edges)

    ask(address, f"{CASE} SET x.group = 'normal'")
    ask(address, f"{WEAK_EDGE} SET x.score = 1")
    load_again(running, study)
    assert caplog.text.count("Repairing") == 2
    assert ask(address, mine) == added
    ask(address, "MATCH ()-[x]->() WHERE x.owner IS NULL DELETE x")
    ask(address, "MATCH (x:Mine) REMOVE x:Mine, x.mine")
    ask(address, "MATCH ()-[x]->() REMOVE x.mine")
    assert differing(running, before) <= {"contrast"}
