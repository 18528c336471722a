"""Telegram: view models in, typed intents out."""
