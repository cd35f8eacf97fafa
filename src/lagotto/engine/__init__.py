"""The loop: frontier, fetch, read, judge, commit."""
