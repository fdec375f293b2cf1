"""Notes and progress bars, on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from markergraph.cli.output import fitted
from markergraph.cli.terminal import inert
from markergraph.model.progress import display, log

LOG_EVERY_SECONDS = 10


@contextmanager
def showing_notes(quiet: bool) -> Iterator[None]:
    # The driver's own warnings would only repeat the error that follows them.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    handler = _Notes()
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    token = display.set(None if quiet else _bar)
    try:
        yield
    finally:
        display.reset(token)
        log.removeHandler(handler)


class _Notes(logging.Handler):
    """Says each thing once, on whatever standard error is now: a progress bar redirects it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage().strip()) and note not in self._said:
            self._said.add(note)
            print(fitted(note, sys.stderr), file=sys.stderr, flush=True)


def _bar(items: Iterable[Any], description: str, total: int) -> Iterator[Any]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if total < 2 or not console.is_terminal:
        yield from _logged(items, description, total)
        return
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True) as bar:
        yield from bar.track(items, total=total, description=inert(description))


def _logged(items: Iterable[Any], description: str, total: int) -> Iterator[Any]:
    """A log has no bar to redraw, so a long step adds a line now and then."""
    if total >= 20:
        log.info("%s (%s)", description, f"{total:,}")
    last_said = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - last_said >= LOG_EVERY_SECONDS:
            log.info("%s: %s of %s", description, f"{done:,}", f"{total:,}")
            last_said = time.monotonic()
