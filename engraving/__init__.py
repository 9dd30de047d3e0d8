"""Scores, edits and layout plans as pure code: no trio, no MCP, no processes."""
