"""What the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from lemmata.language.errors import InputError
from lemmata.render.text import visible

BAD_INPUT = 2


def complain(message: str) -> None:
    print("\n".join(map(visible, message.split("\n"))), file=sys.stderr)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        complain(f"error: {error}")
        raise typer.Exit(BAD_INPUT) from None
