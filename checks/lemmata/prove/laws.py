"""Which facts about laws and functions that are only names are worth stating for a term."""

from fractions import Fraction
from itertools import combinations, islice, permutations

from lemmata.kernel.logic.functions import points_needed, value_at
from lemmata.language import build
from lemmata.language.builtins import FUNCTION_SHAPES
from lemmata.language.tree import Expr, Sort, subterms
from lemmata.prove.binders import guessed_range, matches
from lemmata.prove.polynomials import constant, expanded, key, plus, written
from lemmata.prove.pool import Occurrence, Pool, argument, head

_MOST_TRIPLES = 130
_ALONE = {
    "cdf": ("cdf-range",),
    "pmf": ("atom",),
    "pdf": ("density-range",),
    "ppf": ("quantile-range", "quantile-inverts"),
    "mean": ("mean",),
    "var": ("variance",),
}


def _has(pool: Pool, name: str, law: Expr) -> bool:
    """Whether the problem says anything of this shape."""
    return build.shape(name, law) in pool.quiet


def method_alone(pool: Pool, atom: Expr) -> None:
    law, quiet = atom.args[0], pool.quiet[atom]
    for name in _ALONE.get(atom.name, ()):
        pool.fact(name, *atom.args, quiet=quiet)
    if atom.name == "cdf" and _has(pool, "full_support", law):
        pool.fact("full-support-tails", *atom.args, quiet=quiet)
    if atom.name == "expect":
        function, point = atom.args[1], build.variable("#0")
        body = value_at(function, point)
        if bounds := guessed_range(pool, body):
            pool.fact("expectation-range", law, function, *map(build.number, bounds), quiet=True)
        if body.op == "if" and body.args[0].op in ("lt", "le") and point in body.args[0].args:
            for end in body.args[0].args:
                if point.name not in end.free:
                    pool.fact("expectation-of-step", law, end, quiet=quiet)
        if build.method("mean", law) in pool.quiet and not quiet:
            pool.fact("jensen", law, function, quiet=function.op != "variable")


def shape_alone(pool: Pool, shape: Expr) -> None:
    laws = [arg for arg in shape.args if arg.sort is Sort.LAW]
    for law in laws:
        pool.fact("shapes", law)
        if law.op == "affine":
            pool.fact("shift-and-scale", law.args[2], *law.args[:2])
    if shape.name.endswith("mlrp"):
        pool.fact("shapes-of-pairs", *laws)
    if shape.name == "dominates":
        pool.fact("dominance", *laws[::-1])
    if not laws and Occurrence(shape, False) in pool.senses:
        if shape.name == "continuous":
            pool.rule("continuity", shape, quiet=True)
        else:
            pool.rule("shape-fails-at", shape, quiet=pool.quiet[shape])


def _may_rise(*points: Expr) -> bool:
    gaps = [constant(plus(expanded(y), expanded(x), -1)) for x, y in combinations(points, 2)]
    return all(gap is None or gap > 0 for gap in gaps)


def _points(pool: Pool, name: str, law: Expr) -> list[Expr]:
    return [argument(atom) for atom in pool.loud(("method", name, law))]


def methods_together(pool: Pool, atoms: list[Expr]) -> None:
    name, law = atoms[0].name, atoms[0].args[0]
    if name not in ("cdf", "pdf", "pmf", "ppf"):
        return
    points = _points(pool, name, law)
    for x, y in permutations(points, 2):
        if name == "cdf" and _may_rise(x, y):
            pool.fact("cdf-rises", law, x, y)
            if _has(pool, "full_support", law):
                pool.fact("full-support", law, x, y)
        if name == "ppf" and _may_rise(x, y):
            pool.fact("quantile-rises", law, x, y)
    for first, second in combinations(atoms, 2) if name in ("pdf", "pmf") else ():
        pool.rule("congruence", first, second)
    for own in points:
        for x in _points(pool, "cdf", law):
            if name == "ppf":
                pool.fact("quantile", law, own, x)
                pool.fact("lowest-quantile", law, own, x)
            if name == "pmf" and x is not own and _may_rise(x, own):
                pool.fact("atom-is-a-jump", law, x, own)


def shape_at_points(pool: Pool, shape: Expr, named: list[Expr], reach: int) -> None:
    first, last = shape.args[0], shape.args[-1]
    if shape.name in FUNCTION_SHAPES and Occurrence(shape, True) in pool.senses:
        points = [argument(atom) for atom in pool.loud(("apply", None, first))]
        if first.op == "lambda":
            found = matches(pool, first)
            points = list(
                dict.fromkeys([*named, *(point for point, share, quiet in found if share == 1 and not quiet)])
            )
        ordered = (chosen for chosen in permutations(points, points_needed(shape)) if _may_rise(*chosen))
        triples = _MOST_TRIPLES if reach or len(points) <= 3 else 0  # they are many, and not linear
        for chosen in islice(ordered, triples if points_needed(shape) == 3 else None):
            pool.rule("shape-at", shape, *chosen)
    if shape.name == "mlrp" and first.op == last.op == "variable":
        for x, y in permutations(_points(pool, "pdf", first), 2):
            pool.fact("likelihood-ratio", first, last, x, y)


def reflect(pool: Pool, shape: Expr, reach: int) -> None:
    """Symmetry, at the points whose mirror image is in the problem, or with more reach at all of them."""
    law, centre = shape.args
    for atom in pool.loud(("method", "cdf", law)):
        image = plus(plus({}, expanded(centre), Fraction(2)), expanded(argument(atom)), -1)
        if reach or key(image) in pool.families[head(atom)]:
            pool.admit(build.method("cdf", law, written(image)))
            pool.fact("symmetry", law, centre, argument(atom), quiet=True)


def as_members(pool: Pool, membership: Expr) -> None:
    """For a variable that ranges over named families, each term about it in each family."""
    law = membership.args[0]
    for atom in list(pool.quiet):
        about = atom.op != "member" and law.op == "variable" and law.name in atom.free
        if about and not pool.quiet[atom] and any(part is law for part in subterms(*atom.args[:2])):
            pool.rule("family-member", membership, atom)
