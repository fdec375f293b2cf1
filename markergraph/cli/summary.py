"""What a command prints of its run: the top of each main table, then the findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markergraph.cli.output import print_json, print_table, print_wrapped

if TYPE_CHECKING:
    from markergraph.model.run import Run

TOP = 5


def print_run(run: Run, as_json: bool, *steps: str) -> None:
    """Print the named steps, or all of them."""
    from markergraph.model.run import TABLES

    results = {step: result for step, result in run.results.items() if not steps or step in steps}
    tables = {name: table for name, table in run.tables.items() if TABLES[name][0] in results}
    findings = [finding for result in results.values() for finding in result.findings]
    if as_json:
        notes = [note for result in results.values() for note in result.notes]
        told = {"run": run.name, "simulated": run.simulated, "findings": findings, "notes": notes}
        print_json(told | tables)
        return
    filled = {name: table for name, table in tables.items() if len(table)}
    if "markers" in filled and run.markers:
        markers = filled["markers"]
        markers = markers[markers["name"].isin(run.markers.reported["name"])]
        whole = markers["ranking"] == "complex"
        if whole.any():
            several = markers["case"].nunique() > 1
            top = markers[whole].groupby("case").head(TOP if several else 2 * TOP)
            top = top.assign(genes=top["extended"].str.split().str.len())
            columns = ["name", "title", "genes", "direction", "effect", "altered_share", "q"]
            if run.markers.question == "survival":
                columns[4] = "hazard_ratio"
            elif run.markers.question == "each_group":
                columns.insert(1, "case")
            digits = {"effect": 1 if run.markers.question == "groups" else 2}
            shown = top[columns].round(digits | {"hazard_ratio": 2, "altered_share": 2})
            print_table(shown.dropna(axis=1, how="all"), title="Top complexes")
        if not whole.all():
            top = markers[~whole].groupby("ranking", sort=False).head(TOP)
            print_table(top[["name", "genes", "support", "q", "title"]], title="Top markers")
    if "classification" in filled:
        table, measure, title = filled["classification"], "auc", "ROC AUC"
        if "concordance" in table:
            measure, title = "concordance", "Concordance"
        by_k = table.pivot_table(measure, ["cohort", "method"], "k", sort=False)
        print_table(by_k.round(2).add_prefix("k=").reset_index(), title=f"{title} with k features")
    if "modules" in filled:
        columns = ["module", "process", "component", "size", "p", "view"]
        print_table(filled["modules"][columns].head(2 * TOP), title="Top modules")
    if "partitions" in filled:
        main = filled["partitions"].query("kind != 'module'")
        shown = main[["partition", "name", "k", "grade", "ari"]].dropna(axis=1, how="all")
        print_table(shown, title="Ways to divide the samples")
    if "assignment" in filled:
        print_table(filled["assignment"].head(2 * TOP), title="First assigned samples")
    if "survival" in filled:
        best = filled["survival"].sort_values("p", kind="stable").groupby("cohort").head(TOP)
        shown = best.sort_values("cohort", kind="stable")
        columns = ["cohort", "partition", "name", "p", "p_corrected"]
        print_table(shown[columns], title="Strongest links to survival")
    print(f"\nFindings of {run.name}" + " (simulated data)" * run.simulated)
    for finding in findings:
        print_wrapped(finding, "- ")
