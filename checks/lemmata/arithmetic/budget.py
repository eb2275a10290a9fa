"""Budgets are counted in work, so that results repeat. The clock only ever stops a whole check."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfWorkError(Exception):
    """A budget is spent. Whoever set it catches this, and answers "unknown"."""


class OutOfTimeError(BaseException):
    """The time cap has passed. Like an interrupt, it passes through ordinary handlers."""


@dataclass
class Budget:
    """One step is about one operation on one high-precision number or interval."""

    steps: float

    def spend(self, steps: float = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfWorkError
        check_clock()


def check_clock() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTimeError


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


@contextmanager
def time_cap(seconds: float) -> Iterator[None]:
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)
