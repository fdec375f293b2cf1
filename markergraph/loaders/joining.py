"""Joining a sheet to the samples of a matrix, and a second sheet to the first."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from markergraph.loaders import columns as called
from markergraph.loaders import sample_names as naming
from markergraph.loaders.decisions import Decisions
from markergraph.loaders.outcomes import title_of
from markergraph.loaders.sheets import UNNAMED, Sheet
from markergraph.loaders.words import NOT_KNOWN, TOTALS, find, fitting, is_none, key
from markergraph.model.errors import InputError, counted, listed
from markergraph.model.sources import CohortSource

# What R and pandas call a column of row names when they read one back.
ROW_NAMES = rf"{UNNAMED}|X|V1|Unnamed: 0|index"


def by_sample(
    sheet: Sheet, samples: pd.Index | None, source: CohortSource, decisions: Decisions
) -> tuple[Sheet, np.ndarray]:
    """The sheet indexed by sample, and the place of each of its samples in the matrix."""
    column = sample_column(sheet, samples, source)
    if source.samples:
        decisions.options["sample_column"] = column
    sheet = _one_row_each(sheet, column, decisions)
    written = pd.Index(sheet.cells[column])
    if samples is None:
        rows = places = np.arange(len(written))
        names = written
    else:
        found = naming.match(samples, written)
        # Xena's tables cover other samples than its matrices do, and nobody typed their names.
        allowed = (
            source.shared_samples_only or sheet.cells.columns.str.fullmatch(called.OF_XENA).any()
        )
        _check_overlap(sheet, column, samples, found, bool(allowed), decisions)
        places = np.flatnonzero(found >= 0)
        rows = found[places]
        names = naming.better_spelt(samples[places], written[rows])
        if key(column) == "filename" and (ids := find(sheet.cells, called.SAMPLE)):
            # GDC can hold two files for one sample.
            given = pd.Index(sheet.cells[ids].iloc[rows])
            names = given.where(~given.duplicated(keep=False), given + " " + names)
        elif respelt := int((samples[places] != naming.short_names(written[rows])).sum()):
            at = (samples[places] != written[rows]).argmax()
            decisions.note(
                f"Matched {counted(respelt, 'sample')} that the sheet spells in another way, "
                f"such as {samples[places[at]]} and {written[rows[at]]}."
            )
        naming.check_distinct(names, [None] * len(names), sheet.path)
    if key(column) not in called.SAMPLE and not re.fullmatch(UNNAMED, column):
        decisions.note(f"The column '{column}' names the samples.")
    order = names.argsort()
    sheet = sheet.take(rows[order], names[order].rename("sample"))
    if not fitting([column], called.PATIENT) and key(source.patient_column or "") != key(column):
        sheet = replace(sheet, cells=sheet.cells.drop(columns=column))
    return sheet, places[order]


def sample_column(sheet: Sheet, samples: pd.Index | None, source: CohortSource) -> str:
    if source.sample_column:
        return sheet.named(source.sample_column)
    if samples is None:
        others = fitting(sheet.cells, (*called.PATIENT, "id"))
        others.sort(key=lambda column: not sheet.cells[column].is_unique)
        return str([*fitting(sheet.cells, called.SAMPLE), *others, *sheet.cells][0])
    return _naming_column(sheet, samples, called.SAMPLE, "Set `sample_column` to one of them.")


def _naming_column(sheet: Sheet, names: pd.Index, usual: tuple[str, ...], remedy: str) -> str:
    """The column that has the most of the names. Those that have as many must agree with it."""
    cells = sheet.cells
    rows = naming.rows_by_column(cells, names)
    counts = {column: int((found >= 0).sum()) for column, found in rows.items()}
    called_so = fitting(cells, usual)
    if not rows:
        return str([*called_so, *cells][0])
    # Row numbers, ages and batches agree with numbered samples by chance.
    numbers = [column for column in rows if cells[column].str.isdigit().mean() > 0.5]
    weak = [c for c in numbers if re.fullmatch(ROW_NAMES, c)]
    if any(column in rows for column in called_so):
        weak = [column for column in numbers if column not in called_so]
    others = [column for column in rows if column not in weak]
    most = max(counts.values())
    if any(c in called_so or (cells[c].is_unique and counts[c] >= most / 2) for c in others):
        counts = {column: counts[column] for column in others}
    best = [column for column, count in counts.items() if count == max(counts.values())]
    best = [column for column in called_so if column in best] or sorted(best)
    if any((rows[column] != rows[best[0]]).any() for column in best):
        raise InputError(
            f"The columns {listed(best)} each have {listed(names[rows[best[0]] >= 0], 3)}, but "
            f"in different rows. {remedy}",
            sheet.path,
        )
    return best[0]


def _one_row_each(sheet: Sheet, column: str, decisions: Decisions) -> Sheet:
    cells = sheet.cells
    named, first = (cells[c].str.lower().isin(TOTALS) for c in (column, cells.columns[0]))
    keep = ~(named | (first & (cells[column] == "")) | cells.duplicated()).to_numpy()
    if not keep.all():
        decisions.note(
            f"Left out {counted(int((~keep).sum()), 'repeated or total row')} of a sheet."
        )
    if not keep.any():
        raise InputError("The table has no rows but its totals.", sheet.path)
    sheet = sheet.take(np.flatnonzero(keep), cells.index[keep])
    if fitting([column], called.PATIENT) and not sheet.cells[column].is_unique:
        sheet = _merged(sheet, column, decisions)
    path, lines = sheet.origins[column]
    places = [None] * len(sheet.cells) if lines is None else list(lines)
    naming.check_distinct(pd.Index(sheet.cells[column]), places, path)
    return sheet


def _merged(sheet: Sheet, column: str, decisions: Decisions) -> Sheet:
    """One row for each patient. GDC has one for each diagnosis, treatment and visit."""
    patients = sheet.cells[column]
    first = np.flatnonzero(~patients.duplicated())
    merged = sheet.take(first, sheet.cells.index[first])
    joined = []
    for name, cells in sheet.cells.drop(columns=column).items():
        known = cells.mask(cells.str.lower().isin(NOT_KNOWN)).dropna()
        pairs = pd.DataFrame({"who": patients[known.index], "cell": known}).drop_duplicates()
        title = title_of(str(name))
        if pairs["who"].is_unique:
            values = pairs.set_index("who")["cell"]
        elif title.says_time and re.fullmatch(called.UNTIL_LAST_SEEN, title.stem):
            latest = pairs.assign(time=pd.to_numeric(pairs["cell"], errors="coerce"))
            values = latest.sort_values("time", na_position="first").groupby("who")["cell"].last()
        elif title.outcome in ("", called.OVERALL) or fitting([str(name)], called.GROUP):
            who = pairs["who"][pairs["who"].duplicated()].iloc[0]
            raise sheet.error(
                f"The patient '{who}' is repeated, and the rows disagree on {name}: "
                f"{listed(pairs['cell'][pairs['who'] == who])}. Keep one row for each patient, or "
                "name each sample in a column `sample`.",
                str(name),
            )
        else:
            joined.append(name)
            pairs = pairs.sort_values("cell")
            values = (pairs["cell"] + "; ").groupby(pairs["who"]).sum().str.removesuffix("; ")
        own = merged.cells[column].map(values).astype("str")
        merged.cells[name] = own.fillna(merged.cells[name])
    decisions.note(
        f"Merged {len(patients):,} rows into one for each of {counted(len(first), 'patient')}."
        + (f" Where they differ, values are joined by '; ': {listed(joined)}." if joined else "")
    )
    return merged


def _check_overlap(
    sheet: Sheet,
    column: str,
    samples: pd.Index,
    found: np.ndarray,
    allowed: bool,
    decisions: Decisions,
) -> None:
    unused = np.setdiff1d(np.arange(len(sheet.cells)), found)
    only_sheet, only_matrix = sheet.cells[column].iloc[unused], samples[found < 0]
    if column in only_matrix and key(column) not in called.SAMPLE:
        raise sheet.error(
            f"The first row names the sample {column}, but should name the columns. Add a header "
            "such as: sample, group.",
            column,
        )
    if (found < 0).all():
        raise sheet.error(
            f"No sample of the sheet is in the matrix. The column '{column}' has "
            f"{listed(only_sheet, 3)}, and the matrix has {listed(only_matrix, 3)}. Name the "
            "samples alike in both; a sheet with a row for each patient goes under `patients`.",
            column,
        )
    # Names left over on both sides are most often one sample, mistyped.
    if len(only_sheet) and len(only_matrix) and not allowed:
        raise sheet.error(
            f"The samples do not match the matrix. Only the sheet has {listed(only_sheet, 5)}, "
            f"and only the matrix has {listed(only_matrix, 5)}. Correct the names, or set "
            f"`shared_samples_only` to go on with the {(found >= 0).sum():,} that match.",
            column,
            unused[0] if sheet.origins[column][1] is not None else None,
        )
    sides = (("sheet", "matrix", only_sheet), ("matrix", "sheet", only_matrix))
    for has, lacks, names in sides:
        if len(names):
            decisions.note(
                f"Left out {counted(len(names), 'sample')} of the {has} that the {lacks} lacks: "
                f"{listed(sorted(names), 5)}."
            )


def with_second(sheet: Sheet, second: Sheet, source: CohortSource, decisions: Decisions) -> Sheet:
    """Give each sample the columns of its own row in a second sheet, or of its patient's."""
    samples = sheet.cells.index
    own = second.cells[fitting(second.cells, called.SAMPLE)]
    # Some tables call a patient's barcode a sample.
    of_patients = own.stack().astype("str").str.fullmatch(naming.BARCODE).any()
    if not of_patients and naming.rows_by_column(own, samples):
        usual, choices = called.SAMPLE, [samples]
    else:
        usual, choices = called.PATIENT, _owners(sheet, source)

    def named(owners: pd.Index) -> int:
        codes, names = pd.factorize(owners)
        found = naming.rows_by_column(second.cells, names).values()
        return max((int((rows[codes] >= 0).sum()) for rows in found), default=0)

    counts = [named(owners) for owners in choices]
    codes, wanted = pd.factorize(choices[int(np.argmax(counts))])
    if not max(counts):
        raise InputError(
            f"No column names the patients of the samples, such as {listed(wanted, 3)}. Give "
            "both sheets a `patient` column.",
            second.path,
        )
    column = _naming_column(second, wanted, usual, "Call the right one `patient`, and only that.")
    second = _one_row_each(second, column, decisions)
    rows = naming.match(wanted, pd.Index(second.cells[column]))[codes]
    title = second.path.name if second.path else "The second sheet"
    decisions.note(f"{title} is joined by its column '{column}'.")
    if (rows < 0).any():
        decisions.note(f"{title} has no row for {listed(samples[rows < 0], 5)}.")
    second = second.take(rows, samples)
    if usual is called.SAMPLE:
        second = replace(second, cells=second.cells.drop(columns=column))
    return sheet.beside(second, decisions)


def _owners(sheet: Sheet, source: CohortSource) -> list[pd.Index]:
    """Each way to name the patient of every sample."""
    samples = sheet.cells.index
    if source.patient_column and not is_none(source.patient_column):
        columns = fitting(sheet.cells, [key(source.patient_column), *called.PATIENT])
    else:
        columns = fitting(sheet.cells, called.PATIENT)
    owners = [pd.Index(sheet.cells[column]) for column in columns]
    barcodes = samples.str.match(naming.BARCODE)
    if barcodes.any() or not owners:
        owners.append(samples.str[: naming.PATIENT_BARCODE].where(barcodes, samples))
    return owners
