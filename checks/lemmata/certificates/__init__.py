"""Certified verdicts as files, and checking them again with no search."""
