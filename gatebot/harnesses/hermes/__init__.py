"""Setting up Hermes Agent to act on the owner's answers."""
