"""The first words of the page: what was found, whether to believe it, and whether it held.

They are for a reader who knows no term of the method, and rest on the numbers of the findings.
"""

import pandas as pd

from markergraph.model.errors import listed
from markergraph.model.p_values import format_p
from markergraph.model.run import Run
from markergraph.model.subtypes import DISTINCT, NONE, OVERLAPPING, SurvivalResult
from markergraph.report.markers import SIGNIFICANT, Markers
from markergraph.report.partitions import Subtypes
from markergraph.report.text import capitalised, joined

Answers = list[tuple[str, str]]

FOUND, TRUST, HELD = "What was found", "Can it be trusted?", "Did it hold elsewhere?"
TOLD = 3
TOP = 10
CLOSE_TIE, TIE_P = 0.5, 0.001
LEVELS = {"consensus_fine": "divide further into", "consensus_coarse": "join into"}
GRADES = {
    DISTINCT: "There is a clear gap between every two of them, which data without groups seldom "
    "show.",
    OVERLAPPING: "The division comes back from other genes and other samples. But not all of "
    "them are clearly apart, so it may be a continuum cut into parts.",
    NONE: "No: their number was given, and the data do not bear the division out.",
}
UNCONFIRMED = "That is not known: no second cohort was tested."


def opening_of(run: Run, markers: Markers | None) -> list[Answers]:
    parts = [_markers(markers, run)] if markers else []
    parts += [_subtypes(Subtypes(run.subtypes, run.simulated), run)] if run.subtypes else []
    if not parts:
        parts = [[(FOUND, " ".join(f for r in run.results.values() for f in r.findings[:1]))]]
    return [[(question, answer) for question, answer in part if answer] for part in parts]


def _markers(markers: Markers, run: Run) -> Answers:
    if markers.told.empty:
        beyond = " beyond what chance would give" * (not markers.table.empty)
        return [
            (FOUND, f"No set of interacting genes stands out{beyond}, in {markers.scope}."),
            ("Do the best sets predict?", " ".join(_concordances(markers, run))),
        ]
    ranking = markers.told["ranking"].iloc[0]
    return [
        (FOUND, _markers_found(markers, ranking)),
        (TRUST, _markers_trusted(markers, ranking)),
        (HELD, _markers_held(markers, ranking, run)),
    ]


def _markers_found(markers: Markers, ranking: str) -> str:
    table = markers.leading(len(markers.table))
    table = table[table["ranking"] == ranking]
    if markers.question != "groups":
        return _complexes_found(markers, table)
    one = len(table) == 1
    if ranking == "complex":
        things = "protein complex" if one else "protein complexes"
    else:
        things = f"small set{'' if one else 's'} of interacting genes"
    first = [
        markers.title(row.name) + f" ({row.direction})" * (row.direction in ("up", "down"))
        for row in table.head(TOLD).itertuples()
    ]
    if ranking != "complex":
        first = [listed(markers.genes(table.index[0]))]
    text = (
        f"Comparing {markers.scope}" if markers.controls else f"Among {markers.scope}"
    ) + f", {len(table):,} {things} {'is' if one else 'are'} altered"
    text += " in some of the cases" * (ranking == "subgroup")
    text += f": {first[0]}." if one else f", led by {joined(first, '; ')}."
    if "complex" in markers.by_chance:
        text += " No whole complex stands out from chance."
    if (
        ranking != "subgroup"
        and (markers.table.query("ranking == 'subgroup'")["q"] <= SIGNIFICANT).any()
    ):
        text += " Other sets of genes are altered in only some of the cases."
    return text


def _complexes_found(markers: Markers, table: pd.DataFrame) -> str:
    """For any question but that of two groups."""
    count = f"{len(table):,} protein complex{' goes' if len(table) == 1 else 'es go'} up or down"
    named = [f"{markers.title(row.name)} ({row.direction})" for row in table.itertuples()]
    led = f"led by {joined(named[:TOLD], '; ')}"
    if markers.question == "differential":
        return f"In {markers.scope}, {count}, {led}."
    if markers.question != "each_group":
        return f"Among {markers.scope}, {count} {markers.context()}, {led}."
    leaders = dict(reversed(list(zip(table["case"], named, strict=True))))
    first = [f"{group} is led by {leaders[group]}" for group in table["case"].unique()]
    return f"Among {markers.scope}, {count} in one group against the rest. {joined(first, '; ')}."


def _markers_trusted(markers: Markers, ranking: str) -> str:
    if (markers.table.loc[markers.table["ranking"] == ranking, "q"] <= SIGNIFICANT).any():
        text = (
            "Chance is an unlikely cause: judging by the same search on shuffled samples, at most "
            f"{SIGNIFICANT:.0%} of them are expected to be false."
        )
    elif markers.question == "differential":
        text = "Take them as leads: a table has no samples with which to test them against chance."
    elif any("found in the same samples" in finding for finding in markers.result.findings):
        text = (
            "These samples cannot tell: the groups were made from their own expression, and would "
            "differ in it even if they were noise."
        )
    else:
        text = "Take them as leads: no test has shown that they stand out from chance."
    if any("may be a batch effect" in finding for finding in markers.result.findings):
        text = (
            "Take care: the groups follow a batch column of the sample sheet, so the difference "
            f"may be technical. {text}"
        )
    if any("only the significant" in finding for finding in markers.result.findings):
        text += " The table seems to lack the genes that did not change, which weakens the search."
    p = markers.result.rankings.set_index("ranking")["p_network"].get(ranking, float("nan"))
    if markers.result.network_matters is not None and p <= SIGNIFICANT:
        also = "also" if markers.table["q"].notna().any() else "do"
        text += f" They {also} beat what is found when genes are connected at random."
    elif markers.result.network_matters is not None and p > SIGNIFICANT:
        text += (
            " The search did not do clearly better than on genes connected at random, so it is "
            "the genes that are supported, and not their interactions."
        )
    return text


def _markers_held(markers: Markers, ranking: str, run: Run) -> str:
    table = markers.leading(TOP)
    names = table.index[table["ranking"] == ranking]
    tested = markers.validation[markers.validation["marker"].isin(names)]
    found = run.classification
    held = [_held_in(str(cohort), rows) for cohort, rows in tested.groupby("cohort", sort=False)]
    if markers.question in ("survival", "trait"):
        return " ".join([*(held or [UNCONFIRMED]), *_concordances(markers, run)])
    if held and markers.question == "differential":
        held.append("That counts only if the table was made from other patients.")
    if held:
        return " ".join(held)
    rows = found.performance.query("scheme == 'across' and method == 'markers'") if found else None
    if rows is None or (rows := rows.dropna(subset="auc")).empty:
        return UNCONFIRMED
    rows = rows[rows["k"] <= max(TOP, rows["k"].min())]
    best = rows[rows["k"] == rows["k"].max()]
    shares = [f"{row.auc:.0%} of the time in {row.cohort}" for row in best.itertuples()]
    return (
        "The sets were not tested one by one. A classifier made by the same search scores a "
        f"case above a control {joined(shares)}; chance is 50%."
    )


def _concordances(markers: Markers, run: Run) -> list[str]:
    if run.classification is None:
        return []
    rows = run.classification.performance.query("method == 'markers'").dropna(subset="concordance")
    rows = rows[rows["k"] == rows["k"][rows["k"] <= max(TOP, rows["k"].min())].max()]
    shares = [
        f"{row.concordance:.0%} of the time in {row.cohort}"
        + " (on patients held out in turn)" * (row.scheme == "within")
        + ", which chance could give" * (not row.concordance_low > 0.5)
        for row in rows[rows["scheme"].isin(["across", "within"])].itertuples()
    ]
    order = markers.result.trait or "survival"
    text = f"A score made from them orders two patients rightly by {order} {joined(shares, '; ')}."
    return [f"{text} Guessing gives 50%."] * bool(shares)


def _held_in(cohort: str, rows: pd.DataFrame) -> str:
    tested = rows.dropna(subset="p")
    if tested.empty:
        return f"In {cohort}, too few of their genes are measured to tell."
    again = f"a new search finds {tested['found_again'].sum() or 'none'}"
    if (tested["ranking"] == "subgroup").all():
        return f"In {cohort}, {again} of the first {len(rows)} again."
    text = (
        f"In {cohort}, the same change is significant for {tested['holds'].sum()} of the first "
        f"{len(rows)}"
    )
    if len(tested) < len(rows):
        text += f" ({len(rows) - len(tested)} could not be measured)"
    return f"{text}, and {again} of them again."


def _subtypes(subtypes: Subtypes, run: Run) -> Answers:
    result = subtypes.result
    samples = f"the {result.assignments['sample'].nunique():,} samples of {result.cohort}"
    lead = next(iter(subtypes.divided), "")
    found, trust, held = f"No subtypes were found among {samples}.", "", ""
    if lead:
        sizes = joined([f"{size:,}" for size in subtypes.classes(lead).value_counts()])
        basis = "By some of their genes, " if lead != "consensus" else ""
        found = capitalised(f"{basis}{samples} fall into {subtypes.verdict(lead)}, of {sizes}")
        for level, words in LEVELS.items():
            if level in subtypes.divided:
                found += f", which {words} {subtypes.partitions['k'][level]}"
        found, trust, held = f"{found}.", _subtypes_trusted(subtypes, lead), UNCONFIRMED
    if lead and run.assignment:
        held = (
            f"That is not known. The samples of {run.assignment.cohort} were given the nearest of "
            "these groups, but any sample can be."
        )
    if run.survival:
        on_survival, again = _survival(run.survival, lead)
        found, held = f"{found} {on_survival}".strip(), again or held
    if (
        subtypes.partitions["grade"].drop([lead], errors="ignore").filter(like="view") == DISTINCT
    ).any():
        found += " Some sets of genes divide the samples clearly on their own."
    return [("Subtypes" if run.markers else FOUND, found), (TRUST, trust), (HELD, held)]


def _subtypes_trusted(subtypes: Subtypes, lead: str) -> str:
    grade, p = (subtypes.partitions[column][lead] for column in ("grade", "p_clusters"))
    text = GRADES.get(grade, "")
    if not (text or p <= SIGNIFICANT):
        text = "They were not shown to be clearly apart."
    elif not text:
        text = "They lie further apart than clusters in data without groups."
    ties, known = subtypes.result.associations, subtypes.result.known_groups
    ties = ties[(ties["partition"] == lead) & (ties["cramers_v"] >= CLOSE_TIE)]
    close = ties[ties["p"] <= TIE_P].sort_values("cramers_v", ascending=False)["column"]
    if any("may be technical" in finding for finding in subtypes.result.findings):
        text += " Take care: they may come from a batch effect."
    elif columns := [f"'{column}'" for column in close if column != known][:TOLD]:
        text += (
            f" They largely follow the sample sheet's {joined(columns)}, which is no discovery if "
            "such a column marks batches."
        )
    return text


def _survival(result: SurvivalResult, lead: str) -> tuple[str, str]:
    """A sentence on the first cohort and, for a difference there, one on the second."""
    tests = result.tests[result.tests["kind"] != "column"].dropna(subset="p")
    first, second = (
        own["p_corrected"].fillna(own["p"])
        for cohort in (result.cohort, result.second_cohort)
        for own in [tests[tests["cohort"] == cohort].set_index("partition")]
    )
    if first.empty:
        return "", ""
    significant = [
        name
        for name in (lead, *result.named, *first.sort_values().index)
        if first.get(name, 1) <= SIGNIFICANT
    ]
    if not significant:
        where = "between them" if lead in first.index else "in any division that was tried"
        if (_own(tests, result.cohort, lead)["p"] <= SIGNIFICANT).any():
            where += ", once all the divisions that were tried are allowed for"
        return f"Survival does not differ significantly {where}.", ""
    told = significant[0]
    text = "Survival differs " + (
        "between them"
        if told == lead
        else f"in {'another' if lead else 'one'} division of the patients"
    )
    text += f" (P = {format_p(first[told])})"
    ties = _own(result.confounders, result.cohort, told)
    columns = [f"'{c}'" for c in ties.loc[~(ties["p_within"] <= SIGNIFICANT), "column"][:TOLD]]
    text += f", but the sample sheet's {joined(columns)} can explain that." if columns else "."
    if told not in second.index:
        return text, ""
    holds = second[told] <= SIGNIFICANT
    verdict = "differs" if holds else "does not differ significantly"
    there = f"In {result.second_cohort}, survival {verdict} between those groups"
    there += f" (P = {format_p(second[told])})"
    worst = [_worst(result, cohort, told) for cohort in (result.cohort, result.second_cohort)]
    if holds and all(worst):
        same = worst[0] == worst[1]
        there += ", and the same group fares worst" if same else ", but another group fares worst"
    elif not holds and any(second.get(name, 1) <= SIGNIFICANT for name in significant):
        there += ". In another division of the patients, it differs in both cohorts"
    return text, there + "."


def _worst(result: SurvivalResult, cohort: str, partition: str) -> str:
    groups = _own(result.groups, cohort, partition).set_index("subtype")
    risks = groups["hazard_ratio"] if groups["hazard_ratio"].count() > 1 else -groups["rate"]
    return str(risks.idxmax()) if risks.nunique() > 1 else ""


def _own(table: pd.DataFrame, cohort: str, partition: str) -> pd.DataFrame:
    return table[(table["cohort"] == cohort) & (table["partition"] == partition)]
