"""The pytest plugin, as it is installed."""

import subprocess
import sys
from xml.etree import ElementTree

CLAIMS = """
[for_all]
x = "real"

[show]
holds = "x^2 >= 0"
fails = "x^2 > 0"

[show.known]
that = "x^2 >= x"
expect = "refuted"

[show.surprise]
that = "x^2 + 1 > 0"
expect = "refuted"
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_each_claim_is_a_test_and_a_bad_file_is_a_collection_error(tmp_path):
    (tmp_path / "squares.claim.toml").write_text(CLAIMS)
    (tmp_path / "typo.claim.toml").write_text('[show]\nclaim = "y > 0"\n')
    (tmp_path / "steps.claim.toml").write_text('[show.claim]\nthat = "1 > 0"\nproof = [{ by = "no-such-fact" }]\n')
    (tmp_path / "model.toml").write_text("not a claim file")
    flags = ["--lemmata-trials=100", "--lemmata-time=600", "--lemmata-explain", "--continue-on-collection-errors"]
    done = run_pytest(tmp_path, "--junitxml=out.xml", "--strict-markers", "-m", "lemmata", *flags)
    outcomes = {
        case.get("name"): "".join(part.text for part in case if part.tag in ("failure", "error"))
        for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    assert len(outcomes) == 6
    assert outcomes["holds"] == outcomes["known"] == ""
    assert "squares/fails is refuted, but should hold" in outcomes["fails"]
    assert "x^2 >= 0" in outcomes["fails"]
    assert "squares/surprise is proved, but should be refuted" in outcomes["surprise"]
    assert "show.claim: unknown name `y`" in outcomes["typo.claim.toml"]
    assert "`no-such-fact` is not" in outcomes["steps.claim.toml"]
    assert "Traceback" not in done.stdout
    assert done.returncode == 1


def test_a_project_without_claims_loads_no_numeric_library(tmp_path):
    (tmp_path / "test_light.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    assert 'lemmata.pytest_plugin' in sys.modules\n"
        "    assert not {'numpy', 'scipy', 'sympy', 'mpmath', 'flint', 'z3'} & sys.modules.keys()\n"
    )
    done = run_pytest(tmp_path)
    assert done.returncode == 0, done.stdout
