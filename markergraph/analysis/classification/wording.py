"""The result in plain sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from markergraph.analysis.classification.features import RANDOM_DRAWS, classifying_ranking
from markergraph.analysis.classification.metrics import Difference
from markergraph.analysis.classification.ranked import ENOUGH_GENES
from markergraph.analysis.classification.tables import Judged, Test, primary_places
from markergraph.model.classification import METHOD_NAMES
from markergraph.model.classify_options import ClassifyOptions
from markergraph.model.errors import listed
from markergraph.model.marker_options import MarkerOptions
from markergraph.model.markers import MarkerResult
from markergraph.model.p_values import format_p

VERDICTS = {
    "better": "Markers classify better than {}",
    "worse": "Markers classify worse than {}",
    "tie": "Markers and {} cannot be told apart as classifiers",
}
# The verdict is against the first of these that is among the baselines.
RIVALS = ("signature", "genes")
LEADING = 10
SETTINGS = {
    "across": "On {name}",
    "within": "Cross-validated within {name}",
    "transfer": "On the other question in {name}",
    "optimistic": "By leave-one-out on markers mined from every sample of {name}, which is "
    "optimistic",
}
BASELINE_METHODS = {
    "signature": "the signed mean of as many top genes by t as the K markers hold",
    "ridge": "ridge regression on all genes (penalty equal to their number)",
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
    rival = next((each for each in RIVALS if any(each in t.scored for t in tests)), RIVALS[0])
    compared = [test for test in deciding if test.has("markers") and test.has(rival)]
    if not compared:
        if not deciding:
            cause = "there are too few samples to test on"
        elif any(test.has("markers") for test in deciding):
            cause = "signature is not among the baselines"
        else:
            shared = deciding[0].scheme == "across"
            cause = "no marker was found" + " with enough of its genes in both cohorts" * shared
        return "untested", f"Markers were not compared with {METHOD_NAMES[rival]}: {cause}."
    places = primary_places(ks)
    difference = Difference.mean([test.against(rival, places) for test in compared])
    markers, theirs = (
        np.mean([test.auc(method, places) for test in compared]) for method in ("markers", rival)
    )
    where = "on" if compared[0].scheme == "across" else "cross-validated within"
    low, high = difference.interval
    doubt = f", 95% interval {low:+.2f} to {high:+.2f}, P = {format_p(difference.p)}"
    clear = [
        str(ks[place])
        for place in places
        if Difference.mean([test.against(rival, [place]) for test in compared]).outcome
        == difference.outcome
    ]
    partly = difference.outcome != "tie" and 0 < len(clear) < len(places)
    return difference.outcome, (
        f"{VERDICTS[difference.outcome].format(METHOD_NAMES[rival])}: "
        f"mean AUC {markers:.2f} against {theirs:.2f} at "
        f"K = {listed(ks[place] for place in places)}, {where} "
        f"{joined([test.name for test in compared])} "
        f"(difference {difference.value:+.2f}{doubt * difference.testable})."
        + f" The difference is clear only at K = {joined(clear)}."
        * partly
    )


def validation_findings(validation: pd.DataFrame, found: MarkerResult) -> list[str]:
    """A sentence for each cohort, on the rankings that are worth reporting."""
    sentences = []
    # Markers of a subgroup claim no difference between the groups.
    claims = found.reported.query("ranking != 'subgroup'")
    if found.question in ("survival", "trait"):
        # Their score uses the complexes whatever their q, and a second cohort is its own evidence.
        claims = found.markers
    rows = validation[validation["marker"].isin(claims["name"])]
    for cohort, own in rows.groupby("cohort", sort=False):
        clauses = [_how_many_hold(str(name), of) for name, of in own.groupby("ranking", sort=False)]
        if found.question == "each_group":
            by_case = own.groupby("case", sort=False)
            clauses = [f"for {case}, {_how_many_hold('complex', of, True)}" for case, of in by_case]
        sentences.append(f"In {cohort}, which was also mined itself, {'; '.join(clauses)}.")
    return sentences


def _how_many_hold(ranking: str, rows: pd.DataFrame, grouped: bool = False) -> str:
    noun = "complexes" if ranking == "complex" else f"{ranking} markers"
    tested = rows[rows["auc"].notna() | rows["concordance"].notna()]
    if tested.empty:
        return (
            f"none of the {noun} has enough genes measured"
            + ", or the group is too small" * grouped
        )
    which = f"{len(tested)} {noun}" + " with enough genes measured" * (len(tested) < len(rows))
    hold, again = tested[["holds", "found_again"]].sum()
    clause = (
        f"{hold} of the {which} hold{'s' * int(hold == 1)} and {again} "
        f"{'is' if again == 1 else 'are'} found again"
    )
    if ranking == "complex" and len(tested) > LEADING:
        holding, recurring = tested[["holds", "found_again"]].head(LEADING).sum()
        clause += f" (of the first {LEADING}: {holding} and {recurring})"
    return clause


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
    return f"{sentence} {standing(test, places)}".strip()


def standing(test: Judged, places: Sequence[int]) -> str:
    """Which baselines the markers beat, tie with and lose to."""
    baselines = [method for method in test.scored if method != "markers" and test.has(method)]
    outcomes = {METHOD_NAMES[each]: test.against(each, places).outcome for each in baselines}
    clauses = [
        f"{verb} {joined(names)}"
        for outcome, verb in (("better", "beat"), ("tie", "tie with"), ("worse", "lose to"))
        if (names := [name for name, found in outcomes.items() if found == outcome])
    ]
    return f"Markers {'; they '.join(clauses)}." if clauses else ""


def methods(tests: Sequence[Test], own: MarkerOptions, options: ClassifyOptions) -> str:
    sentences = [
        f"Samples were classified by a linear SVM (squared hinge loss, C = {options.cost:g}, both "
        f"groups weighted equally) on the standardised activities of the top K = "
        f"{listed(options.ks, 50)} markers of the {classifying_ranking(own)} ranking."
    ]
    carried = (
        "the classifiers' markers were mined again from the training samples, on the shared genes"
        if options.mine_again
        else "the markers and the baselines' gene sets were frozen; a set was passed over unless "
        f"over half of its genes, or {ENOUGH_GENES}, were measured there"
    )
    for scheme in dict.fromkeys(test.scheme for test in tests):
        alike = [test for test in tests if test.scheme == scheme]
        names = joined([test.name.removesuffix(f" ({scheme})") for test in alike])
        folds = f"{alike[0].folds}-fold cross-validation that kept each patient's samples together"
        sentences.append(
            {
                "across": f"For the test on {names}, {carried}. Each cohort was standardised on "
                "its own without its groups, and samples or patients present in both were left "
                "out. A marker was said to hold where its frozen activity was higher in the cases "
                "(two-sided t-test on patients, P <= 0.05), and to be found again where over half "
                "of its measured genes lay, with their signs, in one marker mined there.",
                "within": f"Within {names}, gene filters, labels, mining, ranking and "
                f"standardisation were redone in every fold of a {folds}.",
                "transfer": f"In {names}, the training cohort's markers were used to tell "
                f"{joined(options.transfer_case)} from {joined(options.transfer_control)}, by "
                f"{folds}.",
                "optimistic": "Leave-one-out on markers mined from all samples is also given; it "
                "overstates performance.",
            }[scheme]
        )
    used = [text for name, text in BASELINE_METHODS.items() if any(t.has(name) for t in tests)]
    if used:
        sentences.append(f"The baselines, treated alike, were {joined(used)}.")
    sentences.append(
        "AUC intervals are score intervals (Newcombe 2006), and methods were compared by a paired "
        "test (DeLong et al. 1988) with the patient as the unit."
    )
    if any(test.folds for test in tests):
        sentences.append("In cross-validation both were corrected (Nadeau and Bengio 2003).")
    return " ".join(sentences)


def joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
