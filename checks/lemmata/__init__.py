"""Check a theorem before a referee does."""
