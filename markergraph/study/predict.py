"""Scoring new samples with a stored classifier."""

from typing import Any

import pandas as pd

from markergraph.analysis.classification import predict as classifier
from markergraph.loaders.cohort import load_cohort
from markergraph.model.progress import log
from markergraph.model.sources import CohortSource
from markergraph.queries.inputs import read_gene_names
from markergraph.study.inputs import Inputs
from markergraph.study.runs import get_run
from markergraph.study.workspace import Workspace


def predict(
    workspace: Workspace,
    run: str | None = None,
    *,
    cohort: str | None = None,
    reference: str | None = None,
    k: int | None = None,
    **source: Any,
) -> pd.DataFrame:
    """Score the samples of a file (`expression`, and a cohort's other keys) or a stored `cohort`.

    `reference` is a stored cohort from the samples' platform; by default, the training cohort.
    Returns sample, score, predicted and problem, and stores nothing.
    """
    new_source = None if cohort else CohortSource.of(**source)
    with workspace.store() as store:
        inputs = Inputs(workspace)
        stored = get_run(
            workspace, inputs.use(store.catalogue.run_with("classification", run)).name
        )
        assert stored.classification
        training = stored.classification.training
        reference = reference or training
        where = stored.parameters["markers"]["where"] if reference == training else None
        classifier.check(stored.classification)
        frozen = inputs.cohort(reference, where)
        if stored.classification.question != "groups" and stored.markers and reference == training:
            frozen = frozen.take(stored.markers.samples["sample"])
        if new_source is None:
            new = inputs.cohort(cohort)
        else:
            genes = store.catalogue.find("genes")
            names = read_gene_names(store.cypher, genes) if genes else None
            loaded = load_cohort("the new samples", new_source, names)
            log.info(" ".join(loaded.notes))
            new = loaded.value
    prediction = classifier.predict(stored.classification, frozen, new, k=k)
    for note in (*prediction.findings, *prediction.notes):
        log.info(note)
    return prediction.predictions
