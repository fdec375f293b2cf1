"""Where a module stands among random gene sets, which often predict survival."""

from __future__ import annotations

import numpy as np
import pandas as pd

from markergraph.analysis.resampling import at_most, generator, run_each
from markergraph.analysis.samples.outcomes import Outcomes
from markergraph.analysis.stats import Floats, Indices, empirical_p
from markergraph.analysis.subtypes import Features, GeneSetSampler, Method
from markergraph.analysis.survival.logrank import log_rank
from markergraph.model.subtype_options import SurvivalOptions

RANKED_MODULES = 30
CLUSTERED = 250
TESTED = 2000


def rank_among_random(
    genes: Features,
    modules: list[tuple[str, Indices, int]],
    method: Method,
    outcomes: Outcomes,
    options: SurvivalOptions,
) -> tuple[dict[str, float], pd.DataFrame]:
    """For each (module, rows, k): its P among sets of equal variance, and their statistics."""
    rng = generator(options.seed, "signature patients")
    outcomes = outcomes.where(
        np.isin(np.arange(len(outcomes)), at_most(TESTED, len(outcomes), rng))
    )
    clustered = at_most(CLUSTERED, len(outcomes), rng)
    values = genes.take(genes.samples.get_indexer(outcomes.samples)).values
    by_variance = genes.by_variance()
    enough = max(10, options.random_signatures // 10)

    def statistics(place: int) -> Floats:
        """The module's own, and then those of random sets."""
        _, rows, k = modules[place]

        def chi_square(stack: np.ndarray) -> Floats:
            labels = method.cut(stack, min(k, len(clustered)), clustered)
            return np.nan_to_num(log_rank(labels, outcomes)[0])

        found = chi_square(values[rows][None])
        rng = generator(options.seed, "signatures", place)
        for stack in GeneSetSampler.matched(by_variance, rows).batches(
            values, options.random_signatures, rng
        ):
            found = np.append(found, chi_square(stack))
            # More sets could not make this module stand out, and stopping keeps P valid.
            if (found[1:] >= found[0]).sum() >= enough:
                break
        return found

    modules = modules[:RANKED_MODULES]
    drawn = run_each(statistics, range(len(modules)), "Testing random signatures")
    p, tables = {}, [pd.DataFrame()]
    for (module, _, _), found in zip(modules, drawn, strict=True):
        p[module] = float(empirical_p(found[0], found[1:]))
        random = np.arange(len(found)) > 0
        tables.append(pd.DataFrame({"partition": module, "chi_square": found, "random": random}))
    return p, pd.concat(tables)
