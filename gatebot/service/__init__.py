"""The use cases. Only these write packets, and they know nothing of Telegram."""
