"""Proposes instances for the kernel to check: sample, solve, optimise, shrink."""
