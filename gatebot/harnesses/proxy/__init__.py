"""`gatebot proxy`: a relay between an MCP client and a stdio MCP server, which holds the tool calls."""
