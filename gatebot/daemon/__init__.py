"""Start-up, the loop and the wiring."""
