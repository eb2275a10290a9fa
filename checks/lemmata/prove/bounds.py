"""Branch and bound for concrete inequalities: finds the evidence that `lemmata.kernel.bounds` replays."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache

from lemmata.arithmetic.budget import Budget, OutOfWorkError
from lemmata.arithmetic.intervals import precision
from lemmata.claims.claim import Claim, Instance
from lemmata.kernel.bounds import MOST_STEPS, MOST_WORK
from lemmata.kernel.bounds.formulas import RejectedError
from lemmata.kernel.bounds.tasks import Task, Workshop, first_task, relevant
from lemmata.kernel.exact import BASE_BITS
from lemmata.language.domains import Variable
from lemmata.language.tree import Expr
from lemmata.prove.bounds_moves import Step
from lemmata.prove.bounds_points import Point
from lemmata.prove.bounds_search import Search, StuckError

_WORK, _RESERVE = 150_000, 750_000  # at effort 1
_MOST_VARIABLES = 6


def prove_by_bounds(
    variables: Sequence[Variable], assumptions: Sequence[Expr], goal: Expr, effort: int = 1
) -> list[Step] | None:
    """Evidence that the goal has the value true wherever, in the domains, the assumptions are true."""
    with precision(BASE_BITS):
        stated = _stated(variables, assumptions, goal)
        return None if stated is None else deepcopy(_attempt(stated[1], effort)[0])


def suspicious_points(claim: Claim, effort: int = 1) -> list[Instance]:
    return []


def _stated(
    variables: Sequence[Variable], assumptions: Sequence[Expr], goal: Expr
) -> tuple[list[Variable], Task] | None:
    """None if it is out of scope."""
    try:
        used, conditions = relevant(variables, assumptions, goal)
        if len(used) - sum(condition.op == "eq" for condition in conditions[:-1]) > _MOST_VARIABLES:
            return None
        return used, first_task(Workshop(Budget(_WORK)), used, conditions)
    except (RejectedError, OutOfWorkError):
        return None


@lru_cache(maxsize=256)
def _attempt(task: Task, effort: int) -> tuple[list[Step] | None, Point | None]:
    """A proof, or perhaps a point at which there can be none."""
    work = min(_WORK * effort, MOST_WORK // 2)
    try:
        proof = Search(Workshop(Budget(work)), min(_RESERVE * effort, MOST_WORK - work)).solve(task)
    except StuckError as error:
        return None, error.point
    except (OutOfWorkError, RecursionError):
        return None, None
    return proof if len(proof) <= MOST_STEPS else None, None
