"""The HTTP API, one file for each part of the app."""
