import json
from pathlib import Path

import pytest
from bounds.inequalities import TRUE, claim_from, statement

from lemmata.claims.loading import load_file
from lemmata.kernel.bounds import check_bounds, describe
from lemmata.prove.bounds import prove_by_bounds

CASES = Path(__file__).parents[1] / "cases"
NAMES = "probit-logit erf-approximation sine-series nested-roots exp-cubic exp-tangent log-near-tie mills-ratio"
NAMES += " mills-rational far-integration-limit pinsker"


def is_proved(claim):
    evidence = prove_by_bounds(*statement(claim))
    return evidence is not None and check_bounds(*statement(claim), json.loads(json.dumps(evidence)))


@pytest.mark.parametrize("name", NAMES.split())
def test_a_case_is_proved(name):
    assert is_proved(load_file(CASES / f"{name}.claim.toml")[0])


@pytest.mark.parametrize("line", TRUE)
def test_an_inequality_is_proved(line):
    assert is_proved(claim_from(line))


def test_abstract_assumptions_are_dropped_and_an_abstract_goal_is_out_of_scope():
    context = "F in distribution & x in real ; F.cdf(x) > 1/2 ; x > 0 ; "
    assert is_proved(claim_from(context + "sin(x) < x"))
    assert prove_by_bounds(*statement(claim_from(context + "F.cdf(x) > 0"))) is None


def test_evidence_does_not_depend_on_names_or_on_variables_that_play_no_part():
    first = claim_from("x in [0, 2] & y in [0, x] ; sin(x) - sin(y) <= x - y")
    second = claim_from("x0 in real & x1 in [0, 2] & a in [0, x1] ; x0 > 3 ; sin(x1) - sin(a) <= x1 - a")
    assert check_bounds(*statement(second), prove_by_bounds(*statement(first)))


def test_contradictory_assumptions_prove_anything():
    assert is_proved(claim_from("x in [0, 3] ; sin(x) > x + 1/100 ; 1 < 0"))


def test_describe():
    assert describe([0]) == "1 box, interval arithmetic"
    assert describe([["cut", 0, "1"], 6, ["cut", 0, "2"], 0, 3]) == "3 boxes, Taylor forms of order up to 6"
