"""The least of an MCP client, so that its own cost is no part of a figure."""

import asyncio
import json
from typing import Any

from bench.timing import timed

_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class McpClient:
    """Each request returns the time that it took."""

    def __init__(self, server: asyncio.subprocess.Process) -> None:
        assert server.stdin
        assert server.stdout
        self._server, self._stdin, self._stdout = server, server.stdin, server.stdout

    async def start(self) -> float:
        took = await timed(self._request("initialize", _HELLO))
        self._stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        return took

    async def call(self, tool: str, arguments: dict[str, Any]) -> float:
        return await timed(self._request("tools/call", {"name": tool, "arguments": arguments}))

    async def close(self) -> None:
        self._stdin.close()
        await self._server.wait()

    async def _request(self, method: str, params: dict[str, Any]) -> None:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self._stdin.write(json.dumps(request).encode() + b"\n")
        if json.loads(await self._stdout.readline())["result"].get("isError"):
            raise RuntimeError(f"{params} failed")
