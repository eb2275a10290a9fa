"""Symbolic derivatives that know where they are valid."""

from collections.abc import Callable, Collection
from functools import cache

from lemmata.arithmetic.operations import OPERATIONS
from lemmata.language import build
from lemmata.language.build import MINUS_OO, ONE, OO, TRUE, ZERO, add, both, call, choose, eq, lt, mul, ne, neg, sub
from lemmata.language.tree import COMPARISONS, Expr, Sort, subterms


class NoRuleError(Exception):
    """The expression holds something that there is no rule to differentiate."""


def derivative(expr: Expr, local: Expr) -> Expr:
    """The derivative: undefined at a kink, and `unknown` at a point where the rules cannot tell."""
    regular, value = smooth(expr, [local.name]), slope(expr, local.name)
    if regular is not TRUE:
        left, right = _one_sided(local.name, -1)(expr), _one_sided(local.name, 1)(expr)
        value = choose(regular, value, build.provided(eq(left, right), right))
    return build.after(call("real", expr), value)


def _chain_rule(expr: Expr, name: str, inner: Callable[[Expr], Expr]) -> Expr:
    if expr.op in ("add", "sub", "neg"):
        return call(expr.op, *map(inner, expr.args))
    if expr.op == "div" and name not in expr.args[1].free:
        return build.div(inner(expr.args[0]), expr.args[1])
    terms = []
    for partial, arg in zip(OPERATIONS[expr.op].slopes, expr.args, strict=True):
        if name in arg.free:
            if partial is None:
                raise NoRuleError(expr.op)
            terms.append(mul(partial(*expr.args), inner(arg)))
    return add(*terms)


def slope(expr: Expr, name: str) -> Expr:
    """The textbook derivative. It means nothing at a point where `expr` has no value or `smooth` fails."""

    @cache
    def visit(part: Expr) -> Expr:
        if name not in part.free:
            return ZERO
        if part.op == "variable":
            return ONE
        if part.op == "if":
            return choose(part.args[0], visit(part.args[1]), visit(part.args[2]))
        if part.op == "after":
            return visit(part.args[1])
        if part.op in ("min", "max"):
            first, second = part.args if part.op == "min" else part.args[::-1]
            return choose(lt(first, second), visit(part.args[0]), visit(part.args[1]))
        if part.op in OPERATIONS:
            return _chain_rule(part, name, visit)
        return _binder_slope(part, name, visit)

    return visit(expr)


def _binder_slope(binder: Expr, name: str, visit: Callable[[Expr], Expr]) -> Expr:
    if binder.op not in ("sum", "integral", "crossing"):
        raise NoRuleError(binder.op)
    t = build.fresh()
    (low, high), (_, body, *weight) = binder.args[:2], build.scoped_at(binder, t)
    if binder.op == "crossing":
        return build.substitute(neg(build.div(visit(body), slope(body, t.name))), {t.name: call("real", binder)})
    if binder.op == "sum":
        return build.binder("sum", t, low, high, visit(body), integer=True)
    integrand = mul(body, weight[0])
    terms = [
        mul(sign, build.substitute(integrand, {t.name: end}), visit(end))
        for sign, end in ((1, high), (-1, low))
        if name in end.free
    ]
    if name in integrand.free:
        terms.append(build.binder("integral", t, low, high, visit(integrand)))
    return add(*terms)


def _finite(value: Expr) -> Expr:
    return TRUE if value.never_infinite else both(lt(MINUS_OO, value), lt(value, OO))


def _operation_is_smooth(expr: Expr, names: Collection[str]) -> Expr:
    if expr.op == "pow" and not expr.args[1].free.isdisjoint(names):
        inside = lt(0, expr.args[0])
    else:
        inside = OPERATIONS[expr.op].smooth(*expr.args)
    return inside if expr.op in ("min", "max") else both(*map(_finite, expr.args), inside)


def smooth(expr: Expr, names: Collection[str]) -> Expr:
    """A condition under which an expression that has a value at a point is analytic in these variables around it.

    Of a truth, it says that the truth is constant around the point.
    """

    @cache
    def visit(part: Expr) -> Expr:
        if part.free.isdisjoint(names) or part.op == "variable":
            return TRUE
        if part.op == "if":
            condition, then, otherwise = map(visit, part.args)
            return both(condition, then if then is otherwise else choose(part.args[0], then, otherwise))
        if part.op in ("and", "or"):
            left, right = part.args
            settled = build.negate(left) if part.op == "and" else left
            return both(visit(left), TRUE if visit(right) is TRUE else build.either(settled, visit(right)))
        if part.op in ("after", "not", "iff"):
            return both(*map(visit, part.args))
        if part.op in COMPARISONS:
            return both(*map(visit, part.args), ne(*part.args))
        if part.op in OPERATIONS:
            return both(*map(visit, part.args), _operation_is_smooth(part, names))
        return _binder_is_smooth(part, names, visit)

    return visit(expr)


def _binder_is_smooth(binder: Expr, names: Collection[str], visit: Callable[[Expr], Expr]) -> Expr:
    if binder.op not in ("sum", "integral", "crossing"):
        raise NoRuleError(binder.op)
    t = build.fresh()
    (low, high), (_, body, *weight) = binder.args[:2], build.scoped_at(binder, t)
    ends = both(visit(low), visit(high))
    if binder.op == "crossing":
        regular = both(smooth(body, [*names, t.name]), lt(0, slope(body, t.name)))
        inside = both(lt(low, binder), lt(binder, high))
        return both(ends, inside, build.substitute(regular, {t.name: call("real", binder)}))
    if binder.op == "sum":
        if not (low.free | high.free).isdisjoint(names):
            raise NoRuleError("a sum with a varying number of terms")
        return both(_finite(low), _finite(high), build.binder("all", t, low, high, visit(body), integer=True))
    integrand = mul(body, weight[0])
    integrand_smooth = both(has_value(integrand), smooth(integrand, [*names, t.name]))  # it may have holes
    if integrand.free.isdisjoint(names):
        moving = [end for end in (low, high) if not end.free.isdisjoint(names)]
        at_ends = [both(_finite(end), build.substitute(integrand_smooth, {t.name: end})) for end in moving]
        return both(ends, lt(low, high), *at_ends)
    if not (low.never_infinite and high.never_infinite):
        raise NoRuleError("differentiation under an improper integral")
    return both(ends, lt(low, high), build.binder("all", t, low, high, integrand_smooth))


def has_value(expr: Expr) -> Expr:
    """A condition that always has a truth value, and under which the expression has a value."""

    @cache
    def visit(part: Expr) -> Expr:
        if not part.args:
            return build.truth(part.op not in ("undefined", "unknown"))
        if part.op == "if":
            return both(visit(part.args[0]), choose(part.args[0], visit(part.args[1]), visit(part.args[2])))
        if part.op in ("and", "or"):
            left, right = part.args
            return both(visit(left), build.either(build.negate(left) if part.op == "and" else left, visit(right)))
        if part.op in COMPARISONS or part.op in ("after", "not", "iff", "min", "max", "neg"):
            return both(*map(visit, part.args))
        if part.op in OPERATIONS:
            return both(*map(visit, part.args), *map(_finite, part.args), OPERATIONS[part.op].domain(*part.args))
        raise NoRuleError(part.op)

    return visit(expr)


def _one_sided(name: str, side: int) -> Callable[[Expr], Expr]:
    """The derivative from the left (-1) or right (1). It is undefined only if the expression is, close by."""

    @cache
    def beside(condition: Expr) -> Expr:
        """The truth just to this side of the point."""
        if name not in condition.free:
            return condition
        if condition.op not in COMPARISONS:
            return lt(build.unknown(), 0) if condition.op in ("if", "after") else build.map_arguments(condition, beside)
        left, right = condition.args
        drift = mul(side, sub(visit(left), visit(right)))
        at_tie = build.compare(condition.op, choose(ne(drift, 0), drift, build.unknown()), 0)
        return build.after(drift, choose(ne(left, right), condition, at_tie))

    def branch(part: Expr) -> Expr:
        condition, then, otherwise = part.args
        if name not in condition.free:
            return choose(condition, visit(then), visit(otherwise))
        if not all(_total(side) for side in (condition, then, otherwise)):
            return choose(smooth(condition, [name]), choose(condition, visit(then), visit(otherwise)), build.unknown())
        moved = choose(beside(condition), visit(then), visit(otherwise))
        joined = build.either(build.iff(beside(condition), condition), eq(then, otherwise))
        return choose(joined, moved, build.unknown())

    @cache
    def visit(part: Expr) -> Expr:
        if name not in part.free:
            return ZERO
        if part.op == "variable":
            return ONE
        if part.op == "if":
            return branch(part)
        if part.op == "abs":
            return visit(call("max", part.args[0], neg(part.args[0])))
        if part.op in ("min", "max"):
            low, high = part.args if part.op == "min" else part.args[::-1]
            first, second = map(visit, part.args)
            at_tie = call("max" if (part.op == "max") == (side > 0) else "min", first, second)
            apart = choose(lt(low, high), build.after(second, first), build.after(first, second))
            return choose(ne(low, high), apart, choose(_finite(low), at_tie, build.unknown()))
        if part.op not in OPERATIONS:
            return choose(smooth(part, [name]), slope(part, name), build.unknown())
        at_edge = build.unknown()
        if part.op == "sqrt" or (part.op == "pow" and part.args[1].op == "number"):
            leaves_domain = both(eq(part.args[0], 0), lt(mul(side, visit(part.args[0])), 0))
            at_edge = choose(leaves_domain, build.undefined(Sort.REAL), at_edge)
        return choose(_operation_is_smooth(part, [name]), _chain_rule(part, name, visit), at_edge)

    return visit


def _total(expr: Expr) -> bool:
    """Whether it plainly has a value everywhere, so that a branch can be read where it is not taken."""

    def keeps_values(part: Expr) -> bool:
        if part.op == "pow" and part.args[1].op == "number":
            return OPERATIONS["pow"].domain(*part.args) is TRUE
        return part.op in COMPARISONS or part.op in ("and", "or", "not", "iff", "if", "add", "sub", "mul", "neg")

    return all(keeps_values(part) or build.plainly_finite(part) for part in subterms(expr, enter=keeps_values))
