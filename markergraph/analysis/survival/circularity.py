"""Whether markers have already seen the outcomes that they are to be tested against."""

import numpy as np
import pandas as pd

from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.samples.patients import barcodes, folded
from markergraph.analysis.samples.sheet import codes
from markergraph.analysis.stats import SIGNIFICANT, association
from markergraph.analysis.survival.logrank import log_rank


def groups_follow_outcome(mined_on: pd.DataFrame | None, outcomes: Outcomes) -> bool:
    """Whether being a case, a control or left out of the mining is tied to the time or the event.

    Nothing tells a group that was made from the outcome from one that merely predicts it, so both
    count. `mined_on` is a marker result's `samples`, which are also matched by their barcodes.
    Markers of survival have seen the outcome of every patient that they were mined on.
    """
    if mined_on is None or mined_on.empty:
        return False
    asked = mined_on.reindex(columns=["group", "value", "event"])
    group = mined_on["is_case"].astype(float)
    if asked["value"].notna().any():
        group = (asked["value"].rank(pct=True) > 0.5).astype(float)
    elif asked["group"].nunique() > 1:
        group = pd.Series(codes(asked["group"]), asked.index, dtype=float)
    mined, tested = mined_on["sample"], outcomes.samples.to_series()
    found = folded(tested).map(group.groupby(folded(mined)).max())
    found = found.fillna(barcodes(tested).map(group.groupby(barcodes(mined)).max()))
    if asked["event"].notna().any():
        return bool(found.notna().any())
    classes = codes(found.fillna(-1))
    late = outcomes.time > np.median(outcomes.time)
    p = [association(classes, each.astype(np.int64))[1] for each in (outcomes.event, late)]
    return bool(
        min(np.nan_to_num([*p, log_rank(classes, outcomes)[1][0]], nan=1)) <= SIGNIFICANT / 3
    )
