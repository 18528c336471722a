"""Answering a card, by a tap or in words."""
