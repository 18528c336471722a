"""What the agent's commands work out. The running bot calls these; with the bot stopped, the command does.

Each takes a view and a request, and returns plain data. None writes under `packets/`.
"""
