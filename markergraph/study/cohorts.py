"""Cohorts that come from Python and not from files."""

from __future__ import annotations

from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from markergraph.loaders.cohort import cohort_from_frames
from markergraph.model.catalogue import digest
from markergraph.model.errors import InputError
from markergraph.model.in_memory import AnnData, CohortLike
from markergraph.model.inputs import Cohort, GeneNames, Loaded
from markergraph.model.progress import log
from markergraph.queries.inputs import read_gene_names
from markergraph.study.inputs import Inputs

UNNAMED = "cohort"


def as_cohort(data: CohortLike, name: str = UNNAMED) -> Cohort:
    """A checked cohort, for the analyses that need no server."""
    if isinstance(data, Cohort):
        return data
    loaded = read_in_memory(data, name)
    log.info(" ".join(loaded.notes))
    return loaded.value


def unstored_cohort(
    inputs: Inputs, data: str | CohortLike, name: str = UNNAMED, **keys: Any
) -> Cohort:
    """A stored cohort by its name, or one from Python under the workspace's gene names."""
    if isinstance(data, str):
        return inputs.cohort(data)
    loaded = read_in_memory(data, name, stored_gene_names(inputs), **keys)
    log.info(" ".join(loaded.notes))
    return loaded.value


def stored_gene_names(inputs: Inputs) -> GeneNames | None:
    with inputs.workspace.store() as store:
        genes = store.catalogue.find("genes")
        return read_gene_names(store.cypher, genes) if genes else None


def read_in_memory(
    data: CohortLike, name: str, names: GeneNames | None = None, **keys: Any
) -> Loaded[Cohort]:
    """`keys` are those of a cohort's section, with `samples` as a DataFrame."""
    samples = keys.pop("samples", None)
    if isinstance(data, Cohort):
        known = {"scale": data.scale, "genes_in": "rows"}
        keys = known | ({"time_unit": "years"} if "time" in data.samples else {}) | keys
        data = data.expression, data.samples
    expression, samples = data if isinstance(data, tuple) else (data, samples)
    if not isinstance(expression, pd.DataFrame | AnnData):
        raise InputError(
            "A cohort is an AnnData, a DataFrame, or a pair of a matrix and its sample sheet, "
            f"not {type(expression).__name__}."
        )
    return cohort_from_frames(name, expression, samples, names, **keys)


def fingerprint(cohort: Cohort) -> str:
    """Stands in for the checksum of a file."""
    cells = sha256(np.ascontiguousarray(cohort.expression.to_numpy()).data).hexdigest()
    return digest(cells, cohort.expression.index.tolist(), cohort.samples.to_csv(), cohort.scale)
