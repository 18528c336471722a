"""The operations, carried out in a workspace that the agent shares with the bot."""
