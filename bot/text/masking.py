"""What stands in for a personal value that may not be shown."""

MASK = "•••"
