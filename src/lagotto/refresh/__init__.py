"""Keeping a crawl fresh: rounds of revisits, and the changes that they find."""
