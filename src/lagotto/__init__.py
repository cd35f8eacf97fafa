"""A web crawler that learns where the pages you want are."""
