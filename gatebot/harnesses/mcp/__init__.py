"""The agent's commands as MCP tools."""
