"""Attempts to make Lemmata give a wrong verdict. See docs/soundness.md."""
