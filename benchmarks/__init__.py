"""Measurements of Lemmata. `python -m benchmarks` compares it with its peers."""
