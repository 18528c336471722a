"""Hands freed memory back to the system. glibc would keep the peak of a start or a large job for good."""

import ctypes

from gatebot.runtime.worker import IDLE, Worker

_LIBC = ctypes.CDLL(None)
# Other C libraries have no such call, and need none.
_TRIM = getattr(_LIBC, "malloc_trim", None)
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before any thread starts. glibc gives each its own, and cannot trim those as well."""
    if _TRIM:
        _LIBC.mallopt(_M_ARENA_MAX, 1)


class MemoryTrimmer(Worker):
    job = "give memory back"
    lag = 1.0

    async def step(self) -> float:
        if _TRIM:
            _TRIM(0)
        return IDLE
