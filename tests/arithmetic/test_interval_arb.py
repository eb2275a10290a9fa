"""What the intervals and the exact layer assume of python-flint."""

from fractions import Fraction

import pytest
from flint import acb, arb, ctx, fmpq, fmpq_mpoly_ctx, fmpz

from lemmata.arithmetic.intervals import exactly, fraction, precision
from lemmata.arithmetic.intervals.gauss import HOLOMORPHIC
from lemmata.arithmetic.intervals.interval import INF, MINUS_INF, ONE, from_ball, negative


def test_precision_is_restored_even_after_an_error():
    before = ctx.prec
    with pytest.raises(ZeroDivisionError), precision(999):
        raise ZeroDivisionError
    assert ctx.prec == before


@pytest.mark.parametrize("bits", [8, 53, 200])
def test_the_ends_of_a_ball_are_exact_and_rounded_outward(bits):
    with precision(400):
        ball = arb(fmpq(-1, 3))
    with precision(bits):
        assert ball.lower().is_exact()
        assert fraction(ball.lower()) < Fraction(-1, 3) < fraction(ball.upper())


def test_long_numbers_are_made_negated_and_compared_without_rounding():
    with precision(8):
        x, y = arb(3**200), arb((3**200 + 1, 0))
        assert fraction(x) == 3**200 == fraction(exactly(3**200).hi) == -fraction(negative(x))
        assert x < y
        assert x != y
        assert max(x, y) is y
        assert not (-x).is_exact()


def test_infinities_are_exact_and_ordered():
    assert MINUS_INF < arb((1, 10**30)) < INF
    assert INF.upper() == INF.lower() == INF == negative(MINUS_INF)
    assert not any(x.is_finite() for x in (INF, INF + MINUS_INF, INF + ONE))


def test_a_function_gives_no_finite_ball_at_a_pole_or_off_its_domain():
    around_zero = arb(0, 0.25)
    balls = [1 / around_zero, around_zero.log(), around_zero.sqrt(), around_zero.gamma(), (around_zero - 3).digamma()]
    balls += [arb(0).log(), arb(0).erfcinv(), arb(2).erfcinv(), arb(-1).log1p(), arb(0).lgamma(), arb(0).digamma()]
    assert not any(from_ball(ball).bounded for ball in balls)


def test_floor_and_whole_numbers_are_told_exactly():
    with precision(8):
        x = arb((2**100 + 1, -1))
        assert not x.is_integer()
        assert x.floor().lower() <= arb(2**99) <= x.floor().upper()
        assert not arb(1, 1e-9).is_integer()


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("div", (1, 0)),
        ("pow", (0, -2)),
        ("pow", (-1, 0.5)),
        ("tan", (1.57,)),
        ("tanh", (1.57j,)),
        ("gamma", (-2,)),
        ("digamma", (0,)),
        *((name, (-2,)) for name in ("sqrt", "log", "log1p", "lgamma", "asin")),
        ("atan", (2j,)),
        ("gamma_p", (0.5, -1)),
        ("gamma_q", (0.5, -1)),
        ("beta_i", (0.5, 0.5, 2)),
    ],
)
def test_a_complex_box_on_a_pole_or_a_cut_gives_no_finite_ball(name, args):
    balls, varying = [acb(arg) for arg in args], 0 if name == "pow" else -1
    balls[varying] += acb(arb(0, 0.1), arb(0, 0.1))
    assert not HOLOMORPHIC[name](*balls).is_finite()


def test_gauss_nodes_and_weights_are_enclosed():
    rule = [arb.legendre_p_root(8, k, weight=True) for k in range(8)]
    assert sum(weight * x**14 for x, weight in rule).overlaps(arb(2) / 15)


def test_a_partial_factorisation_multiplies_back():
    n = 12 * (2**127 - 1) * (2**89 - 1) ** 2
    product = 1
    for factor, power in fmpz(n).factor_smooth(16):
        product *= int(factor) ** int(power)
    assert product == n


def test_a_resultant_eliminates_the_variable_at_a_position():
    z, y = fmpq_mpoly_ctx.get(("x", 2), "lex").gens()
    assert (z - y - 1).resultant(y**2 - 2, 1) == z**2 - 2 * z - 1
