"""The built-in distribution families, one file each."""
