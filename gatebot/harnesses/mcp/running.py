"""Runs one operation of the client for a tool call, which may be cancelled or run out of time."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from gatebot.client.cancellable import run_cancellably
from gatebot.client.client import Client
from gatebot.client.timer import Timer
from gatebot.core.errors import GateError
from gatebot.harnesses.mcp.wording import for_tools

T = TypeVar("T")
# Some clients give a tool a minute, and progress does not extend it.
_LONGEST_CALL = 45


async def run_operation(workspace: Path, operation: Callable[[Client], T]) -> T:
    try:
        async with asyncio.timeout(_LONGEST_CALL):
            return await run_cancellably(Timer(), lambda timer: operation(Client(workspace, timer=timer)))
    except TimeoutError:
        raise ToolError("The bot did not answer in time. Do not act; a later run can try again.") from None
    except (GateError, OSError) as error:
        raise ToolError(for_tools(str(error))) from None
