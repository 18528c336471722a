"""`gatebot doctor`: what is wrong with a set-up, each with its fix."""
