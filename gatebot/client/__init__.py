"""The agent's side. It needs only the workspace, and imports little, as each command pays for that."""
