"""The largest inputs that are read. Each is well above real use."""

from pathlib import Path

from markergraph.model.errors import InputError

GENES = 1_000_000
COLUMNS = 200_000
SHEET_COLUMNS = 5_000
SAMPLES = 100_000
VALUES = 1_000_000_000
INTERACTIONS = 50_000_000
ANNOTATIONS = 500_000_000
ROWS = 5_000_000
LINE = 50_000_000
TEXT = 500_000_000
WORKBOOK = 250_000_000


def check(count: float, most: int, what: str, path: Path | None) -> None:
    if count > most:
        raise InputError(
            f"This holds more than {most:,} {what}, the most that markergraph reads. "
            "Keep only the part that the study needs.",
            path,
        )
