"""A closer look at one instance, at high and rising precision."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from fractions import Fraction

from lemmata.arithmetic import precise
from lemmata.arithmetic.budget import Budget, OutOfWorkError
from lemmata.arithmetic.landmarks import State
from lemmata.arithmetic.precise import ARB, LostPrecisionError, NoValueError, Point, grids, roots
from lemmata.arithmetic.precise.numbers import Number, Numbers
from lemmata.language import build
from lemmata.language.tree import Expr
from lemmata.search.batches import Row
from lemmata.search.notable import exact_number, simplest_near
from lemmata.search.plan import Plan, Solved

Hints = Mapping[Expr, Sequence[Fraction]]


class Seems(Enum):
    OUTSIDE = auto()
    TRUE = auto()
    EQUAL = auto()  # passes, with two sides that agree to the working precision
    STRICT_TIE = auto()  # fails if two sides that agree to the working precision are equal
    FALSE = auto()
    UNDEFINED = auto()
    UNCLEAR = auto()


_BY_STATE = dict(zip(State, (Seems.FALSE, Seems.STRICT_TIE, Seems.UNCLEAR, Seems.EQUAL, Seems.TRUE), strict=True))


def place(plan: Plan, row: Row, point: Point) -> dict[str, Expr]:
    """Give the point its knobs, and solve the equations again. Returns the exact values of the other knobs."""
    pivots, exact = {solved.knob.name for solved in plan.solved}, {}
    for knob in plan.knobs:
        if knob.name not in pivots:
            exact[knob.name] = exact_number(row[knob.name], plan.claim)
            point.assign(knob.name, point.value(exact[knob.name]))
    for solved in plan.solved:
        start = row[solved.knob.name]
        value = _zero_near(point, solved, start) if solved.formula is None else point.value(solved.formula)
        point.assign(solved.knob.name, point.operate("real", [value]))
    return exact


def _zero_near(point: Point, solved: Solved, start: float) -> Number:
    difference = grids.curve(point, solved.knob.name, solved.difference)
    guess = point.setting.number(0 if abs(start) < 1e-14 else simplest_near(start, 1e-13))
    sign = roots.sign_of(point, difference(guess))
    if sign == 0:
        return guess
    for reach in (1e-12, 1e-7, 1e-3):
        for side in (1, -1):
            other = guess + side * reach * (abs(start) + 1e-6)
            with suppress(NoValueError):
                if roots.sign_of(point, difference(other)) != sign:
                    return roots.narrowed(point, difference, *(guess, other)[::side])
    raise NoValueError


def _once(plan: Plan, row: Row, point: Point) -> tuple[Seems, bool]:
    """What it seems, and whether a tie played a part."""
    try:
        place(plan, row, point)
        bounds = [knob.domain.between_ends(knob.expr) for knob in plan.knobs]
        inside = State.TRUE
        for condition in (*bounds, *plan.conditions):
            inside = min(inside, point.state(condition))
            if not point.holds(condition):
                return Seems.OUTSIDE, inside is not State.FALSE
    except NoValueError:
        return Seems.OUTSIDE, point.setting.guessed
    try:
        seems = _BY_STATE[point.state(plan.conclusion)]
        if seems is Seems.UNCLEAR:  # both sides vanish: a tie, if more digits do not part them
            return Seems.EQUAL if point.holds(plan.conclusion) else Seems.STRICT_TIE, True
    except NoValueError:
        seems = Seems.UNDEFINED
    return seems, point.setting.guessed and seems is not Seems.EQUAL


def scrutinise(
    plan: Plan, row: Row, digits: int, budget: Budget, hints: Hints | None = None, numbers: Numbers = ARB
) -> Seems:
    """Hints say where floats found each binder's best point. With them, a clear pass is settled at a first look."""
    ladder = [(digits, True)] * (hints is not None) + [(digits, False), (3 * digits, False), (12 * digits, False)]
    seems, before = Seems.UNCLEAR, Seems.UNCLEAR
    for working, rough in ladder:
        try:
            with precise.evaluation(numbers, working, budget, rough, hints) as point:
                seems, guessed = _once(plan, row, point)
        except LostPrecisionError:
            seems, guessed = Seems.UNCLEAR, True
        except OutOfWorkError:
            return before
        if rough:
            if seems is Seems.TRUE:
                return seems
            continue
        repeated = seems is before and seems in (Seems.TRUE, Seems.EQUAL, Seems.OUTSIDE)
        if repeated or (not guessed and seems is not Seems.STRICT_TIE):
            return seems
        before = seems
    return seems


def solved_values(plan: Plan, row: Row) -> tuple[dict[str, Expr], dict[str, Fraction]]:
    """The exact values of the sampled knobs, and the solved ones to many digits."""
    with precise.evaluation(ARB, 60, Budget(2_000_000)) as point:
        exact = place(plan, row, point)
        return exact, {s.knob.name: ARB.fraction(point.value(build.variable(s.knob.name))) for s in plan.solved}
