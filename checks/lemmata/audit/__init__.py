"""`lemmata audit`: error rates, parity rules and the theorems' premises, from a table of scores and outcomes."""
