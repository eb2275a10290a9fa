# Written by Lemmata. It needs only mpmath, and prints each value beside the one that was certified.
# It is a second opinion and no proof: it tests shapes and finds extrema on grids.
# The exit status is 1 if anything differs.
#
# calibrated/three-levels is false at the witness in `main`.
#
# for all low: (0, 1); middle: (low, 1); high: (middle, 1); cut: (low, high]; high_share1: [0, 1]; middle_share1: [0, 1 - high_share1]; high_share2: [0, 1]; middle_share2: [0, 1 - high_share2]
# assume  base_rates: base_rate(R1) > base_rate(R2)
# show    selection_rate(R1, cut) >= selection_rate(R2, cut) and FPR(R1, cut) >= FPR(R2, cut) and FNR(R1, cut) <= FNR(R2, cut)


import sys
from functools import cache

from mpmath import mp, mpf

mp.dps, mp.trap_complex = 50, True
# Two sides count as equal within TIE of their size, or within NOISE.
TIE, NOISE = mpf("1e-20"), mpf("1e-22")
LANDMARKS = [mpf(x) for x in ["0", "1/4", "1/3", "1/2", "1"]]  # the numbers in the claim and the witness


def main():
    sys.stdout.reconfigure(errors="backslashreplace")
    global low, middle, high, cut, high_share1, middle_share1, high_share2, middle_share2
    low = mpf(1) / 4
    middle = mpf(1) / 3
    high = mpf(1) / 2
    cut = mpf(1) / 3
    high_share1 = mpf(1) / 2
    middle_share1 = mpf(0)
    high_share2 = mpf(0)
    middle_share2 = mpf(1)

    print("Witness")
    print('  low = 1/4')
    print('  middle = 1/3')
    print('  high = 1/2')
    print('  cut = 1/3')
    print('  high_share1 = 1/2')
    print('  middle_share1 = 0')
    print('  high_share2 = 0')
    print('  middle_share2 = 1')

    print("Domains and assumptions")
    show('low in (0, 1)', lambda: holds(0, "<", low, "<", 1), 'true')
    show('middle in (low, 1)', lambda: holds(low, "<", middle, "<", 1), 'true')
    show('high in (middle, 1)', lambda: holds(middle, "<", high, "<", 1), 'true')
    show('cut in (low, high]', lambda: holds(low, "<", cut, "<=", high), 'true')
    show('high_share1 in [0, 1]', lambda: holds(0, "<=", high_share1, "<=", 1), 'true')
    show('middle_share1 in [0, 1 - high_share1]', lambda: holds(0, "<=", middle_share1, "<=", 1 - high_share1), 'true')
    show('high_share2 in [0, 1]', lambda: holds(0, "<=", high_share2, "<=", 1), 'true')
    show('middle_share2 in [0, 1 - high_share2]', lambda: holds(0, "<=", middle_share2, "<=", 1 - high_share2), 'true')
    show('base_rates', lambda: holds(base_rate(R1()), ">", base_rate(R2())), 'true')

    print("Values")
    show('selection_rate(R1, cut)', lambda: selection_rate(R1(), cut), '0.5')
    show('selection_rate(R2, cut)', lambda: selection_rate(R2(), cut), '1')
    show('FPR(R1, cut)', lambda: FPR(R1(), cut), '0.4')
    show('FPR(R2, cut)', lambda: FPR(R2(), cut), '1')
    show('FNR(R1, cut)', lambda: FNR(R1(), cut), '0.333333333333333')
    show('FNR(R2, cut)', lambda: FNR(R2(), cut), '0')

    print("Conclusion")
    show("conclusion", lambda: holds(selection_rate(R1(), cut), ">=", selection_rate(R2(), cut)) and holds(FPR(R1(), cut), ">=", FPR(R2(), cut)) and holds(FNR(R1(), cut), "<=", FNR(R2(), cut)), "false")
    finish()


def base_rate(R):
    return R.mean()


def selection_rate(R, cut):
    return R.expect(lambda r: mpf(1) if holds(r, ">=", cut) else mpf(0))


def FPR(R, cut):
    return R.expect(lambda r: 1 - r if holds(r, ">=", cut) else mpf(0)) / (1 - base_rate(R))


def FNR(R, cut):
    return R.expect(lambda r: mpf(0) if holds(r, ">=", cut) else r) / base_rate(R)


@cache
def R1():
    return Discrete([low, middle, high], [1 - middle_share1 - high_share1, middle_share1, high_share1])


@cache
def R2():
    return Discrete([low, middle, high], [1 - middle_share2 - high_share2, middle_share2, high_share2])


# Nothing below is particular to this claim.
oo = mp.inf
undefined = mp.nan
DIFFERENCES = []


def defined(x):
    if mp.isnan(x):
        raise ArithmeticError("no value")
    return x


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


def Atom(a):
    def cdf(x):
        return mpf(x >= a or tied(x, a))

    return Law(cdf, lambda x: 1 - cdf(x), lambda x: mpf(0), [a], [(a, mpf(1))], mean=lambda: a, var=lambda: mpf(0))


def Mixture(weights, laws):
    count = mp.fsum(weights)
    parts = [(weight / count, law) for weight, law in zip(weights, laws) if weight > 0]

    def pdf(x):  # the larger limit, where one part ends just as another starts
        ending, starting = (mp.fsum(w * law.pdf(x) for w, law in parts if law.knots[i] == x) for i in (-1, 0))
        return mp.fsum(w * law.pdf(x) for w, law in parts if x not in (law.knots[0], law.knots[-1])) + max(ending, starting)

    mixture = Law(
        lambda x: mp.fsum(w * law.cdf(x) for w, law in parts),
        lambda x: mp.fsum(w * law.sf(x) for w, law in parts),
        pdf,
        [x for _, law in parts for x in law.knots],
        [(x, w * share) for w, law in parts for x, share in law.atoms],
        mean=lambda: mp.fsum(w * law.mean() for w, law in parts),
        var=lambda: mp.fsum(w * (law.var() + (law.mean() - mixture.mean()) ** 2) for w, law in parts),
    )
    mixture.count = lambda: count
    return mixture


def Discrete(values, weights):
    return Mixture(weights, [Atom(value) for value in values])


main()
