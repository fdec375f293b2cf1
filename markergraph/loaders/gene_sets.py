"""Gene sets from a GMT file."""

import pandas as pd

from markergraph.loaders.layout import is_remark, split
from markergraph.loaders.resolve import UNKNOWN, look_up, resolve
from markergraph.loaders.text import whole_text
from markergraph.loaders.words import NO_VALUE
from markergraph.model.errors import InputError
from markergraph.model.inputs import GeneNames, GeneSets, Loaded
from markergraph.model.sources import GeneSetsSource


def load_gene_sets(source: GeneSetsSource, names: GeneNames | None = None) -> Loaded[GeneSets]:
    path = source.sets
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(whole_text(path).split("\n"), 1):
        row = split(line, "\t")
        if not any(row) or is_remark(line):
            continue
        if len(row) < 2 or not row[0]:
            raise InputError(
                "A GMT line holds a name, a description and then genes, with tabs between them.",
                path,
                number,
            )
        if row[0] in sets:
            raise InputError(f"A second set is called '{row[0]}'. Rename one.", path, number)
        sets[row[0]] = row[1:]
    # Enrichr writes a weight after each gene, as in TP53,1.0.
    cells = pd.Series(sets, dtype=object).explode().dropna().astype("str")
    cells = cells.str.replace(r",[\d.]+$", "", regex=True)
    is_second = ~cells.index.duplicated()
    described = _are_descriptions(cells[is_second], cells[~is_second & (cells != "")], names)
    written = cells[(cells != "") & ~(is_second & described)]
    if written.empty:
        raise InputError("No set has a gene. In a GMT line, genes start in the third cell.", path)
    resolved = resolve(written, names, path)
    members = pd.DataFrame({"name": written.index, "gene": resolved.symbols}, dtype="str")
    members = members[members["gene"] != ""].drop_duplicates()
    members = members.sort_values(["name", "gene"], ignore_index=True)
    notes = [] if described else ["The sets have no descriptions: their second cells are genes."]
    return Loaded(GeneSets(members), resolved.account, (*resolved.notes, *notes))


def _are_descriptions(second: pd.Series, genes: pd.Series, names: GeneNames | None) -> bool:
    """Whether the second cells describe the sets, as they should, or are already their genes."""
    if ((second == "") | (second == second.index) | second.str.lower().isin(NO_VALUE)).any():
        return True
    if second.isin(genes.unique()).mean() > 0.5:
        return False
    if len(second) > 1 and second.nunique() * 2 <= len(second):
        return True
    if names:
        return bool((look_up(second, names)["rank"] < UNKNOWN).mean() <= 0.5)
    return bool(_shapes(second).isin(_shapes(genes.head(10_000))).mean() < 0.8)


def _shapes(cells: pd.Series) -> pd.Series:
    """The same for TP53 and HLA-A, but not for Trp53, GO:0006915 or a phrase."""
    for run, sign in ((r"\d{4,}", "#"), (r"[\d-]", ""), ("[A-Z]+", "A"), ("[a-z]+", "a")):
        cells = cells.str.replace(run, sign, regex=True)
    return cells
