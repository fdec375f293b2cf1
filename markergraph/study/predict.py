"""Scoring new samples with a stored classifier."""

from pathlib import Path
from typing import Any

import pandas as pd

from markergraph.analysis.classification import predict as classifier
from markergraph.loaders.cohort import load_cohort
from markergraph.model.in_memory import CohortLike
from markergraph.model.keywords import keywords
from markergraph.model.progress import log
from markergraph.model.sources import CohortSource
from markergraph.study.cohorts import stored_gene_names, unstored_cohort
from markergraph.study.inputs import Inputs
from markergraph.study.runs import get_run
from markergraph.study.workspace import Workspace

NEW = "the new samples"


@keywords(CohortSource)
def predict(
    workspace: Workspace,
    run: str | None = None,
    *,
    cohort: str | CohortLike | None = None,
    expression: str | Path | CohortLike | None = None,
    reference: str | CohortLike | None = None,
    k: int | None = None,
    **source: Any,
) -> pd.DataFrame:
    """Score the samples of a `cohort`, or of the file `expression` with a cohort's other keys.

    `reference` is a cohort from the samples' platform; by default, the training cohort. Returns
    sample, score, predicted and problem, and stores nothing.
    """
    if cohort is None and not isinstance(expression, str | Path):
        cohort = expression
    new_source = CohortSource.of(expression=expression, **source) if cohort is None else None
    with workspace.store() as store:
        inputs = Inputs(workspace)
        stored = get_run(
            workspace, inputs.use(store.catalogue.run_with("classification", run)).name
        )
        assert stored.classification
        training = stored.classification.training
        reference = training if reference is None else reference
        classifier.check(stored.classification)
        if isinstance(reference, str) and reference == training:
            frozen = inputs.cohort(training, stored.parameters["markers"]["where"])
            if stored.classification.question != "groups" and stored.markers:
                frozen = frozen.take(stored.markers.samples["sample"])
        else:
            frozen = unstored_cohort(inputs, reference, "the reference")
        if cohort is not None:
            new = unstored_cohort(inputs, cohort, NEW, **source)
        else:
            assert new_source
            loaded = load_cohort(NEW, new_source, stored_gene_names(inputs))
            log.info(" ".join(loaded.notes))
            new = loaded.value
    prediction = classifier.predict(stored.classification, frozen, new, k=k)
    for note in (*prediction.findings, *prediction.notes):
        log.info(note)
    return prediction.predictions
