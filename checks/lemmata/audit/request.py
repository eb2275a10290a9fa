"""What the user asked for."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from lemmata.tables import Format


class AuditError(ValueError):
    """The request cannot be met. The message says why."""


@dataclass(frozen=True)
class Request:
    table: Path
    group: str
    score: str
    outcome: str
    threshold: float
    weight: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    confidence: float = 0.95
    tolerance: float = 0.05
    form: Format = field(default_factory=Format)

    def __post_init__(self) -> None:
        if not math.isfinite(self.threshold):
            raise AuditError("--threshold must be a finite number.")
        if not 0.5 <= self.confidence < 1:
            raise AuditError("--confidence must be at least 0.5 and below 1, as in 0.95.")
        if not 0 <= self.tolerance < 1:
            raise AuditError("--tolerance must be at least 0 and below 1: five percentage points are 0.05.")
        if self.negative and not self.positive:
            raise AuditError("--negative needs --positive.")
        if len(set(self.columns)) < len(self.columns):
            raise AuditError("--group, --score, --outcome and --weight must name different columns.")

    @property
    def columns(self) -> list[str]:
        return [self.group, self.score, self.outcome, *([] if self.weight is None else [self.weight])]

    @property
    def alpha(self) -> float:
        return 1 - self.confidence
