"""Runs one operation of the client for a tool call, which may be cancelled or run out of time."""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from gatebot.client.channel import Timer
from gatebot.client.client import Client
from gatebot.client.results import Claim
from gatebot.core.errors import GateError

T = TypeVar("T")
# Some clients give a tool a minute, and progress does not extend it.
_LONGEST_CALL = 45


class _Call(Timer):
    def __init__(self) -> None:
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


async def run_operation(workspace: Path, operation: Callable[[Client], T]) -> T:
    call = _Call()
    try:
        async with asyncio.timeout(_LONGEST_CALL):
            return await asyncio.to_thread(call.run, operation, workspace)
    except asyncio.CancelledError:
        call.cancel()
        raise
    except TimeoutError:
        call.cancel()
        raise ToolError("The bot did not answer in time. Do not act; a later run can try again.") from None
    except (GateError, OSError) as error:
        raise ToolError(str(error)) from None


def _give_back(result: object) -> None:
    """A claim that was granted just as its call was cancelled. The owner is offered Try again."""
    if isinstance(result, Claim):
        result.done(outcome="failed", note="The call was cancelled before the agent got the claim.")
