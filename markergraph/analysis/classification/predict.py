"""Score new samples with a stored classifier."""

import numpy as np
import pandas as pd
from scipy import sparse

from markergraph.analysis.classification.reference import Reference
from markergraph.analysis.classification.tables import primary_places
from markergraph.analysis.classification.values import mixing
from markergraph.analysis.samples.groups import Groups, present
from markergraph.analysis.samples.overlap import shared_by_name
from markergraph.analysis.stats import Floats
from markergraph.model.classification import ClassificationResult, Prediction
from markergraph.model.errors import InputError, listed
from markergraph.model.inputs import Cohort

MIN_REFERENCE_SAMPLES = 6
# The share of a classifier's total weight that must fall on measured genes.
MIN_WEIGHT = 0.8


def check(result: ClassificationResult) -> None:
    """Raise unless there is a classifier."""
    if result.question in ("each_group", "differential"):
        raise InputError(f"A run of {result.question} tests complexes, and makes no classifier.")
    if result.classifiers.empty:
        raise InputError(f"There is no classifier, as no marker was found in {result.training}.")


def predict(
    result: ClassificationResult, reference: Cohort, new: Cohort, *, k: int | None = None
) -> Prediction:
    """Score each sample of `new` against `reference`, a cohort from the same platform.

    A sample's score depends on no other sample of `new`. A sample that does not fit the reference
    gets no score, and when most do not, the file is refused.
    """
    check(result)
    ks = sorted(result.classifiers["k"].unique())
    k = int(ks[primary_places(ks)[-1]]) if k is None else k
    if k not in ks:
        raise InputError(f"No classifier has k = {k}. Choose from: {listed(ks, 20)}.")
    reference, sample_weights, notes = _balanced(result, reference)
    if len(reference.samples) < MIN_REFERENCE_SAMPLES:
        raise InputError(
            f"A reference needs at least {MIN_REFERENCE_SAMPLES} samples, and {reference.name} "
            f"has {len(reference.samples)}."
        )
    frozen = Reference.fit(reference, sample_weights)
    name, weights = _fitting_classifier(result, k, frozen)
    chosen = result.classifiers[(result.classifiers["classifier"] == name)].set_index("k")

    standardised, missing, problems = frozen.measure(new)
    rows = standardised.names.get_indexer(weights.index)
    known = weights.to_numpy()[rows >= 0]
    rows = rows[rows >= 0]
    # A sparse product adds a sample's terms in one order, however many samples there are.
    scores = (sparse.csr_array(known[None]) @ standardised.values[rows].astype(np.float64))[0]
    scores += chosen.loc[k, "intercept"]
    measured = (sparse.csr_array(np.abs(known)[None]) @ ~missing[rows])[0] / weights.abs().sum()
    for sample in np.flatnonzero(measured < MIN_WEIGHT):
        lacking = listed(standardised.names[rows[missing[rows, sample]]], 5)
        problems[sample] = (
            problems[sample] or f"lacks too many of the classifier's genes ({lacking})"
        )

    samples = new.expression.columns
    unfit = np.array([bool(problem) for problem in problems])
    if 2 * unfit.sum() > len(unfit):
        first = int(unfit.argmax())
        raise InputError(
            f"The matrix does not fit the reference. Sample {samples[first]} {problems[first]}. "
            "Give the whole matrix, processed as the reference was, or name a reference cohort "
            "from the new samples' own platform."
        )
    if unfit.any():
        notes.append(f"No score for samples that do not fit: {listed(samples[unfit])}.")
    if (partly := ~unfit & (measured < 1 - 1e-9)).any():
        notes.append(
            f"{partly.sum():,} samples lack some of the classifier's genes, which count as average."
        )
    if reference.name == result.training and (again := shared_by_name(reference, new)).any():
        notes.append(
            f"{again.sum():,} samples have the name of a training sample or patient, so their "
            "scores are no test of the classifier."
        )
    called = np.where(unfit, "", np.where(scores > 0, result.case, result.control))
    table = {"score": np.where(unfit, np.nan, scores), "predicted": called, "problem": problems}
    model = "a linear SVM on" if result.question == "groups" else "the sum of"
    return Prediction(
        predictions=pd.DataFrame({"sample": samples, **table}),
        findings=(
            f"{(called == result.case).sum():,} of {len(samples):,} samples are called "
            f"{result.case} and {(called == result.control).sum():,} {result.control}.",
        ),
        notes=tuple(notes),
        methods=f"Samples were scored by {model} the top {k} markers of {result.training} "
        f"(fitted on the genes of {name}), each standardised by the means and standard deviations "
        f"of {reference.name}.",
    )


def _balanced(
    result: ClassificationResult, reference: Cohort
) -> tuple[Cohort, Floats | None, list[str]]:
    """Weight the reference's groups as they were in training, which keeps the threshold true."""
    if result.question != "groups":
        note = (
            f"A score is in standard deviations from the mean of {reference.name}, and is called "
            f"{result.case} when above it."
        )
        return reference, None, [note]
    share = float(result.classifiers["case_share"].iloc[0])
    own = result.groups[result.groups["cohort"] == reference.name]
    alone: list[str] = []
    for column, named in (own if len(own) else result.groups).groupby("column", sort=False):
        cases, controls = (
            present(reference, str(column), list(named["group"][named["case"] == side].unique()))
            for side in (True, False)
        )
        if cases and controls:
            found = Groups.of(reference, str(column), cases, controls)
            return found.cohort, mixing(found.is_case, share), []
        alone += cases + controls
    if alone:
        raise InputError(
            f"The reference {reference.name} has the group '{alone[0]}' but not the other one. The "
            "threshold lies between the two, so a reference needs both."
        )
    note = (
        f"{reference.name} does not say which samples are {result.case}, so the calls assume that "
        f"about {share:.0%} are, as in training."
    )
    return reference, None, [note]


def _fitting_classifier(
    result: ClassificationResult, k: int, frozen: Reference
) -> tuple[str, pd.Series]:
    """The one made for the reference, or else the one that its genes cover best."""
    at_k = result.weights[result.weights["k"] == k]
    candidates = {
        str(name): rows.set_index("gene")["weight"] for name, rows in at_k.groupby("classifier")
    }
    covered = {
        name: weights[weights.index.isin(frozen.preparation.genes)].abs().sum()
        / weights.abs().sum()
        for name, weights in candidates.items()
    }
    own = frozen.cohort.name
    fitting = [name for name in candidates if covered[name] >= MIN_WEIGHT]
    if not fitting:
        raise InputError(
            f"The genes of {own} carry at most {max(covered.values()):.0%} of a classifier's "
            f"weight. Classify again with {own} as a validation cohort, to fit one to its genes."
        )
    best = max(fitting, key=lambda name: (name == own, covered[name], name == result.training))
    return best, candidates[best]
