"""The owner's own version of a packet."""
