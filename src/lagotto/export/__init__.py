"""Taking a crawl to other tools, and their archives into a crawl."""
