"""Which partitions of the samples to show, and what to call them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from markergraph.model.errors import InputError, suggestion
from markergraph.model.subtypes import DISTINCT, LEADING_KINDS, NONE, OVERLAPPING, SubtypeResult
from markergraph.report.text import capitalised

PLAIN_NAMES = {
    "consensus": "Consensus",
    "consensus_coarse": "Consensus, a coarser level",
    "consensus_fine": "Consensus, a finer level",
    "markers": "Marker activities",
}
MAX_CLASSES = 17


class Subtypes:
    """A run's subtypes as the page and the figures tell them."""

    def __init__(self, result: SubtypeResult, simulated: bool) -> None:
        self.result, self.simulated = result, simulated
        self.titles = partition_titles(result.partitions)
        self.partitions = without_echo(result.partitions, "features", "k").set_index("partition")
        kinds = self.partitions["kind"]
        self.leading = self.partitions.index[kinds.isin(LEADING_KINDS) & (kinds != "split")]
        self.divided = [name for name in self.leading if self.partitions["k"][name] > 1]
        self.levels = list(self.partitions.index[kinds.isin(["consensus", "level"])])
        self.known = f"column:{result.known_groups}"

    @property
    def with_heatmap(self) -> list[str]:
        return list(self.partitions.index.intersection(self.result.heatmaps["partition"].unique()))

    def verdict(self, partition: str) -> str:
        """What its grade allows its clusters to be called. Release 0.1 gave no grades."""
        k, grade = (self.partitions[column][partition] for column in ("k", "grade"))
        if k < 2:
            return "no subtypes"
        if grade in (DISTINCT, OVERLAPPING):
            return f"{k} {grade} subtypes"
        ungraded = grade != NONE and partition in self.leading
        return f"{k} subtypes" if ungraded else f"{k} clusters, not shown to be subtypes"

    def classes(self, partition: str) -> pd.Series:
        """By sample."""
        assignments = self.result.assignments
        return assignments[assignments["partition"] == partition].set_index("sample")["subtype"]


def partition_titles(table: pd.DataFrame) -> dict[str, str]:
    """By partition, from a table with `partition`, `kind` and `name`."""
    return {row.partition: _title(row.partition, row.kind, row.name) for row in table.itertuples()}


def renamed(groups: Iterable[str], names: Mapping[str, str] | None) -> dict[str, str]:
    """What to call each group, given the user's names for some."""
    labels = {group: group for group in groups}
    for name in names or ():
        if name not in labels:
            raise InputError(f"There is no group '{name}' to rename. {suggestion(name, labels)}")
    return labels | {group: str(name) for group, name in (names or {}).items()}


def without_echo(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Leave out a lone view that is the consensus over again, as far as `columns` tell."""
    names = table["partition"].str.removesuffix("_split")
    if (names == "view2").any():
        return table
    echoes = table[names == "view1"].merge(table.loc[names == "consensus", list(columns)])
    return table[~table["partition"].isin(echoes["partition"])]


def _title(partition: str, kind: str, name: str) -> str:
    if kind == "split":
        whole = partition.removesuffix("_split")
        return (
            f"{PLAIN_NAMES[whole]}, cut in two"
            if whole in PLAIN_NAMES
            else f"{whole}, cut in two: {name}"
        )
    if partition.startswith("column:"):
        return f"Sample sheet: {partition.removeprefix('column:')}"
    if kind in ("view", "module"):
        return f"{partition}: {name}"
    return PLAIN_NAMES.get(partition) or capitalised(name) or partition
