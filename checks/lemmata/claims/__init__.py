"""Claims, and the files that state them."""
