"""The `lemmata` command."""

import os
import sys

import typer

from lemmata.audit.command import audit
from lemmata.commands import check, small, verify

app = typer.Typer(
    help="Check a theorem before a referee does.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("check", help="Check these claim files, or all of them under a folder.")(check.command)
app.command("paper", help="Check the bundled paper, or just these results of it, such as 5.5.")(check.command)
# Unknown options are let through, since an expression may start with a minus sign.
app.command("eval", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(small.evaluate)
app.command()(verify.verify)
app.command()(audit)
app.command()(small.families)
app.command()(small.new)


def main() -> None:
    # The work is shared among processes, so NumPy's own threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setrecursionlimit(10_000)
    app()
