"""One writer for each export format. All of them stream."""
