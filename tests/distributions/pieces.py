"""An exact model of laws made of atoms and even spreads, and random laws of that kind with their text."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Pieces:
    """Each is (start, end, mass). An atom starts where it ends."""

    pieces: tuple

    @classmethod
    def of(cls, pieces):
        kept = [(a, b, Fraction(mass)) for a, b, mass in pieces if mass]
        total = sum(mass for _, _, mass in kept)
        return cls(tuple((Fraction(a), Fraction(b), mass / total) for a, b, mass in kept))

    @property
    def knots(self):
        return sorted({end for a, b, _ in self.pieces for end in (a, b)})

    @property
    def has_density(self):
        return all(a < b for a, b, _ in self.pieces)

    def cdf(self, x):
        return sum(mass if x >= b else mass * (x - a) / (b - a) for a, b, mass in self.pieces if x >= a)

    def sf(self, x):
        return 1 - self.cdf(x)

    def pmf(self, x):
        return sum(mass for a, b, mass in self.pieces if a == b == x)

    def pdf(self, x):
        if not self.has_density:
            return None
        left = sum(mass / (b - a) for a, b, mass in self.pieces if a < x <= b)
        return max(left, sum(mass / (b - a) for a, b, mass in self.pieces if a <= x < b))

    def ppf(self, p):
        if p == 0:
            return self.knots[0]
        end = next(knot for knot in self.knots if self.cdf(knot) >= p)
        just_below = self.cdf(end) - self.pmf(end)
        if p > just_below:
            return end
        start = self.knots[self.knots.index(end) - 1]
        return start + (end - start) * (p - self.cdf(start)) / (just_below - self.cdf(start))

    def isf(self, p):
        return self.ppf(1 - p)

    def moment(self, n):
        return sum(mass * sum(a**k * b ** (n - k) for k in range(n + 1)) / (n + 1) for a, b, mass in self.pieces)

    def scaled(self, shift, scale):
        return Pieces.of((*sorted([shift + scale * a, shift + scale * b]), mass) for a, b, mass in self.pieces)

    def truncated(self, low, high):
        cut = [(max(a, low), min(b, high), a, b, mass) for a, b, mass in self.pieces]
        return Pieces.of((c, d, mass if a == b else mass * (d - c) / (b - a)) for c, d, a, b, mass in cut if c <= d)


def probes(*laws):
    """Every knot, two points between each two, and one beyond each end."""
    knots = sorted({knot for law in laws for knot in law.knots})
    between = [a + (b - a) * k / 3 for a, b in itertools.pairwise(knots) for k in (1, 2)]
    return sorted([knots[0] - 1, *knots, *between, knots[-1] + 1])


def listing(items):
    return f"[{', '.join(map(str, items))}]"


def random_law(random, depth, atoms=True):
    """Text and model. Points come from a small set, so that ends, atoms and cuts often coincide."""
    if depth == 0:
        return _plain(random, atoms)
    (text, law), kind = random_law(random, depth - 1, atoms), random.choice(["scaled", "truncated", "mixed"])
    if kind == "scaled":
        shift, scale = random.randint(-1, 1), random.choice([-2, -1, -1, Fraction(1, 2), 1, *[0] * atoms])
        return f"({shift} + ({scale})*{text})", law.scaled(shift, scale)
    if kind == "truncated":
        low, high = sorted([random.choice([-math.inf, -1, 0, 1]), random.choice([0, 1, 2, math.inf])])
        cut = law.truncated(low, high)
        return (f"Truncated({text}, {low}, {high})", cut) if cut.pieces else (text, law)
    other_text, other = random_law(random, random.randrange(depth), atoms)
    first, second = random.choice([(1, 1), (1, 3), (0, 2), (2, 0)])
    pieces = [(a, b, weight * mass) for weight, part in ((first, law), (second, other)) for a, b, mass in part.pieces]
    return f"Mixture([{first}, {second}], [{text}, {other_text}])", Pieces.of(pieces)


def _plain(random, atoms):
    kind = random.choice(["Uniform", "Piecewise", *["Discrete"] * atoms])
    if kind == "Uniform":
        a, b = sorted(random.sample(range(-2, 3), 2))
        return f"Uniform({a}, {b})", Pieces.of([(a, b, 1)])
    if kind == "Discrete":
        values = random.choices(range(-2, 3), k=random.choice([1, 3, 10]))
        weights = [1, *random.choices([1, 2, 0] if len(values) < 10 else [1, 2], k=len(values) - 1)]
        return f"Discrete({listing(values)}, {listing(weights)})", Pieces.of(zip(values, values, weights, strict=True))
    points = sorted(random.choices(range(-2, 3), k=4) if atoms else random.sample(range(-2, 3), 4))
    levels = [0, *sorted(Fraction(random.randint(0, 4), 4) for _ in range(2)), 1]
    masses = [b - a for a, b in itertools.pairwise(levels)]
    return f"Piecewise({listing(points)}, {listing(levels)})", Pieces.of(zip(points, points[1:], masses, strict=False))
