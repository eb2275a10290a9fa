# Written by Lemmata. It needs only mpmath, and prints each value beside the one that was certified.
# It is a second opinion and no proof: it tests shapes and finds extrema on grids.
# The exit status is 1 if anything differs.
#
# 6.1/uniform-epsilon is false at the witness in `main`.
#
# for all N1, N2: (0, oo); H1, H2: function [0, 1]; B1, B2, other1, other2: [0, 1]
# assume  survivors: decreasing(H1) and decreasing(H2)
# assume  continuous_H: continuous(H1) and continuous(H2)
# assume  second_is_riskier: all(H2(x) >= H1(x) for x in Interval(-1, 1))
# assume  wins: equal_crime_wins(B1, B2)
# assume  wider: other2 - other1 > B2 - B1
# show    equal_crime_wins(other1, other2)


import sys
from functools import cache

from mpmath import mp, mpf

mp.dps, mp.trap_complex = 50, True
# Two sides count as equal within TIE of their size, or within NOISE.
TIE, NOISE = mpf("1e-20"), mpf("1e-22")
LANDMARKS = [mpf(x) for x in ["0", "1/3", "1/2", "83/100", "1", "2", "5/2"]]  # the numbers in the claim and the witness


def main():
    sys.stdout.reconfigure(errors="backslashreplace")
    global N1, N2, H1, H2, B1, B2, other1, other2
    N1 = mpf(1)
    N2 = mpf(1)
    H1 = lambda t: min(mpf(1), max(mpf(0), mpf(1) / 2 - 2 * t))
    H2 = lambda t: min(mpf(1), max(mpf(0), mpf("0.83") - mpf(5) / 2 * t))
    B1 = mpf(0)
    B2 = mpf(1) / 2
    other1 = mpf(1) / 3
    other2 = mpf(1)

    print("Witness")
    print('  N1 = 1')
    print('  N2 = 1')
    print('  H1 = t -> min(1, max(0, 1/2 - 2*t))')
    print('  H2 = t -> min(1, max(0, 0.83 - 5/2*t))')
    print('  B1 = 0')
    print('  B2 = 1/2')
    print('  other1 = 1/3')
    print('  other2 = 1')

    print("Domains and assumptions")
    show('N1 in (0, oo)', lambda: holds(0, "<", N1, "<", oo), 'true')
    show('N2 in (0, oo)', lambda: holds(0, "<", N2, "<", oo), 'true')
    show('B1 in [0, 1]', lambda: holds(0, "<=", B1, "<=", 1), 'true')
    show('B2 in [0, 1]', lambda: holds(0, "<=", B2, "<=", 1), 'true')
    show('other1 in [0, 1]', lambda: holds(0, "<=", other1, "<=", 1), 'true')
    show('other2 in [0, 1]', lambda: holds(0, "<=", other2, "<=", 1), 'true')
    show('survivors', lambda: decreasing(H1) and decreasing(H2), 'true')
    show('continuous_H', lambda: continuous(H1) and continuous(H2), 'true')
    show('second_is_riskier', lambda: everywhere(lambda x: holds(H2(x), ">=", H1(x)), Interval(mpf(-1), mpf(1))), 'true')
    show('wins', lambda: equal_crime_wins(B1, B2), 'true')
    show('wider', lambda: holds(other2 - other1, ">", B2 - B1), 'true')

    print("Values")
    show('C_cr(other1, other2)', lambda: C_cr(other1, other2), '0')
    show('C_delta(other1, other2)', lambda: C_delta(other1, other2), '0')

    print("Conclusion")
    show("conclusion", lambda: equal_crime_wins(other1, other2), "false")
    finish()


def crime(x1, x2):
    return N1 * H1(x1) + N2 * H2(x2)


def C_delta(B1, B2):
    return crime(min(B1, B2), min(B1, B2))


def crime_can_be_equal(B1, B2):
    return holds(H1(B1), "<=", H2(-B2)) and holds(H2(B2), "<=", H1(-B1))


def C_cr(B1, B2):
    return (N1 + N2) * max(H1(B1), H2(B2)) if crime_can_be_equal(B1, B2) else oo


def equal_crime_wins(B1, B2):
    return holds(C_cr(B1, B2), "<", C_delta(B1, B2))


# Nothing below is particular to this claim.
oo = mp.inf
DIFFERENCES = []
Reals = -oo, oo, False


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


def everywhere(condition, over):
    """On a grid."""
    return all([condition(x) for x in grid(over, 96)])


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


def continuous(u, over=Reals):
    """A law has no atom. A function's change over each cell of the grid shrinks as the cell is halved."""
    if not callable(u):
        return not u.atoms
    points = near(over)
    for a, b in zip(points, points[1:]):
        for _ in range(80):
            middle = (a + b) / 2
            a, b = (a, middle) if abs(u(middle) - u(a)) > abs(u(b) - u(middle)) else (middle, b)
        if abs(u(b) - u(a)) > 1e-6 * max(1, abs(u(a))):
            return False
    return True


main()
