"""Check claims from Python."""

from collections.abc import Callable, Iterable
from typing import Any, TypedDict, Unpack, overload

from lemmata.api.claim import Claim
from lemmata.api.results import Result, Results
from lemmata.language import limits
from lemmata.language.errors import InputError, suggestion
from lemmata.options import Options


class Settings(TypedDict, total=False):
    seed: int
    trials: int
    time: float
    digits: int
    prove: bool
    explain: bool
    jobs: int


_WANTED: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "seed": ("a whole number, 0 or more", lambda value: type(value) is int and value >= 0),
    "trials": ("a whole number, 1 or more", lambda value: type(value) is int and value >= 1),
    "time": ("a positive number of seconds", lambda value: type(value) in (int, float) and value > 0),
    "digits": (
        f"a whole number from 15 to {limits.DIGITS}",
        lambda value: type(value) is int and 15 <= value <= limits.DIGITS,
    ),
    "prove": ("True or False", lambda value: type(value) is bool),
    "explain": ("True or False", lambda value: type(value) is bool),
    "jobs": ("a whole number, 1 or more", lambda value: type(value) is int and value >= 1),
}


@overload
def check(claims: Claim, **settings: Unpack[Settings]) -> Result: ...


@overload
def check(claims: Iterable[Claim], **settings: Unpack[Settings]) -> Results: ...


def check(claims: Claim | Iterable[Claim], **settings: Any) -> Result | Results:
    """One result for a claim, and a tuple of them for several. The settings are the options of `lemmata check`."""
    from lemmata.checking.session import run_checks

    listed: list[Any] = list(claims) if isinstance(claims, Iterable) and not isinstance(claims, str) else [claims]
    if not all(isinstance(claim, Claim) for claim in listed):
        raise TypeError("check takes claims: write check(Claim(...)) or check(load(path))")
    for name, value in settings.items():
        if name not in _WANTED:
            raise TypeError(f"check has no setting `{name}`{suggestion(name, _WANTED)}")
        wanted, is_valid = _WANTED[name]
        if not is_valid(value):
            raise InputError(f"this must be {wanted}, not {value!r}", key=name)
    jobs = settings.pop("jobs", None)
    options = Options(**settings)
    outcomes = run_checks([claim.parsed for claim in listed], options, jobs)
    if any(outcome.interrupted for outcome in outcomes):
        raise KeyboardInterrupt
    for outcome in outcomes:
        if outcome.internal_error:
            raise RuntimeError(f"Lemmata failed on {outcome.id}. This is a bug in Lemmata:\n{outcome.internal_error}")
    results = Results(Result(claim, outcome, options) for claim, outcome in zip(listed, outcomes, strict=True))
    return results[0] if isinstance(claims, Claim) else results
