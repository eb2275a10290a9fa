"""Every constructor for the tree, under one name: `build.add(x, 1)`, `build.substitute(expr, values)`."""

from lemmata.language.binding import *  # noqa: F403
from lemmata.language.folding import *  # noqa: F403
