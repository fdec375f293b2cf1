"""What to call a view."""

from __future__ import annotations

import numpy as np
import pandas as pd

from markergraph.analysis.stats import Floats, Indices, Matrix
from markergraph.model.errors import counted

NAMED_GENES = 3
DRIVERS = 50
MIN_HELD = 10


def axis_name(genes: pd.Index, values: Matrix, axis: Floats, modules: dict[str, Indices]) -> str:
    """The genes that vary most along an axis, after a module if one holds many such genes.

    A module is enriched in variable genes, but its name need not describe the few that drive it.
    """
    along = np.square(values @ axis.astype(np.float32))
    explained = along / np.maximum(np.einsum("ij,ij->i", values, values), 1e-12)
    drivers = np.argsort(-along * explained, kind="stable")[:DRIVERS]
    held = {name: int(np.isin(drivers, rows).sum()) for name, rows in modules.items()}
    best, named = max(held, key=held.__getitem__), ", ".join(genes[drivers[:NAMED_GENES]])
    return f"{best}: {named}" if held[best] >= MIN_HELD else named


def view_name(modules: list[str]) -> str:
    rest = f" and {counted(len(modules) - 1, 'more module')}" if len(modules) > 1 else ""
    return modules[0] + rest
