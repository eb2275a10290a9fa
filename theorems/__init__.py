"""Claim files that ship with Lemmata."""
