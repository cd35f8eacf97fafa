"""Search by words and by meaning, and the indexes behind it."""
