"""Each reported marker, frozen, in a cohort that played no part in finding it."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from markergraph.analysis.activity import activities
from markergraph.analysis.classification.features import Learner, cases_of
from markergraph.analysis.classification.metrics import placements
from markergraph.analysis.classification.ranked import RankedSets
from markergraph.analysis.classification.tables import Row
from markergraph.analysis.hazards.concordance import concordance
from markergraph.analysis.hazards.null_model import null_model
from markergraph.analysis.markers import Association, Comparison, Design, found_again
from markergraph.analysis.network import SignedSets
from markergraph.analysis.samples.asked import check_covariates, outcomes_in
from markergraph.analysis.samples.covariates import covariate_column
from markergraph.analysis.samples.groups import Groups
from markergraph.analysis.stats import SIGNIFICANT
from markergraph.model.errors import InputError
from markergraph.model.marker_options import MarkerOptions, Ranking
from markergraph.model.markers import MarkerResult


def options_allowed(groups: Groups, options: MarkerOptions) -> tuple[MarkerOptions, list[str]]:
    """The options less the covariates and pairing that this cohort lacks, and a note of those."""
    sheet, asked = groups.cohort.samples, options

    def allows(trial: MarkerOptions) -> bool:
        try:
            Design.of(sheet, cases_of(groups, trial), trial)
            if trial.question != "groups":
                check_covariates(sheet, trial)
            if trial.outcome:
                return null_model(sheet, trial)[0] is not None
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
    for stratum in asked.strata if asked.outcome or asked.trait else ():
        if allows(wider := replace(options, strata=(*options.strata, stratum))):
            options = wider
        else:
            dropped.append(f"the strata of {stratum}")
    note = (
        f"In {groups.cohort.name}, each marker is tested and looked for without "
        f"{' or '.join(dropped)}, which its sample sheet does not allow."
    )
    return options, [note] * bool(dropped)


def validate(result: MarkerResult, there: Learner) -> list[Row]:
    """`there` holds the validation cohort, mined with each of the result's rankings."""
    genes, rows = there.values.genes.genes, []
    for (ranking, case), own in result.markers.groupby(["ranking", "case"], sort=False):
        frozen = RankedSets.of_markers(result, own["name"])
        table = pd.DataFrame(
            {
                "marker": frozen.markers,
                "cohort": there.groups.cohort.name,
                "ranking": ranking,
                "case": case,
                "genes": frozen.sets.sizes,
                "genes_measured": frozen.sets.measured_in(frozen.names, genes).sizes,
            }
        )
        # Unless each group has markers of its own, there is one question whatever it is called.
        keys = [
            key
            for key in there.ranker.asked
            if result.question != "each_group" or key.casefold() == str(case).casefold()
        ]
        if keys and len(sets := frozen.measured_in(genes).sets):
            figures = _figures(sets, there, keys[0])
            others = there.mined[cast(Ranking, ranking)].by_case().get(keys[0], SignedSets.of([]))
            figures["found_again"] = found_again(sets, others, there.ranker, cast(Ranking, ranking))
            table = table.join(figures.set_axis(table.index[frozen.measurable(genes)]))
        rows += [dict(zip(table, row, strict=True)) for row in table.itertuples(index=False)]
    return rows


def _figures(sets: SignedSets, there: Learner, case: str) -> pd.DataFrame:
    question = there.ranker.asked[case]
    assert isinstance(question, Association)
    figures = there.ranker.asked[case].effects(sets)
    values = activities(sets, question.cache.standard).astype(np.float64)
    if isinstance(question, Comparison):
        is_case = question.is_case
        figures["auc"] = [placements(row[None], is_case)[is_case].mean() for row in values]
    else:
        outcomes, columns = outcomes_in(there.groups.cohort.samples, there.options)
        figures["concordance"] = [concordance(row[columns], outcomes) for row in values]
    return figures.assign(holds=(figures["effect"] > 0) & (figures["p"] <= SIGNIFICANT))
