import io
from dataclasses import replace

from render.results import report_of, study
from rich.console import Console

from lemmata.explain.explanation import Explanation, Need, Repair, Violation
from lemmata.render.terminal import show_report


def shown(report):
    screen = io.StringIO()
    show_report(report, Console(file=screen, width=80))
    return screen.getvalue()


def explained(key, explanation):
    claim, result = next(entry for entry in study().entries if entry[0].origin.key == key)
    return shown(report_of((claim, replace(result, explanation=explanation))))


def test_a_table_and_then_each_witness_with_its_sides_and_definitions():
    text = shown(study())
    assert "FAIL  study/square   refuted    witness, as expected\n" in text
    assert (
        "  x^2 >= 2*half is false at\n    x = 1/2\n  where\n    x^2    = 0.25\n    2*half = 0.5\n    half   = 0.25\n"
    ) in text
    assert text.endswith("3 proved, 3 refuted, 1 undefined, 1 vacuous. All as expected.\n")
    assert all(len(line) <= 80 and line == line.rstrip() for line in text.split("\n"))


def test_repairs_and_the_worst_violation():
    worst = Violation({"x": "0.4"}, (("x^2", "0.16"),))
    text = explained("square", Explanation(repairs=(Repair("proved", assume="x >= 1"),), worst=worst))
    assert "The worst violation found:\n    x = 0.4\n  where\n    x^2 = 0.16\n" in text
    assert "Repairs:\n    proved     assume also x >= 1\n" in text


def test_assumptions_and_their_parts():
    parts = (Need("x <= 2", True, {"x": "3"}, "refuted"), Need("x > 0", False), Need("x != 1", None, trials=1200))
    text = explained("bounded", Explanation({"small": Need("", True, {"x": "3"}, "undefined", parts=parts)}))
    assert (
        "  - small is needed: without it the claim is undefined at x = 3\n"
        "    - x <= 2 is needed: without it the claim is false at x = 3\n"
        "    - x > 0 is not needed: without it the claim is proved\n"
        "    - x != 1 is unknown: without it there is no proof, and no counterexample in\n"
        "      1,200 trials\n"
    ) in text


def test_where_equality_holds():
    assert "Equality is certified at x = 0.\n" in explained("tangent", Explanation(equality={"x": "0"}))
