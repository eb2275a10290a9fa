"""What a researcher would use without Lemmata."""
