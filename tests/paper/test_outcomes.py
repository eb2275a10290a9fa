"""The paper's 37 outcomes, and the committed report. tests/prove finds the proofs afresh."""

import json

import pytest
from checked import ROOT, checked
from commands.running import lemmata

from lemmata.claims.loading import claim_files, load_file

HOLDS = """
3.1/some-optimum 3.1/every-optimum-strict 3.2/threshold 3.2/posterior 4.1/first-best 4.1/second-best 4.2/convex
4.2/concave 5.1/some-optimum 5.1/every-optimum-strict 5.2/mirror 5.2/gap 5.3/sufficient 5.3/necessary A.1/if
5.4/named-families 5.4/mlrp 5.5/equal-ratio 5.5/weak 5.5/strict-repaired 5.6/symmetric 6.1/threshold 6.2/equal-crime
"""
FAILS = """
3.1/every-optimum 4.1/second-best-unreachable 4.1/hit-rate-police 4.2/concave-any-threshold 5.1/every-optimum
5.3/fixed-h A.1/only-if 5.4/unique-threshold 5.5/strict 5.5/strict-h 5.6/asymmetric 6.1/uniform-epsilon
6.1/proof-epsilon 6.2/others-too
"""
CLAIMS = {claim.id: claim for path in claim_files([ROOT / "theorems"]) for claim in load_file(path)}
REPORTED = {entry["id"]: entry for entry in json.loads((ROOT / "reports" / "report.json").read_text())["claims"]}
STALE = "reports/ is stale: run `make report`"


def test_the_report_has_the_outcomes_of_the_paper():
    expected = dict.fromkeys(HOLDS.split(), "proved") | dict.fromkeys(FAILS.split(), "refuted")
    assert len(expected) == 37
    assert {name: REPORTED[name]["verdict"] for name in expected} == expected


def test_the_report_lists_every_claim_as_expected_and_was_not_cut_short():
    assert list(REPORTED) == list(CLAIMS), STALE
    for name, entry in REPORTED.items():
        assert entry["statement"] == CLAIMS[name].conclusion.text, STALE
        assert entry["verdict"] in (
            ("proved", "supported") if CLAIMS[name].expect == "holds" else [CLAIMS[name].expect]
        )
        assert not entry.get("timed_out")


def test_the_certificates_of_the_report_still_verify_and_fit_the_claim_files():
    done = lemmata("verify", "reports", "theorems", "--jobs", 1, "--time", 600, folder=ROOT)
    assert done.returncode == 0, f"{STALE}\n{done.stdout[-2000:]}"


@pytest.mark.parametrize("name", [name for name, entry in REPORTED.items() if entry["verdict"] == "supported"])
def test_a_verdict_without_a_certificate_still_stands(name):
    assert checked(CLAIMS[name], trials=300).verdict == "supported", STALE


@pytest.mark.parametrize("name", FAILS.split())
def test_search_finds_the_counterexample_on_another_seed(name):
    assert checked(CLAIMS[name], seed=1, prove=False).verdict == "refuted"


def test_what_the_report_repairs_in_theorem_5_5():
    repairs = [repair.get("assume", "") for repair in REPORTED["5.5/strict"]["repairs"]]
    assert any("strictly_decreasing(H1" in text and "strictly_log_concave(F)" in text for text in repairs)
