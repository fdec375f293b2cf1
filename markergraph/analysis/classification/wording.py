"""The result in plain sentences."""

from collections.abc import Sequence

import numpy as np

from markergraph.analysis.classification.features import RANDOM_DRAWS, classifying_ranking
from markergraph.analysis.classification.metrics import Difference
from markergraph.analysis.classification.tables import Test, primary_places
from markergraph.model.classification import METHOD_NAMES
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import listed
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.p_values import format_p

VERDICTS = {
    "better": "Markers classify better than single genes",
    "worse": "Markers classify worse than single genes",
    "tie": "Markers and single genes cannot be told apart as classifiers",
}
SETTINGS = {
    "across": "On {name}",
    "within": "Cross-validated within {name}",
    "transfer": "On the other question in {name}",
    "optimistic": "By leave-one-out on markers mined from every sample of {name}, which is "
    "optimistic",
}
BASELINE_METHODS = {
    "genes": "single genes ranked by t",
    "probes": "single probes ranked by t",
    "random": f"random gene sets of the markers' sizes (mean of {RANDOM_DRAWS} draws)",
    "greedy_mi": "subnetworks grown by mutual information (Chuang et al. 2007)",
    "netcover": "NetCover (Chowdhury and Koyutürk 2010)",
}


def findings(tests: Sequence[Test], ks: Sequence[int]) -> tuple[str, tuple[str, ...]]:
    """The verdict, and its sentence followed by one for each test."""
    verdict, sentence = _verdict(tests, ks)
    return verdict, (sentence, *(_about(test, ks) for test in tests))


def _verdict(tests: Sequence[Test], ks: Sequence[int]) -> tuple[str, str]:
    """Other cohorts decide. Cross-validation does where there are none."""
    deciding = [test for test in tests if test.scheme == "across"]
    deciding = deciding or [test for test in tests if test.scheme == "within"]
    compared = [test for test in deciding if test.has("markers") and test.has("genes")]
    if not compared:
        if not deciding:
            cause = "there are too few samples to test on"
        elif any(test.has("markers") for test in deciding):
            cause = "genes is not among the baselines"
        else:
            shared = deciding[0].scheme == "across"
            cause = "no marker was found" + " among the genes that the cohorts share" * shared
        return "untested", f"Markers were not compared with single genes: {cause}."
    places = primary_places(ks)
    difference = Difference.mean([test.against("genes", places) for test in compared])
    markers, genes = (
        np.mean([test.auc(method, places) for test in compared]) for method in ("markers", "genes")
    )
    where = "on" if compared[0].scheme == "across" else "cross-validated within"
    low, high = difference.interval
    doubt = f", 95% interval {low:+.2f} to {high:+.2f}, P = {format_p(difference.p)}"
    return difference.outcome, (
        f"{VERDICTS[difference.outcome]}: mean AUC {markers:.2f} against {genes:.2f} at "
        f"K = {listed(ks[place] for place in places)}, {where} "
        f"{_joined([test.name for test in compared])} "
        f"(difference {difference.value:+.2f}{doubt * difference.testable})."
    )


def _about(test: Test, ks: Sequence[int]) -> str:
    setting = SETTINGS[test.scheme].format(name=test.name.removesuffix(f" ({test.scheme})"))
    if not test.has("markers"):
        return f"{setting}, there is no marker to classify with."
    places = primary_places(ks)
    auc, count = test.auc("markers", places[-1:]), ks[places[-1]]
    count = min(count, test.scored["markers"].features)
    low, high = test.auc_interval(auc)
    sentence = (
        f"{setting}, the top {'marker gives' if count == 1 else f'{count} markers give'} an AUC of "
        f"{auc:.2f} (95% interval {low:.2f} to {high:.2f}; {test.is_case.sum():,} cases, "
        f"{(~test.is_case).sum():,} controls){', which chance could give' * (low <= 0.5 <= high)}."
    )
    if test.scheme == "optimistic":
        return sentence
    baselines = [method for method in test.scored if method != "markers" and test.has(method)]
    outcomes = {METHOD_NAMES[each]: test.against(each, places).outcome for each in baselines}
    clauses = [
        f"{verb} {_joined(names)}"
        for outcome, verb in (("better", "beat"), ("tie", "tie with"), ("worse", "lose to"))
        if (names := [name for name, found in outcomes.items() if found == outcome])
    ]
    return f"{sentence} Markers {'; they '.join(clauses)}." if clauses else sentence


def methods(tests: Sequence[Test], own: MarkerOptions, options: ClassifyOptions) -> str:
    sentences = [
        f"Samples were classified by a linear SVM (squared hinge loss, C = {options.cost:g}, both "
        f"groups weighted equally) on the standardised activities of the top K = "
        f"{listed(options.ks, 50)} markers of the {classifying_ranking(own)} ranking."
    ]
    for scheme in dict.fromkeys(test.scheme for test in tests):
        alike = [test for test in tests if test.scheme == scheme]
        names = _joined([test.name.removesuffix(f" ({scheme})") for test in alike])
        folds = f"{alike[0].folds}-fold cross-validation that kept each patient's samples together"
        sentences.append(
            {
                "across": f"For the test on {names}, markers were mined from the training samples "
                "on the genes measured in both cohorts, each cohort was standardised on its own "
                "without its groups, and samples or patients present in both were left out.",
                "within": f"Within {names}, gene filters, labels, mining, ranking and "
                f"standardisation were redone in every fold of a {folds}.",
                "transfer": f"In {names}, the training cohort's markers were used to tell "
                f"{_joined(options.transfer_case)} from {_joined(options.transfer_control)}, by "
                f"{folds}.",
                "optimistic": "Leave-one-out on markers mined from all samples is also given; it "
                "overstates performance.",
            }[scheme]
        )
    used = [text for name, text in BASELINE_METHODS.items() if any(t.has(name) for t in tests)]
    if used:
        sentences.append(f"The baselines, treated alike, were {_joined(used)}.")
    sentences.append(
        "AUC intervals are Newcombe's score intervals, and methods were compared by DeLong's "
        "paired test with the patient as the unit."
    )
    if any(test.folds for test in tests):
        sentences.append("In cross-validation both carry the correction of Nadeau and Bengio.")
    return " ".join(sentences)


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
