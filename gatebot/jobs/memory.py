"""Keeps the bot small. glibc would keep the peak of a start or a large job for good."""

import ctypes
import gc

from gatebot.runtime.worker import IDLE, Worker

_LIBC = ctypes.CDLL(None)
# Other C libraries have no such call, and need none.
_TRIM = getattr(_LIBC, "malloc_trim", None)
_M_ARENA_MAX = -8
# New objects between two searches for garbage. The command line allows far more, for its imports.
_YOUNG_OBJECTS = 2000


def prepare_memory() -> None:
    """Call it once the bot's modules are loaded, and before any thread starts."""
    if _TRIM:
        # glibc would give each thread a heap of its own, which it cannot trim as well.
        _LIBC.mallopt(_M_ARENA_MAX, 1)
    # The modules stay, and a search of them for garbage would hold up a tap.
    gc.collect()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)


class MemoryTrimmer(Worker):
    job = "give memory back"
    lag = 1.0

    async def step(self) -> float:
        if _TRIM:
            _TRIM(0)
        return IDLE
