"""The bot's loops. Each is one step that a test can call with a clock of its own."""
