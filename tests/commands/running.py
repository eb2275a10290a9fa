"""The `lemmata` command, as a user runs it."""

import json
import subprocess
import sys

LEMMATA = [sys.executable, "-m", "lemmata"]


def lemmata(*arguments, folder=None):
    return subprocess.run([*LEMMATA, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=600)


def claims_in(output):
    return {claim["id"]: claim for claim in json.loads(output)["claims"]}
