"""Proposes proofs for the kernel to check."""
