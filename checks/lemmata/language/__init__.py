"""Text to an immutable, typed expression tree, and back."""
