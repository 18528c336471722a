"""Runs an operation of the client in a thread, so that cancelling it leaves no claim behind."""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from gatebot.client.channel import Timer
from gatebot.client.client import Client
from gatebot.client.results import Claim
from gatebot.core.errors import GateError

T = TypeVar("T")


class _Call(Timer):
    def __init__(self, timer: Timer) -> None:
        self.now, self.monotonic, self.sleep = timer.now, timer.monotonic, timer.sleep
        self._lock = threading.Lock()
        self._is_cancelled = False
        self._result: object = None

    def raise_if_cancelled(self) -> None:
        if self._is_cancelled:
            raise GateError("Cancelled.")

    def run(self, operation: Callable[[Client], T], workspace: Path) -> T:
        result = operation(Client(workspace, timer=self))
        with self._lock:
            self._result = result
            if self._is_cancelled:
                _give_back(result)
        return result

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            _give_back(self._result)


async def run_cancellably(workspace: Path, timer: Timer, operation: Callable[[Client], T]) -> T:
    call = _Call(timer)
    try:
        return await asyncio.to_thread(call.run, operation, workspace)
    except asyncio.CancelledError:
        call.cancel()
        raise


def _give_back(result: object) -> None:
    """A claim that was granted just as its call was cancelled. The owner is offered Try again."""
    if isinstance(result, Claim):
        result.done(outcome="failed", note="The call was cancelled before the agent got the claim.")
