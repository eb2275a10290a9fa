import tomllib

import pytest
from checked import CASES, case, checked

ANSWERS = tomllib.loads((CASES / "answers.toml").read_text())
ALLOWED = {"true": {"proved", "supported"}, "not proved": {"supported", "undecided", "refuted"}}


@pytest.mark.parametrize("name", ANSWERS)
def test_each_case_has_its_known_answer(name):
    answer = ANSWERS[name]["answer"]
    result = checked(case(name), trials=10_000 if answer == "refuted" else 1000)
    assert result.verdict in ALLOWED.get(answer, {answer})
    assert not result.internal_error
