"""While a server installs and starts, a miniature study gets the kernels compiled."""

import threading
from collections.abc import Iterator
from typing import Any

from markergraph.analysis.simulate import simulate
from markergraph.model.progress import log
from markergraph.study.workspace import Workspace


def start_while_rehearsing(workspace: Workspace) -> None:
    """Return once the server is up and the step of the rehearsal then under way is over."""
    if workspace.server.status():
        return
    enough = threading.Event()

    def rehearse() -> None:
        def is_from_another_thread(_: object) -> bool:
            return threading.current_thread() is not thread

        log.addFilter(is_from_another_thread)
        try:
            for _ in rehearsal():
                if enough.is_set():
                    break
        finally:
            log.removeFilter(is_from_another_thread)

    # A daemon, so that neither Ctrl-C nor a failed start waits for the compiler.
    thread = threading.Thread(target=rehearse, daemon=True)
    thread.start()
    try:
        workspace.address()
    finally:
        enough.set()
    thread.join()


def rehearsal() -> Iterator[None]:
    """The steps of a study in their order, with a pause between them. The results are dropped."""
    from markergraph.study import frames

    yield
    simulation = simulate(cases=40, controls=16)
    first, second = (cohort.remembering() for cohort in simulation.cohorts)
    edges = simulation.network.edges.query("score >= 400")
    groups: dict[str, Any] = {"case": "tumor", "control": "normal"}
    frames.mine(first, edges, **groups, permutations=1, rewirings=0, resamples=0)
    yield
    frames.classify(first, edges, [second], **groups, ks=[1])
    yield
    tumors = first.where({"group": ["tumor"]})
    modules = frames.modules(tumors, simulation.ontology, max_modules=2)
    yield
    subtypes = frames.subtypes(tumors, modules)
    yield
    frames.survival(tumors, subtypes, modules, permutations=100, random_signatures=2, cox_modules=1)
