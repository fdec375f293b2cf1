"""Downloading public inputs into the cache."""

from pathlib import Path

from markergraph.loaders.files import fetched
from markergraph.model import sources
from markergraph.model.errors import InputError, suggestion
from markergraph.model.keywords import keywords

SOURCES: dict[str, type[sources.Source]] = {
    "string": sources.NetworkSource,
    "go": sources.OntologySource,
    "genes": sources.GenesSource,
    "geo": sources.CohortSource,
}


@keywords(
    sources.NetworkSource,
    skip=[n for n in sources.NetworkSource.option_names() if n not in ("kind", "version")],
)
def fetch(
    provider: str, name: str = "human", *, refresh: bool = False, **options: str
) -> dict[str, Path]:
    """Download "string", "go" or "genes" for an organism, or a "geo" series by its accession.

    Returns the files under the keys that `load` and study files have for them. A file that is in
    the cache is not downloaded again, unless `refresh` is true.
    """
    if provider not in SOURCES:
        raise InputError(f"Cannot fetch '{provider}'. {suggestion(provider, SOURCES)}")
    if not name:
        raise InputError("Say which organism or series to fetch.")
    source = fetched(SOURCES[provider].of(download=name, **options), refresh=refresh)
    return {key: path for key in source.paths() if (path := getattr(source, key))}
