"""Speed and memory, each against a baseline measured in the same run. It reads /proc, so it needs Linux."""
