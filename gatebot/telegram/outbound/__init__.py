"""What the bot sends: cards, their files, and other messages."""
