"""Setting gatebot up beside other programs."""
