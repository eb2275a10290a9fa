"""The child process in which SymPy derives a family's missing formulas. See `completion`.

It reads one line of JSON, and writes a line of TOML for each formula that passes a numerical check.
"""

import json
import os
import resource
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from lemmata.arithmetic.derivative import slope
from lemmata.distributions.completion import left_out
from lemmata.distributions.family import Family, Parameter, read_family
from lemmata.distributions.law import unless_infinite
from lemmata.distributions.lowering import lower
from lemmata.distributions.plausibility import is_plausible
from lemmata.language import build, limits
from lemmata.language.errors import InputError
from lemmata.language.printing import show
from lemmata.language.symbolic import from_sympy, to_sympy
from lemmata.language.tree import Expr

_LARGEST_USEFUL = 400  # nodes


class _OutOfTime(BaseException):
    """Not an Exception, which SymPy would catch."""


def _symbol(parameter: Parameter) -> Any:
    low, closed = parameter.domain.low, parameter.domain.low_closed
    signed = low.op == "number" and low.value >= 0
    sign = "real" if not signed else "nonnegative" if closed and low is build.ZERO else "positive"
    return sympy.Symbol(parameter.name, **{sign: True}, **({"integer": True} if parameter.domain.integer else {}))


def _density(family: Family) -> Expr:
    """It may be wrong at a few points, which no integral or limit notices."""
    key = next(key for key in ("pdf", "cdf", "sf") if key in family.formulas)
    formula = lower(family.formulas[key].expr)
    return formula if key == "pdf" else slope(formula if key == "cdf" else build.neg(formula), "x")


@dataclass(frozen=True)
class _Calculus:
    """One family in SymPy's terms."""

    family: Family
    symbols: dict[str, Any]

    @classmethod
    def of(cls, family: Family) -> "_Calculus":
        symbols = {parameter.name: _symbol(parameter) for parameter in family.parameters}
        positive = to_sympy(family.low, symbols).is_nonnegative or None
        x, p = sympy.Symbol("x", real=True, positive=positive), sympy.Symbol("p", positive=True)
        return cls(family, {**symbols, "x": x, "p": p})

    def term(self, expr: Expr) -> Any:
        return to_sympy(lower(expr), self.symbols)

    def candidates(self, key: str) -> Iterator[Any]:
        family, x, p = self.family, self.symbols["x"], self.symbols["p"]
        low, high, t = self.term(family.low), self.term(family.high), sympy.Dummy("t", **x.assumptions0)
        given = {name: self.term(family.formulas[name].expr) for name in ("cdf", "sf") if name in family.formulas}
        pdf = self.term(_density(family)).subs(x, t)
        if key in ("cdf", "sf") and given:
            yield 1 - next(iter(given.values()))
        elif key in ("cdf", "sf"):
            yield sympy.integrate(pdf, (t, low, x) if key == "cdf" else (t, x, high))
        elif key in ("ppf", "isf") and given:
            tail = given.get("cdf" if key == "ppf" else "sf", 1 - next(iter(given.values())))
            yield from sympy.solve(tail - p, x, check=False, simplify=False)
        elif key == "mean":
            yield sympy.integrate(t * pdf, (t, low, high))
        elif key == "var" and "mean" in family.formulas:
            mean = self.term(family.formulas["mean"].expr)
            yield sympy.integrate(t**2 * pdf, (t, low, high)) - mean**2
        elif key.startswith("pdf_at"):
            yield sympy.limit(pdf, t, *((low, "+") if key == "pdf_at_low" else (high, "-")))


def _forms(candidate: Any) -> Iterator[Any]:
    """The tidier first. An integral that SymPy left undone is of use only as one case among others."""
    if not candidate.has(sympy.Integral):
        yield sympy.simplify(candidate)
        yield candidate
    elif candidate.has(sympy.Piecewise):
        yield candidate


def _derived_line(text: str, file: str, key: str) -> str:
    family = read_family(text, file)
    for candidate in _Calculus.of(family).candidates(key):
        for form in _forms(candidate):
            with suppress(InputError):
                formula = from_sympy(form)
                if key == "var":  # E[X^2] - mean^2 has no value where the mean is infinite
                    formula = unless_infinite(family.formulas["mean"].expr, formula)
                line = f'{key} = "{show(formula)}"\n' if formula.size <= _LARGEST_USEFUL else ""
                if line and is_plausible(read_family(text + line, file), family, key):
                    return line
    return ""


def _interrupt(*_: object) -> None:
    raise _OutOfTime


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes
    os._exit(1)


def main() -> None:
    text, file = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    keys = left_out(read_family(text, file))
    seconds = limits.DERIVING_SECONDS * (len(keys) + 2)
    for kind, cap in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, seconds),
        (resource.RLIMIT_AS, limits.DERIVING_BYTES),
    ):
        with suppress(ValueError):  # a lower cap is in force already
            resource.setrlimit(kind, (cap, cap))
    signal.signal(signal.SIGPROF, _interrupt)
    text += "\n[derived]\n"
    for key in keys:
        line = ""
        with suppress(Exception, _OutOfTime):  # SymPy gives up by raising almost anything
            try:
                signal.setitimer(signal.ITIMER_PROF, limits.DERIVING_SECONDS)
                line = _derived_line(text, file, key)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        text += line
        os.write(sys.stdout.fileno(), line.encode())


if __name__ == "__main__":
    main()
