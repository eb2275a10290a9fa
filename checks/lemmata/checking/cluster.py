"""The same tasks on a Dask cluster."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any

from lemmata.checking.workers import Lost, Task
from lemmata.language.errors import InputError

_CONNECTING_SECONDS = 10
_alone = Lock()


def _one_at_a_time(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Arb and mpmath keep their precision in globals, so a worker's threads must take turns."""
    with _alone:
        return function(*args)


class ClusterWorkers:
    """Dask runs a task again elsewhere when its worker dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--cluster needs Dask: run pip install ".[cluster]" in the Lemmata folder') from None
        try:
            self.client: Any = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
            self.client.wait_for_workers(1, timeout=6 * _CONNECTING_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler with a worker answers at {address}: {error}") from None
        self.done: SimpleQueue[tuple[Hashable, Any]] = SimpleQueue()
        self.futures: dict[Hashable, Any] = {}
        self.counted = (0.0, 1)

    @property
    def width(self) -> int:
        if time.monotonic() > self.counted[0] + 2:
            self.counted = (time.monotonic(), max(len(self.client.nthreads()), 1))
        return 2 * self.counted[1]

    def start(self, task: Task) -> None:
        future = self.futures[task.key] = self.client.submit(_one_at_a_time, task.function, task.args, pure=False)
        future.add_done_callback(lambda done: self.done.put((task.key, done)))

    def finished(self, timeout: float) -> list[tuple[Hashable, Any]]:
        try:
            key, future = self.done.get(timeout=timeout)
        except Empty:
            return []
        del self.futures[key]
        try:
            return [(key, future.result())]
        except (Exception, CancelledError) as error:
            return [(key, Lost(f"the cluster lost it: {type(error).__name__}"))]

    def interrupt(self) -> None:
        self.client.cancel(list(self.futures.values()))

    def close(self) -> None:
        with suppress(OSError):
            self.client.close()
