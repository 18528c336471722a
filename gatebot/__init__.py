"""A Telegram approval gate for agents that run on a schedule."""
