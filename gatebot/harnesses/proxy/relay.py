"""Passes messages both ways. Each request has a task of its own, so none holds up another."""

import asyncio
import signal
from collections.abc import Awaitable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from gatebot.client.hook import fault
from gatebot.harnesses.proxy import messages
from gatebot.harnesses.proxy.gate import Gate, Refusal
from gatebot.harnesses.proxy.messages import BadMessage, Message, RequestId, as_id, as_line, part
from gatebot.harnesses.proxy.streams import client_lines, write_to_client
from gatebot.harnesses.proxy.upstream import GRACE, Reply, Upstream

_LOST = "The server ended before it answered. What was asked may have happened, so do not repeat it."


async def serve(workspace: Path, name: str, command: Sequence[str], wait: float) -> int:
    """Runs until either side ends, and returns the exit code."""
    upstream = await Upstream.start(command)
    return await Relay(upstream, Gate(workspace, name, command, wait, upstream)).run()


class Relay:
    def __init__(self, upstream: Upstream, gate: Gate) -> None:
        self._upstream = upstream
        self._gate = gate
        self._open: dict[RequestId, asyncio.Task[None]] = {}
        # The open requests that need an approval, and those of them that do not have it yet.
        self._gated: set[RequestId] = set()
        self._asking: set[RequestId] = set()
        self._ending = asyncio.Event()

    async def run(self) -> int:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._ending.set)
        from_client = asyncio.create_task(self._read_client())
        from_server = asyncio.create_task(self._read_server())
        for reader in (from_client, from_server):
            reader.add_done_callback(lambda _: self._ending.set())
        await self._ending.wait()
        from_client.cancel()
        has_server_left = self._upstream.has_ended
        # Nothing may be claimed once either side has gone, and no reply can reach a client that has.
        for request_id in self._asking if has_server_left else self._gated:
            self._open[request_id].cancel()
        if self._open:
            await asyncio.wait(self._open.values(), timeout=GRACE)
        await self._gate.close()
        code = await self._upstream.stop()
        return int(has_server_left and code != 0)

    async def _read_server(self) -> None:
        async for line in self._upstream.own_lines():
            self._write(line)

    async def _read_client(self) -> None:
        async for line in client_lines():
            try:
                self._take(messages.read_strictly(line))
            except BadMessage as error:
                self._reject(line, error)
            except RecursionError:
                self._reject(line, BadMessage("It is nested too deeply."))

    def _take(self, message: Message) -> None:
        if "method" not in message or "id" not in message:
            if message.get("method") == messages.CANCELLED:
                self._cancel(as_id(part(message, "params").get("requestId")))
            self._upstream.send(message)
        elif self._is_in_use(message["id"]):
            raise BadMessage("Another request has this id.")
        elif message["method"] == messages.CALL:
            self._start(message["id"], self._call_tool(message))
        else:
            self._start(message["id"], self._pass_back(message["id"], self._upstream.request(message)))

    def _is_in_use(self, request_id: RequestId) -> bool:
        return request_id in self._open or self._upstream.owes(request_id)

    def _reject(self, line: bytes, error: BadMessage) -> None:
        """It is answered under its own id, unless that would pass for the answer to something else."""
        message = messages.read_loosely(line) or {}
        request_id = as_id(message.get("id"))
        if request_id is None or "method" not in message or self._is_in_use(request_id):
            request_id = None
        self._write(as_line(messages.error_reply(request_id, error.code, str(error))))

    def _start(self, request_id: RequestId, work: Coroutine[Any, Any, None]) -> None:
        def forget(_: object) -> None:
            del self._open[request_id]
            self._gated.discard(request_id)
            self._asking.discard(request_id)

        self._open[request_id] = asyncio.create_task(work)
        self._open[request_id].add_done_callback(forget)

    def _cancel(self, request_id: RequestId | None) -> None:
        if request_id is not None and request_id in self._open:
            self._open[request_id].cancel()

    async def _call_tool(self, request: Message) -> None:
        request_id = request["id"]
        try:
            if await self._gate.needs_approval(request["params"]):
                reply = await self._call_gated(request)
            else:
                reply = await self._upstream.request(request)
        except Refusal as refusal:
            self._write(as_line(messages.tool_error(request_id, str(refusal))))
        except Exception as error:
            self._write(as_line(messages.tool_error(request_id, fault(error).text)))
        else:
            self._write(reply.line if reply else as_line(messages.tool_error(request_id, _LOST)))

    async def _call_gated(self, request: Message) -> Reply | None:
        if self._ending.is_set() or self._upstream.has_ended:
            raise Refusal("Not run: the connection is closing.")
        self._gated.add(request["id"])
        self._asking.add(request["id"])
        claim = await self._gate.claim(request["params"])
        self._asking.remove(request["id"])
        return await self._gate.run(claim, request)

    async def _pass_back(self, request_id: RequestId, coming: Awaitable[Reply | None]) -> None:
        if reply := await coming:
            self._write(reply.line)
        else:
            self._write(as_line(messages.error_reply(request_id, messages.INTERNAL_ERROR, _LOST)))

    def _write(self, line: bytes) -> None:
        try:
            write_to_client(line)
        except OSError:
            self._ending.set()
