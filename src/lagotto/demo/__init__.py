"""A focused crawl of a built-in site."""
