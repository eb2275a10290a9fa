"""What a checked proof leaves behind. `Proved` and `Vacuous` come from `recheck`, and from nowhere else."""

from collections.abc import Mapping
from dataclasses import InitVar, dataclass
from typing import Any

from lemmata.kernel.logic.steps import Line

_SEAL = object()


@dataclass(frozen=True)
class Fact:
    """A textbook fact, or a rule that says what a part of the language means."""

    name: str
    statement: str  # in the claim language for a fact, and in words for a rule
    title: str = ""
    is_rule: bool = False


@dataclass(frozen=True)
class Step:
    line: Line
    method: str = ""  # smt, bounds, both joined by `+`, or nothing where there was nothing to check
    facts: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # SMT-LIB texts, each of them unsatisfiable
    details: tuple[str, ...] = ()  # of each use of bounds, in words


@dataclass(frozen=True)
class _Checked:
    seal: InitVar[object]
    claim: str
    steps: tuple[Step, ...]
    facts: tuple[Fact, ...]  # with those that the cited claims rest on
    lemmas: tuple["Proved", ...]  # the cited claims, directly or not, each after those that it cites
    assumptions: tuple[str, ...]  # the named ones that it used
    families: tuple[str, ...]  # the user's own that it or a cited claim mentions: their declarations are hypotheses
    evidence: Mapping[str, Any]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel's check of a proof makes this")

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(text for step in self.steps for text in step.problems)


@dataclass(frozen=True)
class Proved(_Checked):
    """Wherever the variables are in their domains and the assumptions are true, the conclusion has the value true."""


@dataclass(frozen=True)
class Vacuous(_Checked):
    """No values in the domains make all of `assumptions` true."""
