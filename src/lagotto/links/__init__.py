"""The link graph: links in and out, broken links, PageRank and hubs."""
