"""Conditions in a number d, each True, False or Undefined according to the sign of d alone, by construction."""

import operator
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import mpmath
import sympy

from tests.kernel.random_terms import TooCloseError, random_text, reference
from tests.kernel.reading import lowered

KNOWN = tomllib.loads(Path(__file__).with_name("known.toml").read_text(encoding="utf-8"))
PLAIN = ["0", "1", "(-1)", "2", "(1/2)", "(1/3)", "(-2/7)", "(22/7)", "0.731", "(-40)", "1000"]
PLACES = [*PLAIN, "sqrt(2)", "pi", "log(3)", "(1 - e)", "10^9", "10^-9"]
SCALES = ["1", "1", "2", "3", "(1/2)", "(2/3)", "10", "(1/100)"]
DOMAINS = {"x": "real", "y": "real", "a": "(0, oo)", "p": "(0, 1)", "n": "integer [0, 12]"}
_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_TOTAL = ["exp", "abs", "atan", "tanh", "erfc", "sin", "cos", "cosh", "-"]


@dataclass(frozen=True)
class Statement:
    """Its outcome is the same at every value of its other variables, which have their `DOMAINS`."""

    text: str
    outcomes: str  # for d < 0, d = 0 and d > 0: each is T, F or U
    any_size: bool = True  # or only for |d| <= 1/10

    def negated(self) -> "Statement":
        return Statement(f"not ({self.text})", self.outcomes.translate(str.maketrans("TF", "FT")), self.any_size)


@dataclass(frozen=True)
class Peak:
    """A function of `s`, with its supremum over an interval. `place` is the least point that attains it, if any."""

    formula: str
    low: str
    high: str
    top: str
    place: str


def put(text: str, **values: str) -> str:
    return re.sub(rf"\b({'|'.join(values)})\b", lambda name: f"({values[name[0]]})", text)


def compared(rng: Random, left: str, right: str) -> Statement:
    """For two real numbers that are equal."""
    sign = rng.choice(list(_RELATIONS))
    outcomes = "".join("T" if _RELATIONS[sign](0, d) else "F" for d in (-1, 0, 1))
    return Statement(f"({left}) {sign} ({right}) + d", outcomes)


def continuous_term(rng: Random, depth: int, leaf: str) -> str:
    """One with a real value everywhere."""
    if depth == 0:
        return leaf if rng.random() < 0.7 else rng.choice(PLAIN[:7])
    first, second = (continuous_term(rng, depth - 1, leaf) for _ in range(2))
    forms = [f"({first} {sign} {second})" for sign in "+-*"] + [f"{name}({first}, {second})" for name in ("min", "max")]
    return rng.choice([*forms, f"({first}^2)", *(f"({name}({first}))" for name in rng.sample(_TOTAL, 3))])


def random_peak(rng: Random) -> Peak:
    """A known one, moved and stretched in both directions."""
    formula, low, high, top, place = rng.choice(KNOWN["peaks"])
    shift, scale, lift, gain = rng.choice(PLAIN), rng.choice(SCALES), rng.choice(PLAIN), rng.choice(SCALES)
    low, high, place = (x if x in ("-oo", "oo", "") else f"{shift} + {scale}*({x})" for x in (low, high, place))
    formula = put(formula, x=f"(s - {shift})/{scale}")
    return Peak(f"{lift} + {gain}*({formula})", low, high, f"{lift} + {gain}*({top})", place)


def identity(rng: Random) -> Statement:
    left, right = rng.choice(KNOWN["identities"])
    values = {"x": rng.choice(["x", "x", continuous_term(rng, 1, "x")]), "y": rng.choice(["y", *PLAIN[:6]])}
    if "for" in left and rng.random() < 0.7:  # a binder costs far less at one point than in a search
        values = {"x": rng.choice(PLACES), "a": rng.choice(SCALES), "p": f"{rng.randint(1, 12)}/13"}
        values["n"] = str(rng.randint(0, 12))
    return compared(rng, put(left, **values), put(right, **values))


def law(rng: Random) -> Statement:
    text, mean, variance, median = rng.choice(KNOWN["laws"])
    pairs = [("F.mean()", mean), ("F.var()", variance), ("F.median()", median), ("F.isf(1/2)", median)]
    pairs += [("F.cdf(x) + F.sf(x)", "1"), ("F.pmf(x)", "0"), ("F.cdf(F.ppf(p))", "p"), ("F.cdf(oo)", "1")]
    left, right = rng.choice([pair for pair in pairs if pair[1]])
    values = {"a": rng.choice(["a", *SCALES[:7]]), "p": f"{rng.randint(1, 12)}/13", "x": rng.choice(["x", *PLAIN[:9]])}
    return compared(rng, put(put(left, F=text), **values), put(right, **values))


def extremum(rng: Random) -> Statement:
    peak = random_peak(rng)
    over, flipped = f"for s in Interval({peak.low}, {peak.high})", f"-({peak.formula})"
    form = rng.choice(["sup", "inf", "argmax", "argmin", "root", "all", "any"])
    if form in ("sup", "inf"):
        return compared(rng, f"sup({peak.formula} {over})" if form == "sup" else f"-inf({flipped} {over})", peak.top)
    if form == "all":
        return Statement(f"all({peak.formula} < {peak.top} + d {over})", "FFT" if peak.place else "FTT")
    if form == "any":
        return Statement(f"any({peak.formula} >= {peak.top} + d {over})", "TTF" if peak.place else "TFF")
    body = {"argmax": peak.formula, "argmin": flipped, "root": f"{peak.formula} - ({peak.top})"}[form]
    statement = compared(rng, f"{form}({body} {over})", peak.place or "0")
    return statement if peak.place else Statement(statement.text, "UUU")


def random_binder(rng: Random) -> Statement:
    """What must be so of any continuous function on a closed interval."""
    body, (low, inside, high) = continuous_term(rng, 2, "s"), rng.choice([(0, "1/3", 1), (-1, 0, 2), (-2, 1, 1)])
    over, level = f"for s in Interval({low}, {high})", put(body, s=str(inside))
    parts = (
        f"integral({body} for s in Interval({low}, {inside})) + integral({body} for s in Interval({inside}, {high}))"
    )
    pairs = [
        (f"sup(min({body}, {level}) {over})", level),
        (f"inf(abs({body} - {level}) {over})", "0"),
        (f"(s -> {body})(root({body} - {level} {over}))", level),
        (f"(s -> {body})(argmax({body} {over}))", f"sup({body} {over})"),
        (f"argmin(abs(s - ({inside}))*exp({body}) {over})", str(inside)),
        (f"integral({body} {over})", parts),
    ]
    return compared(rng, *rng.choice(pairs))


def random_value(rng: Random) -> Statement:
    """A closed term, against bounds from a plain evaluation in mpmath."""
    text = random_text(rng, 3, PLACES[:-2])
    try:
        with mpmath.workdps(80):
            value = reference(lowered(text), {})
            if value is None:
                return Statement(f"{text} <= d", "UUU")
            if abs(value) < 1000:
                level = int(mpmath.floor(value * 10**20 + 0.5))
                return Statement(f"abs({text} - ({level})/10^20) < sign(d)/10^20", "FFT")
    except TooCloseError:
        pass
    return random_value(rng)


def point(rng: Random) -> Statement:
    return Statement(*rng.choice(KNOWN["points"]))


def edge(rng: Random) -> Statement:
    text, outcomes = rng.choice(KNOWN["edges"])
    return Statement(text, outcomes, any_size=False)


def guard(rng: Random) -> Statement:
    """Two conditions under a connective, which reads them from left to right."""
    first, second = point(rng), point(rng)
    pattern, after_true, after_false = rng.choice(
        [
            ("({}) and ({})", "TFU", "FFF"),
            ("({}) or ({})", "TTT", "TFU"),
            ("implies({}, {})", "TFU", "TTT"),
            ("iff({}, {})", "TFU", "FTU"),
            ("({1}) if ({0}) else true", "TFU", "TTT"),
        ]
    )
    table = {"T": after_true, "F": after_false, "U": "UUU"}
    outcomes = "".join(table[a]["TFU".index(b)] for a, b in zip(first.outcomes, second.outcomes, strict=True))
    return Statement(pattern.format(first.text, second.text), outcomes)


def sum_of_squares(rng: Random) -> str:
    """A polynomial in x and y, multiplied out, whose least value is 0."""
    x, y = sympy.symbols("x y")
    zero = {name: sympy.Rational(rng.randint(-9, 9), rng.choice([1, 1, 2, 3, 7])) for name in (x, y)}
    parts = [sum(rng.randint(-3, 3) * term for term in rng.sample([x, y, x * y, x**2], 2)) + x for _ in range(2)]
    return str(sympy.expand(sum((part - part.subs(zero)) ** 2 for part in parts)))


STATEMENTS: dict[Callable[[Random], Statement], int] = {
    identity: 12,
    law: 12,
    extremum: 10,
    random_binder: 3,
    random_value: 12,
    point: 14,
    edge: 14,
    guard: 8,
}
