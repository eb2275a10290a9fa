"""What a part of the campaign saw. Parts add up, and each can be saved."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[tuple[str, str]] = field(default_factory=list)  # (kind, how to see it again): these must not happen
    notes: list[tuple[str, str]] = field(default_factory=list)  # likewise, for weaknesses that certify nothing false

    def fault(self, kind: str, example: str) -> None:
        self.faults.append((kind, example))

    def note(self, kind: str, example: str) -> None:
        self.notes.append((kind, example))

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.faults += other.faults
        self.notes += other.notes
