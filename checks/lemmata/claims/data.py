"""Tables under [data], as discrete distributions."""

from lemmata.claims.origin import Shelf
from lemmata.language.documents import Table
from lemmata.language.tree import Expr


def read_data(entries: Table, file: str, shelf: Shelf) -> dict[str, Expr]:
    return {}
