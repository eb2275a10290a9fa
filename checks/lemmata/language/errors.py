"""The error for anything a user wrote that cannot be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

EXCERPT_RADIUS = 50


class InputError(ValueError):
    """Says what is wrong and where: the file, the key, and the spot in the text."""

    def __init__(self, problem: str, text: str = "", position: int = 0, file: str = "", key: str = "") -> None:
        super().__init__(problem, text, position, file, key)
        self.problem, self.text, self.position, self.file, self.key = problem, text, position, file, key

    def __str__(self) -> str:
        heading = ": ".join(part for part in (self.file, self.key, self.problem) if part)
        if not self.text:
            return heading
        start = max(self.text.rfind("\n", 0, self.position) + 1, self.position - EXCERPT_RADIUS)
        line = self.text[start : self.position + EXCERPT_RADIUS].split("\n")[0].replace("\t", " ")
        return f"{heading}\n    {line}\n    {' ' * (self.position - start)}^"


@contextmanager
def located(file: str = "", key: str = "") -> Iterator[None]:
    """Add the file and key to an error raised inside, unless it already knows a more exact place."""
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, error.text, error.position, error.file or file, error.key or key) from None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A clause such as "; did you mean `assume`?", or nothing where no name is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = get_close_matches(name.lower()[:100], by_lower_case, n=1)
    return f"; did you mean `{by_lower_case[nearest[0]]}`?" if nearest else ""
