"""Families, combinators and shapes, and the lowering that turns them into plain formulas."""
