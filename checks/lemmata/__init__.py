"""Check a theorem before a referee does."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmata.api import Claim, InputError, Result, Results, check, load

__all__ = ["Claim", "InputError", "Result", "Results", "check", "load"]


def __getattr__(name: str) -> object:
    """On first use, since `lemmata --help` and the pytest plugin must not wait for the numeric libraries."""
    if name not in __all__:
        raise AttributeError(f"module 'lemmata' has no attribute {name!r}")
    from lemmata import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
