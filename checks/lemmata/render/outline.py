"""A report arranged by theorem: one section for each claim file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from lemmata.certificates.certificate import FOLDER, file_stem
from lemmata.checking.result import Report, Result
from lemmata.claims.claim import VERDICTS, Claim
from lemmata.claims.loading import SUFFIX
from lemmata.kernel.logic import Fact, Proved, Vacuous
from lemmata.language.documents import parse_document
from lemmata.render import wording

SUPPORTING = ("reduction", "lemma")
_LIBRARIES = ("lemmata", "python-flint", "z3-solver", "mpmath", "sympy", "numpy", "scipy")


@dataclass(frozen=True)
class Entry:
    claim: Claim
    result: Result

    @property
    def anchor(self) -> str:
        return file_stem(self.claim.id)

    @property
    def key(self) -> str:
        return self.claim.id.partition("/")[2]

    @property
    def proof(self) -> Proved | Vacuous | None:
        evidence = self.result.evidence
        return {"proved": evidence.proof, "vacuous": evidence.vacuity}.get(self.result.verdict)

    @property
    def is_supporting(self) -> bool:
        return self.claim.reading in SUPPORTING

    @property
    def was_searched(self) -> bool:
        """Whether its trials tell a reader anything."""
        return self.result.evidence.failure is None and self.result.coverage.trials > 0

    @property
    def files(self) -> dict[str, str]:
        """Its evidence in the report's folder, by what each file is."""
        kinds = {
            ("certificate", "json"): self.result.evidence.verdict() is not None,
            ("mpmath script", "py"): self.result.evidence.failure is not None,
            ("SMT-LIB", "smt2"): self.proof is not None and bool(self.proof.problems),
        }
        return {kind: f"{FOLDER}/{self.anchor}.{suffix}" for (kind, suffix), exists in kinds.items() if exists}


@dataclass(frozen=True)
class Section:
    name: str
    entries: Sequence[Entry]

    @property
    def first(self) -> Claim:
        return self.entries[0].claim

    @property
    def heading(self) -> str:
        return self.first.heading or self.name

    @property
    def anchor(self) -> str:
        return "file-" + file_stem(f"{self.name}/all")

    @property
    def statements(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.claim.reading]

    @property
    def readings(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.claim.reading not in ("", *SUPPORTING)]

    @property
    def is_supporting(self) -> bool:
        return not self.statements and not self.readings


@dataclass(frozen=True)
class Outline:
    report: Report
    sections: Sequence[Section]  # those that only support others come last

    @property
    def theorems(self) -> list[Section]:
        return [section for section in self.sections if not section.is_supporting]

    @property
    def entries(self) -> list[Entry]:
        return [entry for section in self.sections for entry in section.entries]

    @property
    def supporting(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_supporting]

    @property
    def surprises(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.result.as_expected]

    @property
    def has_readings(self) -> bool:
        return any(section.readings for section in self.sections)

    @property
    def statement_column(self) -> str:
        return "Under its regularity conditions" if self.has_readings else "Verdicts"

    @property
    def headline(self) -> str:
        parts = {
            "Statements": [entry for section in self.sections for entry in section.statements],
            "Literal readings and variants": [entry for section in self.sections for entry in section.readings],
            "Reductions and lemmas": self.supporting,
        }
        totals = " ".join(f"{name}: {tally(entries)}." for name, entries in parts.items() if entries)
        return totals + " The run was interrupted: this is what was known by then." * self.report.interrupted

    @property
    def notices(self) -> list[tuple[str, str]]:
        """The title and note of each shared file of definitions that has a note."""
        texts = {text: name for section in self.sections for name, text in section.first.origin.texts.items()}
        shared = [parse_document(text) for text, name in texts.items() if not name.endswith((SUFFIX, ".family.toml"))]
        return [(str(table.get("title", "")), str(table["note"])) for table in shared if table.get("note")]

    @property
    def facts(self) -> list[Fact]:
        """All that any proof rests on: the textbook's first, and then the rules of the language."""
        used = {fact for entry in self.entries if entry.proof for fact in entry.proof.facts}
        return sorted(used, key=lambda fact: (fact.is_rule, fact.name))

    @property
    def settings(self) -> str:
        options, versions = self.report.options, ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        trials = wording.counted(options.trials, "trial")
        return f"Seed {options.seed}; {trials} asked of each claim; {options.digits} digits. Versions: {versions}."


def tally(entries: Iterable[Entry]) -> str:
    counts = Counter(entry.result.verdict for entry in entries)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def by_verdict(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups = [[entry for entry in entries if entry.result.verdict == verdict] for verdict in VERDICTS]
    return [group for group in groups if group]


def outline(report: Report) -> Outline:
    files: dict[tuple[str, str], list[Entry]] = {}
    for claim, result in report.entries:
        files.setdefault((claim.id.partition("/")[0], claim.heading), []).append(Entry(claim, result))
    sections = [Section(name, entries) for (name, _), entries in files.items()]
    return Outline(report, sorted(sections, key=lambda section: section.is_supporting))
