"""Time and peak memory of `lemmata audit`, with its page, on large generated tables.

python benchmarks/audit_scale.py --rows 1000000 10000000
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

KINDS = {
    "deciles": "scores from 1 to 10",
    "continuous": "every score different",
    "wide": "deciles, and 50 columns more",
}
GROUPS = np.array(["North", "South", "East", "West", "Centre", "Islands"])
SHARES = [0.5, 0.3, 0.1, 0.05, 0.04, 0.01]
BLOCK = 20_000
COMMAND = "import typer; from lemmata.audit.command import audit; typer.run(audit)"


def write_table(path: Path, rows: int, kind: str) -> None:
    rng = np.random.default_rng(0)
    extra = "".join(f",c{index}" for index in range(50 if kind == "wide" else 0))
    with path.open("w", encoding="utf-8") as file:
        file.write(f"id,group,score,outcome{extra}\n")
        for start in range(0, rows, BLOCK):
            size = min(BLOCK, rows - start)
            risk = rng.beta(2, 3, size)
            scores = 10 * risk if kind == "continuous" else np.ceil(10 * risk).astype(int)
            columns = np.arange(start, start + size), rng.choice(GROUPS, size, p=SHARES), scores, rng.binomial(1, risk)
            cells = zip(*(column.tolist() for column in columns), strict=True)
            file.writelines(f"{person},{group},{score},{outcome}{extra}\n" for person, group, score, outcome in cells)


def measure(table: Path, rows: int) -> str:
    options = ["--group", "group", "--score", "score", "--outcome", "outcome", "--threshold", "5", "--json"]
    output = table.with_suffix(".json")
    started = time.perf_counter()
    with output.open("w") as file:
        command = [sys.executable, "-c", COMMAND, str(table), *options, "--report", str(table.parent)]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
    wall = time.perf_counter() - started
    if status or sum(group["n"] for group in json.loads(output.read_text())["groups"].values()) != rows:
        raise SystemExit("The audit failed, or lost rows.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{wall:.1f} s wall, {usage.ru_utime + usage.ru_stime:.1f} s CPU, {peak / 1e6:,.0f} MB peak"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        for rows in arguments.rows:
            for kind in arguments.kinds:
                write_table(table, rows, kind)
                size = f"{table.stat().st_size / 1e6:,.0f} MB"
                print(f"{rows:,} rows, {KINDS[kind]}, {size}: {measure(table, rows)}", flush=True)


if __name__ == "__main__":
    main()
