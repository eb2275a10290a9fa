"""Checking whole claims: search, proof and explanation, on one machine or several."""
