"""What `lemmata verify` found, for a terminal or as JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from lemmata.certificates.verdicts import Checked
from lemmata.certificates.verification import Verification
from lemmata.render.text import visible

_FEW = 5  # with more, each statement is cut down to its conclusion


def as_json(outcome: Verification) -> str:
    certificates = [
        {"verified": not entry.problem}
        | {name: dict(value) if name == "values" else value for name, value in asdict(entry).items() if value}
        for entry in outcome.checked
    ]
    rest = {"uncertified": dict(outcome.uncertified), "left_over": list(outcome.left_over)}
    document = {"format": 1, "verified": outcome.exit_status == 0, "certificates": certificates, **rest}
    return json.dumps(document, indent=1) + "\n"


def show_verification(outcome: Verification, console: Console, full: bool = False) -> None:
    full = full or len(outcome.checked) <= _FEW
    for entry in outcome.checked:
        badge = ("REFUSED ", "bold red") if entry.problem else ("VERIFIED", "bold green")
        finding = entry.id or entry.path if entry.problem else f"{entry.id} is {entry.verdict}"
        console.print(Text.assemble(badge, " ", visible(finding)))
        for line in entry.problem.split("\n") if entry.problem else _details(entry, full):
            console.print(Padding(Text(visible(line)), (0, 0, 0, 9), expand=False))
    console.print()
    for line in _totals(outcome, full):
        console.print(Text(visible(line)))


def _details(entry: Checked, full: bool) -> Iterator[str]:
    said = entry.statement
    assert said is not None
    if full:
        yield from (f"for all {name}: {domain}" for name, domain in said["for_all"].items())
        yield from (f"let     {heading} = {text}" for heading, text in said["let"].items())
        yield from (f"data    {name}: {about}, as the certificate tallies it" for name, about in entry.data.items())
        yield from (f"assume  {name}: {text}" for name, text in said["assume"].items())
        yield from (f"assume  {name} has a density" for name in entry.with_density)
    yield f"show    {said['that']}"
    if full:
        heading = "example" if entry.verdict == "proved" else "fails at"
        if entry.instance:
            yield f"{heading:7} " + ", ".join(f"{name} = {value}" for name, value in entry.instance.items())
        yield from (f"where   {label} = {value}" for label, value in entry.values)
        if entry.facts:
            yield f"facts   {', '.join(entry.facts)}"
    # Always shown: from a false declaration, a stranger could prove anything.
    yield from (f"ONLY IF {line}" for line in entry.rests_on)


def _totals(outcome: Verification, full: bool) -> Iterator[str]:
    good = [entry for entry in outcome.checked if not entry.problem]
    yield f"{len(good)} verified, {len(outcome.checked) - len(good)} refused."
    if good:
        compared = sum(bool(entry.compared_with) for entry in good)
        yield f"Compared with the claim files as they are now: {compared} of {len(good)}."
    if good and not full:
        yield "--full shows the domains, definitions and assumptions too."
    if outcome.uncertified:
        counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(outcome.uncertified.values()).items())
        yield f"Not checked, since these verdicts have no certificate: {counts}."
    if outcome.left_over:
        yield f"Not checked, since the report does not list them: {', '.join(outcome.left_over)}."
