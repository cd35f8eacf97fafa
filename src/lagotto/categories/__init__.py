"""Sorting a stored crawl into a category tree."""
