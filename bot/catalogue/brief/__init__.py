"""The warehouse as a capable model is told of it."""
