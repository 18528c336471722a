"""The agent's commands, which need only the workspace."""
