"""All of Telegram: the Bot API, and the wording of every message."""
