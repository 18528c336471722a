"""What the owner taps and types, turned into answers."""
