"""A template made ready for batches: lowered, with its equations solved and its inequalities turned into bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lemmata.arithmetic import floats
from lemmata.arithmetic.budget import METER
from lemmata.arithmetic.landmarks import affine_in, zero_of
from lemmata.claims.claim import Claim
from lemmata.distributions.lowering import Lowering
from lemmata.language import build
from lemmata.language.tree import Bound, Expr, Sort, conjuncts, subterms
from lemmata.search.cost import Cost, cost_of
from lemmata.search.shortcuts import at_one_point
from lemmata.search.sketch import Chooser, Knob
from lemmata.search.template import Template

_LARGEST_TO_SOLVE = 200_000
_KEEP_LINES_STRAIGHT = frozenset({"variable", "add", "sub", "neg", "real", "min", "max", "abs", "after", "if"})


@dataclass(frozen=True)
class Solved:
    """A knob that is set so that an equation holds: by a formula, or else by finding a zero of the difference."""

    knob: Knob
    difference: Expr
    formula: Expr | None
    as_written: Expr  # the difference before lowering, which a witness can print


@dataclass(frozen=True)
class Limit:
    """slope*knob + intercept must be positive, or if not strict at least 0."""

    slope: Expr
    intercept: Expr
    strict: bool


@dataclass(frozen=True, eq=False)
class Plan:
    claim: Claim
    template: Template
    knobs: tuple[Knob, ...]
    limits: Mapping[str, Sequence[Limit]]
    solved: tuple[Solved, ...]  # in the order in which to work them out
    conditions: tuple[Expr, ...]
    conclusion: Expr
    equations: frozenset[Expr]  # the conditions that were solved by finding a zero

    @cached_property
    def cost(self) -> Cost:
        return self._cost_with(self.conclusion)

    @cached_property
    def shortcut_cost(self) -> Cost:
        return self._cost_with(at_one_point(self.conclusion))

    def _cost_with(self, conclusion: Expr) -> Cost:
        main = cost_of(*self.conditions, conclusion)
        searched = [cost_of(solved.difference) for solved in self.solved if solved.formula is None]
        return Cost(main.fixed + 8 * sum(c.fixed for c in searched), main.each + 12 * sum(c.each for c in searched))

    @cached_property
    def free_knobs(self) -> tuple[Knob, ...]:
        """Those that are sampled, and that make a difference."""
        terms = [*self.conditions, self.conclusion, *(solved.difference for solved in self.solved)]
        used = set().union(*(term.free for term in terms))
        for knob in reversed(self.knobs):
            used |= knob.domain.low.free | knob.domain.high.free if knob.name in used else set()
        used -= {solved.knob.name for solved in self.solved}
        return tuple(knob for knob in self.knobs if knob.name in used)

    @cached_property
    def has_binders(self) -> bool:
        return any(term.nesting for term in (*self.conditions, self.conclusion))


def make_plan(claim: Claim, template: Template, chooser: Chooser, also_zero: Expr | None = None) -> Plan:
    """With `also_zero`, a term in the claim's variables, the plan keeps to where that vanishes."""
    bounds = {knob.name: conjuncts(knob.domain.between_ends(knob.expr)) for knob in template.knobs}
    stated = [*template.conditions]
    if also_zero is not None:
        stated.append(build.eq(build.substitute(also_zero, template.values), 0))
    plain = [part for part in (*stated, *(b for parts in bounds.values() for b in parts)) if part.op in ("lt", "le")]
    lowering, literal = Lowering([part for part in plain if part.size < 20]), Lowering()

    def lowered(term: Expr) -> Expr:
        term = build.substitute(term, template.values)
        # A condition that is given would lower to `true`, and so would go untested.
        return build.map_arguments(term, literal) if term in lowering.given else lowering(term)

    knobs = tuple(
        replace(knob, domain=replace(knob.domain, low=lowered(knob.domain.low), high=lowered(knob.domain.high)))
        for knob in template.knobs
    )
    written = {part: condition for condition in stated for part in conjuncts(lowered(condition))}
    solved = _solve([part for part in written if part.op == "eq"], written, knobs, chooser)
    pivots = {entry.knob.name for entry in solved.values()}
    conditions = [part for part in written if part not in solved or solved[part].formula is None]
    for knob in knobs:
        bound = knob.domain.between_ends(knob.expr)
        conditions += conjuncts(bound) if bound.free & pivots else []
    order = sorted(solved.values(), key=lambda entry: entry.formula is not None)
    by_formula = [entry for entry in order if entry.formula is not None]
    in_order = (*order[: len(order) - len(by_formula)], *reversed(by_formula))
    limits = _limits(conditions, knobs, in_order)
    conclusion, equations = lowered(claim.conclusion.expr), frozenset(solved).intersection(conditions)
    METER.charge(40_000 * sum(1 for _ in subterms(conclusion, *conditions)))
    return Plan(claim, template, knobs, limits, in_order, tuple(conditions), conclusion, equations)


def _solve(
    equations: list[Expr], written: Mapping[Expr, Expr], knobs: Sequence[Knob], chooser: Chooser
) -> dict[Expr, Solved]:
    """Eliminate knobs from linear equations, and give each other equation a knob that no earlier one depends on."""
    pending = {
        equation: build.sub(*equation.args) for equation in equations if equation.args[0] is not equation.args[1]
    }
    solved: dict[Expr, Solved] = {}
    available = [knob for knob in knobs if not knob.domain.integer]
    in_bounds = set().union(*(knob.domain.low.free | knob.domain.high.free for knob in knobs))

    def pivot(equation: Expr, weights: Mapping[str, float], linear: bool) -> None:
        name = chooser(f"solve {len(solved)}", dict(sorted(weights.items(), key=lambda item: -item[1])))
        knob, difference = next(knob for knob in available if knob.name == name), pending.pop(equation)
        line = affine_in(difference, name) if linear else None
        source = written[equation] if written[equation].op == "eq" else equation
        solved[equation] = Solved(knob, difference, None if line is None else zero_of(line), build.sub(*source.args))
        available.remove(knob)
        if line is not None:
            pending.update(zip(pending, build.substitute_all(pending.values(), {name: zero_of(line)}), strict=True))

    def roominess(knob: Knob) -> float:
        open_ends = (knob.domain.low is build.MINUS_OO) + (knob.domain.high is build.OO)
        return 8.0**open_ends * (0.05 if knob.name in in_bounds else 1) * (1 + 0.01 * knobs.index(knob))

    for equation in sorted(pending, key=lambda equation: (equation.nesting, equation.size)):
        difference = pending[equation]
        lines = {k.name: (k, affine_in(difference, k.name)) for k in available if k.name in difference.free}
        weights = {name: roominess(k) * (1 if line[0].free else 30) for name, (k, line) in lines.items() if line}
        if solved and difference.size < _LARGEST_TO_SOLVE:  # earlier eliminations may have cancelled what is left
            vanishes = _identically_zero([difference, *(line[0] for _, line in lines.values() if line)])
            weights = {
                name: weight for (name, weight), gone in zip(weights.items(), vanishes[1:], strict=True) if not gone
            }
            if vanishes[0]:
                del pending[equation]
        if weights and equation in pending and difference.size < _LARGEST_TO_SOLVE:
            pivot(equation, weights, True)
    fixed: set[str] = set()
    for equation, difference in sorted(pending.items(), key=lambda item: len(item[1].free)):
        candidates = [knob for knob in available if knob.name in difference.free - fixed]
        if candidates:
            pivot(equation, {k.name: roominess(k) ** 0.5 * _ease(difference, k.name) for k in candidates}, False)
            fixed |= difference.free
    return solved


def _identically_zero(terms: Sequence[Expr]) -> list[bool]:
    """Judged at a few arbitrary points."""
    names, generator = sorted(set().union(*(term.free for term in terms))), np.random.default_rng(0)
    frame = floats.batch({name: generator.uniform(0.1, 1.9, 8) for name in names})

    def vanishes(term: Expr) -> bool:
        return bool(np.all((np.abs(frame.value(term)) <= 2 * frame.error(term)) & (frame.error(term) < 1e-6)))

    with np.errstate(all="ignore"):
        return [not term.nesting and vanishes(term) for term in terms]


def _ease(difference: Expr, name: str) -> float:
    """Outside every binder a knob is quick to solve for. If it enters piecewise linearly, the answer is short too."""
    parts = [part for part in subterms(difference, enter=lambda part: name in part.free) if name in part.free]
    if any(isinstance(part.data, Bound) for part in parts):
        return 0.003
    if any(part.sort is Sort.TRUTH for part in parts):
        return 0.2  # the difference may jump over 0
    is_straight = all(
        part.op in _KEEP_LINES_STRAIGHT
        or (part.op in ("mul", "div") and name not in part.args[1].free)
        or (part.op == "mul" and name not in part.args[0].free)
        for part in parts
    )
    return 10 if is_straight else 1


def _limits(conditions: Sequence[Expr], knobs: Sequence[Knob], solved: Sequence[Solved]) -> dict[str, list[Limit]]:
    """Each inequality that is linear in the last knob that it mentions bounds that knob."""
    inequalities = [condition for condition in conditions if condition.op in ("lt", "le")]
    gaps = [build.sub(*condition.args[::-1]) for condition in inequalities]
    for entry in reversed(solved):
        if entry.formula is not None:
            gaps = [gap if gap.size > 2000 else build.substitute(gap, {entry.knob.name: entry.formula}) for gap in gaps]
    position, pivots = {knob.name: index for index, knob in enumerate(knobs)}, {entry.knob.name for entry in solved}
    limits: dict[str, list[Limit]] = {}
    for condition, gap in zip(inequalities, gaps, strict=True):
        if gap.free and gap.free.isdisjoint(pivots):
            last = max(gap.free, key=position.__getitem__)
            line = affine_in(gap, last)
            if line is not None:
                limits.setdefault(last, []).append(Limit(*line, condition.op == "lt"))
    return limits
