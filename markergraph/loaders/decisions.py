"""What a reader assumed, chose or left out."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Decisions:
    notes: list[str] = field(default_factory=list)
    """For the terminal and the report."""
    options: dict[str, Any] = field(default_factory=dict)
    """Each choice as the option that would make it, for `init`."""

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)
