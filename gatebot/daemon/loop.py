"""A loop of the bot: one worker's step, taken again whenever it is due or the worker is woken."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from gatebot.runtime.clock import Clock
from gatebot.runtime.faults import EXPECTED, CannotStart, Fault, Faults, cause_of
from gatebot.runtime.logs import redact
from gatebot.runtime.worker import IDLE, Worker
from gatebot.telegram.failures import ChatError, Failure

log = logging.getLogger(__name__)

_RETRY = 2.0


class Loop:
    def __init__(
        self, worker: Worker, clock: Clock, faults: Faults, secrets: list[str], where: Callable[[], str] = str
    ) -> None:
        """`where` names the worker's workspace, if it has one and there are several."""
        self.worker = worker
        self._clock = clock
        self._faults = faults
        self._secrets = secrets
        self._where = where

    async def attempt(self) -> float | None:
        """A step, or None if it failed. The failure stands as a fault until a step succeeds."""
        if self.worker.needs_clock and not self._clock.is_trusted:
            return IDLE
        try:
            wait = await self.worker.step()
        except CannotStart:
            raise
        except Exception as error:
            self._note(error)
            return None
        self._faults.clear(self)
        return wait

    async def run(self, stop: asyncio.Event) -> None:
        worker = self.worker
        while not stop.is_set():
            worker.woken.clear()
            wait = await self.attempt()
            if wait is None:
                await _until(stop, _RETRY)
            elif wait <= 0:
                await asyncio.sleep(0)
            elif not stop.is_set():
                await _until(worker.woken, _aligned(wait))

    def _note(self, error: Exception) -> None:
        where = f" in {self._where()}" if self._where() else ""
        cause, can_be_told = f"Cannot {self.worker.job}{where}: {cause_of(error)}", True
        if isinstance(error, ChatError):
            cause, can_be_told = cause_of(error), error.failure is Failure.WEBHOOK
        elif not isinstance(error, EXPECTED):
            log.exception("Unexpected failure")
        self._faults.note(self, Fault(redact(cause, self._secrets), self._clock(), can_be_told))


def _aligned(wait: float) -> float:
    """Ends a long sleep on a whole second. Waking costs more than an idle step, so loops wake together."""
    wait = min(wait, IDLE)
    shorter = wait - (time.monotonic() + wait) % 1
    return shorter if wait > 0.9 and shorter > 0 else wait


async def _until(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
