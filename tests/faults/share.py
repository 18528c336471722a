"""How much is run. By default, a quick seeded share.

GATEBOT_FULL_FAULTS=1 runs everything, and GATEBOT_FULL_FAULTS=10 every tenth crash point and seed of that.
"""

import math
import os
import random

_ASKED = os.environ.get("GATEBOT_FULL_FAULTS") or "0"
if not _ASKED.isdecimal():
    raise ValueError(f"GATEBOT_FULL_FAULTS is {_ASKED!r}. Give 1 for the full run, or N for one part in N.")
IS_FULL = int(_ASKED) > 0
EVERY = max(int(_ASKED), 1)


def amount(quick, full):
    return full if IS_FULL else quick


def repeats(quick, full):
    """A count that a part of the full run cuts down."""
    return amount(quick, max(quick, math.ceil(full / EVERY)))


def some_of(points, quick, seed=0):
    """In the full run, all of them."""
    return amount(random.Random(seed).sample(points, quick), points[::EVERY])
