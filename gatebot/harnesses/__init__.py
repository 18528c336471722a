"""The programs that run agents, one folder each."""
