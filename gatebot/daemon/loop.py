"""A loop of the bot: one step, taken again whenever it is due or the record changes."""

import asyncio
import logging
import sqlite3
import time
from abc import ABC, abstractmethod
from contextlib import suppress

from gatebot.core.errors import GateError
from gatebot.daemon.gate import Gate
from gatebot.runtime.faults import CannotStart, Fault, cause_of
from gatebot.runtime.logs import redact
from gatebot.telegram.failures import ChatError, Failure

log = logging.getLogger(__name__)

# The longest sleep, so that a jump of the clock is noticed.
IDLE = 30.0
_RETRY = 2.0


class Loop(ABC):
    # How long changes gather before a step. Only what the owner is waiting for goes without.
    lag = 0.0
    # Completes "Cannot …".
    job: str
    # Whether it writes times into the record, and so waits until Telegram has given the time.
    needs_clock = False

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self._stirred = asyncio.Event()
        gate.sleepers.append(self._stirred)

    @abstractmethod
    async def step(self) -> float:
        """Does a little of what is due, and returns the seconds until there is more."""

    async def attempt(self) -> float | None:
        """A step, or None if it failed. The failure stands as a fault until a step succeeds."""
        if self.needs_clock and not self.gate.clock.is_trusted:
            return IDLE
        try:
            wait = await self.step()
        except CannotStart:
            raise
        except Exception as error:
            self._note(error)
            return None
        self.gate.faults.clear(self.job)
        return wait

    async def run(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            self._stirred.clear()
            wait = await self.attempt()
            if wait is None:
                await _until(stop, _RETRY)
            elif wait <= 0:
                await asyncio.sleep(0)
            elif not stop.is_set() and await _until(self._stirred, _aligned(wait)) and self.lag:
                await _until(stop, self.lag)

    def _note(self, error: Exception) -> None:
        cause, can_be_told = f"Cannot {self.job}: {cause_of(error)}", True
        if isinstance(error, ChatError):
            cause, can_be_told = cause_of(error), error.failure is Failure.WEBHOOK
        elif not isinstance(error, OSError | sqlite3.Error | GateError):
            log.exception("Unexpected failure")
        self.gate.faults.note(
            self.job, Fault(redact(cause, self.gate.secrets), self.gate.clock(), can_be_told)
        )


def _aligned(wait: float) -> float:
    """Ends a long sleep on a whole second. Waking costs more than an idle step, so loops wake together."""
    wait = min(wait, IDLE)
    shorter = wait - (time.monotonic() + wait) % 1
    return shorter if wait > 0.9 and shorter > 0 else wait


async def _until(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
