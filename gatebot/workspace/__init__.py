"""The folder shared with the agent, which is never trusted."""
