"""A cap on the work of reading input. It counts steps, not seconds, so every machine refuses the same files."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lemmata.language import limits
from lemmata.language.errors import InputError


class _Allowance(threading.local):
    steps: float = math.inf


_allowance = _Allowance()


def spend(steps: int = 1) -> None:
    _allowance.steps -= steps
    if _allowance.steps < 0:
        raise InputError(
            f"this is too large: with its definitions, distributions and derivatives written out, "
            f"it passes the limit of {limits.READING_STEPS:,} steps"
        )


@contextmanager
def limited_work() -> Iterator[None]:
    earlier, _allowance.steps = _allowance.steps, limits.READING_STEPS
    try:
        yield
    finally:
        _allowance.steps = earlier
