"""PageRank and categories. No I/O."""
