"""The server's end: its process, and the replies that it owes."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from gatebot.client.covering import child_environment
from gatebot.harnesses.proxy.messages import Message, RequestId, as_id, as_line, read_loosely

# Seconds for each step of stopping.
GRACE = 2


class Reply(NamedTuple):
    message: Message
    line: bytes


class Upstream:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        # A cancelled request stays here, so that its late reply cannot pass for another's.
        self._owed: dict[RequestId, asyncio.Future[Reply | None]] = {}
        self.has_ended = False

    @classmethod
    async def start(cls, command: Sequence[str]) -> Self:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, env=child_environment(), limit=sys.maxsize
        )
        return cls(process)

    def owes(self, request_id: RequestId) -> bool:
        return request_id in self._owed

    def send(self, message: Message) -> None:
        """What was parsed is written out again, so the server reads what the gate read."""
        if not self._input.is_closing():
            self._input.write(as_line(message))

    def request(self, message: Message) -> asyncio.Future[Reply | None]:
        """Sends it at once. The reply is None if the server ends first."""
        reply: asyncio.Future[Reply | None] = asyncio.get_running_loop().create_future()
        if self.has_ended:
            reply.set_result(None)
        else:
            self.send(message)
            self._owed[message["id"]] = reply
        return reply

    async def own_lines(self) -> AsyncIterator[bytes]:
        """The server's requests and notifications, until it ends. Each reply goes to whoever asked."""
        async for line in self._output:
            message = read_loosely(line)
            line = line.rstrip() + b"\n"
            if message is None:
                sys.stderr.write(line.decode(errors="replace"))
            elif "method" in message or (request_id := as_id(message.get("id"))) is None:
                yield line
            elif (reply := self._owed.pop(request_id, None)) and not reply.cancelled():
                reply.set_result(Reply(message, line))
                # Lets the reply go out ahead of the lines that follow it.
                await asyncio.sleep(0)
        self.has_ended = True
        for reply in self._owed.values():
            if not reply.cancelled():
                reply.set_result(None)

    async def stop(self) -> int | None:
        """Returns its exit code."""
        for step in (self._input.close, self._process.terminate, self._process.kill):
            with suppress(ProcessLookupError):
                step()
            with suppress(TimeoutError):
                return await asyncio.wait_for(self._process.wait(), GRACE)
        return self._process.returncode
