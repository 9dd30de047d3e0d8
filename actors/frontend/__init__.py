"""The MCP session, and the table of tools that it serves."""
