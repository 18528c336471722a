"""From each workspace to the record, and back."""
