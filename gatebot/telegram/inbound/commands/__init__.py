"""Slash commands, and the buttons under their replies."""
