"""Subnetwork markers and subtypes of cancer cohorts, in a Neo4j graph.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

from markergraph.model.version import __version__ as __version__

_HOMES = {
    "analysis.classification.transformer": ("MarkerTransformer",),
    "analysis.search": ("enumerate_markers",),
    "analysis.simulate": ("simulate",),
    "model.errors": ("InputError", "MarkergraphError", "ServerError"),
    "model.run": ("Run",),
    "study.backup": ("dump", "restore"),
    "study.browse": (
        "contents",
        "gene_name_report",
        "list_markers",
        "query",
        "saved_queries",
        "show",
    ),
    "study.cluster": ("on_cluster",),
    "study.demo": ("demo",),
    "study.drop": ("drop", "drop_all"),
    "study.fetch": ("fetch",),
    "study.init": ("init",),
    "study.load": ("load",),
    "study.markers": ("classify", "mine"),
    "study.outputs": ("activities", "export", "write_report"),
    "study.plot": ("plot",),
    "study.predict": ("predict",),
    "study.runs": ("get_run",),
    "study.subtypes": ("assign", "modules", "subtypes", "survival"),
    "study.whole": ("run",),
    "study.workspace": ("Workspace",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
_MODULES = {"frames": "study.frames", "pl": "pl"}
__all__ = sorted([*_HOME_OF, *_MODULES])


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"markergraph.{_MODULES[name]}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'markergraph' has no attribute '{name}'")
    return getattr(import_module(f"markergraph.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
