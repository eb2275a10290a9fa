"""True claims of many kinds, each with a twin that a small edit makes false."""

from pathlib import Path


def _pair(line):
    true, edit = line.split(" //")
    old, new = edit[1:].split(" =>")
    assert old in true, line
    return true, true.replace(old, new[1:], 1)


LINES = Path(__file__).with_suffix(".txt").read_text().splitlines()
PAIRS = [_pair(line) for line in LINES if line and not line.startswith("#")]
