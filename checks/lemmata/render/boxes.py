"""A typeset formula, before it is MathML or LaTeX."""

import unicodedata
from dataclasses import dataclass

_GREEK_NAMES = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi"
GREEK = {
    spelt: unicodedata.lookup(f"GREEK {case} LETTER {name.replace('lambda', 'lamda')}")
    for name in [*_GREEK_NAMES.split(), "chi", "psi", "omega"]
    for case, spelt in (("SMALL", name), ("CAPITAL", name.title()))
    if case == "SMALL" or name in ("gamma", "delta", "theta", "lambda", "xi", "pi", "sigma", "phi", "psi", "omega")
}
UNBREAKABLE_WIDTH = 30  # in characters: anything wider is set so that a line can break inside it
_WIDEST_GROUP = 18


@dataclass(frozen=True)
class Atom:
    """Its `kind` is letter (italic), name (upright), number, symbol, text, large, or one of `BREAKS`."""

    kind: str
    text: str


COMMA = Atom("comma", ",")
BREAKS = ("relation", "operator", "comma", "word")  # a line may break after these


@dataclass(frozen=True)
class Box:
    """Its `kind` is fraction, root, power, index, limits (base, low, high), under, cases, group, or two brackets."""

    kind: str
    rows: tuple["Row", ...]


Row = list[Atom | Box]


def width(row: Row) -> int:
    return sum(map(_width, row))


def _width(piece: Atom | Box) -> int:
    if isinstance(piece, Atom):
        return len(piece.text) + (piece.kind in BREAKS)
    widths = [width(row) for row in piece.rows]
    if piece.kind == "cases":
        return max(widths[::2]) + max(widths[1::2])
    if piece.kind in ("fraction", "under"):
        return max(widths)
    return sum(widths) + (0 if piece.kind in ("group", "power", "index") else 2)


def _is_tall(row: Row) -> bool:
    boxes = [piece for piece in row if isinstance(piece, Box)]
    return any(box.kind in ("fraction", "limits", "cases") or _is_tall(box.rows[0]) for box in boxes)


def storeys(row: Row) -> int:
    """How deeply its fractions nest."""
    boxes = [piece for piece in row if isinstance(piece, Box)]
    return max((int(box.kind == "fraction") + max(map(storeys, box.rows)) for box in boxes), default=0)


def fenced(row: Row, brackets: str = "()") -> Row:
    """No line breaks inside short brackets."""
    if _is_tall(row) and width(row) <= UNBREAKABLE_WIDTH:
        return [Box(brackets, (row,))]
    inside: Row = [Box("group", (row,))] if 0 < width(row) <= _WIDEST_GROUP else row
    return [Atom("symbol", brackets[0]), *inside, Atom("symbol", brackets[1])]


def joined(rows: list[Row], between: Atom = COMMA) -> Row:
    return [piece for index, row in enumerate(rows) for piece in ([between, *row] if index else row)]


def word(text: str) -> Atom:
    return Atom("word", text)


def relation(text: str) -> Atom:
    return Atom("relation", text)
