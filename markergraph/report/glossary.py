"""The words that a reader may not know, each explained in the first section that uses it."""

import re
from collections.abc import Sequence

# Each term's name, the pattern that finds it, and its meaning.
TERMS = (
    ("q", r"\bq\b", "Of the results at least this strong, the share expected to be chance."),
    (
        "Rewired",
        r"[Rr]ewir",
        "A network whose genes have changed places at random. If markers do as well there, the "
        "real interactions add nothing.",
    ),
    (
        "Activity",
        r"[Aa]ctivit",
        "The mean standardised expression of a marker's genes, each counted in its own direction.",
    ),
    (
        "AUC",
        r"\bAUC",
        "How often a case scores above a control: 0.5 is chance, and 1 is perfect.",
    ),
    ("K", r"\bK\b", "How many of a method's best markers or genes its model is given."),
    (
        "Set aside",
        r"set aside",
        "Said of a region too densely connected to search in full. One set grown there stands "
        "for it.",
    ),
    (
        "Module",
        r"\b[Mm]odule",
        "A set of genes with a shared function, many of which vary strongly among the samples.",
    ),
    ("Consensus", r"[Cc]onsensus", "The main division of the samples."),
    (
        "View",
        r"\b[Vv]iews?\d*\b",
        "A division of the samples by only those modules that agree with each other. A cohort can "
        "have several.",
    ),
    (
        "Overlapping",
        r"[Oo]verlapping",
        "The division comes back from other genes and samples, but may be a continuum cut into "
        "parts. Distinct subtypes have a clear gap between every two.",
    ),
    ("Partition", r"[Pp]artition", "Any one way of dividing the samples into groups."),
    (
        "Adjusted Rand index (ARI)",
        r"\bARI\b|Rand index",
        "How well two divisions of the samples agree: 0 is chance, and 1 is the same.",
    ),
    (
        "Hazard ratio",
        r"[Hh]azard ratio",
        "How many times as fast events come in one group as in another, or for one step up in "
        "a score: 1 is no difference.",
    ),
    (
        "Concordance",
        r"[Cc]oncordance",
        "The share of pairs of patients whose outcomes a model puts in the right order: 0.5 is "
        "chance.",
    ),
)


def first_uses(texts: Sequence[str]) -> list[list[tuple[str, str]]]:
    """For each text, the terms that no earlier one used, with their meanings."""
    found: list[list[tuple[str, str]]] = [[] for _ in texts]
    for term, pattern, meaning in TERMS:
        for terms, text in zip(found, texts, strict=True):
            if re.search(pattern, text):
                terms.append((term, meaning))
                break
    return found
