"""The trusted side of proving: what terms mean to the solver, the facts, and the check of each step."""

from lemmata.kernel.logic.checker import recheck
from lemmata.kernel.logic.evidence import Fact, Proved, Step, Vacuous
from lemmata.kernel.logic.steps import Line

__all__ = ["Fact", "Line", "Proved", "Step", "Vacuous", "recheck"]
