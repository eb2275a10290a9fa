# Written by Lemmata. It needs only mpmath, and prints each value beside the one that was certified.
# It is a second opinion and no proof: it tests shapes and finds extrema on grids.
# The exit status is 1 if anything differs.
#
# hazard/rises-strictly is false at the witness in `main`.
#
# for all V: distribution; u: real; v: (u, oo)
# assume  inside: in_support(V, u) and in_support(V, v)
# assume  shape: log_concave(V)
# show    V.hazard(u) < V.hazard(v)


import sys
from functools import cache

from mpmath import mp, mpf

mp.dps, mp.trap_complex = 50, True
# Two sides count as equal within TIE of their size, or within NOISE.
TIE, NOISE = mpf("1e-20"), mpf("1e-22")
LANDMARKS = [mpf(x) for x in ["0", "1"]]  # the numbers in the claim and the witness


def main():
    sys.stdout.reconfigure(errors="backslashreplace")
    global V, u, v
    V = Exponential(mpf(1))
    u = mpf(0)
    v = mpf(1)

    print("Witness")
    print('  V = Exponential(1)')
    print('  u = 0')
    print('  v = 1')

    print("Domains and assumptions")
    show('v in (u, oo)', lambda: holds(u, "<", v, "<", oo), 'true')
    show('inside', lambda: in_support(V, u) and in_support(V, v), 'true')
    show('shape', lambda: log_concave(V), 'true')

    print("Values")
    show('V.hazard(u)', lambda: V.hazard(u), '1')
    show('V.hazard(v)', lambda: V.hazard(v), '1')

    print("Conclusion")
    show("conclusion", lambda: holds(V.hazard(u), "<", V.hazard(v)), "false")
    finish()


def in_support(V, v):
    return holds(0, "<", V.pdf(v), "<", oo) and holds(V.sf(v), ">", 0)


def Exponential(rate):
    if not (rate > 0):
        raise ValueError('not a member of the family')
    return Family(
        mpf(0), oo,
        pdf=lambda x: rate * exp(-rate * x),
        pdf_at_low=lambda: rate,
        cdf=lambda x: -expm1(-rate * x),
        sf=lambda x: exp(-rate * x),
    )


# Nothing below is particular to this claim.
oo = mp.inf
undefined = mp.nan
DIFFERENCES = []


def defined(x):
    if mp.isnan(x):
        raise ArithmeticError("no value")
    return x


def exp(x):
    return mp.exp(x) if not abs(x) > 1e100 else oo if x > 0 else mpf(0)


def expm1(x):
    return exp(x) - 1 if abs(x) > 1 else mp.expm1(x)


def log(x):
    return defined(mp.log(x) if x > 0 else undefined)


def tied(a, b):
    return a == b or (mp.isfinite(a - b) and abs(a - b) <= TIE * max(abs(a), abs(b)) + NOISE)


def holds(a, relation, b, *more):
    """holds(a, "<", b, "<=", c) is a < b <= c, where sides that agree to the working precision are equal."""
    order = "=" if tied(defined(a), defined(b)) else "<" if a < b else ">"
    return (order != "=" if relation == "!=" else order in relation) and (not more or holds(b, *more))


def show(label, formula, certified):
    try:
        value = formula()
        text = str(value).lower() if isinstance(value, bool) else mp.nstr(defined(value), 20).replace("inf", "oo")
    except (ArithmeticError, ValueError):
        text = "undefined"
    agrees = matches(text.lstrip("+"), certified)
    print(f"  {label} = {text.lstrip('+')}   ({'certified' if agrees else 'BUT CERTIFIED'}: {certified})")
    if not agrees:
        DIFFERENCES.append(label)


def matches(text, certified):
    """To the last certified digit."""
    if not (text[-1].isdigit() and certified[-1].isdigit()):
        return text == certified
    figures = len(certified.partition("e")[0].replace(".", "").lstrip("-0"))
    room = TIE if certified == "0" else abs(mpf(certified)) * min(mpf(10) ** (1 - figures), 0.5)
    return abs(mpf(text) - mpf(certified)) <= room


def finish():
    if DIFFERENCES:
        sys.exit(f"mpmath differs from the certificate on: {'; '.join(DIFFERENCES)}")
    print("mpmath agrees with the certificate: the claim fails at this witness.")


def Interval(a, b):
    return defined(a), defined(b), False


def grid(over, size=48):
    """Points of the set: evenly spread, at many scales, and at the landmarks."""
    a, b, whole = over
    points = [a, b, *LANDMARKS, *(-x for x in LANDMARKS)]
    if whole:
        start = a if a > -oo else min(0, b) - 500
        points += [start + k for k in range(int(min(b - start, 100_000 if b < oo else 1000)) + 1)]
    elif mp.isfinite(b - a):
        points += mp.linspace(a, b, size + 1)
    else:
        centre = a if a > -oo else b if b < oo else 0
        points += [centre + mp.sinh(mpf(k) / 6) / 2 for k in range(-size, size + 1)]
    return sorted({x for x in points if a <= x <= b and mp.isfinite(x) and (not whole or x == mp.floor(x))})


def edge(test, no, yes):
    """Bisect between a point where the test fails and one where it passes."""
    for _ in range(mp.prec + 10):
        middle = (no + yes) / 2
        no, yes = (no, middle) if test(middle) else (middle, yes)
    return yes


def integral(u, over, cuts=()):
    """In pieces between the landmarks; a piece with a kink or a jump is halved until that no longer matters."""
    a, b, _ = over
    ends = sorted({a, b, *(x for x in [*cuts, *LANDMARKS, *(-x for x in LANDMARKS)] if a < x < b)}) if a < b else []
    pieces = [(*mp.quad(u, piece, error=True, maxdegree=5), *piece) for piece in zip(ends, ends[1:])]
    for _ in range(150):
        worst = max(pieces, key=lambda piece: piece[1], default=None)
        if worst is None or worst[1] <= TIE / 1000 * mp.fsum(abs(piece[0]) for piece in pieces):
            break
        pieces.remove(worst)
        a, b = worst[2:]
        middle = b - 1 - abs(b) if a == -oo else a + 1 + abs(a) if b == oo else (a + b) / 2
        pieces += [(*mp.quad(u, piece, error=True, maxdegree=5), *piece) for piece in ((a, middle), (middle, b))]
    return mp.fsum(piece[0] for piece in pieces)


class Law:
    """A distribution, from its two tails, the density of its continuous part, and its atoms.

    `knots` holds the ends of its support and the points where its formulas change. `a + b*F` is a law too.
    """

    def __init__(self, cdf, sf, pdf, knots, atoms=(), **formulas):
        self.cdf, self.sf, self.pdf, self.knots, self.atoms = cdf, sf, pdf, sorted(knots), list(atoms)
        self.formulas = formulas
        LANDMARKS.extend(x for x in knots if len(LANDMARKS) < 60 and mp.isfinite(x) and x not in LANDMARKS)

    def pmf(self, x):
        return mp.fsum(weight for point, weight in self.atoms if tied(point, x))

    def hazard(self, x):
        return self.pdf(x) / self.sf(x)

    def ppf(self, p):
        return self.quantile("ppf", p, 1 - p, lambda x: self.cdf(x) >= p * (1 - 100 * mp.eps))

    def isf(self, p):
        return self.quantile("isf", 1 - p, p, lambda x: self.sf(x) <= p * (1 + 100 * mp.eps))

    def quantile(self, name, below, above, reached):
        if below <= 0 or above <= 0:
            return self.knots[0] if below == 0 else self.knots[-1] if above == 0 else defined(undefined)
        if name in self.formulas:
            return self.formulas[name](below if name == "ppf" else above)
        reach = mpf(1)
        while reached(-reach) or not reached(reach):
            reach *= 4
        x = edge(reached, -reach, reach)
        return next((point for point, _ in self.atoms if abs(point - x) <= TIE * reach), x)

    def median(self):
        return self.ppf(mpf(1) / 2)

    def expect(self, u):
        smooth = integral(lambda x: self.pdf(x) and u(x) * self.pdf(x), Interval(self.knots[0], self.knots[-1]), self.knots)
        return smooth + mp.fsum(weight * u(point) for point, weight in self.atoms)

    def mean(self):
        return defined(self.formulas["mean"]()) if "mean" in self.formulas else self.expect(lambda x: x)

    def var(self):
        mean = self.mean()
        return defined(self.formulas["var"]()) if "var" in self.formulas else self.expect(lambda x: (x - mean) ** 2)

    def moved(self, a, b):
        if b == 0:
            return Atom(a)
        tails = [self.cdf, self.sf] if b > 0 else [lambda z: self.sf(z) + self.pmf(z), lambda z: self.cdf(z) - self.pmf(z)]
        formulas = {"mean": lambda: a + b * self.mean(), "var": lambda: b**2 * self.var()}
        for name, mirrored in ("ppf", "isf"), ("isf", "ppf"):
            if name in self.formulas:
                formulas[name] = lambda p, inner=self.formulas[name if b > 0 else mirrored]: a + b * inner(p)
        cdf, sf = (lambda x, tail=tail: tail((x - a) / b) for tail in tails)
        knots, atoms = [a + b * z for z in self.knots], [(a + b * z, weight) for z, weight in self.atoms]
        return Law(cdf, sf, lambda x: self.pdf((x - a) / b) / abs(b), knots, atoms, **formulas)

    __add__ = __radd__ = lambda self, a: self.moved(mpf(a), 1)
    __mul__ = __rmul__ = lambda self, b: self.moved(0, mpf(b))
    __truediv__ = lambda self, b: self.moved(0, 1 / mpf(b))
    __sub__ = lambda self, a: self.moved(-mpf(a), 1)
    __rsub__ = lambda self, a: self.moved(mpf(a), -1)
    __neg__ = lambda self: self.moved(0, -1)


def Family(low, high, pdf=None, cdf=None, sf=None, pdf_at_low=None, pdf_at_high=None, **formulas):
    """From formulas that hold strictly between low and high. One of pdf, cdf and sf is enough."""
    below = cdf or (lambda x: 1 - sf(x) if sf else integral(pdf, Interval(low, x)))
    above = sf or (lambda x: 1 - cdf(x) if cdf else integral(pdf, Interval(x, high)))

    def density(x):
        limit = pdf_at_low if x == low else pdf_at_high if x == high else None
        if not low <= x <= high or mp.isinf(x):
            return mpf(0)
        return limit() if limit else pdf(x) if pdf else mp.diff(below, x)

    if ("ppf" in formulas) != ("isf" in formulas):
        formulas = {name: formula for name, formula in formulas.items() if name in ("mean", "var")}
    return Law(
        lambda x: mpf(0) if x <= low else mpf(1) if x >= high else below(x),
        lambda x: mpf(1) if x <= low else mpf(0) if x >= high else above(x),
        density,
        [low, high],
        **formulas,
    )


def Atom(a):
    def cdf(x):
        return mpf(x >= a or tied(x, a))

    return Law(cdf, lambda x: 1 - cdf(x), lambda x: mpf(0), [a], [(a, mpf(1))], mean=lambda: a, var=lambda: mpf(0))


def near(over):
    """A grid on which to test a shape, without the far points at which rounding hides it."""
    points = [x for x in grid(over) if abs(x) <= 8 or mp.isfinite(over[1] - over[0]) or abs(x) in LANDMARKS]
    return [x for x, before in zip(points, [-oo, *points]) if x - before > 1e-9 * abs(x)]


def rising(values, strictly=False):
    """Each step beyond rounding, so that a level stretch does not pass for a strict rise."""
    slack = [mp.eps * 1e12 * min(abs(a), abs(b)) if mp.isfinite(a - b) else 0 for a, b in zip(values, values[1:])]
    return all(b > a + s if strictly else b >= a - s - NOISE for a, b, s in zip(values, values[1:], slack))


def log_concave(law, strictly=False):
    support = Interval(law.knots[0], law.knots[-1])
    points = [x for x in near(support) if x not in support[:2]]
    if law.atoms or not all(law.pdf(x) > 0 for x in points):
        return False
    return rising([log(law.pdf(a) / law.pdf(b)) / (b - a) for a, b in zip(points, points[1:])], strictly)


main()
