"""The report in a terminal: a table of verdicts, and then whatever needs attention."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lemmata.checking.result import Report, Result
from lemmata.claims.claim import VERDICTS, Claim
from lemmata.explain.explanation import Explanation
from lemmata.render import wording
from lemmata.render.text import visible

_COLOURS = {"PASS": "green", "FAIL": "red", "OPEN": "yellow"}
_FEW_CLAIMS = 3  # with more, how hard search looked is left to the table and the written report


def _plain(text: str, style: str = "") -> Text:
    return Text(visible(" ".join(text.split())), style)


def show_report(report: Report, console: Console) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("", "Claim", "Verdict", "Basis"):
        table.add_column(heading, overflow="fold")
    for result in report.results:
        aside = (
            "" if result.expect == "holds" else " (expected)" if result.as_expected else f" (expected {result.expect})"
        )
        badge = _plain(result.shown_as, f"bold {_COLOURS[result.shown_as]}")
        table.add_row(badge, _plain(result.id), _plain(result.verdict + aside), _plain(wording.basis(result)))
    console.print(table)
    for claim, result in report.entries:
        details = list(_details(claim, result, report))
        if details:
            console.print()
            title = claim.title or claim.heading
            console.print(_plain(f"{result.id}: {title}" if title else result.id, f"bold {_COLOURS[result.shown_as]}"))
            for part in details:
                console.print(Padding(part, (0, 0, 0, 2), expand=False))
    counts = Counter(result.verdict for result in report.results)
    surprises = sum(not result.as_expected for result in report.results)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    outcome = (
        "Interrupted" if report.interrupted else f"{surprises} not as expected" if surprises else "All as expected"
    )
    console.print()
    console.print(_plain(f"{tally}. {outcome}.", "bold"))


def _pairs(rows: Iterable[tuple[str, str]], sign: str = "=") -> Table:
    grid = Table.grid(padding=(0, 1))
    for _ in range(3):
        grid.add_column(overflow="fold")
    for name, value in rows:
        grid.add_row(_plain(name, "cyan"), sign, _plain(value))
    return grid


def _details(claim: Claim, result: Result, report: Report) -> Iterator[RenderableType]:
    failure, few = result.evidence.failure, len(report.entries) <= _FEW_CLAIMS
    if failure is not None:
        fault = "is false" if result.verdict == "refuted" else "has no value"
        yield _plain(f"{claim.conclusion.text} {fault}{' at' * bool(result.witness)}")
        yield _pairs(result.witness.items())
        if failure.values:
            yield _plain("where")
            yield _pairs(failure.values)
    if result.verdict == "undecided" or (few and result.reason):
        yield _plain(f"{'Undecided' if result.verdict == 'undecided' else 'Not proved'}: {result.reason}.")
    if result.suspect:
        yield _pairs(result.suspect.items())
    if result.stuck is not None:
        yield _plain(wording.stuck_step(result.stuck))
    if result.verdict == "supported" and (few or result.explanation):
        yield from map(_plain, wording.effort(result.coverage, report.options.digits))
    if few or failure or result.replayed or result.timed_out:
        yield from map(_plain, wording.caveats(claim, result))
    if result.rests_on and few:
        yield _plain(f"Rests on these declarations: {'; '.join(result.rests_on)}.", "dim")
    if result.explanation is not None:
        yield from _explained(result.explanation)


def _explained(explanation: Explanation) -> Iterator[RenderableType]:
    if explanation.worst is not None:
        yield _plain("The worst violation found:")
        yield _pairs([*explanation.worst.witness.items(), *explanation.worst.values])
    if explanation.repairs:
        yield _plain("Repairs:")
        yield _pairs(((repair.verdict, wording.repair(repair)) for repair in explanation.repairs), "")
    for name, need in explanation.assumptions.items():
        yield _pairs([(name, wording.need(need)), *((part.text, wording.need(part)) for part in need.parts)], "is")
