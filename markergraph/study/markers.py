"""Finding markers and judging them as classifiers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

import pandas as pd

from markergraph.analysis.enrichment import enrich_markers
from markergraph.analysis.markers import find_markers, with_titles
from markergraph.analysis.network import network_coverage
from markergraph.analysis.samples.covariates import read_covariates
from markergraph.analysis.samples.groups import choose_samples
from markergraph.model.catalogue import Entry, digest
from markergraph.model.choices import ClassifyInputs, MarkerInputs
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort, Conditions, Labels, conditions
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.options import divide
from markergraph.model.run import Run
from markergraph.queries.inputs import seed_edges, write_labels
from markergraph.study.inputs import Inputs
from markergraph.study.runs import Draft
from markergraph.study.workspace import Workspace


def mine(
    workspace: Workspace,
    cohort: str | None = None,
    *,
    where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Find markers and their evidence in a stored cohort, or in stored `labels`.

    The options are `min_score` and the marker keys of a study file's [markers] section.
    """
    chosen, marker_options = divide({"cohort": cohort, **options}, MarkerInputs, MarkerOptions)
    draft = Draft(Inputs(workspace), name)
    Mining(chosen, conditions(where), marker_options).add_to(draft)
    return draft.commit(f"{draft.run.parameters['markers']['cohort'] or chosen.labels}-markers")


def classify(
    workspace: Workspace,
    run: str | None = None,
    *,
    where: Conditions | None = None,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Test how well the markers of a run, by default the newest, classify samples.

    `validate` and `transfer` name the test cohorts, and `where` picks their samples. With neither,
    the training cohort is cross-validated.
    """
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
        if self.chosen.labels and not self.chosen.cohort:
            return None
        return inputs.cohort(self.chosen.cohort, self.where)

    def labels(self, inputs: Inputs) -> Labels | None:
        return inputs.labels(self.chosen.labels) if self.chosen.labels else None

    def check(self, inputs: Inputs) -> None:
        """Raise what can be known before any work is done."""
        cohort, labels = self.cohort(inputs), self.labels(inputs)
        edges = inputs.edges(self.chosen.min_score)
        if cohort:
            choose_samples(cohort, self.options)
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
            labels=self.labels(inputs),
            seed_edges=partial(self._seed, inputs),
        )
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
            if self.chosen.labels:
                contrast = inputs.catalogue.get("labels", self.chosen.labels)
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
        from markergraph.analysis.classification.schemes import check_cohorts

        check_cohorts(*self._cohorts(inputs), self.mining.options, self.options)

    def add_to(self, draft: Draft) -> None:
        from markergraph.analysis.classification import schemes

        training, tests, transfers = self._cohorts(draft.inputs)
        result = schemes.classify(
            training,
            tests,
            draft.inputs.edges(self.mining.chosen.min_score),
            self.mining.options,
            self.options,
            transfers=transfers,
            labels=self.mining.labels(draft.inputs),
            found=draft.run.markers,
        )
        chosen = self.chosen.values() | {"where": self.wheres}
        draft.add("classification", result, chosen | self.options.values())

    def _cohorts(self, inputs: Inputs) -> tuple[Cohort, list[Cohort], list[Cohort]]:
        training = self.mining.cohort(inputs)
        if training is None:
            raise InputError(
                "Markers mined from labels alone have no expression values to train on. Mine "
                "them with a cohort as well."
            )
        tests, transfers = (
            [inputs.cohort(name, self.wheres.get(name)) for name in names]
            for names in (self.chosen.validate, self.chosen.transfer)
        )
        return training, tests, transfers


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
