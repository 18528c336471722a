"""Work that is due at a time: actions, waking the agent, the digest, reminders, pruning."""
