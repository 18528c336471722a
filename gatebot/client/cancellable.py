"""Runs an operation for async code, so that cancelling it ends its wait and leaves no claim behind."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from gatebot.client.results import Claim
from gatebot.client.timer import Timer
from gatebot.core.errors import GateError

T = TypeVar("T")


class _CancellableTimer(Timer):
    def __init__(self, timer: Timer) -> None:
        self.now, self.monotonic, self.sleep = timer.now, timer.monotonic, timer.sleep
        self.is_cancelled = False

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise GateError("Cancelled.")


async def run_cancellably(timer: Timer, work: Callable[[Timer], T]) -> T:
    """`work` must go by the timer that it is given. It has a thread of its own, as it may wait for hours."""
    cancellable = _CancellableTimer(timer)
    thread = ThreadPoolExecutor(1, "gatebot")
    running = thread.submit(copy_context().run, work, cancellable)
    try:
        return await asyncio.wrap_future(running)
    except asyncio.CancelledError:
        cancellable.is_cancelled = True
        thread.submit(_give_back, running)
        raise
    finally:
        thread.shutdown(wait=False)


def _give_back(ended: Future[T]) -> None:
    """A claim that was granted just as its call was cancelled. The owner is offered Try again."""
    if ended.cancelled() or ended.exception():
        return
    result = ended.result()
    if isinstance(result, Claim):
        result.done(outcome="failed", note="The call was cancelled before the agent got the claim.")
