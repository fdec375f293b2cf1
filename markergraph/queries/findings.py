"""A run's results as nodes that people query and browse."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from markergraph.model.catalogue import Entry
from markergraph.model.progress import log
from markergraph.model.run import Run, marker_table
from markergraph.model.subtypes import NONE
from markergraph.queries.elements import Column, Writer

VIEW_KINDS = ("consensus", "view", "markers")
# The xu2006 preset can give thousands of nested modules, too many links for one transaction.
MAX_MODULE_LINKS = 100_000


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
        result, links = self.run.markers, self.writer.links
        chosen = self.run.parameters["markers"]
        source = ("cohort", chosen["cohort"]) if chosen["cohort"] else ("labels", chosen["labels"])
        table = marker_table(result, self.run.enrichment).assign(cohort=source[1])
        markers = self._found("Marker", table["name"], table)
        members = result.members
        genes = self.writer.genes(members["gene"])
        for relation, rows in (("CONTAINS", members["core"]), ("EXTENDS_TO", ~members["core"])):
            part = members[rows]
            links(relation, part["marker"].map(markers), part["gene"].map(genes), sign=part["sign"])
        for relation, cases in (("SUPPORTED_BY", result.support), ("ACTIVE_IN", result.subgroups)):
            links(relation, cases["marker"].map(markers), self._samples(source, cases["sample"]))
        if self.run.enrichment:
            terms = self.run.enrichment.terms
            starts, ends = terms["marker"].map(markers), self._terms(terms["term"])
            links("ENRICHED_FOR", starts, ends, p=terms["p"], p_corrected=terms["p_corrected"])

    def _classifiers(self) -> None:
        assert self.run.classification
        result = self.run.classification
        lists = result.weights.groupby(["classifier", "k"]).agg(
            genes=("gene", list), weights=("weight", list)
        )
        table = result.classifiers.join(lists, on=["classifier", "k"])
        names = [f"{row.classifier}-{row.k}" for row in table.itertuples()]
        self._found("Classifier", names, table.assign(case=result.case, control=result.control))

    def _modules(self) -> None:
        assert self.run.modules
        table, members = self.run.modules.modules, self.run.modules.members
        modules = self._found("Module", table["module"], table.rename(columns={"name": "title"}))
        linked = table["module"][table["size"].cumsum() <= MAX_MODULE_LINKS]
        if len(linked) < len(table):
            log.info(
                "The first %d modules are linked to their genes in the graph. The run's table "
                "modules.members and a GMT export have the genes of all.",
                len(linked),
            )
            members = members[members["module"].isin(linked)]
        genes = members["gene"].map(self.writer.genes(members["gene"].unique()))
        starts = members["module"].map(modules)
        self.writer.links("CONTAINS", starts, genes, feature=members["feature"])
        for relation, column in (("PROCESS", "process_id"), ("COMPONENT", "component_id")):
            if len(known := table[table[column] != ""]):
                ends = self._terms(known[column])
                self.writer.links(relation, known["module"].map(modules), ends)

    def _subtypes(self) -> None:
        assert self.run.subtypes
        result = self.run.subtypes
        table = result.partitions[result.partitions["kind"].isin(VIEW_KINDS)]
        views = self._found("View", table["partition"], table.rename(columns={"name": "title"}))
        subtypes = result.subtypes
        subtypes = subtypes[subtypes["partition"].isin(views.index) & (subtypes["subtype"] != NONE)]
        nodes = self._found("Subtype", _subtype_names(subtypes), subtypes)
        self.writer.links("OF", nodes, subtypes["partition"].map(views))
        self._assign(result.cohort, result.assignments)
        if len(placed := result.modules[result.modules["view"].isin(views.index)]):
            modules = self._named("modules", "Module", placed["module"])
            self.writer.links("IN_VIEW", placed["module"].map(modules), placed["view"].map(views))

    def _assignment(self) -> None:
        assert self.run.assignment
        self._assign(self.run.assignment.cohort, self.run.assignment.assignments)

    def _survival(self) -> None:
        assert self.run.survival
        table = self.run.survival.tests.rename(columns={"name": "title"})
        tests = self._found("SurvivalTest", table["cohort"] + "/" + table["partition"], table)
        for step, label in (("subtypes", "View"), ("modules", "Module")):
            if step in self.holders:
                tested = table["partition"].map(self._named(step, label, table["partition"]))
                self.writer.links("TESTS", tests[tested.notna().to_numpy()], tested.dropna())

    def _assign(self, cohort: str, assignments: pd.DataFrame) -> None:
        names = _subtype_names(assignments)
        subtypes = names.map(self._named("subtypes", "Subtype", names.unique())).dropna()
        samples = self._samples(("cohort", cohort), assignments["sample"][subtypes.index])
        self.writer.links("ASSIGNED_TO", samples, subtypes)

    def _found(self, label: str, names: Column, table: pd.DataFrame) -> pd.Series:
        full_names = [f"{self.run.name}/{name}" for name in names]
        table = table.assign(name=full_names, local_name=list(names))
        nodes = self.writer.frame(label, table, by="local_name")
        self.writer.links("FOUND", self.writer.entry(), nodes)
        return nodes

    def _named(self, step: str, label: str, names: Column) -> pd.Series:
        return self.writer.owned(self.holders[step], label, "local_name", names)

    def _samples(self, source: tuple[str, str], names: pd.Series) -> pd.Series:
        return names.map(self.writer.owned(self._input(*source).key, "Sample", "name", names))

    def _terms(self, ids: pd.Series) -> pd.Series:
        return ids.map(
            self.writer.owned(self._input("ontology", "ontology").key, "GoTerm", "id", ids)
        )

    def _input(self, kind: str, name: str) -> Entry:
        return next(entry for entry in self.run.inputs if (entry.kind, entry.name) == (kind, name))


def _subtype_names(table: pd.DataFrame) -> pd.Series:
    return table["partition"] + "/" + table["subtype"]
