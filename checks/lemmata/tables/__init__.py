"""Tables as people save them. No row is lost without being counted, and every error names its line."""

from lemmata.tables.errors import TableError
from lemmata.tables.source import Format
from lemmata.tables.totals import Tally, tally

__all__ = ["Format", "TableError", "Tally", "tally"]
