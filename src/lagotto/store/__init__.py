"""The crawl folder."""
