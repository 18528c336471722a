"""How much is run: a seeded share by default, and everything with GATEBOT_FULL_FAULTS=1."""

import os

IS_FULL = os.environ.get("GATEBOT_FULL_FAULTS") == "1"


def amount(quick, full):
    return full if IS_FULL else quick
