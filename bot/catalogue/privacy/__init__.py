"""Which columns and values are personal, and who may see them."""

MASK = "•••"
"""Shown in place of a value that must not be seen."""
