"""Text as terms and as vectors, and the embedding model."""
