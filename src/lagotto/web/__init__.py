"""The web app, its HTTP API and the MCP server."""
