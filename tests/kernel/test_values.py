"""Decimals with every digit correct."""

from pathlib import Path

import mpmath
import pytest
from kernel.reading import term

from lemmata.claims.loading import load_text
from lemmata.kernel.values import NotCertifiedError, decimal_text
from lemmata.language.errors import InputError

PAPER = Path(__file__).parents[2] / "theorems" / "endogenous"


@pytest.mark.parametrize(
    ("text", "digits", "expected"),
    [
        ("2/3", 5, "0.66667"),
        ("-pi", 3, "-3.14"),
        ("1/4", 15, "0.25"),
        ("1200", 15, "1200"),
        ("1/4 + exp(-1000)", 5, "0.25000"),
        ("sqrt(2)^2/16", 2, "0.12"),
        ("sqrt(2)^2*3/16", 2, "0.38"),
        ("-sqrt(2)^2/16", 2, "-0.12"),
        ("1/8 + exp(-1000)", 2, "0.13"),
        ("0.99996", 4, "1.000"),
        ("9.5", 1, "1e1"),
        ("1 - exp(-1000)", 3, "1.00"),
        ("(1 + exp(-1000)) - 1", 4, "5.076e-435"),
        ("exp(-10^9)", 6, "1.24953e-434294482"),
        ("2/3*10^30", 3, "6.67e29"),
        ("10^30", 5, "1e30"),
        ("0.000012345", 3, "0.0000123"),
        ("-oo", 5, "-oo"),
        ("1/0 > 1", 5, "undefined"),
    ],
)
def test_rounding_and_layout(text, digits, expected):
    assert decimal_text(term(text), digits) == expected


def test_a_quantile_to_hundreds_of_digits():
    text = decimal_text(term("Gamma(5/2, 1).ppf(1/3)"), 300)
    with mpmath.workdps(320):
        assert abs(mpmath.gammainc(2.5, 0, mpmath.mpf(text), regularized=True) * 3 - 1) < mpmath.mpf(10) ** -298


def test_what_cannot_be_certified_is_refused():
    with pytest.raises(NotCertifiedError):
        decimal_text(term("sin(2) - 2*sin(1)*cos(1)"), 10)


@pytest.mark.parametrize("expr", [term("x + 1", "x"), term("Normal(0, 1)")])
def test_only_a_closed_number_or_condition_has_a_value(expr):
    with pytest.raises(InputError):
        decimal_text(expr, 10)


def in_the_model(text, first, second):
    definitions = f'N1 = "1"\nN2 = "1"\n"H1(x)" = "min(1, max(0, {first}))"\n"H2(x)" = "min(1, max(0, {second}))"'
    (claim,) = load_text(f'use = ["model.toml"]\n[let]\n{definitions}\n[show]\nany = "true"', folder=PAPER)
    return claim.read(text).expr


@pytest.mark.parametrize(
    ("first", "second", "shifts", "rates", "expected"),
    [
        ("Normal(0, 1)", "Normal(0, 1)", ("1", "2"), ("1 - x", "1 - x"), "0.3829249225480262 0.9594987099377534"),
        ("Gumbel(0, 1)", "Gumbel(0, 1)", ("1", "2"), ("1 - x", "1 - x"), "0.3532243568039488 1.048334385516782"),
        ("FlatTop(1)", "FlatTop(1)", ("1", "2"), ("1 - x", "1 - x"), "0.25 1.25"),
        ("Normal(0, 1)", "Normal(0, 1)", ("1", "2"), ("1 - x", "1 - 3*x"), "0.3829249225480262 0.6170750774519738"),
        ("-Gumbel(0, 1)", "Gumbel(0, 1)", ("1", "9/8"), ("1 - x", "1 - x"), "0.3532243568039488 1.285592062881505"),
        (
            "Logistic(0, 1)",
            "Logistic(0, 1)",
            ("2*log(2)", "2*log(3)"),
            ("exp(-3*x)", "exp(-2*x)"),
            "0.3333333333333333 0.7419049481069946",
        ),
    ],
)
def test_reference_values_of_the_paper(first, second, shifts, rates, expected):
    groups = [f"{law}, {shift} + ({law})" for law, shift in zip((first, second), shifts, strict=True)]
    texts = [f"B({groups[0]})", f"C_fpr({', '.join(groups)})"]
    assert " ".join(decimal_text(in_the_model(text, *rates), 16) for text in texts) == expected
