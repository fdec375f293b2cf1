"""Simulated cohorts whose modules, subtypes and survival are known."""

import numpy as np
import pandas as pd

from markergraph.analysis.subtypes import find_modules, find_subtypes
from markergraph.model.inputs import Cohort, Ontology
from markergraph.model.subtype_options import ModuleOptions, SubtypeOptions

SIZE = 30
PROCESSES = 70
GENES = pd.Index([f"G{number:04}" for number in range(SIZE * PROCESSES)])


def ontology(places=5):
    """Thirty genes a process, seven processes a parent term, and a few components."""
    terms = [("P", "any process", "biological_process"), ("C", "any place", "cellular_component")]
    terms += [(f"P{n}", f"process {n}", "biological_process") for n in range(PROCESSES)]
    terms += [(f"F{n}", f"family {n}", "biological_process") for n in range(PROCESSES // 7)]
    terms += [(f"C{n}", f"place {n}", "cellular_component") for n in range(5)]
    links = [(f"P{n}", f"F{n // 7}") for n in range(PROCESSES)]
    links += [(f"F{n}", "P") for n in range(PROCESSES // 7)] + [(f"C{n}", "C") for n in range(5)]
    annotations = [
        (gene, term)
        for place, gene in enumerate(GENES)
        for term in (f"P{place // SIZE}", f"C{place // SIZE // 2 % places}")
    ]
    return Ontology(
        pd.DataFrame(terms, columns=["id", "name", "namespace"]),
        pd.DataFrame(links, columns=["child", "parent"]).assign(relation="is_a"),
        pd.DataFrame(annotations, columns=["gene", "term"]).assign(evidence="IEA"),
    )


def cohort_of(signals, rng, name="simulated", **sheet):
    """Unit noise, plus a signal (genes by samples, or one row for all) in the first processes."""
    n = signals[0].shape[-1]
    values = rng.normal(size=(len(GENES), n)) + rng.normal(8, 1, (len(GENES), 1))
    for process, signal in enumerate(signals):
        values[process * SIZE : (process + 1) * SIZE] += signal
    samples = pd.Index([f"{name}{number:04}" for number in range(n)])
    return Cohort(
        name, pd.DataFrame(values, GENES, samples, np.float32), pd.DataFrame(sheet, samples)
    )


def two_views(seed, n=120, *, own_modules=False, name="simulated"):
    """`switch` turns two whole modules on and decides survival; `kind` is three other subtypes.

    Each kind has a profile across three modules, or with `own_modules` turns on one of them.
    """
    rng = np.random.default_rng(seed)
    switch, kind = rng.random(n) < 0.4, rng.integers(3, size=n)
    profiles = 1.2 * np.random.default_rng(0).normal(size=(3, SIZE, 3))
    signals = [2.0 * switch] * 2
    signals += [2.0 * (kind == m) if own_modules else profiles[m][:, kind] for m in range(3)]
    drift = 0.3 * rng.normal(size=(len(signals), n))
    death, follow_up = rng.exponential(np.where(switch, 2.5, 9)), rng.uniform(2, 12, n)
    return cohort_of(
        [signal + own for signal, own in zip(signals, drift, strict=True)],
        rng,
        name,
        switch=np.where(switch, "on", "off"),
        kind=np.array(["a", "b", "c"])[kind],
        time=np.minimum(death, follow_up).round(1),
        event=(death <= follow_up).astype(float),
    )


def one_cloud(seed, n=120, draw="standard_normal"):
    """Five modules driven by three overlapping factors, with no clusters."""
    rng = np.random.default_rng(seed)
    factors = getattr(rng, draw)(size=(3, n))
    factors /= factors.std()
    weights = np.array([[1, 0, 0], [1, 0.3, 0], [0, 1, 0], [0.3, 1, 0], [0, 0, 1]])
    return cohort_of([rng.uniform(0.8, 1.6, (SIZE, 1)) * row for row in weights @ factors], rng)


def mixtures(cohort, seed, n=120):
    """Random blends of a real cohort's samples: its genes' correlations, and none of its groups."""
    weights = np.random.default_rng(seed).dirichlet(np.ones(len(cohort.samples)), n)
    samples = pd.Index([f"blend{number:04}" for number in range(n)])
    values = pd.DataFrame(
        cohort.expression.to_numpy() @ weights.T, cohort.expression.index, samples
    )
    return Cohort("simulated", values.astype(np.float32), pd.DataFrame(index=samples))


def discovered(cohort, markers=None, **options):
    modules = find_modules(
        cohort, ontology(), ModuleOptions.of(adjust_for=options.get("adjust_for", ()))
    )
    return modules, find_subtypes(cohort, modules, SubtypeOptions.of(**options), markers)
