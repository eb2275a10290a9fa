"""The commands. They import their work late, so that `lemmata --help` loads no numeric library."""
