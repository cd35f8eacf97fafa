"""Fetchers by scheme, the browser and the embedding model's files."""
