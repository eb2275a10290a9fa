"""Typeset formulas as MathML."""

from markupsafe import Markup, escape

from lemmata.render.boxes import BREAKS, Atom, Box, Row

_ELEMENTS = {"fraction": "mfrac", "root": "msqrt", "power": "msup", "index": "msub", "under": "munder"}


def mathml(row: Row) -> Markup:
    """Browsers break no line inside a <math>, so there is one for each stretch between two breaks."""
    stretches: list[Row] = [[]]
    for piece in row:
        stretches[-1].append(piece)
        if isinstance(piece, Atom) and piece.kind in BREAKS:
            stretches.append([])
    parts = "<wbr>".join(f"<math>{''.join(map(_piece, stretch))}</math>" for stretch in stretches if stretch)
    return Markup(f'<span class="formula">{parts}</span>')


def _row(row: Row) -> str:
    return _piece(row[0]) if len(row) == 1 else f"<mrow>{''.join(map(_piece, row))}</mrow>"


def _piece(piece: Atom | Box) -> str:
    return _atom(piece) if isinstance(piece, Atom) else _box(piece)


def _atom(atom: Atom) -> str:
    text = escape(atom.text)
    match atom.kind:
        case "letter":
            return f"<mi>{text}</mi>"
        case "name":
            return f"<mi>{text}</mi>" if len(atom.text) > 1 else f'<mi mathvariant="normal">{text}</mi>'
        case "number":
            return f"<mn>{text}</mn>"
        case "symbol":
            return '<mspace width=".17em"></mspace>' if text == " " else f"<mtext>{text}</mtext>"
        case "text":
            return f"<mtext>{text}</mtext>"
        case "word":  # one that starts a phrase ends with a space
            return (
                f"<mtext>{text.strip()}&nbsp;</mtext>" if text.endswith(" ") else f"<mtext>&ensp;{text}&ensp;</mtext>"
            )
        case "operator" if text in "+−":  # at the end of a stretch, a browser would not space it
            return f'<mo form="infix">{text}</mo>'
        case "comma" if text == ":":
            return '<mo lspace=".15em" rspace=".35em">:</mo>'
    return f"<mo>{text}</mo>" if text else "<mrow></mrow>"


def _box(box: Box) -> str:
    rows = [_row(row) for row in box.rows]
    if box.kind == "cases":
        lines = (f"<mtr><mtd>{a}</mtd><mtd>{b}</mtd></mtr>" for a, b in zip(rows[::2], rows[1::2], strict=True))
        return f"<mrow><mo>{{</mo><mtable>{''.join(lines)}</mtable></mrow>"
    if box.kind == "group":
        return rows[0]
    element = _ELEMENTS.get(box.kind)
    if box.kind == "limits":
        element = "msubsup" if box.rows[0] == [Atom("large", "∫")] else "munderover"
    if element is None:
        return f"<mrow><mo>{box.kind[0]}</mo>{rows[0]}<mo>{box.kind[1]}</mo></mrow>"
    return f"<{element}>{''.join(rows)}</{element}>"
