"""Budgets are counted in work, so that results repeat. The clock only ever stops a whole check."""

import math
import threading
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


class Meter(threading.local):
    """The work done by search so far, counted from its operations, in nanoseconds of a typical machine."""

    overhead: int = 0  # the part that does not grow with the size of a batch
    arithmetic: int = 0
    limit: float = math.inf

    @property
    def total(self) -> int:
        return self.overhead + self.arithmetic

    def charge(self, overhead: int, arithmetic: int = 0) -> None:
        self.overhead += overhead
        self.arithmetic += arithmetic

    @contextmanager
    def capped(self, microseconds: float) -> Iterator[None]:
        """Past this much more work, a binder in floats raises OutOfWorkError."""
        before, self.limit = self.limit, self.total + min(1000 * microseconds, 1e15) // 1
        try:
            yield
        finally:
            self.limit = before

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work that a cache may save: to count it would make a result depend on what ran before."""
        before, self.limit = (self.overhead, self.arithmetic, self.limit), math.inf
        try:
            yield
        finally:
            self.overhead, self.arithmetic, self.limit = before


METER = Meter()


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
