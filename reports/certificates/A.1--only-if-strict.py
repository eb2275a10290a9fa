# Written by Lemmata. It needs only mpmath, and prints each value beside the one that was certified.
# It is a second opinion and no proof: it tests shapes and finds extrema on grids.
# The exit status is 1 if anything differs.
#
# A.1/only-if-strict is false at the witness in `main`.
#
# for all N1, N2: (0, oo); H1, H2: function [0, 1]; I1, C1, I2, C2: distribution
# assume  survivors: decreasing(H1) and decreasing(H2)
# assume  ordered: mlrp(I1, C1) and mlrp(I2, C2)
# assume  first_is_noisier: B1 <= B2
# assume  three: condition_3(I1, C1, I2, C2, best_threshold(I1, C1))
# assume  strict_H: strictly_decreasing(H1, Interval(-1, 1)) and strictly_decreasing(H2, Interval(-1, 1))
# show    deters_enough(argmin(crime_at_fpr(I1, C1, I2, C2, rate) for rate in Interval(0, 1)))


import sys
from functools import cache

from mpmath import mp, mpf

mp.dps, mp.trap_complex = 50, True
# Two sides count as equal within TIE of their size, or within NOISE.
TIE, NOISE = mpf("1e-20"), mpf("1e-22")
LANDMARKS = [mpf(x) for x in ["0", "1/2", "1", "2"]]  # the numbers in the claim and the witness


def main():
    sys.stdout.reconfigure(errors="backslashreplace")
    global N1, N2, H1, H2, I1, C1, I2, C2
    N1 = mpf(1)
    N2 = mpf(1)
    H1 = lambda t: min(mpf(1), max(mpf(0), mpf(1) / 2 - t / 2))
    H2 = lambda t: min(mpf(1), max(mpf(0), mpf(1) / 2 - t / 2))
    I1 = Normal(mpf(0), mpf(1))
    C1 = 1 + Normal(mpf(0), mpf(1))
    I2 = Normal(mpf(0), mpf(1) / 2)
    C2 = 1 + Normal(mpf(0), mpf(1) / 2)

    print("Witness")
    print('  N1 = 1')
    print('  N2 = 1')
    print('  H1 = t -> min(1, max(0, 1/2 - t/2))')
    print('  H2 = t -> min(1, max(0, 1/2 - t/2))')
    print('  I1 = Normal(0, 1)')
    print('  C1 = 1 + Normal(0, 1)')
    print('  I2 = Normal(0, 1/2)')
    print('  C2 = 1 + Normal(0, 1/2)')

    print("Domains and assumptions")
    show('N1 in (0, oo)', lambda: holds(0, "<", N1, "<", oo), 'true')
    show('N2 in (0, oo)', lambda: holds(0, "<", N2, "<", oo), 'true')
    show('survivors', lambda: decreasing(H1) and decreasing(H2), 'true')
    show('ordered', lambda: mlrp(I1, C1) and mlrp(I2, C2), 'true')
    show('first_is_noisier', lambda: holds(B1(), "<=", B2()), 'true')
    show('three', lambda: condition_3(I1, C1, I2, C2, best_threshold(I1, C1)), 'true')
    show('strict_H', lambda: strictly_decreasing(H1, Interval(mpf(-1), mpf(1))) and strictly_decreasing(H2, Interval(mpf(-1), mpf(1))), 'true')

    print("Values")
    show('min(best_at_fpr(I1, C1, argmin(crime_at_fpr(I1, C1, I2, C2, rate) for rate in Interval(0, 1))), best_at_fpr(I2, C2, argmin(crime_at_fpr(I1, C1, I2, C2, rate) for rate in Interval(0, 1))))', lambda: min(best_at_fpr(I1, C1, argmin(lambda rate: crime_at_fpr(I1, C1, I2, C2, rate), Interval(mpf(0), mpf(1)))), best_at_fpr(I2, C2, argmin(lambda rate: crime_at_fpr(I1, C1, I2, C2, rate), Interval(mpf(0), mpf(1))))), '0.368159913998421')
    show('min(B1, B2)', lambda: min(B1(), B2()), '0.382924922548026')
    show('B1', lambda: B1(), '0.382924922548026')
    show('B2', lambda: B2(), '0.682689492137086')

    print("Conclusion")
    show("conclusion", lambda: deters_enough(argmin(lambda rate: crime_at_fpr(I1, C1, I2, C2, rate), Interval(mpf(0), mpf(1)))), "false")
    finish()


def gap(I, C, T):
    return I.cdf(T) - C.cdf(T)


def B(I, C):
    return sup(lambda T: gap(I, C, T), Reals)


def best_threshold(I, C):
    return argmax(lambda T: gap(I, C, T), Reals)


def best_at_fpr(I, C, rate):
    return C.sf(I.isf(rate)) - rate


def crime(x1, x2):
    return N1 * H1(x1) + N2 * H2(x2)


def crime_at_fpr(I1, C1, I2, C2, rate):
    return crime(best_at_fpr(I1, C1, rate), best_at_fpr(I2, C2, rate))


def condition_3(I1, C1, I2, C2, T):
    return holds(C2.ppf(C1.cdf(T)), ">=", I2.ppf(I1.cdf(T)))


@cache
def B1():
    return B(I1, C1)


@cache
def B2():
    return B(I2, C2)


def deters_enough(rate):
    return holds(min(best_at_fpr(I1, C1, rate), best_at_fpr(I2, C2, rate)), ">=", min(B1(), B2()))


def Normal(mu, sigma):
    if not (sigma > 0):
        raise ValueError('not a member of the family')
    return Family(
        -oo, oo,
        pdf=lambda x: exp(-((x - mu) / sigma) ** 2 / 2) / (sigma * sqrt(2 * pi)),
        cdf=lambda x: erfc(-((x - mu) / sigma) / sqrt(mpf(2))) / 2,
        sf=lambda x: erfc((x - mu) / sigma / sqrt(mpf(2))) / 2,
        ppf=lambda p: mu - sigma * sqrt(mpf(2)) * erfcinv(2 * p),
        isf=lambda p: mu + sigma * sqrt(mpf(2)) * erfcinv(2 * p),
    )


# Nothing below is particular to this claim.
oo = mp.inf
undefined = mp.nan
pi = mp.pi
sqrt = mp.sqrt
DIFFERENCES = []
Reals = -oo, oo, False


def defined(x):
    if mp.isnan(x):
        raise ArithmeticError("no value")
    return x


def exp(x):
    return mp.exp(x) if not abs(x) > 1e100 else oo if x > 0 else mpf(0)


def erfc(x):
    return 1 - mp.sign(x) if abs(x) > 1e100 else mp.erfc(x)


def erfcinv(y):
    with mp.extraprec(max(0, -mp.mag(defined(y if 0 < y < 2 else undefined)))):
        return mp.erfinv(1 - y)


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


def climb(u, a, b):
    """Golden-section search for a maximum of u between a and b."""
    x = a + (b - a) * (2 - mp.phi)
    best = u(x)
    for _ in range(mp.prec * 3 // 2):
        y = x + (b - x) * (2 - mp.phi)
        height = u(y)
        a, x, b, best = (x, y, b, height) if height > best else (y, x, a, best)
        a, b = (a, b) if abs(b - x) >= abs(x - a) else (b, a)
    return best, x


def peaks(u, over, where=None):
    """Values of u with their points: on the grid, at its best local maxima, and far out while it keeps rising."""

    def height(x):
        return defined(u(x)) if where is None or where(x) else -oo

    found = [(height(x), x) for x in grid(over)]
    around = [[found[max(i - 1, 0)], here, found[min(i + 1, len(found) - 1)]] for i, here in enumerate(found)]
    tops = [three for three in around if three[1][0] >= max(three)[0] > min(three)[0] and not over[2]]
    for left, (top, x), right in sorted(tops, key=lambda three: -three[1][0])[:3]:
        ends = [edge(where, y, x) if where and value == -oo else y for value, y in (left, right)]
        found += [climb(height, *ends), *((height(y), y) for y in ends)]
    for end, (value, x) in zip(over[:2], (around[0][1], around[-1][1]) if around else ()):
        while mp.isinf(end) and abs(x) < 1e60 and (further := height(x * 1000)) > value:
            value, x = further, x * 1000
            found.append((oo if abs(x) > 1e60 and not tied(value, height(x / 1000)) and value > 100 else value, x))
    return found


def sup(u, over, where=None):
    return max(peaks(u, over, where), default=(-oo,))[0]


def argmax(u, over, where=None):
    """The least point that attains the supremum."""
    found = peaks(u, over, where)
    best = max(found, default=(-oo,))[0]

    def attains(x):
        return (where is None or where(x)) and u(x) >= best - abs(best) * mp.eps * 1000

    first = min(x for _, x in found if attains(x))
    before = [x for _, x in found if x < first and not over[2]]
    if abs(first) > 1e50 or (over[0] == -oo and first == min(x for _, x in found)):
        raise ArithmeticError("no least point attains it")
    return edge(attains, max(before), first) if before else first


def argmin(u, over, where=None):
    return argmax(lambda x: -u(x), over, where)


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


def increasing(u, over=Reals, strictly=False):
    return rising([u(x) for x in near(over)], strictly)


def decreasing(u, over=Reals, strictly=False):
    return increasing(lambda x: -u(x), over, strictly)


def strictly_decreasing(u, over=Reals):
    return decreasing(u, over, True)


def mlrp(f, g, strictly=False):
    """The ratio g/f rises."""
    points = [x for x in near(Reals) + near(Interval(f.knots[0], g.knots[-1])) if x not in f.knots + g.knots]
    pairs = [(f.pdf(x), g.pdf(x)) for x in sorted(set(points))]
    ratios = [b / a if a else oo for a, b in pairs if a or b]
    return not (f.atoms or g.atoms) and rising(ratios) and rising([r for r in ratios if 0 < r < oo], strictly)


main()
