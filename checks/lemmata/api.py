"""Lemmata from Python: `load` or build a `Claim`, and `check` it."""

import io
import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeAlias, overload

from lemmata.checking import result as checked
from lemmata.claims import claim as stated
from lemmata.claims.loading import SUFFIX, claim_files, load_file, load_text
from lemmata.composing import Composer, as_toml, domain_of_symbol
from lemmata.explain.explanation import Explanation, Need, Repair, Violation
from lemmata.language import limits
from lemmata.language.errors import InputError, located, suggestion
from lemmata.options import Options

__all__ = ["Claim", "InputError", "Result", "Results", "check", "load"]

Expression: TypeAlias = Any  # a string in the claim language, or a SymPy expression, which has no type to name
AnyPath: TypeAlias = str | os.PathLike[str]
_DEFAULTS = Options()


class Claim:
    """For all these variables, under these assumptions, this conclusion. The arguments are those of a claim file.

    `Claim("x + 1/x >= 2", for_all={"x": "(0, oo)"})`. Anything that cannot be read raises `InputError` here.
    """

    def __init__(
        self,
        that: Expression,
        *,
        for_all: Mapping[Any, Expression] | None = None,
        let: Mapping[Any, Expression] | None = None,
        assume: Mapping[str, Expression] | Sequence[Expression] | Expression = (),
        use: Sequence[AnyPath] | AnyPath = (),
        proof: Sequence[Mapping[str, Any] | str] = (),
        expect: str = "holds",
        title: str = "",
        name: str = "claim",
    ) -> None:
        composer = Composer()
        if not isinstance(assume, Mapping):
            listed = assume if isinstance(assume, list | tuple) else [assume]
            assume = {f"assumption_{number}": entry for number, entry in enumerate(listed, 1)}
        tables: dict[str, dict[str, str]] = {}
        for heading, given, write in (
            ("for_all", for_all or {}, composer.domain),
            ("let", let or {}, composer.expression),
            ("assume", assume, composer.condition),
        ):
            if not isinstance(given, Mapping):
                raise InputError("this must be a dictionary, by name", key=heading)
            tables[heading] = {}
            for key, value in given.items():
                with located(key=f"{heading}.{key}"):
                    tables[heading][composer.name(key)] = write(value)
        with located(key="that"):
            entry = {"that": composer.condition(that), "expect": "" if expect == "holds" else expect, "proof": [*proof]}
        declared = {*tables["for_all"], *tables["let"]}
        implied = {key: domain_of_symbol(symbol) for key, symbol in composer.symbols.items() if key not in declared}
        tables["for_all"] = dict(sorted(implied.items())) | tables["for_all"]
        used = [Path(path).as_posix() for path in ([use] if isinstance(use, str | os.PathLike) else use)]
        text = as_toml({"title": title, "use": used, **tables, "show": {name: entry}})
        self._folder = Path.cwd()
        (self.parsed,) = load_text(text, "python", Path())
        for hidden in sorted(composer.built_in & {*self.parsed.scope.values, *self.parsed.scope.definitions}):
            raise InputError(f"`{hidden}` is both a name of yours and a function or constant of SymPy's; rename yours")

    @classmethod
    def _from_file(cls, parsed: stated.Claim, folder: Path) -> "Claim":
        claim = cls.__new__(cls)
        claim.parsed, claim._folder = parsed, folder.absolute()
        return claim

    @property
    def id(self) -> str:
        return self.parsed.id

    @property
    def text(self) -> str:
        """The claim file that states it: exactly what is checked."""
        return self.parsed.origin.texts[self.parsed.origin.file]

    def save(self, path: AnyPath) -> Path:
        """Write that file, with the paths in it made relative to its new place."""
        from lemmata.render.files import write_atomically

        target, table = Path(path), tomllib.loads(self.text.lstrip("\ufeff"), parse_float=Decimal)
        if not target.name.endswith(SUFFIX):
            raise InputError(f"a claim file is called NAME{SUFFIX}", file=str(target))

        def moved(name: str) -> str:
            return Path(os.path.relpath(self._folder / name, target.absolute().parent)).as_posix()

        used, data = table.get("use", []), table.get("data", {})
        table["use"] = [moved(name) for name in ([used] if isinstance(used, str) else used)]
        table["data"] = {key: {**entry, "file": moved(entry["file"])} for key, entry in data.items()}
        in_order = dict(sorted(table.items(), key=lambda item: isinstance(item[1], dict)))
        write_atomically(target, as_toml(in_order) if used or data else self.text)
        return target

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {' '.join(self.parsed.conclusion.text.split())}>"


@dataclass(frozen=True, repr=False)
class Result:
    """True if the claim is `proved` or `supported`. It prints as on the command line, and renders in a notebook."""

    claim: Claim
    details: checked.Result  # the evidence, the coverage, and all else that a report shows
    options: Options

    @property
    def verdict(self) -> str:
        return self.details.verdict

    @property
    def as_expected(self) -> bool:
        return self.details.as_expected

    @property
    def witness(self) -> dict[str, str]:
        """The certified counterexample, with exact values in the claim language. Empty if there is none."""
        return dict(self.details.witness)

    @property
    def trials(self) -> int:
        return self.details.coverage.trials

    @property
    def reason(self) -> str:
        """Why it is undecided, or why it is only supported."""
        return self.details.reason

    @property
    def _explanation(self) -> Explanation:
        if not self.options.explain:
            raise ValueError("this comes only with check(..., explain=True)")
        return self.details.explanation or Explanation()

    @property
    def assumptions(self) -> Mapping[str, Need]:
        return self._explanation.assumptions

    @property
    def repairs(self) -> tuple[Repair, ...]:
        return self._explanation.repairs

    @property
    def worst(self) -> Violation | None:
        return self._explanation.worst

    def write_report(self, folder: AnyPath) -> None:
        Results([self]).write_report(folder)

    def __bool__(self) -> bool:
        return self.verdict in checked.PASSING

    def __repr__(self) -> str:
        return repr(Results([self]))

    def _repr_html_(self) -> str:
        from lemmata.render.notebook import fragment

        return str(fragment(self.claim.parsed, self.details, self.options))


class Results(tuple[Result, ...]):
    """True if there are some and each is, so that `assert check(claims)` means what it says."""

    def _report(self) -> checked.Report:
        options = self[0].options if len(self) else _DEFAULTS
        return checked.Report([(result.claim.parsed, result.details) for result in self], options)

    def write_report(self, folder: AnyPath) -> None:
        """What `--report` writes, with the certificates."""
        from lemmata.render.folder import prepare_report, write_report

        prepare_report(Path(folder), [result.claim.parsed for result in self])
        write_report(self._report(), Path(folder))

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)

    def __repr__(self) -> str:
        from rich.console import Console

        from lemmata.render.terminal import show_report

        text = io.StringIO()
        show_report(self._report(), Console(file=text, width=110, color_system=None, force_jupyter=False))
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        return "\n".join(result._repr_html_() for result in self)


def load(path: AnyPath, only: str | None = None) -> list[Claim]:
    """The claims of a file, or of all the files under a folder. `only` keeps those with that key or id."""
    claims = [Claim._from_file(claim, file.parent) for file in claim_files([Path(path)]) for claim in load_file(file)]
    chosen = [claim for claim in claims if only in (None, claim.id, claim.parsed.origin.key)]
    if not chosen:
        hint = suggestion(only or "", [claim.parsed.origin.key for claim in claims])
        raise InputError(f"there is no claim `{only}`{hint}", file=str(path))
    return chosen


@overload
def check(
    claims: Claim,
    *,
    seed: int = ...,
    trials: int = ...,
    time: float = ...,
    digits: int = ...,
    prove: bool = ...,
    explain: bool = ...,
    jobs: int | None = ...,
) -> Result: ...


@overload
def check(claims: Iterable[Claim], **options: float | None) -> Results: ...


def check(claims: Claim | Iterable[Claim], **options: Any) -> Result | Results:
    """One result for a claim, and a tuple of them for several. The options are those of `lemmata check`."""
    from lemmata.checking.session import run_checks

    several = isinstance(claims, Iterable) and not isinstance(claims, str)
    listed: list[Any] = [*claims] if several and not isinstance(claims, Claim) else [claims]
    if not all(isinstance(claim, Claim) for claim in listed):
        raise TypeError("check takes claims: write check(Claim(...)) or check(load(path))")
    jobs, settings = options.pop("jobs", None), Options(**options)
    for name, value, is_valid in (
        ("seed", settings.seed, isinstance(settings.seed, int) and settings.seed >= 0),
        ("trials", settings.trials, isinstance(settings.trials, int) and settings.trials >= 1),
        ("time", settings.time, settings.time > 0),
        ("digits", settings.digits, isinstance(settings.digits, int) and 15 <= settings.digits <= limits.DIGITS),
        ("jobs", jobs, jobs is None or jobs >= 1),
    ):
        if not is_valid:
            raise InputError(f"{value!r} is out of range, or is not a whole number", key=name)
    outcomes = run_checks([claim.parsed for claim in listed], settings, jobs)
    if any(outcome.interrupted for outcome in outcomes):
        raise KeyboardInterrupt
    for outcome in outcomes:
        if outcome.internal_error:
            raise RuntimeError(f"Lemmata failed on {outcome.id}. This is a bug in Lemmata:\n{outcome.internal_error}")
    results = Results(Result(claim, outcome, settings) for claim, outcome in zip(listed, outcomes, strict=True))
    return results if several else results[0]
