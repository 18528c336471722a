"""The record, in the folder that is the bot's alone."""
