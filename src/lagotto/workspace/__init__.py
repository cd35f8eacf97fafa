"""The served folder and its jobs."""
