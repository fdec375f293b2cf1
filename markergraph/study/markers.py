"""Finding markers and judging them as classifiers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any, TypeAlias

import pandas as pd

from markergraph.analysis.enrichment import enrich_markers
from markergraph.analysis.markers import find_markers, with_titles
from markergraph.analysis.network import network_coverage
from markergraph.analysis.samples.asked import check_covariates, samples_for
from markergraph.analysis.samples.covariates import read_covariates
from markergraph.analysis.samples.groups import choose_samples
from markergraph.model.catalogue import Entry, digest
from markergraph.model.choices import ClassifyInputs, MarkerInputs
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError, listed
from markergraph.model.in_memory import CohortLike, several
from markergraph.model.inputs import Cohort, Conditions, Differential, Labels, conditions
from markergraph.model.keywords import keywords
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.options import divide
from markergraph.model.run import Run
from markergraph.queries.inputs import seed_edges, write_labels
from markergraph.study.inputs import Inputs
from markergraph.study.load import stored_name
from markergraph.study.runs import Draft
from markergraph.study.workspace import Workspace

Cohorts: TypeAlias = str | CohortLike | Sequence[str | CohortLike]


@keywords(MarkerInputs, MarkerOptions)
def mine(
    workspace: Workspace,
    cohort: str | CohortLike | None = None,
    *,
    where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Find markers and their evidence in a cohort, stored `labels` or a `differential` table."""
    cohort = None if cohort is None else stored_name(workspace, cohort)
    chosen, marker_options = divide({"cohort": cohort, **options}, MarkerInputs, MarkerOptions)
    draft = Draft(Inputs(workspace), name)
    Mining(chosen, conditions(where), marker_options).add_to(draft)
    source = draft.run.parameters["markers"]["cohort"] or chosen.labels or chosen.differential
    return draft.commit(f"{source}-markers")


@keywords(ClassifyOptions)
def classify(
    workspace: Workspace,
    run: str | None = None,
    *,
    validate: Cohorts = (),
    transfer: Cohorts = (),
    where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Test how well the markers of a run, by default the newest, classify samples.

    `validate` and `transfer` name the test cohorts, and `where` picks their samples. With neither,
    the training cohort is cross-validated.
    """
    for role, given in (("validate", validate), ("transfer", transfer)):
        options[role] = [stored_name(workspace, cohort) for cohort in several(given)]
    draft = Draft(Inputs(workspace), name)
    mined = draft.inputs.catalogue.run_with("markers", run)
    mining = Mining.of(mined.parameters["markers"])
    options = {"preset": mining.options.preset, **options}
    chosen, classify_options = divide(options, ClassifyInputs, ClassifyOptions)
    draft.build_on(mined, "markers", "enrichment")
    wheres = dict.fromkeys((*chosen.validate, *chosen.transfer), conditions(where))
    Classifying(mining, chosen, wheres, classify_options).add_to(draft)
    return draft.commit(f"{mined.name.removesuffix('-markers')}-classification")


@dataclass(frozen=True)
class Mining:
    chosen: MarkerInputs
    where: Mapping[str, list[str]]
    options: MarkerOptions

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Mining:
        values = dict(parameters)
        where = values.pop("where")
        chosen, options = divide(values, MarkerInputs, MarkerOptions)
        return cls(chosen, where, options)

    def cohort(self, inputs: Inputs) -> Cohort | None:
        if self.chosen.differential or (self.chosen.labels and not self.chosen.cohort):
            return None
        return inputs.cohort(self.chosen.cohort, self.where, self.options.values())

    def labels(self, inputs: Inputs) -> Labels | None:
        return inputs.labels(self.chosen.labels) if self.chosen.labels else None

    def table(self, inputs: Inputs) -> Differential | None:
        return inputs.differential(self.chosen.differential) if self.chosen.differential else None

    def check(self, inputs: Inputs) -> None:
        """Raise what can be known before any work is done."""
        cohort, table = self.cohort(inputs), self.table(inputs)
        labels = table.labels() if table else self.labels(inputs)
        edges = inputs.edges(self.chosen.min_score)
        if cohort:
            if self.options.question == "groups":
                choose_samples(cohort, self.options)
            else:
                check_covariates(samples_for(cohort, self.options)[0].samples, self.options)
            read_covariates(cohort.samples, self.options.covariates)
            for column in self.options.strata:
                cohort.column(column)
        matrices = (cohort.expression if cohort else None, labels.signs if labels else None)
        for genes in (matrix.index for matrix in matrices if matrix is not None):
            if not (edges["gene1"].isin(genes) & edges["gene2"].isin(genes)).any():
                raise InputError(
                    f"No interaction with a score of at least {self.chosen.min_score} joins two "
                    f"genes of the samples ({listed(genes, 3)}). Lower min_score, or check that "
                    "the network is of the same organism and names genes in the same way."
                )
            network_coverage(genes, edges)

    def add_to(self, draft: Draft) -> None:
        inputs = draft.inputs
        self.check(inputs)
        cohort = self.cohort(inputs)
        result = find_markers(
            cohort,
            inputs.edges(self.chosen.min_score),
            self.options,
            labels=self.table(inputs) or self.labels(inputs),
            seed_edges=partial(self._seed, inputs),
        )
        result = replace(result, differential=self.chosen.differential or "")
        chosen = self.chosen.values() | {"cohort": cohort and cohort.name, "where": self.where}
        enrichment = None
        if len(result.markers) and inputs.catalogue.find("ontology"):
            enrichment = enrich_markers(result, inputs.ontology())
            result = with_titles(result, enrichment)
        draft.add("markers", result, chosen | self.options.values())
        if enrichment:
            draft.add("enrichment", enrichment, {})

    def _seed(self, inputs: Inputs, rule: str, labels: Labels, min_support: int) -> pd.DataFrame:
        """Store the labels, and let Cypher pick the interactions that a marker could hold."""
        network = inputs.catalogue.get("network")
        with inputs.workspace.store() as store:
            store.require([network.key])
            if own := self.chosen.labels or self.chosen.differential:
                contrast = inputs.catalogue.get(
                    "labels" if self.chosen.labels else "differential", own
                )
                store.require([contrast.key])
            else:
                cohort = inputs.catalogue.get("cohort", self.chosen.cohort)
                labelled = Labels(labels.signs[labels.signs.any(axis=1)])
                contrast = inputs.use(_contrast(cohort, rule, labelled))
                store.keep(contrast, lambda writer: write_labels(writer, labelled, cohort))
            return seed_edges(store.cypher, network, contrast, self.chosen.min_score, min_support)


@dataclass(frozen=True)
class Classifying:
    mining: Mining
    chosen: ClassifyInputs
    wheres: Mapping[str, Mapping[str, list[str]]]
    """By test cohort."""
    options: ClassifyOptions

    def check(self, inputs: Inputs) -> None:
        from markergraph.analysis.classification.asked import table_tests
        from markergraph.analysis.classification.schemes import check_cohorts

        if self.mining.chosen.differential:
            table_tests(self._table_tests(inputs), self.mining.options, self.options)
        else:
            check_cohorts(*self._cohorts(inputs), self.mining.options, self.options)

    def add_to(self, draft: Draft) -> None:
        from markergraph.analysis.classification import schemes
        from markergraph.analysis.classification.asked import judge_table

        inputs, found = draft.inputs, draft.run.markers
        shared = inputs.edges(self.mining.chosen.min_score), self.mining.options, self.options
        if self.mining.chosen.differential and found:
            result = judge_table(found, self._table_tests(inputs), *shared)
        else:
            training, tests, transfers = self._cohorts(inputs)
            labels = self.mining.labels(inputs)
            result = schemes.classify(
                training, tests, *shared, transfers=transfers, labels=labels, found=found
            )
        chosen = self.chosen.values() | {"where": self.wheres}
        draft.add("classification", result, chosen | self.options.values())

    def _table_tests(self, inputs: Inputs) -> list[Cohort]:
        if self.chosen.transfer:
            from markergraph.analysis.classification.asked import NO_TRANSFER

            raise InputError(NO_TRANSFER)
        return self._read(inputs, self.chosen.validate)

    def _cohorts(self, inputs: Inputs) -> tuple[Cohort, list[Cohort], list[Cohort]]:
        training = self.mining.cohort(inputs)
        if training is None:
            raise InputError(
                "Markers mined from labels alone have no expression values to train on. Mine "
                "them with a cohort as well."
            )
        named = self.chosen.validate, self.chosen.transfer
        return training, self._read(inputs, named[0]), self._read(inputs, named[1])

    def _read(self, inputs: Inputs, names: Sequence[str]) -> list[Cohort]:
        options = self.mining.options.values(), self.options.values()
        return [inputs.cohort(name, self.wheres.get(name), *options) for name in names]


def _contrast(cohort: Entry, rule: str, labels: Labels) -> Entry:
    signs = labels.signs
    cells = sha256(signs.to_numpy().tobytes()).hexdigest()
    checksum = digest(cohort.key, signs.index.tolist(), signs.columns.tolist(), cells)
    return Entry(
        kind="contrast",
        name=f"{cohort.name}/{rule}-{checksum[:6]}",
        checksum=checksum,
        summary="{:,} genes, {:,} cases".format(*signs.shape),
        parameters={"rule": rule},
        uses=(cohort.key,),
    )
