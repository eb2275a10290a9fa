"""A typeset formula must mean what was checked."""

import random
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from lemmata.language.syntax import parse
from lemmata.render.latex import formula
from lemmata.render.mathml import mathml
from lemmata.render.notation import Notation

VALUES = {"a": Fraction(3, 7), "b": Fraction(-5, 2), "c": Fraction(11, 3)}


def as_python(element):
    """How a reader takes the MathML: a fraction or a power is one thing, and neighbours multiply."""
    parts = [as_python(child) for child in element]
    match element.tag:
        case "mfrac":
            return f"(({parts[0]})/({parts[1]}))"
        case "msup":
            return f"{parts[0]}**({parts[1]})"
        case "mn":
            return f"N({element.text})"
    return "".join(parts) + (element.text or "").replace("−", "-").replace("⋅", "*")


def random_text(rng, depth):
    if depth == 0:
        return rng.choice(["a", "b", "c", "N(2)", "N(5)"])
    left, right = (random_text(rng, rng.randrange(depth)) for _ in range(2))
    left, right = (f"({text})" if rng.random() < 0.6 else text for text in (left, right))
    return rng.choice([f"-{left}", f"({left})**N(2)", *(f"{left}{sign}{right}" for sign in "+-*//")])


@pytest.mark.parametrize("small", [False, True])
def test_brackets_keep_the_value(small):
    rng, compared = random.Random(0), 0
    for _ in range(400):
        text = random_text(rng, 6)
        row = Notation(frozenset(VALUES), small)(parse(text.replace("N(2)", "2").replace("N(5)", "5")))
        read = as_python(ElementTree.fromstring(mathml(row).replace("<wbr>", "").unescape()))
        for name in VALUES:
            read = read.replace(f"){name}", f")*{name}")
        try:
            expected = eval(text, {"N": Fraction, **VALUES})
        except ZeroDivisionError:
            continue
        assert eval(read, {"N": Fraction, **VALUES}) == expected, text
        compared += 1
    assert compared > 300


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("theta1 <= C_opt", "theta1 C_opt", r"\theta_{1}\leC_{\mathrm{opt}}"),
        ("x1 != x_1", "x1 x_1", r"\mathrm{x1}\ne\mathrm{x\_1}"),
        ("gamma(x)", "x", r"\Gamma({x})"),
        ("gamma*x", "gamma x", r"\gamma\cdotx"),
        ("sqrt(x) + abs(x)", "x", r"\sqrt{x}+|{x}|"),
        ("abs(x)", "abs x", r"\mathrm{abs}({x})"),
        ("sum(k + 1 for k in Integers(1, n))", "n", r"\sum_{k=1}^{n}\,({k+1})"),
        ("sup(t for t in Interval(0, oo))", "", r"\mathop{\mathrm{sup}}\limits_{t\in[{0,\infty})}\,t"),
        ("2.5e-3", "", r"2.5\cdot{10}^{-3}"),
    ],
)
def test_the_authors_names_and_the_usual_signs(text, names, expected):
    written = formula(Notation(frozenset(names.split()))(parse(text)))
    assert "".join(written.split()) == f"$\\displaystyle{expected}$"


@pytest.mark.parametrize("pattern", ["sqrt({} + 1)", "-{}*2", "({})^2", "1/({})", "1 if x > 0 else ({})"])
def test_deep_formulas_grow_only_in_step_with_their_depth(pattern):
    text = "x"
    for _ in range(28):
        text = pattern.format(text)
    assert len(mathml(Notation(frozenset("x"))(parse(text)))) < 28 * 400
