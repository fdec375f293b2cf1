"""How stable each partition is, and how well it matches known classes beside random genes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from markergraph.analysis.resampling import at_most, generator, run_each
from markergraph.analysis.stats import Floats, Indices, Labelling, Matrix, empirical_p
from markergraph.analysis.subtypes.clustering import Method
from markergraph.analysis.subtypes.features import Features
from markergraph.analysis.subtypes.graph import SampleGraph
from markergraph.analysis.subtypes.nulls import GeneSetSampler
from markergraph.analysis.subtypes.partitions import Clusterings
from markergraph.analysis.subtypes.selection import Group, cluster
from markergraph.analysis.subtypes.trees import adjusted_rand
from markergraph.model.subtype_options import SubtypeOptions

REPEATS = {"coassociation": 20, "vote": 40}
REPEAT_SHARE = 0.8
REPEAT_SAMPLES = 200
REPEAT_MODULES = 200
NULL_SAMPLES = 150


def resample(clusterings: Clusterings, known: Labelling | None) -> pd.DataFrame:
    """stability, ari_low, ari_high of each partition, from clustering part of the samples anew."""
    task = partial(_repeat, clusterings, known)
    count = REPEATS[clusterings.clusterer.method.combine]
    repeats = np.array(run_each(task, range(count), "Resampling the subtypes"))
    low, high = np.quantile(repeats[:, :, 1], [0.025, 0.975], axis=0)
    stability = repeats[:, :, 0].mean(axis=0)
    return pd.DataFrame({"stability": stability, "ari_low": low, "ari_high": high})


def random_consensus(
    genes: Features, clusterings: Clusterings, known: Labelling, options: SubtypeOptions
) -> Floats:
    """The ARI of the consensus when each of its sets is replaced by as many random genes."""
    consensus, clusterer = clusterings.partitions[0], clusterings.clusterer
    sizes = [len(clusterer.sets[place]) for place in _thinned(consensus.group)]
    among = _with_class(known, REPEAT_SAMPLES, options.seed)
    values, pool = genes.take(among).values, np.arange(len(genes.names))

    def score(repeat: int) -> float:
        rng = generator(options.seed, "random consensus", repeat)
        sets = [GeneSetSampler.plain(pool, size).draw(1, rng)[0] for size in sizes]
        labels = cluster(clusterer.method, values, sets, min(consensus.k, len(among)))
        return float(adjusted_rand(labels, known[among])[0])

    return np.array(
        run_each(score, range(REPEATS[options.combine] // 2), "Clustering on random genes")
    )


def module_nulls(
    genes: Features,
    modules: list[tuple[str, Indices, int]],
    unrelated: Indices,
    method: Method,
    known: Labelling,
    options: SubtypeOptions,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each (module, rows, k): its P under each null, and the ARI of every random set."""
    among = _with_class(known, NULL_SAMPLES, options.seed)
    values, classes, by_variance = genes.take(among).values, known[among], genes.by_variance()

    def test(place: int) -> dict[str, tuple[float, Floats]]:
        _, rows, k = modules[place]
        k = min(k, len(among))
        observed = adjusted_rand(method.cut(values[rows], k), classes)[0]
        samplers = {"matched": GeneSetSampler.matched(by_variance, rows)}
        # From a pool barely larger than the module, every draw is nearly the same set.
        if len(unrelated) >= 2 * len(rows):
            samplers["unrelated"] = GeneSetSampler.plain(unrelated, len(rows))
        found = {}
        for name, sampler in samplers.items():
            rng = generator(options.seed, f"{name} sets", place)
            null = null_ari(method, values, sampler, k, classes, options.null_sets, rng)
            found[name] = float(empirical_p(observed, null)), null
        return found

    tested = run_each(test, range(len(modules)), "Testing modules against random gene sets")
    p_values, draws = [], []
    for (module, _, _), nulls in zip(modules, tested, strict=True):
        p_values.append({"module": module} | {f"p_{name}": p for name, (p, _) in nulls.items()})
        for name, (_, null) in nulls.items():
            draws.append(pd.DataFrame({"partition": module, "null": name, "ari": null}))
    return pd.DataFrame(p_values), pd.concat(draws)


def null_ari(
    method: Method,
    values: Matrix,
    sampler: GeneSetSampler,
    k: int,
    known: Labelling,
    count: int,
    rng: np.random.Generator,
) -> Floats:
    stacks = sampler.batches(values, count, rng)
    return np.concatenate([adjusted_rand(method.cut(stack, k), known) for stack in stacks])


def _repeat(clusterings: Clusterings, known: Labelling | None, repeat: int) -> Floats:
    clusterer, samples = clusterings.clusterer, len(clusterings.clustered)
    size = min(REPEAT_SAMPLES, int(np.ceil(REPEAT_SHARE * samples)))
    among = at_most(size, samples, generator(clusterer.method.seed, "stability", repeat))
    repeated = [
        (place, found)
        for place, found in enumerate(clusterings.partitions)
        if 1 < found.k < size and found.kind != "level"
    ]
    by_tree = [found for _, found in repeated if not isinstance(found.ensemble, SampleGraph)]
    needed = sorted({place for found in by_tree for place in _thinned(found.group)}) or [0]
    values = clusterer.values.take(among, axis=1)
    trees = clusterer.method.trees_of_sets(values, [clusterer.sets[place] for place in needed])
    scores, columns = (
        np.full((len(clusterings.partitions), 2), np.nan),
        clusterings.clustered[among],
    )
    for place, found in repeated:
        if isinstance(found.ensemble, SampleGraph):
            labels = found.ensemble.among(among).partition(found.k)
        else:
            own = trees.take(np.searchsorted(needed, _thinned(found.group)).tolist())
            vote = found.ensemble and replace(found.ensemble, trees=own)
            labels = vote.partition(found.k) if vote else own.cut(found.k)[0]
        scores[place, 0] = adjusted_rand(labels, found.labels[columns])[0]
        if known is not None:
            scores[place, 1] = adjusted_rand(labels, known[columns])[0]
    return scores


def _thinned(group: Group) -> Group:
    return group[:: 1 + (len(group) - 1) // REPEAT_MODULES]


def _with_class(known: Labelling, most: int, seed: int) -> Indices:
    """All samples, or where those are too many, a random few of the ones whose class is known."""
    if len(known) <= most:
        return np.arange(len(known))
    classed = np.flatnonzero(known >= 0)
    return classed[at_most(most, len(classed), generator(seed, "null samples"))]
