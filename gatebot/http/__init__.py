"""Agents on other machines. Their packets land in the folder, by the same code as a local agent's."""
