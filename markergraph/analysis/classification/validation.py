"""Each reported marker, frozen, in a cohort that played no part in finding it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from markergraph.analysis.activity import activities
from markergraph.analysis.classification.features import Learner
from markergraph.analysis.classification.metrics import placements
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.tables import Row
from markergraph.analysis.markers import Design, found_again
from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.errors import InputError
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult


def options_allowed(groups: Groups, options: MarkerOptions) -> tuple[MarkerOptions, list[str]]:
    """The options less the covariates and pairing that this cohort lacks, and a note of those."""
    sheet, asked = groups.cohort.samples, options

    def allows(trial: MarkerOptions) -> bool:
        try:
            Design.of(sheet, groups.is_case, trial)
        except InputError:
            return False
        return True

    options, dropped = replace(options, covariates=(), strata=()), []
    if not allows(options):
        rule = None if options.label_rule == "paired" else options.label_rule
        options = replace(options, paired=False, label_rule=rule)
        dropped.append("pairing")
    for covariate in asked.covariates:
        if allows(wider := replace(options, covariates=(*options.covariates, covariate))):
            options = wider
        else:
            dropped.append(f"adjusting for {covariate_column(covariate)}")
    note = (
        f"In {groups.cohort.name}, each marker is tested and looked for without "
        f"{' or '.join(dropped)}, which its sample sheet does not allow."
    )
    return options, [note] * bool(dropped)


def validate(result: MarkerResult, there: Learner) -> list[Row]:
    """`there` holds the validation cohort, mined with each of the result's rankings."""
    comparison, genes = there.ranker.comparison, there.values.genes.genes
    assert comparison
    is_case, rows = comparison.is_case, []
    for ranking in result.markers["ranking"].unique():
        frozen = RankedSets.reported(result, ranking)
        table = pd.DataFrame(
            {
                "marker": frozen.markers,
                "cohort": there.groups.cohort.name,
                "ranking": ranking,
                "genes": frozen.sets.sizes,
                "genes_measured": frozen.sets.measured_in(frozen.names, genes).sizes,
            }
        )
        if len(sets := frozen.measured_in(genes).sets):
            figures = comparison.effects(sets)
            figures["auc"] = [
                placements(activity[None].astype(np.float64), is_case)[is_case].mean()
                for activity in activities(sets, comparison.cache.standard)
            ]
            figures["holds"] = (figures["effect"] > 0) & (figures["p"] <= SIGNIFICANT)
            figures["found_again"] = found_again(sets, there.mined[ranking], there.ranker, ranking)
            table = table.join(figures.set_axis(table.index[frozen.measurable(genes)]))
        rows += [dict(zip(table, row, strict=True)) for row in table.itertuples(index=False)]
    return rows
