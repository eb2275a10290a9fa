"""Checking claims from Python."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest

from lemmata import Claim, InputError, check

QUICK = {"trials": 200, "time": 600, "jobs": 1}
TRUE = Claim("x^2 >= x", for_all={"x": "real"}, assume={"large": "x >= 1"}, name="true")
FALSE = Claim("x^2 >= x", for_all={"x": "real"}, title="<script>alert(1)</script>", name="false")


@pytest.fixture(scope="module")
def results():
    return check([TRUE, FALSE], explain=True, **QUICK)


def test_results_come_in_order_and_are_true_only_if_they_pass(results):
    assert [(result.verdict, bool(result)) for result in results] == [("proved", True), ("refuted", False)]
    assert not results
    assert not check([])


def test_the_witness_is_exact(results):
    assert 0 < Fraction(results[1].witness["x"]) < 1


def test_the_explanation_is_at_hand(results):
    assert results[0].assumptions["large"].needed
    assert results[0].equality == {"x": "1"}
    assert "x >= 1" in [repair.assume for repair in results[1].repairs]


def test_a_result_renders_as_text_and_in_a_notebook(results):
    assert "x^2 >= x is false at" in repr(results[1])
    page = results._repr_html_()
    assert "<math" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_a_report_is_written(results, tmp_path):
    results.write_report(tmp_path)
    proved, refuted = json.loads((tmp_path / "report.json").read_text())["claims"]
    assert proved["assumptions"]["large"]["needed"] is True
    assert 0 < Fraction(proved["assumptions"]["large"]["witness"]["x"]) < 1
    assert ("x >= 1", "proved") in [(repair.get("assume"), repair["verdict"]) for repair in refuted["repairs"]]
    with pytest.raises(InputError, match="give each its own"):
        type(results)([results[0], results[0]]).write_report(tmp_path)


def test_repairs_are_not_silently_empty_without_explain():
    result = check(FALSE, **QUICK)
    with pytest.raises(ValueError, match="explain=True"):
        _ = result.repairs


@pytest.mark.parametrize(
    "settings", [{"trials": 0}, {"trials": 1e4}, {"seed": -1}, {"time": "1"}, {"digits": 5}], ids=str
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))}: this must be"):
        check(TRUE, **settings)


def test_misuse_says_what_to_write():
    with pytest.raises(TypeError, match="did you mean `trials`"):
        check(TRUE, trails=5)
    with pytest.raises(TypeError, match=r"check\(load\(path\)\)"):
        check("mine.claim.toml")


def test_a_script_needs_no_main_guard_and_may_run_an_event_loop(tmp_path):
    """A notebook calls `check` from inside its event loop."""
    script = tmp_path / "script.py"
    script.write_text(
        "import asyncio, lemmata\n"
        "print('start')\n"
        "claims = [lemmata.Claim(text, for_all={'x': 'real'}) for text in ('x > 0', 'x < 0')]\n"
        "async def cell():\n"
        "    return lemmata.check(claims, jobs=2, time=600)\n"
        "print(*(result.verdict for result in asyncio.run(cell())))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "start\nrefuted refuted\n"
