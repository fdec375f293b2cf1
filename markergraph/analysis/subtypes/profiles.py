"""What each subtype is: its genes, its modules, and the columns of the sheet that go with it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from markergraph.analysis.activity import activities
from markergraph.analysis.network import SignedSets
from markergraph.analysis.samples.sheet import class_columns, sheet_column
from markergraph.analysis.stats import SIGNIFICANT, Labelling, Mask, Matrix, hypergeometric_tail
from markergraph.analysis.subtypes.clustering import centroids, squared_distances
from markergraph.analysis.subtypes.features import Features
from markergraph.analysis.subtypes.partitions import LISTED_MODULES, Clusterings, Partition
from markergraph.model.inputs import NAME_PREFIX
from markergraph.model.subtypes import LEADING_KINDS, ModuleResult

Row = dict[str, Any]

NAMED_FEATURES = 5
NAMED_TRAITS = 3
# In standard deviations of the module's score.
NOTABLE = 0.5
CENTROID_FEATURES = 500
CENTROID_MODULES = 30


def module_scores(genes: Features, modules: ModuleResult) -> pd.DataFrame:
    """Modules by samples: the mean z-score of each module's feature genes."""
    names = pd.Index(modules.modules["module"][:LISTED_MODULES])
    members = modules.members[modules.members["feature"] & modules.members["module"].isin(names)]
    rows = np.unique(genes.rows(members["gene"]))
    members = members.assign(marker=members["module"], sign=1)
    sets = SignedSets.of_table(members, names, genes.names[rows])
    scores = activities(sets, genes.standardised(rows))
    return pd.DataFrame(scores.astype(float).round(3), names, genes.samples.rename("sample"))


def describe(
    clusterings: Clusterings,
    scores: pd.DataFrame,
    names: dict[str, str],
    sheet: pd.DataFrame,
    patients: pd.Series,
) -> dict[str, pd.DataFrame]:
    """The `subtypes`, `profiles` and `centroids` tables."""
    clinical = _Clinical.of(sheet, patients)
    subtypes, profiles, means = [], [], [pd.DataFrame()]
    for partition in clusterings.partitions:
        if partition.k == 1:
            continue
        rows = clusterings.rows(partition)
        centres = centroids(clusterings.features.values[rows], partition.labels)
        means.append(_centroids(clusterings, partition, centres))
        distances = squared_distances(centres, centres) + np.diag(np.full(partition.k, np.inf))
        for place, rival in enumerate(distances.argmin(axis=1)):
            key = {"partition": partition.id, "subtype": partition.subtypes[place]}
            inside = partition.labels == place
            row = key | {"size": inside.sum(), "rival": partition.subtypes[rival]}
            row |= _genes(clusterings.features.names[rows], centres[:, place])
            if partition.kind in LEADING_KINDS:
                modules = _modules(scores, names, inside, partition.labels == rival)
                columns = clinical.traits(partition.labels, place)
                profiles += [key | trait for trait in modules + columns]
                row |= _in_words(modules, columns)
                row["parent"] = _parent(clusterings, partition, inside)
            subtypes.append(row)
    tables = {"subtypes": pd.DataFrame(subtypes), "profiles": pd.DataFrame(profiles)}
    return tables | {"centroids": pd.concat(means)}


def _genes(names: pd.Index, mean: Matrix) -> Row:
    order = np.argsort(mean, kind="stable")
    sides = {"high": order[mean[order] > 0][::-1], "low": order[mean[order] < 0]}
    return {side: ", ".join(names[places[:NAMED_FEATURES]]) for side, places in sides.items()}


def _modules(scores: pd.DataFrame, names: dict[str, str], inside: Mask, rival: Mask) -> list[Row]:
    values = scores.to_numpy()
    own, other = values[:, inside].mean(axis=1), values[:, rival].mean(axis=1)
    effect = np.abs(own - other) / np.maximum(values.std(axis=1), 1e-6)
    return [
        {"kind": "module", "feature": scores.index[row], "name": names[scores.index[row]]}
        | {"inside": round(own[row], 3), "outside": round(other[row], 3)}
        for row in np.argsort(-effect, kind="stable")
        if effect[row] >= NOTABLE
    ]


def _parent(clusterings: Clusterings, partition: Partition, inside: Mask) -> str:
    coarser = {"consensus_fine": "consensus", "consensus": "consensus_coarse"}.get(partition.id)
    found = [each for each in clusterings.partitions if each.id == coarser]
    return found[0].subtypes[found[0].labels[inside][0]] if found else ""


def _in_words(modules: list[Row], columns: list[Row]) -> Row:
    high = [trait["name"] for trait in modules if trait["inside"] > trait["outside"]]
    low = [trait["name"] for trait in modules if trait["inside"] < trait["outside"]]
    clinical = [_phrase(**trait) for trait in columns]
    lists = {"modules_high": high, "modules_low": low, "clinical": clinical}
    return {column: "; ".join(texts[:NAMED_TRAITS]) for column, texts in lists.items()}


def _phrase(feature: str, name: str, inside: float, outside: float, **_: object) -> str:
    if name:
        return f"{feature} = {name} ({inside:.0%} against {outside:.0%})"
    return f"{feature} (median {inside:g} against {outside:g})"


def _centroids(clusterings: Clusterings, partition: Partition, means: Matrix) -> pd.DataFrame:
    """What assigns new samples."""
    if partition.kind == "module" and partition.group[0] >= CENTROID_MODULES:
        return pd.DataFrame()
    rows, between = clusterings.rows(partition), np.square(means) @ np.bincount(partition.labels)
    telling = np.sort(np.argsort(-between, kind="stable")[:CENTROID_FEATURES])
    subtype, place = np.indices((partition.k, len(telling))).reshape(2, -1)
    table = {
        "partition": partition.id,
        "subtype": pd.Index(partition.subtypes)[subtype],
        "feature": clusterings.features.names[rows[telling[place]]],
        "marker": partition.group == clusterings.markers,
        "value": means[telling[place], subtype],
        "spread": clusterings.features.spread[rows[telling[place]]],
    }
    return pd.DataFrame(table)


@dataclass(frozen=True)
class _Clinical:
    classes: dict[str, tuple[Labelling, pd.Index]]
    numbers: pd.DataFrame
    patients: Labelling

    @classmethod
    def of(cls, sheet: pd.DataFrame, patients: pd.Series) -> _Clinical:
        classes = {
            name: pd.factorize(sheet_column(sheet, name), sort=True)
            for name in class_columns(sheet)
            if name != NAME_PREFIX
        }
        rest = sheet.drop(columns=[*classes, "time", "event", "patient"], errors="ignore")
        numbers = rest.apply(pd.to_numeric, errors="coerce").astype(float)
        measured = (numbers.count() > 0.9 * rest.count()) & (numbers.nunique() > 1)
        return cls(classes, numbers.loc[:, measured], pd.factorize(patients)[0])

    def traits(self, labels: Labelling, place: int) -> list[Row]:
        """Of each column that sets the subtype apart, the class that does so most or the median."""
        k, inside = labels.max() + 1, labels == place
        # A patient counts once on each side.
        once = ~pd.Index(2 * self.patients + inside).duplicated()
        found, tests = [], k * self.numbers.shape[1]
        for column, (codes, names) in self.classes.items():
            own, rest = (
                np.bincount(codes[once & side & (codes >= 0)], minlength=len(names))
                for side in (inside, ~inside)
            )
            tests += k * len(names)
            if own.any() and rest.any():
                p = hypergeometric_tail(own, own + rest, own.sum(), int((own + rest).sum()))
                best = int(p.argmin())
                shares = own[best] / own.sum(), rest[best] / rest.sum()
                found.append((p[best], column, str(names[best]), *shares))
        for column, cells in self.numbers[once].items():
            known = cells.notna().to_numpy()
            values, side = cells[known], inside[once][known]
            if side.any() and not side.all():
                medians = values[side].median(), values[~side].median()
                found.append((_rank_sum_p(values, side), str(column), "", *medians))
        return [
            {"kind": "column", "feature": column, "name": name, "p": p * tests}
            | {"inside": round(own, 3), "outside": round(rest, 3)}
            for p, column, name, own, rest in sorted(found)
            if p * tests <= SIGNIFICANT
        ]


def _rank_sum_p(values: pd.Series, inside: Mask) -> float:
    """Wilcoxon's, by the normal approximation: the squared correlation of ranks and sides."""
    ranks = values.rank().to_numpy()
    if ranks.min() == ranks.max():
        return 1.0
    return float(special.chdtrc(1, (len(ranks) - 1) * np.corrcoef(ranks, inside)[0, 1] ** 2))
