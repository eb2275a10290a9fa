"""One table of operations, evaluated three ways: NumPy batches, high precision, and Arb intervals."""
