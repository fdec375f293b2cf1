"""What the Gene Ontology says about markers."""

from dataclasses import dataclass

import pandas as pd

from markergraph.model.results import Result, columns_of


@dataclass(frozen=True, kw_only=True)
class EnrichmentResult(Result):
    terms: pd.DataFrame = columns_of(
        marker=str, term=str, name=str, namespace=str, hits=int, size=int, p=float,
        p_corrected=float,
    )  # fmt: skip
    """Each marker's best terms, best first.

    A marker with no enriched term has no row.
    """
    pooled: pd.DataFrame = columns_of(
        ranking=str, term=str, name=str, namespace=str, hits=int, size=int, p=float,
        p_corrected=float,
    )  # fmt: skip
    """All the genes of a ranking's markers together."""
    names: pd.DataFrame = columns_of(marker=str, term=str, name=str)
    """The enriched term that describes each whole complex best."""

    def titles(self) -> pd.Series:
        """By marker: the name of a complex, or of any other marker's best term."""
        return (
            pd.concat([self.names, self.terms])
            .drop_duplicates("marker")
            .set_index("marker")["name"]
        )
