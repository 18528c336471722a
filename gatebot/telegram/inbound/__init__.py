"""What the owner taps and types: poll, route, and work out what it means."""
