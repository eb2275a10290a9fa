"""Lemmata from Python: `load` or build a `Claim`, and `check` it."""

from lemmata.api.claim import Claim, load
from lemmata.api.results import Result, Results
from lemmata.api.running import check
from lemmata.language.errors import InputError

__all__ = ["Claim", "InputError", "Result", "Results", "check", "load"]
