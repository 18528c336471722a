"""`@client.guard`: each call of a function is a call that the owner must approve."""
