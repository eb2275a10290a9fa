"""From Python values to the text of a claim file."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from lemmata.language import build
from lemmata.language.errors import InputError
from lemmata.language.printing import show
from lemmata.language.syntax import names_in, parse
from lemmata.language.tree import Expr

_SIGNS = {"positive": "(0, oo)", "negative": "(-oo, 0)", "nonnegative": "[0, oo)", "nonpositive": "(-oo, 0]"}


def _is_sympy(value: object) -> bool:
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic)


@dataclass
class Composer:
    """Writes each value in the claim language, and remembers what SymPy's expressions mention."""

    symbols: dict[str, Any] = field(default_factory=dict)
    built_in: set[str] = field(default_factory=set)

    def name(self, key: Any) -> str:
        if not (isinstance(key, str) or (_is_sympy(key) and key.is_Symbol)):
            raise InputError(f"a name is a string or a SymPy symbol, not {key!r}")
        return str(key)

    def condition(self, value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            raise InputError(
                f"this is the Python value {value}, not a condition: Python worked it out before Lemmata saw it, so "
                "there is nothing left to check. Between SymPy expressions, `==` and `!=` compare only their forms: "
                'write Eq(a, b) or Ne(a, b), or a string such as "a == b"'
            )
        if _is_sympy(value) and value in (True, False) and value.is_Boolean:
            raise InputError(
                f"SymPy reduced this to {value} as it was built, so there is nothing left to check. "
                "Write it as a string, or pass evaluate=False to the relation"
            )
        return self.expression(value)

    def expression(self, value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return self.condition(value)
        if isinstance(value, str | int | float | Fraction | Decimal | np.integer):
            return str(value)
        if not _is_sympy(value):
            raise InputError(f"this must be a string, a number or a SymPy expression, not a {type(value).__name__}")
        from lemmata.language.symbolic import from_sympy

        for symbol in sorted(value.free_symbols, key=str):
            if self.symbols.setdefault(str(symbol), symbol) != symbol:
                raise InputError(f"two different SymPy symbols are both called `{symbol}`")
        tree = from_sympy(value)
        self.built_in |= _built_in_names(tree)
        return show(tree)

    def domain(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        kind = type(value).__name__ if _is_sympy(value) else ""
        if kind == "Interval":
            ends = ", ".join(map(self.expression, (value.start, value.end)))
            return f"{'(' if value.left_open else '['}{ends}{')' if value.right_open else ']'}"
        whole = {"Reals": "real", "Integers": "integer", "Naturals": "integer [1, oo)", "Naturals0": "integer [0, oo)"}
        if kind not in whole:
            raise InputError(f'a domain is a string such as "(0, 1]" or "distribution", or an Interval, not {value!r}')
        return whole[kind]


def _built_in_names(tree: Expr) -> set[str]:
    hidden = {name: build.variable(f"_{number}") for number, name in enumerate(tree.free)}
    return {name for name in names_in(parse(show(build.substitute(tree, hidden)))) if not name.startswith("_")}


def domain_of_symbol(symbol: Any) -> str:
    """What its SymPy assumptions say. One that has none is real."""
    sign = next((sign for sign in _SIGNS if getattr(symbol, f"is_{sign}")), "")
    kind = "integer" if symbol.is_integer else "real"
    plain = type(symbol)(symbol.name, **dict.fromkeys(filter(None, [kind, sign]), True))
    if not symbol.assumptions0.items() <= plain.assumptions0.items():
        raise InputError(f"the SymPy assumptions of `{symbol}` are not those of a domain; declare it in `for_all`")
    return kind if not sign else f"integer {_SIGNS[sign]}" if symbol.is_integer else _SIGNS[sign]


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if not isinstance(value, int | float | Decimal):
        raise InputError(f"a claim file cannot hold a {type(value).__name__}")
    return str(value)


def as_toml(table: Mapping[str, Any], path: tuple[str, ...] = ()) -> str:
    """In the table's own order, which matters for variables and claims. Blank entries are left out."""
    entries = [(key, value) for key, value in table.items() if value not in ("", [], {})]
    last_plain = max((at for at, (_, value) in enumerate(entries) if not isinstance(value, Mapping)), default=-1)
    inline, sections = (entries, []) if len(path) > 1 else (entries[: last_plain + 1], entries[last_plain + 1 :])
    heading = [f"[{'.'.join(map(_key, path))}]\n"] if path and inline else []
    own = "".join([*heading, *(f"{_key(key)} = {_value(value)}\n" for key, value in inline)])
    return "\n".join(filter(None, [own, *(as_toml(value, (*path, key)) for key, value in sections)]))
