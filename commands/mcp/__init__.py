"""The MCP server, its tools, and the command that starts it."""
