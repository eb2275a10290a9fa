import mpmath
import pytest
from flint import arb, ctx

from lemmata.arithmetic import incomplete_gamma


@pytest.mark.parametrize("shape", [0.25, 49, 51.5, 700.25, 20_000])
@pytest.mark.parametrize("share", [0.001, 0.3, 0.875, 0.96875, 1, 1.125, 3])
def test_the_lower_function_holds_the_value_of_mpmath_and_keeps_its_digits(shape, share):
    x = shape * share
    with ctx.workprec(150):
        ball = incomplete_gamma.lower(arb(shape), arb(x))
    with mpmath.workdps(250), ctx.workprec(900):
        a, z = mpmath.mpf(shape), mpmath.mpf(x)
        series = mpmath.hyp1f1(1, a + 1, z, maxterms=10**6)
        value = arb(mpmath.nstr(mpmath.exp(a * mpmath.log(z) - z - mpmath.loggamma(a + 1)) * series, 240))
        assert ball.overlaps(value * arb(1, 1e-230))
    assert ball.rel_accuracy_bits() > 90


def test_a_huge_shape_gives_no_more_than_the_range():
    assert incomplete_gamma.lower(arb(1e14), arb(1e14)).contains(arb(0.5, 0.4))
