# Written by Lemmata. It needs only mpmath, and prints each value beside the one that was certified.
# It is a second opinion and no proof: it tests shapes and finds extrema on grids.
# The exit status is 1 if anything differs.
#
# impossibility/unless-perfect is false at the witness in `main`.
#
# for all base1, base2: (0, 1); fpr, fnr: [0, 1]
# assume  base_rates: base1 != base2
# assume  someone_is_flagged: selection_rate(base1, fpr, fnr) > 0 and selection_rate(base2, fpr, fnr) > 0
# assume  equal_ppv: PPV(base1, fpr, fnr) == PPV(base2, fpr, fnr)
# show    fpr == 0 and fnr == 0


import sys
from functools import cache

from mpmath import mp, mpf

mp.dps, mp.trap_complex = 1000, True
# Two sides count as equal within TIE of their size, or within NOISE.
TIE, NOISE = mpf("1e-950"), mpf("1e-952")


def main():
    sys.stdout.reconfigure(errors="backslashreplace")
    global base1, base2, fpr, fnr
    base1 = mpf(1) / 2
    base2 = mpf(1) / 3
    fpr = mpf(0)
    fnr = mpf(1) / 2

    print("Witness")
    print('  base1 = 1/2')
    print('  base2 = 1/3')
    print('  fpr = 0')
    print('  fnr = 1/2')

    print("Domains and assumptions")
    show('base1 in (0, 1)', lambda: holds(0, "<", base1, "<", 1), 'true')
    show('base2 in (0, 1)', lambda: holds(0, "<", base2, "<", 1), 'true')
    show('fpr in [0, 1]', lambda: holds(0, "<=", fpr, "<=", 1), 'true')
    show('fnr in [0, 1]', lambda: holds(0, "<=", fnr, "<=", 1), 'true')
    show('base_rates', lambda: holds(base1, "!=", base2), 'true')
    show('someone_is_flagged', lambda: holds(selection_rate(base1, fpr, fnr), ">", 0) and holds(selection_rate(base2, fpr, fnr), ">", 0), 'true')
    show('equal_ppv', lambda: holds(PPV(base1, fpr, fnr), "==", PPV(base2, fpr, fnr)), 'true')

    print("Values")
    show('fpr', lambda: fpr, '0')
    show('fnr', lambda: fnr, '0.5')

    print("Conclusion")
    show("conclusion", lambda: holds(fpr, "==", 0) and holds(fnr, "==", 0), "false")
    finish()


def selection_rate(base, fpr, fnr):
    return base * (1 - fnr) + (1 - base) * fpr


def PPV(base, fpr, fnr):
    return base * (1 - fnr) / selection_rate(base, fpr, fnr)


# Nothing below is particular to this claim.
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


main()
