"""The only code that can issue a verdict."""
