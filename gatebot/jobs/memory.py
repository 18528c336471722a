"""Hands freed memory back to the system. glibc would keep the peak of a start or a large job for good."""

import ctypes

from gatebot.runtime.worker import IDLE, Worker

# Other C libraries have no such call, and need none.
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None)


class MemoryTrimmer(Worker):
    job = "give memory back"
    lag = 1.0

    async def step(self) -> float:
        if _TRIM:
            _TRIM(0)
        return IDLE
