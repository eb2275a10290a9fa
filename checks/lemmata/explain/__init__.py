"""Which assumptions matter, and how to repair a false claim."""
