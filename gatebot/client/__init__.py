"""The agent's side: the fronts, the operations that they use, and what carries those out."""
