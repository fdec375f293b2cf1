"""A run's results as nodes that people query and browse. They follow from its tables alone."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from markergraph.model.catalogue import Entry
from markergraph.model.progress import log
from markergraph.model.run import Run, marker_table
from markergraph.model.subtypes import LEADING_KINDS, NONE
from markergraph.queries.captions import CAPTION, folded
from markergraph.queries.elements import Column, Writer
from markergraph.queries.results import read_run

if TYPE_CHECKING:
    from markergraph.queries.store import Store

# The xu2006 preset can give thousands of nested modules, too many links for one transaction.
MAX_MODULE_LINKS = 100_000
COARSER = {"consensus_fine": "consensus", "consensus": "consensus_coarse"}
ARROWS = {"up": " ▲", "down": " ▼"}


def redraw(store: Store, entry: Entry) -> None:
    """Put a stored run's nodes and links right."""
    holders = store.catalogue.holders(entry)
    run = read_run(store.cypher, store.catalogue, holders, entry.name)
    keys = {step: holder.key for step, holder in holders.items()}
    store.mend(entry, lambda writer: Findings(writer, run, keys).write(entry.steps))


@dataclass(frozen=True)
class Findings:
    """A node's `name` is its run's name, a slash, and its name within the run (`local_name`)."""

    writer: Writer
    run: Run
    holders: Mapping[str, int]
    """The key of the run that holds each step."""

    def write(self, steps: Collection[str]) -> None:
        for step, write in (
            ("markers", self._markers),
            ("classification", self._classifiers),
            ("modules", self._modules),
            ("subtypes", self._subtypes),
            ("assignment", self._assignment),
            ("survival", self._survival),
        ):
            if step in steps:
                write()

    def _markers(self) -> None:
        assert self.run.markers
        result = self.run.markers
        chosen = self.run.parameters["markers"]
        source = next((k, chosen[k]) for k in ("cohort", "labels", "differential") if chosen.get(k))
        table = marker_table(result, self.run.enrichment)
        table = table.assign(cohort=source[1], question=result.question)
        active = result.activity_genes
        table["whole_size"] = table["name"].map(active["marker"].value_counts())
        titles = table["title"].mask(table["title"] == "", table["genes"])
        arrows = table["direction"].map(ARROWS).fillna("").astype("str")
        if result.question == "each_group":
            arrows += " " + table["case"]
        captions = table["name"] + arrows + f" ({self.run.name}) " + titles
        markers = self._found("Marker", table["name"], table, captions)
        statement = """
            MATCH (marker:Markergraph {owner: $owner}) WHERE marker:Marker AND marker.q <= 0.05
            SET marker:Significant"""
        self.writer.cypher(statement, owner=self.writer.owner)
        members = result.members.merge(active, how="left", indicator=True)
        members["direction"] = members["sign"].map({1: "up", -1: "down"})
        members["in_activity"] = members["_merge"] == "both"
        genes = self.writer.genes(members["gene"])
        for relation, rows in (("CONTAINS", members["core"]), ("EXTENDS_TO", ~members["core"])):
            part = members[rows]
            starts, ends = part["marker"].map(markers), part["gene"].map(genes)
            self._link(relation, starts, ends, part[["sign", "direction", "in_activity"]])
        for relation, cases in (
            ("SUPPORTED_BY", result.support),
            ("ACTIVE_IN", result.subgroups),
            ("ALTERED_IN", result.altered),
        ):
            samples = self._of_input(*source, "Sample", cases["sample"])
            self._link(relation, cases["marker"].map(markers), samples)
        if self.run.enrichment:
            terms = self.run.enrichment.terms
            starts, ends = terms["marker"].map(markers), self._terms(terms["term"])
            self._link("ENRICHED_FOR", starts, ends, terms[["p", "p_corrected"]])

    def _classifiers(self) -> None:
        assert self.run.classification
        result = self.run.classification
        lists = result.weights.groupby(["classifier", "k"]).agg(
            genes=("gene", list), weights=("weight", list)
        )
        table = result.classifiers.join(lists, on=["classifier", "k"])
        names = [f"{row.classifier}-{row.k}" for row in table.itertuples()]
        table = table.assign(case=result.case, control=result.control)
        self._found("Classifier", names, table, names)
        for cohort, tests in result.validation.groupby("cohort"):
            markers = self._of_step("markers", "Marker", tests["marker"])
            cohorts = self._of_input("cohort", str(cohort), "Cohort", tests["cohort"])
            figures = tests.drop(columns=["marker", "cohort", "ranking"])
            self._link("TESTED_IN", markers, cohorts, figures)

    def _modules(self) -> None:
        assert self.run.modules
        table, members = self.run.modules.modules, self.run.modules.members
        titled = table.rename(columns={"name": "title"})
        captions = table["module"] + " " + table["name"]
        modules = self._found("Module", table["module"], titled, captions)
        linked = table["module"][table["size"].cumsum() <= MAX_MODULE_LINKS]
        if len(linked) < len(table):
            log.info(
                "The first %d modules are linked to their genes in the graph. The run's table "
                "modules.members and a GMT export have the genes of all.",
                len(linked),
            )
            members = members[members["module"].isin(linked)]
        genes = members["gene"].map(self.writer.genes(members["gene"].unique()))
        self._link("CONTAINS", members["module"].map(modules), genes, members[["feature"]])
        for relation, column in (("PROCESS", "process_id"), ("COMPONENT", "component_id")):
            self._link(relation, table["module"].map(modules), self._terms(table[column]))

    def _subtypes(self) -> None:
        assert self.run.subtypes
        result = self.run.subtypes
        table = result.partitions[result.partitions["kind"].isin(LEADING_KINDS)]
        table = table.rename(columns={"name": "title"}).assign(cohort=result.cohort)
        grades = (" (" + table["grade"].replace(NONE, "no subtypes") + ")").replace(" ()", "")
        titles = table["title"].where(table["kind"] == "view", "")
        captions = table["partition"] + grades + " " + titles
        views = self._found("View", table["partition"], table, captions)
        subtypes = result.subtypes.assign(cohort=result.cohort)
        subtypes = subtypes[subtypes["partition"].isin(views.index) & (subtypes["subtype"] != NONE)]
        captions = subtypes["subtype"] + " of " + subtypes["partition"]
        nodes = self._found("Subtype", _subtype_names(subtypes), subtypes, captions)
        self._link("OF", nodes, subtypes["partition"].map(views))
        self._assign(result.cohort, result.assignments, discovery=True)
        coarser = subtypes["partition"].replace(COARSER) + "/" + subtypes["parent"]
        self._link("WITHIN", nodes, coarser.map(nodes))
        if "modules" in self.holders:
            self._place_modules(views, nodes)

    def _place_modules(self, views: pd.Series, subtypes: pd.Series) -> None:
        assert self.run.subtypes
        placed, profiles = self.run.subtypes.modules, self.run.subtypes.profiles
        modules = self._of_step("modules", "Module", placed["module"])
        self._link("IN_VIEW", modules, placed["view"].map(views))
        marks = profiles[profiles["kind"] == "module"]
        words = (marks["inside"] > marks["outside"]).map({True: "high", False: "low"})
        self._link(
            "MARKED_BY",
            _subtype_names(marks).map(subtypes),
            self._of_step("modules", "Module", marks["feature"]),
            marks[["inside", "outside"]].assign(direction=words),
        )
        if len(marking := marks["feature"][marks["partition"] == "consensus"]):
            modules = modules[placed["module"].isin(marking)]
        self._link("DESCRIBES", modules, pd.Series(views.get("consensus"), modules.index))

    def _assignment(self) -> None:
        assert self.run.assignment
        self._assign(self.run.assignment.cohort, self.run.assignment.assignments, discovery=False)

    def _survival(self) -> None:
        assert self.run.survival
        table = self.run.survival.tests.rename(columns={"name": "title"})
        names = table["cohort"] + "/" + table["partition"]
        captions = "survival by " + table["partition"] + " in " + table["cohort"]
        tests = self._found("SurvivalTest", names, table, captions)
        for step, label in (("subtypes", "View"), ("modules", "Module")):
            if step in self.holders:
                self._link("TESTS", tests, self._of_step(step, label, table["partition"]))

    def _assign(self, cohort: str, assignments: pd.DataFrame, *, discovery: bool) -> None:
        self._link(
            "ASSIGNED_TO",
            self._of_input("cohort", cohort, "Sample", assignments["sample"]),
            self._of_step("subtypes", "Subtype", _subtype_names(assignments)),
            assignments[[]].assign(cohort=cohort, discovery=discovery),
        )

    def _found(self, label: str, names: Column, table: pd.DataFrame, captions: Column) -> pd.Series:
        table = table.assign(
            name=[f"{self.run.name}/{name}" for name in names],
            local_name=list(names),
            **{CAPTION: [folded(caption) for caption in captions]},
        )
        nodes = self.writer.frame(label, table, by="local_name")
        self.writer.links("FOUND", self.writer.entry(), nodes)
        return nodes

    def _link(
        self, relation: str, starts: pd.Series, ends: pd.Series, rows: pd.DataFrame | None = None
    ) -> None:
        """Join the rows that have a node at both ends. A missing value makes no property."""
        whole = starts.notna().to_numpy() & ends.notna().to_numpy()
        cells = {} if rows is None else dict(rows.astype(object).where(rows.notna(), None)[whole])
        self.writer.links(relation, starts[whole], ends[whole], 1, **cells)

    def _of_step(self, step: str, label: str, names: pd.Series) -> pd.Series:
        return names.map(self.writer.owned(self.holders[step], label, "local_name", names))

    def _of_input(
        self, kind: str, name: str, label: str, values: pd.Series, by: str = "name"
    ) -> pd.Series:
        key = next((e.key for e in self.run.inputs if (e.kind, e.name) == (kind, name)), 0)
        return values.map(self.writer.owned(key, label, by, values))

    def _terms(self, ids: pd.Series) -> pd.Series:
        return self._of_input("ontology", "ontology", "GoTerm", ids, by="id")


def _subtype_names(table: pd.DataFrame) -> pd.Series:
    return table["partition"] + "/" + table["subtype"]
