"""The web app, its HTTP API and the MCP server. They hold no crawl logic."""
