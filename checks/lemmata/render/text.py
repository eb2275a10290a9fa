"""Users' text stays text."""

import unicodedata


def visible(text: str) -> str:
    """Spells out the characters that would drive a terminal or reorder a line."""
    hidden = {"Cc", "Cs", "Zl", "Zp"}
    reordering = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    return "".join(
        ascii(char)[1:-1]
        if unicodedata.category(char) in hidden or unicodedata.bidirectional(char) in reordering
        else char
        for char in text
    )
