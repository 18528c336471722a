"""The whole loop with no account: a local Bot API server, a chat page and a scripted agent."""
